"""Lloydscope's engines, called through Bridge.cpp."""

import ctypes
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from workloads import ITERATIONS, Array

LIBRARY = Path(__file__).resolve().parents[2] / "build/release/bin/lloydscope-bench.so"
KERNELS = ["auto", "plain", "mma", "wgmma"]


class _Result(ctypes.Structure):
    _fields_ = (
        ("seeding_seconds", ctypes.c_double),
        ("iteration_seconds", ctypes.c_double),
        ("inertia", ctypes.c_double),
        ("peak_gpu_bytes", ctypes.c_int64),
        ("streamed_bytes", ctypes.c_int64),
        ("iterations", ctypes.c_int64),
        ("labels", ctypes.c_void_p),
        ("centroids", ctypes.c_void_p),
        ("reassignments", ctypes.c_void_p),
        ("step_seconds", ctypes.c_void_p),
    )


@dataclass
class Run:
    seeding_seconds: float
    iteration_seconds: float
    inertia: float
    peak_gpu_bytes: int
    streamed_bytes: int
    iterations: int
    labels: Array
    centroids: Array
    reassignments: Array
    step_seconds: Array

    def seconds(self) -> float:
        return self.seeding_seconds + self.iteration_seconds


class Engine:
    """One engine over `rows`, float32 or uint8. `kernel` is one of KERNELS, or None for the cpu engine.

    `limit` is the most GPU memory that it may take, in bytes; 0 for what is free.
    """

    def __init__(
        self, library: Path, rows: Array, kernel: str | None, pruning: bool = True, limit: int = 0
    ) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.benchError.restype = ctypes.c_char_p
        self._library.benchOpen.restype = ctypes.c_void_p
        self._library.benchRun.restype = ctypes.c_bool
        self._rows = rows
        on_device = not isinstance(rows, np.ndarray)
        start = time.perf_counter()
        self._engine = ctypes.c_void_p(
            self._library.benchOpen(
                ctypes.c_void_p(rows.data_ptr() if on_device else rows.ctypes.data),
                rows.itemsize == 1,
                ctypes.c_int64(rows.shape[0]),
                rows.shape[1],
                on_device,
                -1 if kernel is None else KERNELS.index(kernel),
                pruning,
                ctypes.c_int64(limit),
            )
        )
        self.open_seconds = time.perf_counter() - start
        self._require(bool(self._engine))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._library.benchClose(self._engine)

    def run(
        self, k: int, init: str = "first", iterations: int = ITERATIONS, **options: object
    ) -> Run:
        """So many iterations, with no early stop."""
        return self.cluster(k, init=init, max_iterations=iterations, tolerance=-1, **options)

    def cluster(self, k: int, seeds: Array = None, **options: object) -> Run:
        """A run with the command line's defaults, but without history unless that is asked for."""
        room = 300
        arrays = (
            np.empty(self._rows.shape[0], np.int32),
            np.empty((k, self._rows.shape[1]), np.float32),
            np.zeros(room, np.int64),
            np.zeros(room, np.float64),
        )
        result = _Result(0, 0, 0, 0, 0, room, *(array.ctypes.data for array in arrays))
        options = {"k": k, "history": False, "history_memory": 1_000_000, **options}
        settings = " ".join(f"{name.replace('_', '-')} {value}" for name, value in options.items())
        given = np.ascontiguousarray([] if seeds is None else seeds, np.float64)
        self._require(
            self._library.benchRun(
                self._engine,
                settings.lower().encode(),
                ctypes.c_void_p(given.ctypes.data),
                ctypes.c_int64(given.size),
                ctypes.byref(result),
            )
        )
        return Run(
            result.seeding_seconds,
            result.iteration_seconds,
            result.inertia,
            result.peak_gpu_bytes,
            result.streamed_bytes,
            result.iterations,
            *arrays[:2],
            *(array[: result.iterations] for array in arrays[2:]),
        )

    def _require(self, succeeded: bool) -> None:
        if not succeeded:
            raise RuntimeError(self._library.benchError().decode())
