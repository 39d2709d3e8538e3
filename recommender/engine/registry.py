"""The models by name. Each is imported when first asked for, since some bring slow libraries with them."""

from pkgutil import resolve_name

from recommender.engine.model import EngineError, Model

MODELS = {
    "popular": "popular:Popular",
    "trust-mf": "trust_mf:TrustMF",
    "rough-cf": "rough_cf:RoughCF",
    "content": "content:Content",
    "robust-mf": "robust_mf:RobustMF",
    "stars": "robust_mf:Stars",
    "ahp-cf": "ahp_cf:AhpCF",
    "forest": "forest:Forest",
    "interest-gru": "interest_gru:InterestGRU",
    "daily": "daily:Daily",
}
FOR_LISTS = "daily"
FOR_RATINGS = "stars"
FOR_FORECASTS = "forest"


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise EngineError(f"There is no model called {name!r}. Choose from {', '.join(MODELS)}.")
    return resolve_name(f"recommender.engine.{MODELS[name]}")
