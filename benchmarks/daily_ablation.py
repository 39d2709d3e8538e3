"""What each part adds: nDCG@10 on students' hidden last visits, with that part left out.

python -m benchmarks.daily_ablation {signals,report,gru} FOLDER [--seed N] [--every N]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from portal.folder.dataset import load_dataset
from recommender.engine.daily import Daily
from recommender.engine.daily.signals import METHODS
from recommender.engine.daily.visits import PAGE, ndcg
from recommender.engine.data import Dataset
from recommender.engine.evaluation import last_visits
from recommender.engine.gru.network import Design
from recommender.engine.gru.training import Schedule
from recommender.engine.interest_gru import SCHEDULE, InterestGRU
from recommender.engine.lists import recommend
from recommender.engine.model import Model, Settings

Variants = Iterator[tuple[str, Model]]


def signals(data: Dataset, settings: Settings) -> Variants:
    """The daily list, fitted again without each signal that it learnt a weight for."""
    whole = Daily.fit(data, settings)
    yield "whole", whole
    refused = set(METHODS) - set(whole.signals)
    for entry in whole.report.contributions:
        if entry.kept and entry.gain is not None:
            yield f"without {entry.signal}", Daily.fit(data, settings, refused | {entry.signal})


def report(data: Dataset, settings: Settings) -> Variants:
    """One fit, and its own estimate of each signal's gain, for data too large to fit twenty times."""
    whole = Daily.fit(data, settings)
    print(whole.report.figures, *whole.report.contributions, sep="\n")
    yield "whole", whole


def gru(data: Dataset, settings: Settings) -> Variants:
    yield "whole", InterestGRU.fit(data, settings)
    yield "without step 2", InterestGRU.fit(data, settings, design=Design(positions=False))
    yield "without step 5", InterestGRU.fit(data, settings, design=Design(crossing=False))
    yield "without steps 4 to 7", InterestGRU.fit(data, settings, Schedule(SCHEDULE.epochs, judged=0))


if __name__ == "__main__":
    studies = {study.__name__: study for study in (signals, report, gru)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="use only every Nth student")
    options = parser.parse_args()
    everyone = load_dataset(options.folder).data
    split = last_visits(everyone.without(np.arange(everyone.n_users) % options.every > 0), options.seed)
    students, first = split.known.students(split.visits.user), None
    for label, model in studies[options.study](split.known, Settings(seed=options.seed)):
        quality = ndcg(split.visits, recommend(model, students, PAGE))
        first = quality if first is None else first
        change = quality - first
        print(
            f"{label:24} {quality.mean():.4f} {change.mean():+.4f} ± {change.std() / len(change) ** 0.5:.4f}",
            flush=True,
        )
