"""Times the reading of HDF5 matrices beside h5py. See docs/performance.md.

Lloydscope's time is `seconds.read` of lloydscope-cli: opening, reading, checking and hashing.
h5py's is opening and `dataset[...]`. Both read from the page cache. The peak is that of the whole
lloydscope-cli process, in units of the float32 matrix.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from process import run_measured


@dataclass(frozen=True)
class Case:
    dtype: str = "float32"
    chunks: str | None = None  # "auto", "rows" or "columns"; all compressed by gzip.
    shuffle: bool = False
    transposed: bool = False


CASES = {
    "contiguous": Case(),
    "contiguous-float64": Case("float64"),
    "contiguous-transposed": Case(transposed=True),
    "gzip": Case(chunks="auto"),
    "gzip-rows-shuffle": Case(chunks="rows", shuffle=True),
    "gzip-float64": Case("float64", chunks="auto", shuffle=True),
    "gzip-columns": Case(chunks="columns", shuffle=True),
    "gzip-columns-float64": Case("float64", chunks="columns", shuffle=True),
}


def write(file: Path, case: Case, rows: int, columns: int) -> None:
    """Values with two decimals, as an instrument gives them."""
    values = np.random.default_rng(0).standard_normal((rows, columns), dtype=np.float32)
    stored = values.astype(case.dtype).round(2)
    chunks = {
        None: None,
        "auto": True,
        "rows": (min(rows, max(1, 2**18 // columns)), columns),
        "columns": (rows, 1),
    }[case.chunks]
    with h5py.File(file, "w") as opened:
        opened.create_dataset(
            "X",
            data=stored.T if case.transposed else stored,
            chunks=chunks,
            compression=1 if chunks else None,
            shuffle=case.shuffle,
        )
    with file.open("rb") as written:
        os.fsync(written.fileno())


def time_h5py(file: Path, case: Case) -> tuple[float, float]:
    """Returns the seconds until the values are there, and until they are float32 rows."""
    start = time.perf_counter()
    with h5py.File(file, "r") as opened:
        values = opened["X"][...]
    read = time.perf_counter()
    rows = np.ascontiguousarray(values.T if case.transposed else values, np.float32)
    end = time.perf_counter()
    del values, rows
    return read - start, end - start


def time_lloydscope(program: Path, file: Path, case: Case, threads: int) -> tuple[float, int]:
    """Returns seconds and peak bytes. The reference engine keeps no copy of the matrix."""
    command = [str(program), "cluster", str(file), "--json", "--threads", str(threads)]
    command += ["-k", "1", "--init", "first", "--max-iterations", "1", "--engine", "reference"]
    command += ["--prepare", "none", "--columns", ":"]
    command += ["--feature-axis", "0"] if case.transposed else []
    done = run_measured(command)
    return float(json.loads(done.output)["seconds"]["read"]), done.peak_bytes


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=128)
    parser.add_argument("--threads", type=int, nargs="+", default=[len(os.sched_getaffinity(0))])
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=3, help="the best is shown")
    parser.add_argument("--folder", type=Path, help="for the file that is read")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    matrix_bytes = 4 * options.rows * options.columns
    print(f"{options.rows:,} x {options.columns:,}, h5py {h5py.__version__}\n")
    print("| Case | Threads | h5py, s | h5py to float32 rows, s | Lloydscope, s | Peak / matrix |")
    print("|---|---|---|---|---|---|")
    # A child's peak starts at its parent's, so the arrays stay in a process of their own.
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as peer,
        tempfile.TemporaryDirectory(dir=options.folder) as folder,
    ):
        file = Path(folder) / "matrix.h5"
        for name in options.cases:
            case = CASES[name]
            peer.submit(write, file, case, options.rows, options.columns).result()
            for threads in options.threads:
                # In turns, so that both meet the machine in the same state.
                trials = [
                    (
                        *peer.submit(time_h5py, file, case).result(),
                        *time_lloydscope(options.program, file, case, threads),
                    )
                    for _ in range(options.repeats)
                ]
                seconds = " | ".join(f"{best:.3f}" for best in np.min(trials, axis=0)[:3])
                peak = max(trial[3] for trial in trials) / matrix_bytes
                print(f"| {name} | {threads} | {seconds} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main()
