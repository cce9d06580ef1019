"""Measures how the command line's time and memory grow with the rows. See docs/testing.md.

Each step is a process of its own. Its time is user and system seconds on all threads, which other
work on the machine disturbs less than it does the clock.
"""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from process import run_measured

COLUMNS = 8
FILES = {"HDF5": "dense.h5", "NumPy": "x.npy", "CSV": "x.csv", "CSR": "csr.h5", "CSC": "csc.h5"}
STEPS = {
    "read": "cluster {data} -k 1 --init first --max-iterations 1 --engine reference",
    "cluster": "cluster {data} -k 16 --tolerance -1 --max-iterations 10 --engine cpu -o run.h5",
    "export labels": "export run.h5 -o labels.csv --format labels",
    "export rows": "export run.h5 -o rows.h5 --cluster 0",
}


def write(file: Path, kind: str, rows: int) -> None:
    """Counts, of which half are 0. The table also names its rows."""
    values = np.random.default_rng(0).integers(-100, 100, (rows, COLUMNS), dtype=np.int8).clip(0)
    if kind == "NumPy":
        np.save(file, values.astype(np.float32))
    elif kind == "CSV":
        with file.open("w") as text:
            text.write(",".join(["name", *(f"x{column}" for column in range(COLUMNS))]) + "\n")
            line = "r{:08}" + ",{}" * COLUMNS + "\n"
            text.writelines(line.format(row, *each.tolist()) for row, each in enumerate(values))
    elif kind == "HDF5":
        with h5py.File(file, "w") as opened:
            chunks = min(rows, 2**15), COLUMNS
            opened.create_dataset("X", data=values, dtype="f4", chunks=chunks, compression=1)
    else:
        lines = values if kind == "CSR" else values.T
        with h5py.File(file, "w") as opened:
            opened["X/data"] = lines[lines != 0].astype(np.float32)
            opened["X/indices"] = lines.nonzero()[1].astype(np.int32)
            opened["X/indptr"] = np.append(0, np.count_nonzero(lines, axis=1).cumsum())
            opened["X"].attrs.update(shape=values.shape, format=kind.lower())


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """Returns CPU seconds and peak megabytes."""
    done = run_measured(command, folder)
    return done.cpu_seconds, done.peak_bytes / 1e6


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000_000, 10_000_000])
    parser.add_argument("--kinds", nargs="+", choices=FILES, default=list(FILES))
    parser.add_argument("--repeats", type=int, default=2, help="the least is shown")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    print(f"{options.rows[0]:,} and {options.rows[1]:,} rows of {COLUMNS} columns\n")
    print("| File | Step | CPU, s | Ratio | Peak, MB | Ratio |")
    print("|---|---|---|---|---|---|")
    # A child's peak starts at its parent's, so the arrays stay in a process of their own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as writer:
        for kind in options.kinds:
            costs: dict[str, list[list[float]]] = {step: [] for step in STEPS}
            for rows in options.rows:
                with tempfile.TemporaryDirectory() as folder:
                    writer.submit(write, Path(folder) / FILES[kind], kind, rows).result()
                    for step, words in STEPS.items():
                        arguments = words.format(data=FILES[kind]).split()
                        command = [str(options.program.resolve()), *arguments]
                        trials = [measure(command, folder) for _ in range(options.repeats)]
                        costs[step].append(np.min(trials, axis=0).tolist())
            for step, ((time, peak), (more_time, more_peak)) in costs.items():
                print(
                    f"| {kind} | {step} | {time:.2f}, {more_time:.2f} | {more_time / time:.1f} "
                    f"| {peak:,.0f}, {more_peak:,.0f} | {more_peak / peak:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
