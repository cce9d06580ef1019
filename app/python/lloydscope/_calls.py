"""What all calls share: options, warnings and progress."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict

import numpy as np

ProgressCallback = Callable[[str, float], object]
Progress = bool | ProgressCallback


class Machine(TypedDict, total=False):
    """The options that say where to compute, and never change a result."""

    engine: str
    threads: int
    device: int | Iterable[int]
    gpu_memory_limit: int | str


class RunOptions(Machine, total=False):
    """The run options of the command line."""

    seed: int
    tolerance: float
    max_iterations: int
    quick: bool
    refine: bool
    restarts: int
    balanced: bool
    sample: int
    history: bool
    history_memory: int


class LloydscopeWarning(UserWarning):
    """Something about the data or the run that may spoil the result."""


def spell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def settings(options: Mapping[str, Any]) -> dict[str, str]:
    """Keywords as the core's tables spell them. None leaves the default."""
    return {
        name.replace("_", "-"): spell(value) for name, value in options.items() if value is not None
    }


def machine_of(options: Mapping[str, Any]) -> dict[str, str]:
    return settings({name: options.get(name) for name in Machine.__annotations__})


def warn(messages: Iterable[str]) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        # Someone without a GPU need not hear of that in each call.
        if not message.startswith("The run used the CPU. No NVIDIA"):
            warnings.warn(message, LloydscopeWarning, stacklevel=level)


@contextmanager
def watched(progress: Progress) -> Iterator[ProgressCallback | None]:
    """A callback for the core. For True it draws a bar on standard error, and clears it at the end."""
    if not progress or callable(progress):
        yield progress or None
        return
    width, line, drawn = 30, 50, 0.0

    def draw(phase: str, fraction: float) -> None:
        nonlocal drawn
        if time.monotonic() - drawn >= 0.1:
            drawn = time.monotonic()
            bar = f"{phase:<11}[{'#' * round(width * fraction):<{width}}] {100 * fraction:3.0f} %"
            print(f"\r{bar:<{line}}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print("\r" + " " * line + "\r", end="", file=sys.stderr, flush=True)
