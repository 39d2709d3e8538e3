"""A run's first stage: the database is read once, into files from which any worker can fit any model."""

from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np

from accounts.actors import Actor, require_system
from recommender.engine.daily.parts import Parts
from recommender.engine.data import Dataset
from recommender.engine.model import Settings
from recommender.engine.sparse import stacked
from recommender.engine.storage import DamagedModel
from recommender.engine.training import counted
from recommender.models import Run
from recommender.selectors.catalogue import texts_of
from recommender.selectors.columns import columns, numbers
from recommender.selectors.model_files import read_file
from recommender.selectors.runs import count_and_sum, live_key
from recommender.selectors.trained import NUMBERING
from recommender.services.model_files import write_file
from recommender.services.screening import screen_accounts
from recommender.services.serving import live_models
from recommender.terms import N_TERMS, Analysed, count_terms
from resources.models import Resource

DATA = "data"


def gather_activity(*, actor: Actor, run: Run) -> dict:
    """All but the resources' text. Returns what it adds to the run's report."""
    live = live_models()
    majors = live.numbering.majors if live else ()
    found = screen_accounts(actor=actor, majors=majors, last_resource=run.facts["resources"])
    data = found.data
    write_file(run.key, NUMBERING, asdict(found.numbering))
    write_file(run.key, DATA, {"data": data, "settings": found.settings})
    sizes = {"users": data.n_users, "resources": data.n_resources, "discounted": int(found.discounted.sum())}
    return {
        # The screen has just marked accounts, which this run already heeds.
        "facts": {"discounted": count_and_sum(found.numbering.users[found.discounted].tolist())},
        "sizes": sizes | {name: len(getattr(data, name)) for name in ("events", "ratings", "trust")},
        "parts": Parts.of(counted(data, found.settings), found.settings).names if run.is_large else [],
    }


def gather_texts(*, actor: Actor, run: Run, shard: int) -> None:
    """Only what has changed since the live run is analysed."""
    require_system(actor)
    name, first, earlier = f"terms-{shard}", shard * Run.TEXTS_A_SHARD, None
    if live := live_key():
        with suppress(DamagedModel):
            earlier = Analysed(**read_file(live, name, dict))
    resources = Resource.objects.filter(pk__gt=first, pk__lte=first + Run.TEXTS_A_SHARD).order_by("pk")
    ids = columns(resources, "pk")[0].astype(np.int64)
    write_file(run.key, name, vars(Analysed.of(ids, texts_of(ids.tolist()), earlier)))


def gathered(run: Run, *, text: bool) -> tuple[Dataset, Settings]:
    found = read_file(run.key, DATA, dict)
    data = found["data"]
    if text and run.text_shards:
        shards = [Analysed(**read_file(run.key, f"terms-{shard}", dict)) for shard in run.text_shards]
        ids = np.concatenate([shard.ids for shard in shards])
        # The last row is empty, for a resource that was purged before its text was read.
        terms = stacked([*(shard.terms for shard in shards), count_terms([""])], N_TERMS)
        rows = numbers(ids, read_file(run.key, NUMBERING, dict)["resources"])
        data = replace(data, catalogue=replace(data.catalogue, terms=terms[rows]))
    return data, found["settings"]
