"""Times calls of the Python package: a batch, one small problem and Ctrl-C. See docs/python.md."""

import argparse
import os
import signal
import statistics
import threading
import time
from collections.abc import Callable
from functools import partial

import lloydscope
import numpy as np

ROWS, COLUMNS, K, ITERATIONS = 232, 128, 3, 20


def show(title: str, call: Callable[[], object], repeats: int) -> None:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(f"{title:<44}{1000 * statistics.median(times[1:]):9.3f} ms", flush=True)


def time_on_the_gpu(problems: np.ndarray, batch: Callable[..., object]) -> None:
    import torch
    from flashlib.primitives.kmeans import batch_kmeans_Euclid

    def flashlib(rows: torch.Tensor) -> None:
        batch_kmeans_Euclid(
            rows, K, max_iters=ITERATIONS, tol=0.0, init_centroids=rows[:, :K].contiguous()
        )
        torch.cuda.synchronize()

    for dtype in torch.float32, torch.float16:
        rows = torch.as_tensor(problems).to("cuda", dtype)
        show(f"All problems on the GPU, {dtype}", partial(batch, rows), 20)
        show(f"One problem on the GPU, {dtype}", partial(batch, rows[:1]), 200)
    show("All problems, flashlib, torch.float16", partial(flashlib, rows), 20)


def time_an_interrupt() -> None:
    rows = np.random.default_rng(0).random((1_000_000, 128), np.float32)
    delays = []
    for seconds in np.linspace(0.01, 2, 12):
        threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT)).start()
        start = time.perf_counter()
        try:
            lloydscope.cluster(rows, 1000, tolerance=-1, max_iterations=10**9)
        except KeyboardInterrupt:
            delays.append(time.perf_counter() - start - seconds)
    print(f"{'The slowest answer to Ctrl-C':<44}{1000 * max(delays):9.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=4096)
    parser.add_argument("--gpu", action="store_true", help="also time tensors, beside flashlib")
    options = parser.parse_args()
    problems = np.random.default_rng(0).standard_normal(
        (options.problems, ROWS, COLUMNS), np.float32
    )
    batch = partial(
        lloydscope.cluster_batch, k=K, init="first", tolerance=-1, max_iterations=ITERATIONS
    )
    alone = partial(lloydscope.cluster, problems[0], K)
    show(
        "One problem on the host",
        partial(alone, init="first", tolerance=-1, max_iterations=ITERATIONS),
        1000,
    )
    show("The same as a default run", alone, 100)
    show("All problems on the host", partial(batch, problems), 3)
    if options.gpu:
        time_on_the_gpu(problems, batch)
    time_an_interrupt()


if __name__ == "__main__":
    main()
