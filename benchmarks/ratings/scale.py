"""Processor time and memory to train, the screen included, on a tenth of a folder's users and on all of them.

python -m benchmarks.ratings.scale FOLDER [MODEL ...]

Where the folder has no ratings, each event also gets a made-up one, or the rating models would have no work.
"""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from portal.folder.dataset import load_dataset
from recommender.engine.data import Dataset, Ratings
from recommender.engine.model import Settings
from recommender.engine.training import train


def with_ratings(data: Dataset) -> Dataset:
    if len(data.ratings):
        return data
    user, resources = data.touched().nonzero()
    values = 1.0 + np.random.default_rng(0).binomial(4, 0.7, len(user))
    return replace(data, ratings=Ratings(user, resources, values, np.full(len(user), np.nan)))


def tenth(data: Dataset) -> Dataset:
    some = data.students(np.arange(0, data.n_users, 10))
    nobody = {"trust": data.trust.take(slice(0)), "groups": data.groups.take(slice(0))}
    return replace(data, profiles=some.profiles, events=some.events, ratings=some.ratings, **nobody)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "models", nargs="*", default=["popular", "rough-cf", "trust-mf", "robust-mf", "stars"]
    )
    options = parser.parse_args()
    whole = with_ratings(load_dataset(options.folder, text=False).data)
    train("popular", tenth(whole), Settings())  # so that no time below includes an import
    for name in options.models:
        seconds = []
        for part in (tenth(whole), whole):
            start = time.process_time()
            train(name, part, Settings())
            seconds.append(time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        small, large = seconds
        print(
            f"{name}: {small:.1f} s, {large:.1f} s ({large / small:.1f}×), peak so far {peak:.2f} GB",
            flush=True,
        )
