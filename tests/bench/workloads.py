"""The benchmark's shapes and data."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

# A NumPy array on the CPU, a PyTorch tensor on the GPU.
Array = Any

ITERATIONS = 20
SEED = 3985


@dataclass(frozen=True)
class Workload:
    name: str
    rows: int
    columns: int
    k: int
    uniform: bool = False
    file: Path | None = None

    def blobs(self) -> int:
        return max(8, self.k // 4)


GPU_WORKLOADS = [
    Workload("tiny", 232, 128, 3),
    Workload("narrow", 1_024_000, 16, 10, uniform=True),
    Workload("cloud", 100_000_000, 3, 64),
    Workload("cells", 4_000_000, 50, 32),
    Workload("features", 1_000_000, 128, 1024),
    Workload("uniform", 1_000_000, 128, 1024, uniform=True),
    Workload("embeddings", 2_000_000, 768, 4096),
    Workload("codebook", 4_000_000, 128, 65_536),
]

CPU_WORKLOADS = [
    Workload("narrow", 1_024_000, 16, 10, uniform=True),
    Workload("cloud", 5_000_000, 3, 64),
    Workload("cells", 1_000_000, 50, 32),
    Workload("features", 250_000, 128, 1024),
    Workload("embeddings", 50_000, 768, 1024),
]

GRID = [
    Workload("grid", 1_000_000, columns, k)
    for columns in (2, 10, 30, 96, 100, 384, 1536)
    for k in (8, 100, 1000, 10_000)
]


def read_workload(word: str) -> Workload | None:
    """From `FILE.npy:K`, or `FILE.npy:K:N` for its first N rows."""
    found = re.fullmatch(r"(.+\.npy):(\d+)(?::(\d+))?", word)
    if not found:
        return None
    file = Path(found[1])
    rows, columns = np.load(file, mmap_mode="r").shape
    return Workload(file.stem, min(rows, int(found[3] or rows)), columns, int(found[2]), file=file)


def holds_bytes(file: Path) -> bool:
    return bool(np.load(file, mmap_mode="r").dtype == np.uint8)


def stored_rows(file: Path, count: int) -> Array:
    """Bytes stay bytes, and all else becomes float32."""
    rows = np.load(file, mmap_mode="r")[:count]
    return np.array(rows, np.uint8 if holds_bytes(file) else np.float32, order="C")


class HostDraws:
    def __init__(self) -> None:
        self.library: Any = np
        self.generator = np.random.default_rng(SEED)

    def normal(self, *shape: int) -> Array:
        return self.generator.standard_normal(shape, dtype=np.float32)

    def integers(self, end: int, *shape: int) -> Array:
        return self.generator.integers(end, size=shape)

    def floats(self, values: Array) -> Array:
        return np.ascontiguousarray(values, dtype=np.float32)


class GpuDraws:
    def __init__(self) -> None:
        import torch

        self.library: Any = torch
        self.generator = torch.Generator("cuda").manual_seed(SEED)

    def normal(self, *shape: int) -> Array:
        return self.library.randn(shape, generator=self.generator, device="cuda")

    def integers(self, end: int, *shape: int) -> Array:
        return self.library.randint(end, shape, generator=self.generator, device="cuda")

    def floats(self, values: Array) -> Array:
        return self.library.as_tensor(values, dtype=self.library.float32, device="cuda")


def make_rows(work: Workload, gpu: bool) -> Array:
    """A file's, multiples of 0.01 below 10, or overlapping blobs whose variance falls by axis."""
    draws = GpuDraws() if gpu else HostDraws()
    if work.file:
        return draws.floats(stored_rows(work.file, work.rows))
    if work.uniform:
        return draws.floats(draws.integers(1000, work.rows, work.columns)) * 0.01
    centres = draws.normal(work.blobs(), work.columns)
    rows = 0.7 * draws.normal(work.rows, work.columns)
    rows += centres[draws.integers(work.blobs(), work.rows)]
    rows *= draws.floats(1 / np.sqrt(np.arange(1, work.columns + 1)))
    axes = draws.library.linalg.qr(draws.normal(work.columns, work.columns))[0]
    return draws.floats(rows @ axes)
