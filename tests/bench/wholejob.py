"""Times whole commands at their defaults, from file to result. See docs/performance.md."""

import argparse
import json
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from baselines import BASELINES
from process import Finished, run_measured
from sparse import PROGRAM, RECIPES, write_counts
from workloads import Workload, make_rows

CELL_CLUSTERS = "24"
CELLS = f"--dataset /X --prepare {RECIPES[0]} -k {CELL_CLUSTERS} -o run.h5"
# The second word of each is its file.
JOBS = {
    "counts": f"cluster counts.h5 {CELLS}",
    "gzip": f"cluster gzip.h5 {CELLS}",
    "markers": f"cluster counts.h5 {CELLS.replace('run.h5', 'markers.csv')} --format markers",
    "pca": "cluster sentences.npy --prepare pca:50 -k 100 -o run.h5",
    "cosine": "cluster sentences.npy --metric cosine -k 1000 -o run.h5",
    "sweep": "sweep sentences.npy -k 2:20",
    "cloud": "cluster cloud.npy -k 64 -o run.h5",
    "tiny": "cluster tiny.npy -k 3",
}


def write_blobs(path: Path, work: Workload) -> None:
    np.save(path, make_rows(work, gpu=False))


def writers(options: argparse.Namespace) -> dict[str, Callable[[Path], object]]:
    counts = partial(argparse.Namespace, cells=options.cells, genes=20_000, density=0.05, csc=False)
    return {
        "counts.h5": partial(write_counts, options=counts(compression=None)),
        "gzip.h5": partial(write_counts, options=counts(compression="gzip")),
        "cloud.npy": partial(write_blobs, work=Workload("cloud", options.points, 3, 64)),
        "tiny.npy": partial(write_blobs, work=Workload("tiny", 232, 128, 3)),
    }


def show(job: str, program: str, done: Finished, parts: str = "") -> None:
    peak = done.peak_bytes / 1e9
    print(f"{job:<8}{program:<12}{done.seconds:9.2f}{peak:9.2f}  {parts}", flush=True)


def measure(job: str, options: argparse.Namespace) -> None:
    words = JOBS[job].split()
    file = options.folder / words[1]
    if not file.exists():
        if file.name not in writers(options):
            print(f"{job:<8}skipped, as realsets.py has not made {file}")
            return
        # A child inherits its parent's peak memory, so the parent must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(writers(options)[file.name], file).result()
    with file.open("rb") as into_the_cache:
        while into_the_cache.read(2**24):
            pass
    for output in "run.h5", "markers.csv":
        (options.folder / output).unlink(missing_ok=True)
    done = run_measured([str(options.program.resolve()), *words, "--json"], options.folder)
    seconds = json.loads(done.output)["seconds"]
    show(job, "Lloydscope", done, ", ".join(f"{part} {took:.2f}" for part, took in seconds.items()))
    for baseline in options.baselines if CELLS in JOBS[job] else []:
        script = [sys.executable, str(Path(__file__).with_name("baselines.py"))]
        show(job, baseline, run_measured([*script, baseline, str(file), CELL_CLUSTERS]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the files are, or are made")
    add("jobs", nargs="*", choices=JOBS, help="default: all")
    add("--cells", type=int, default=1_000_000, help="of the counts, if they have to be made")
    add("--points", type=int, default=100_000_000, help="of the cloud, if it has to be made")
    add("--baselines", nargs="*", choices=BASELINES, default=[], help="to run on the counts")
    add("--program", type=Path, default=PROGRAM)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    print(f"{'job':<8}{'program':<12}{'seconds':>9}{'peak GB':>9}")
    for job in options.jobs or JOBS:
        measure(job, options)


if __name__ == "__main__":
    main()
