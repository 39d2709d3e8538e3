"""Answer `offline predict`'s questions with a public library, and print its wall and processor time to fit.

python peers.py myfm|surprise RATINGS.csv ASK.csv OUT.csv
"""

import sys
import time

import numpy as np
import pandas as pd


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def with_myfm(ratings: pd.DataFrame, ask: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Bayesian SVD++ with implicit features on both sides: rank 10, 200 sweeps."""
    from myfm import MyFMRegressor, RelationBlock
    from scipy import sparse

    start, both = clocks(), pd.concat([ratings, ask])
    users, resources = (pd.factorize(both[column])[0] for column in ("user", "resource"))
    known, shape = len(ratings), (users.max() + 1, resources.max() + 1)
    rated = sparse.csr_matrix((np.ones(known), (users[:known], resources[:known])), shape=shape)
    sides = []
    for codes, own in ((users, rated), (resources, rated.T.tocsr())):
        implicit = sparse.diags(np.maximum(own.getnnz(axis=1), 1) ** -0.5) @ own
        sides.append((codes, sparse.hstack([sparse.eye(own.shape[0]), implicit], format="csr")))
    model = MyFMRegressor(rank=10).fit(
        None,
        ratings.rating.to_numpy(),
        X_rel=[RelationBlock(codes[:known], features) for codes, features in sides],
        group_shapes=[*shape, *shape[::-1]],
        n_iter=200,
        n_kept_samples=195,
    )
    seconds = clocks() - start
    return model.predict(None, [RelationBlock(codes[known:], features) for codes, features in sides]), seconds


def with_surprise(ratings: pd.DataFrame, ask: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    from surprise import SVD, Dataset, Reader

    start, reader = clocks(), Reader(rating_scale=(ratings.rating.min(), ratings.rating.max()))
    known = Dataset.load_from_df(ratings[["user", "resource", "rating"]], reader).build_full_trainset()
    model = SVD(n_factors=100, n_epochs=50, lr_all=0.01, reg_all=0.1, random_state=0).fit(known)
    seconds = clocks() - start
    return np.array([model.predict(*pair).est for pair in zip(ask.user, ask.resource, strict=True)]), seconds


if __name__ == "__main__":
    peer, ratings_file, ask_file, out_file = sys.argv[1:]
    given, asked = (
        pd.read_csv(file, dtype={"user": str, "resource": str}) for file in (ratings_file, ask_file)
    )
    estimates, fitting = {"myfm": with_myfm, "surprise": with_surprise}[peer](given, asked)
    asked.assign(rating=estimates.clip(given.rating.min(), given.rating.max())).to_csv(out_file, index=False)
    print(*fitting)
