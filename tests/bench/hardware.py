"""What the benchmark needs from the GPU or the CPU: clocks, memory, ceilings and float64."""

import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from workloads import ITERATIONS, Array, Workload


class Hardware:
    """The CPU. GpuHardware overrides what differs."""

    gpu = False

    def __init__(self) -> None:
        self.name = self._describe()
        block = self.load(np.ones(2**28, np.float32))
        self.bytes_per_second = 2**30 / self.median_seconds(block.max)
        self.operations_per_second = self._product_rate("float32")

    def _describe(self) -> str:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return f"{model[1] if model else 'CPU'}, {len(os.sched_getaffinity(0))} threads"

    def _product_rate(self, precision: str) -> float:
        size = 8192 if self.gpu else 2048
        values = np.random.default_rng(0).standard_normal((size, size), dtype=np.float32)
        square = self.convert(self.load(values), precision)
        return 2 * size**3 / self.median_seconds(lambda: square @ square)

    def load(self, values: Array) -> Array:
        return values

    def convert(self, values: Array, precision: str) -> Array:
        return values.astype(precision)

    def wait(self) -> None:
        """Returns when all queued work is done."""

    def seconds(self, work: Callable[[], object]) -> float:
        self.wait()
        start = time.perf_counter()
        work()
        self.wait()
        return time.perf_counter() - start

    def median_seconds(self, work: Callable[[], object]) -> float:
        return statistics.median([self.seconds(work) for _ in range(4)][1:])

    def watch_memory(self) -> Callable[[], int]:
        """Returns a function that gives the peak bytes in use since this call, less those now."""

        def status(key: str) -> int:
            found = re.search(key + r":\s*(\d+)", Path("/proc/self/status").read_text())
            return 1024 * int(found[1]) if found else 0

        Path("/proc/self/clear_refs").write_text("5")
        before = status("VmRSS")
        return lambda: status("VmHWM") - before

    def rate_for(self, work: Workload) -> float:
        return self.operations_per_second

    def floor_seconds(self, work: Workload) -> float:
        """What brute force must take: reading the float32 rows, or multiplying."""
        values = work.rows * work.columns
        reading = 4 * values / self.bytes_per_second
        return ITERATIONS * max(reading, 2 * values * work.k / self.rate_for(work))

    def wrong_labels(self, rows: Array, centroids: Array, labels: Array) -> tuple[int, int]:
        """Of an even sample of rows, how many have a nearer centroid in float64, and its size."""
        budget = 2**41 if self.gpu else 2**34
        stride = max(1, len(rows) * len(centroids) * max(rows.shape[1], 64) // budget)
        rows, labels = rows[::stride], self.load(labels[::stride])
        centroids = self.convert(self.load(centroids), "float64")
        origin = centroids.mean(0)
        centred = centroids - origin
        bias = (centred * centred).sum(1) / 2
        step = max(1, 2 ** (27 if self.gpu else 22) // max(centroids.shape))
        wrong = 0
        for first in range(0, len(rows), step):
            block = self.convert(rows[first : first + step], "float64")
            nearest = (bias - (block - origin) @ centred.T).argmin(1)
            least = ((block - centroids[nearest]) ** 2).sum(1)
            given = ((block - centroids[labels[first : first + step]]) ** 2).sum(1)
            wrong += int((given > least * (1 + 1e-13)).sum())
        return wrong, len(rows)


class GpuHardware(Hardware):
    gpu = True

    def __init__(self) -> None:
        import torch

        self.torch = torch
        super().__init__()
        self.tensor_operations_per_second = self._product_rate("float16")
        pinned = torch.empty(2**28, dtype=torch.uint8, pin_memory=True)
        self.link_bytes_per_second = 2**28 / self.median_seconds(pinned.cuda)

    def _describe(self) -> str:
        return str(self.torch.cuda.get_device_name())

    def load(self, values: Array) -> Array:
        return self.torch.as_tensor(values, device="cuda")

    def convert(self, values: Array, precision: str) -> Array:
        return values.to(getattr(self.torch, precision))

    def wait(self) -> None:
        self.torch.cuda.synchronize()

    def watch_memory(self) -> Callable[[], int]:
        cuda = self.torch.cuda
        cuda.reset_peak_memory_stats()
        before = cuda.memory_allocated()
        return lambda: int(cuda.max_memory_allocated() - before)

    def rate_for(self, work: Workload) -> float:
        narrow = work.columns < 8
        return self.operations_per_second if narrow else self.tensor_operations_per_second
