"""Every rating model's error on a random fifth of the ratings, and `trust-mf` in its paper's three measures.

python -m benchmarks.ratings.accuracy FOLDER [--seed N]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.ratings.split import random_fifth
from portal.folder.dataset import load_dataset
from recommender.engine.model import RatingModel, Settings
from recommender.engine.registry import MODELS, model_class
from recommender.engine.training import screened, train
from recommender.engine.trust_mf import TrustMF

PAPERS_COVERAGE = 0.593

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    whole = load_dataset(options.folder, text=False).data
    hide = random_fifth(len(whole.ratings), options.seed)
    data, hidden = replace(whole, ratings=whole.ratings.take(~hide)), whole.ratings.take(hide)
    runs = [(name, name, data) for name in MODELS if issubclass(model_class(name), RatingModel)]
    if len(data.trust):
        runs.append(("trust-mf without trust", "trust-mf", replace(data, trust=data.trust.take(slice(0)))))
    settings = screened(data, Settings())
    for label, name, known in runs:
        model = train(name, known, settings)
        assert isinstance(model, RatingModel)
        question = known.students(np.arange(known.n_users)), hidden.user, hidden.resource
        errors = np.abs(model.estimate(*question) - hidden.value)
        print(f"{label}: RMSE {np.sqrt((errors**2).mean()):.4f}, MAE {errors.mean():.4f}")
        if isinstance(model, TrustMF):
            surest_first = errors[np.argsort(model.uncertainty(*question))]
            for coverage in (1, PAPERS_COVERAGE):
                mae = surest_first[: round(coverage * len(errors))].mean()
                f1 = 2 / (1 / coverage + 1 / (1 - mae / (data.scale[1] - data.scale[0])))
                print(f"  coverage {coverage:.3f}: MAE {mae:.4f}, F1 {f1:.4f}")
