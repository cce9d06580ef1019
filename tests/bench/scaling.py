"""Measures lloydscope-cli on a file beyond its memory limit, and on several MPI ranks.

See docs/testing.md.
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from process import run_measured
from workloads import Workload, make_rows

ROOT = Path(__file__).parents[2]


@dataclass
class Measurement:
    seconds: float
    iteration_seconds: float
    peak_bytes: int
    inertia: float
    plan: str


def write_rows(path: Path, work: Workload) -> None:
    rows = make_rows(work, gpu=False)
    if path.suffix == ".npy":
        np.save(path, rows)
        return
    import h5py

    with h5py.File(path, "w") as file:
        file["x"] = rows


def measure(
    launcher: list[str], path: Path, options: argparse.Namespace, *flags: object
) -> Measurement:
    """The fastest of some runs."""
    words = options.program, "cluster", path, "-k", options.k, "--engine", options.engine
    stop = "--init", options.init, "--tolerance", -1, "--max-iterations", options.iterations
    command = [*launcher, *map(str, [*words, *stop, *flags]), "--prepare", "none", "--json"]
    runs = []
    for _ in range(options.repeats):
        done = run_measured(command)
        report = json.loads(done.output)
        each = report["seconds"]["iterations"] / report["iterations"]
        runs.append(
            Measurement(done.seconds, each, done.peak_bytes, report["inertia"], report["plan"])
        )
    return min(runs, key=lambda run: run.iteration_seconds)


def compare(runs: dict[str, Measurement]) -> None:
    first = next(iter(runs.values()))
    print(f"{'':<28}{'whole, s':>9}{'iteration, ms':>15}{'speed-up':>10}{'peak MB':>9}  plan")
    for name, run in runs.items():
        print(
            f"{name:<28}{run.seconds:>9.2f}{1000 * run.iteration_seconds:>15.1f}"
            f"{first.iteration_seconds / run.iteration_seconds:>10.2f}"
            f"{run.peak_bytes / 1e6:>9.0f}  {run.plan}"
        )
    if any(run.inertia != first.inertia for run in runs.values()):
        raise SystemExit("The runs differ.")


def compare_limits(path: Path, options: argparse.Namespace) -> None:
    limit = 4 * options.rows * options.columns // 10
    output = "-o", path.with_name("run.h5")
    compare(
        {
            "in memory": measure([], path, options),
            f"limit of {limit / 1e6:.0f} MB": measure([], path, options, "--memory-limit", limit),
            "the same, with a run file": measure(
                [], path, options, "--memory-limit", limit, *output
            ),
        }
    )


def compare_ranks(path: Path, options: argparse.Namespace) -> None:
    mpirun = [str(options.mpirun), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    threads = "--threads", options.threads
    compare(
        {
            f"{ranks} ranks": measure([*mpirun, "-n", str(ranks)], path, options, *threads)
            for ranks in options.ranks
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("subject", choices=["memory", "ranks"])
    for name in "rows", "columns", "k":
        add(name, type=int)
    add("--ranks", type=int, nargs="+", default=[1, 2])
    add("--threads", type=int, default=1, help="of each rank")
    add("--engine", default="cpu")
    add("--init", default="first")
    add("--iterations", type=int, default=20)
    add("--repeats", type=int, default=3)
    add("--format", choices=["h5", "npy"], default="h5")
    add("--program", type=Path, default=ROOT / "build/release/bin/lloydscope-cli")
    add("--mpirun", type=Path, default=ROOT / ".pixi/envs/default/bin/mpirun")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"rows.{options.format}"
        # A child inherits its parent's peak memory, so the parent must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(
                write_rows, path, Workload("", options.rows, options.columns, options.k)
            ).result()
        (compare_limits if options.subject == "memory" else compare_ranks)(path, options)


if __name__ == "__main__":
    main()
