"""The served rating model beside myFM and Surprise: error, time to fit, and time of the whole process.

python -m benchmarks.ratings.speed FOLDER PEERS_PYTHON [--seed N] [--runs N]

A random fifth of the ratings is hidden. Times are medians. Ours include the screen for fake accounts.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.ratings.split import random_fifth
from portal.core.tables import read_table, write_table
from portal.folder.dataset import load_dataset
from portal.folder.layout import LIMITS
from recommender.engine.model import Settings
from recommender.engine.registry import FOR_RATINGS
from recommender.engine.training import train


def clocks() -> np.ndarray:
    """Seconds on the wall, and of processor time here and in finished child processes."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def compare(source: Path, peers_python: str, seed: int, runs: int, scratch: Path) -> None:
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
        for _ in range(runs):
            start = clocks()
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            wholes.append(clocks() - start)
            if name == "studyshelf":
                start = clocks()
                train(FOR_RATINGS, data, Settings())
                fits.append(clocks() - start)
            else:
                fits.append(np.array(printed.split(), float))
        errors = read_table(out, limits=LIMITS).numbers("rating") - [float(row["rating"]) for row in asked]
        rmse = np.sqrt((errors**2).mean())
        fit, whole = (
            "{:.2f} s ({:.2f} s of processor)".format(*np.median(each, 0)) for each in (fits, wholes)
        )
        print(f"{name}: RMSE {rmse:.4f}, fit {fit}, process {whole}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peers_python", help="a Python with this folder's requirements.txt installed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compare(options.folder, options.peers_python, options.seed, options.runs, Path(temporary))
