"""Inertia against time, seeding included, beside FAISS's e-means. See docs/performance.md."""

import argparse
import csv
import statistics
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from bridge import LIBRARY, Engine
from hardware import GpuHardware, Hardware
from workloads import Array, Workload, read_workload, stored_rows

# Takes a seed, and returns the seconds and the inertia.
Entrant = Callable[[int], tuple[float, float]]

WAYS: dict[str, dict[str, object]] = {
    "quick": {"quick": True},
    "default": {},
    "textbook": {"init": "kmeans++"},
}


@dataclass
class Finish:
    """The medians over the seeds."""

    race: str
    program: str
    setting: str
    seconds: float
    inertia: float


class Race:
    """One set of rows and one K. Each program finds the rows in the memory that it computes in."""

    def __init__(self, options: argparse.Namespace, hardware: Hardware, work: Workload) -> None:
        assert work.file
        self.options = options
        self.hardware = hardware
        self.k = work.k
        self.name = f"{work.name}, {work.rows:,} x {work.columns}, K = {work.k:,}"
        self.rows = hardware.load(stored_rows(work.file, work.rows))
        floats = hardware.convert(self.rows, "float32")
        self.centred = floats - floats.mean(0)
        self.for_peer = hardware.convert(self.centred, "bfloat16" if hardware.gpu else "float32")
        hardware.wait()

    def ours(self, way: str, seed: int) -> tuple[float, float]:
        """A fresh engine, so that nothing is kept from an earlier run."""
        kernel = "auto" if self.hardware.gpu else None
        with Engine(self.options.library, self.rows, kernel) as engine:
            run = engine.cluster(self.k, seed=seed, **WAYS[way])
        return run.seconds(), run.inertia

    def e_means(self, epochs: int, seed: int) -> tuple[float, float]:
        from faiss.contrib import e_means

        shape = self.rows.shape[1], self.k
        if self.hardware.gpu:
            model = e_means.Emeans(*shape, nepochs=epochs, seed=seed, assignment_backend="triton")
        else:
            model = e_means.NumpyEmeans(*shape, nepochs=epochs, seed=seed)
        seconds = self.hardware.seconds(lambda: model.train(self.for_peer))
        return seconds, self.inertia(model.centroids)

    def inertia(self, centroids: Array) -> float:
        """With each row at its nearest centroid. This is not timed."""
        kernel = "auto" if self.hardware.gpu else None
        on_host = centroids.float().cpu().numpy() if self.hardware.gpu else centroids
        with Engine(self.options.library, self.centred, kernel) as engine:
            return engine.cluster(self.k, on_host, max_iterations=1).inertia

    def finishes(self) -> Iterator[Finish]:
        entrants: list[tuple[str, str, Entrant]] = [
            *(("Lloydscope", way, partial(self.ours, way)) for way in self.options.ways),
            *(("e-means", f"{n} epochs", partial(self.e_means, n)) for n in self.options.epochs),
        ]
        for program, setting, entrant in entrants:
            if self.hardware.gpu:
                entrant(0)  # Kernels are loaded or compiled at their first use.
            seconds, inertias = zip(*map(entrant, range(self.options.seeds)), strict=True)
            median = statistics.median
            yield Finish(self.name, program, setting, median(seconds), median(inertias))


def plot(finishes: list[Finish], title: str, file: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    races = list(dict.fromkeys(finish.race for finish in finishes))
    columns = min(2, len(races))
    rows = -(-len(races) // columns)
    figure = Figure(figsize=(4.8 * columns, 3.1 * rows + 0.3), layout="constrained")
    figure.suptitle(title)
    for place, race in enumerate(races):
        axes = figure.add_subplot(rows, columns, place + 1, xscale="log")
        own = [finish for finish in finishes if finish.race == race]
        least = min(finish.inertia for finish in own)
        for program, colour, rise in ("e-means", "#888888", 6), ("Lloydscope", "#0072b2", -14):
            named = [finish for finish in own if finish.program == program]
            points = [(each.seconds, 100 * (each.inertia / least - 1)) for each in named]
            axes.plot(*zip(*points, strict=True), "o-", color=colour, label=program)
            for finish, point in zip(named, points, strict=True):
                axes.annotate(
                    finish.setting,
                    point,
                    (0, rise),
                    textcoords="offset points",
                    ha="center",
                    color=colour,
                    size=9,
                )
        axes.set(xlabel="Seconds", ylabel="Inertia above the least, %")
        axes.set_title(race, size=10)
        axes.margins(0.15)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    figure.axes[-1].legend(frameon=False)
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("races", nargs="+", type=read_workload, metavar="FILE.npy:K")
    add("--cpu", action="store_true", help="race the cpu engine and NumpyEmeans")
    add("--ways", nargs="*", choices=WAYS, default=["quick", "default"])
    add("--epochs", nargs="*", type=int, default=[2, 5, 25], help="those of e-means")
    add("--seeds", type=int, default=5)
    add("--csv", type=Path, default=LIBRARY.parents[1] / "race.csv")
    add("--plot", type=Path, help="a picture to write, with matplotlib")
    add("--library", type=Path, default=LIBRARY)
    options = parser.parse_args()
    if None in options.races:
        parser.error("a race is FILE.npy:K, or FILE.npy:K:N for its first N rows")

    hardware = Hardware() if options.cpu else GpuHardware()
    print(hardware.name)
    finishes = []
    for work in options.races:
        for finish in Race(options, hardware, work).finishes():
            finishes.append(finish)
            entrant = f"{finish.program} {finish.setting}"
            line = f"{finish.race:<42}{entrant:<22}{finish.seconds:8.3f} s{finish.inertia:14.6g}"
            print(line, flush=True)
    with options.csv.open("w", newline="") as file:
        writer = csv.DictWriter(file, asdict(finishes[0]))
        writer.writeheader()
        writer.writerows(map(asdict, finishes))
    if options.plot:
        plot(finishes, hardware.name, options.plot)


if __name__ == "__main__":
    main()
