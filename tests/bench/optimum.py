"""Compares a run on small sets with scikit-learn's ten starts. See docs/performance.md.

The mixtures below always run. With LLOYDSCOPE_TEST_DATA, so do its sets with a best known inertia.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

PROGRAM = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
SEEDS = range(10)

# A name, the rows, K, and the least inertia known.
Problem = tuple[str, NDArray[np.float32], int, float]


def problems() -> Iterator[Problem]:
    if data := os.environ.get("LLOYDSCOPE_TEST_DATA"):
        folder = Path(data) / "benchmarks"
        with (folder / "manifest.tsv").open(newline="") as manifest:
            for line in csv.DictReader(manifest, delimiter="\t"):
                with h5py.File(folder / line["file"]) as file:
                    rows = file["points"][...].astype(np.float32)
                yield Path(line["file"]).stem, rows, int(line["k"]), float(line["best_inertia"])
    random = np.random.default_rng(11)
    for name, groups, columns, spread, k in [
        ("separate groups", 60, 16, 0.08, 60),
        ("overlapping groups", 30, 2, 0.035, 30),
        ("more groups than K", 40, 10, 0.1, 10),
        ("no groups", 1, 3, 1.0, 25),
    ]:
        centres = random.uniform(size=(groups, columns))[random.integers(0, groups, 6000)]
        yield name, random.normal(centres, spread).astype(np.float32), k, np.inf


def cluster(file: Path, k: int, seed: int, flags: list[str]) -> tuple[float, float]:
    command = [str(PROGRAM), "cluster", str(file), "-k", str(k), "--seed", str(seed)]
    command += ["--prepare", "none", "--engine", "cpu", "--json", *flags]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return report["inertia"], report["seconds"]["seeding"] + report["seconds"]["iterations"]


def start_ten_times(rows: NDArray[np.float32], k: int, seed: int) -> tuple[float, float]:
    start = time.perf_counter()
    model = KMeans(k, n_init=10, random_state=seed).fit(rows)
    seconds = time.perf_counter() - start
    gaps = rows.astype(np.float64) - model.cluster_centers_[model.labels_]
    return float((gaps**2).sum()), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments are run options.")
    flags = parser.parse_known_args()[1]
    print("| Set | N x D, K | Worst excess, % | Mean ms | scikit-learn: % | ms |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rows.npy"
        for name, rows, k, known in problems():
            np.save(file, rows)
            ours = np.array([cluster(file, k, seed, flags) for seed in SEEDS])
            theirs = np.array([start_ten_times(rows, k, seed) for seed in SEEDS])
            best = min(known, ours[:, 0].min(), theirs[:, 0].min())
            figures = [
                f"{100 * (runs[:, 0].max() / best - 1):.3f} | {1000 * runs[:, 1].mean():.1f}"
                for runs in (ours, theirs)
            ]
            shape = f"{len(rows):,} x {rows.shape[1]}, {k}"
            print(f"| {name} | {shape} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
