"""The served rating model beside myFM and Surprise: error, time to fit, and time of the whole process.

python -m benchmarks.ratings.speed FOLDER PEERS_PYTHON [--seed N]

A random fifth of the ratings is hidden. Times are medians of three. Ours include the screen for fake accounts.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.ratings.split import random_fifth
from portal.core.tables import read_table, write_table
from portal.folder.dataset import load_dataset
from portal.folder.layout import LIMITS
from recommender.engine.model import Settings
from recommender.engine.registry import FOR_RATINGS
from recommender.engine.training import train

RUNS = 3


def compare(source: Path, peers_python: str, seed: int, scratch: Path) -> None:
    folder, ask, out = scratch / "data", scratch / "ask.csv", scratch / "out.csv"
    folder.mkdir()
    for file in source.glob("*.csv"):
        shutil.copyfile(file, folder / file.name)
    rows = [cells for _, cells in read_table(source / "ratings.csv", limits=LIMITS).records()]
    hidden = random_fifth(len(rows), seed)
    kept, asked = ([rows[n] for n in np.flatnonzero(part)] for part in (~hidden, hidden))
    write_table(folder / "ratings.csv", list(rows[0]), (list(row.values()) for row in kept), for_people=False)
    write_table(
        ask, ("user", "resource"), ((row["user"], row["resource"]) for row in asked), for_people=False
    )
    data, peers = load_dataset(folder, text=False).data, Path(__file__).with_name("peers.py")
    commands: dict[str, list[str | Path]] = {
        "studyshelf": [sys.executable, "manage.py", "offline", "predict", folder, "--ask", ask, "--out", out],
        **{
            name: [peers_python, peers, name, folder / "ratings.csv", ask, out]
            for name in ("myfm", "surprise")
        },
    }
    train(FOR_RATINGS, data, Settings())  # so that our time to fit leaves out imports, as the peers' does
    for name, command in commands.items():
        fits, wholes = [], []
        for _ in range(RUNS):
            start = time.perf_counter()
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            wholes.append(time.perf_counter() - start)
            if name == "studyshelf":
                train(FOR_RATINGS, data, Settings())
                fits.append(time.perf_counter() - start - wholes[-1])
            else:
                fits.append(float(printed))
        errors = read_table(out, limits=LIMITS).numbers("rating") - [float(row["rating"]) for row in asked]
        rmse = np.sqrt((errors**2).mean())
        print(
            f"{name}: RMSE {rmse:.4f}, fit {median(fits):.2f} s, process {median(wholes):.2f} s", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peers_python", help="a Python with this folder's requirements.txt installed")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compare(options.folder, options.peers_python, options.seed, Path(temporary))
