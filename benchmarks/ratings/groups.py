"""Group lists under each way of fusing: nDCG@10 on what real groups chose together.

python -m benchmarks.ratings.groups FOLDER CHOICES.csv

CHOICES.csv has the columns group and resource. Those choices are first taken out of the members' histories.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from portal.core.tables import read_table
from portal.folder.dataset import load_dataset
from recommender.engine import groups
from recommender.engine.daily.visits import PAGE, Visits, ndcg
from recommender.engine.model import Settings
from recommender.engine.registry import FOR_LISTS
from recommender.engine.sparse import matrix
from recommender.engine.training import screened, train
from recommender.engine.trust_mf import TrustMF

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("choices", type=Path)
    options = parser.parse_args()
    folder, choices = load_dataset(options.folder), read_table(options.choices)
    data, n_groups = folder.data, len(folder.groups)
    # A choice that is in nobody's history can never be listed, but still counts.
    resources = list(dict.fromkeys([*folder.resources, *choices.texts("resource")]))
    rows, columns = (
        np.array(choices.parsed(key, ids.index))
        for key, ids in (("group", folder.groups), ("resource", resources))
    )
    chosen = matrix(1, rows, columns, (n_groups, len(resources)))
    leaked = matrix(1, data.groups.user, data.groups.group, (data.n_users, n_groups)) @ chosen
    data = replace(data, events=data.events.take(leaked[data.events.user, data.events.resource] == 0))
    settings = screened(data, Settings())
    model, trust = train(FOR_LISTS, data, settings), train("trust-mf", data, settings)
    assert isinstance(trust, TrustMF)
    asked, everything = np.unique(rows), np.ones(data.n_resources, bool)
    members = [data.students(data.groups.user[data.groups.group == group]) for group in asked]

    def report(label: str, fusion: groups.Fusion) -> None:
        lists = np.array([groups.group_list(model, trust, own, PAGE, everything, fusion) for own in members])
        print(
            f"{label}: {ndcg(Visits(asked, np.zeros(len(asked)), chosen[asked]), lists).mean():.4f}",
            flush=True,
        )

    for each in groups.Fusion:
        report(each, each)
    with patch.object(groups, "trust_weights", partial(groups.trust_weights, favour_trusting=True)):
        report("trust, favouring those who trust", groups.Fusion.TRUST)
