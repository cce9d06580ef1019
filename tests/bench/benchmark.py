"""Times Lloydscope's engines beside other k-means programs. See docs/performance.md."""

import argparse
import csv
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from bridge import KERNELS, LIBRARY, Engine, Run
from hardware import GpuHardware, Hardware
from peers import CPU_PEERS, GPU_PEERS, Peer
from workloads import (
    CPU_WORKLOADS,
    GPU_WORKLOADS,
    GRID,
    ITERATIONS,
    Array,
    Workload,
    holds_bytes,
    make_rows,
    read_workload,
)


@dataclass
class Line:
    workload: str
    shape: str
    program: str
    ms: float
    peak_mb: float
    wrong_labels: int
    rows_checked: int
    to_best_peer: float = float("nan")
    to_floor: float = float("nan")
    first_run_ms: float = float("nan")

    def __str__(self) -> str:
        return (
            f"{self.workload:<11}{self.shape:<24}{self.program:<28}{self.ms:>10.2f}"
            f"{self.to_best_peer:>8.2f}{self.to_floor:>10.2f}{self.peak_mb:>9.0f}"
            f"  {self.wrong_labels} of {self.rows_checked}"
        ).replace("nan", "  -")


HEADING = (
    f"{'workload':<11}{'N x D, K':<24}{'program':<28}{'ms':>10}{'/ peer':>8}{'/ floor':>10}"
    f"{'peak MB':>9}  wrong labels"
)


def median_of_some(measure: Callable[[], float]) -> float:
    """The median of up to nine runs: fewer once they have taken a second together."""
    times = [measure()]
    while len(times) < 9 and sum(times) < 1:
        times.append(measure())
    return statistics.median(times)


class Bench:
    """One workload's rows, and each program's turn on them."""

    def __init__(self, options: argparse.Namespace, hardware: Hardware, work: Workload) -> None:
        self.options = options
        self.hardware = hardware
        self.work = work
        self.rows = make_rows(work, hardware.gpu)
        self.rows += options.offset
        # Lloydscope takes a file's bytes as they are, and the peers take them as floats.
        self.stored = self.rows
        if work.file and not options.offset and holds_bytes(work.file):
            self.stored = hardware.convert(self.rows, "uint8")
        self.row_bytes = self.stored.itemsize * work.rows * work.columns
        self.centroids: Array = None
        hardware.wait()

    def line(self, program: str, seconds: float, peak: int, labels: Array) -> Line:
        work = self.work
        return Line(
            work.name,
            f"{work.rows} x {work.columns}, {work.k}",
            program,
            1000 * seconds,
            peak / 1e6,
            *self.hardware.wrong_labels(self.rows, self.centroids, labels),
            to_floor=seconds / self.hardware.floor_seconds(work),
        )

    def ours(self, kernel: str | None, pruning: bool) -> Line:
        peak = self.hardware.watch_memory()
        with Engine(self.options.library, self.stored, kernel, pruning) as engine:
            first = engine.run(self.work.k)
            used = self.row_bytes + (first.peak_gpu_bytes or peak())
            seconds = median_of_some(lambda: self.again(engine, pruning).iteration_seconds)
            if self.options.profile:
                self.profile(lambda: engine.run(self.work.k))
        self.centroids = first.centroids
        name = "lloydscope" + ("" if kernel in (None, "auto") else f" {kernel}")
        line = self.line(name + ("" if pruning else " unpruned"), seconds, used, first.labels)
        line.first_run_ms = 1000 * first.iteration_seconds
        return line

    def again(self, engine: Engine, pruning: bool = True, history: bool = False) -> Run:
        """A further run, with nothing kept from earlier ones but GPU allocations."""
        if self.hardware.gpu:
            return engine.run(self.work.k, history=history)
        with Engine(self.options.library, self.stored, None, pruning) as fresh:
            return fresh.run(self.work.k, history=history)

    def peer(self, name: str, peer: Peer) -> Line:
        """A peer's wrong labels are those of one assignment to our final centroids."""
        peak = self.hardware.watch_memory()
        fit = peer(self.rows)
        start = self.rows[: self.work.k]
        labels = fit(self.hardware.load(self.centroids), 1)
        iterations = ITERATIONS
        if self.hardware.gpu and self.hardware.seconds(lambda: fit(start, 1)) > 0.1:
            iterations = 4
            name += " (4 x 5)"
        seconds = median_of_some(lambda: self.hardware.seconds(lambda: fit(start, iterations)))
        # These peers need only their own copy of the rows.
        used = peak() + (0 if "fp16" in name or name == "scikit-learn" else self.rows.nbytes)
        return self.line(name, seconds * ITERATIONS / iterations, used, labels)

    def whole_run(self) -> None:
        """Prints what a run costs besides its iterations."""
        work = self.work
        kernel = "auto" if self.hardware.gpu else None
        with Engine(self.options.library, self.stored, kernel) as engine:
            moves = engine.run(work.k, history=True).reassignments.sum()
            seconds = median_of_some(lambda: self.again(engine, history=True).iteration_seconds)
            print(f"  with history: {1000 * seconds:.2f} ms, {moves / 1e6:.2f}M moves")
            for init in self.options.seeding:
                run = engine.run(work.k, init, 1)
                print(f"  {init}: {run.seeding_seconds:.3f} s, inertia {run.inertia:.6g}")
                if self.options.profile and run.seeding_seconds < 1:
                    self.profile(lambda: engine.run(work.k, init, 1))  # noqa: B023
        if isinstance(self.hardware, GpuHardware):
            on_host = self.stored.cpu().numpy()
            rate = self.row_bytes / median_of_some(lambda: self.upload_seconds(on_host))
            link = self.hardware.link_bytes_per_second
            print(f"  upload: {rate / 1e9:.1f} GB/s, {100 * rate / link:.0f} % of the link")

    def balanced(self) -> Line:
        """A whole balanced run, seeding included, beside the plain iterations."""
        k = self.work.k
        kernel = "auto" if self.hardware.gpu else None
        with Engine(self.options.library, self.stored, kernel) as engine:
            plain = engine.run(k)
            run = engine.run(k, "auto", balanced=True)
            seconds = median_of_some(lambda: engine.run(k, "auto", balanced=True).seconds())
            if self.options.profile:
                self.profile(lambda: engine.run(k, "auto", balanced=True))
        ours, theirs = (np.bincount(each.labels, minlength=k).var() for each in (run, plain))
        print(
            f"  balanced: {ours / theirs:.2f} times the variance of the sizes, "
            f"{100 * (run.inertia / plain.inertia - 1):+.1f} % inertia"
        )
        self.centroids = run.centroids
        return self.line(
            "lloydscope balanced", seconds, self.row_bytes + run.peak_gpu_bytes, run.labels
        )

    def streamed(self, hardware: GpuHardware) -> Line:
        """The iterations with a quarter of the rows' size as the limit on GPU memory."""
        k = self.work.k
        with Engine(self.options.library, self.stored, "auto") as engine:
            resident = engine.run(k)
            held = median_of_some(lambda: engine.run(k).iteration_seconds) / ITERATIONS
        on_host, limit = self.stored.cpu().numpy(), self.row_bytes // 4
        with Engine(self.options.library, on_host, "auto", limit=limit) as engine:
            run = engine.run(k)
            seconds = median_of_some(lambda: engine.run(k).iteration_seconds)
            if self.options.profile:
                self.profile(lambda: engine.run(k))
        if not np.array_equal(run.centroids, resident.centroids):
            sys.exit("The streamed run differs from the resident one.")
        each, link = seconds / ITERATIONS, run.streamed_bytes / hardware.link_bytes_per_second
        print(
            f"  an iteration: streamed {1000 * each:.2f} ms, resident {1000 * held:.2f} ms, "
            f"moving {100 * run.streamed_bytes / self.row_bytes:.0f} % of the rows "
            f"{1000 * link:.2f} ms; {each / max(held, link):.2f} times the larger"
        )
        self.centroids = run.centroids
        return self.line("lloydscope streamed", seconds, run.peak_gpu_bytes, run.labels)

    def share(self) -> None:
        """Prints what one GPU of many spends on its rows, if pruning saves nothing."""
        work = self.work
        small = max(self.row_bytes // 4, 60 * work.k * work.columns)
        for name, limit in ("resident", 0), ("streamed", small):
            rows = self.stored.cpu().numpy() if limit else self.stored
            with Engine(self.options.library, rows, "auto", False, limit) as engine:
                seconds = engine.run(work.k, iterations=3).step_seconds.mean()
            print(
                f"  {name}: {seconds:.3f} s an iteration, {1e9 * seconds / work.rows:.0f} ns a row"
            )

    def upload_seconds(self, on_host: Array) -> float:
        with Engine(self.options.library, on_host, "auto") as engine:
            return engine.open_seconds

    def profile(self, work: Callable[[], Run]) -> None:
        """Prints each iteration's time and moves and, on the GPU, each kernel's total."""
        run = work()
        print("  ms per iteration:", *(f"{1000 * seconds:.3g}" for seconds in run.step_seconds))
        print("  % moved:", *(f"{100 * n / self.work.rows:.2g}" for n in run.reassignments))
        if not self.hardware.gpu:
            return
        from torch.autograd import DeviceType
        from torch.profiler import ProfilerActivity, profile

        with profile(activities=[ProfilerActivity.CUDA]) as profiler:
            work()
        totals: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for event in profiler.profiler.kineto_results.events():
            if event.device_type() == DeviceType.CUDA:
                name = event.name().replace("(anonymous namespace)", "").split("(")[0]
                totals[name] += event.duration_ns()
                counts[name] += 1
        for name, total in totals.most_common():
            print(f"  {total / 1e6:10.3f} ms {counts[name]:5} x {re.sub(r'^[^<]*::', '', name)}")


def measure(options: argparse.Namespace, hardware: Hardware, work: Workload) -> list[Line]:
    bench = Bench(options, hardware, work)
    if options.share:
        bench.share()
        return []
    prunings = {"on": [True], "off": [False], "both": [False, True]}[options.pruning]
    kernels = options.kernels if hardware.gpu else [None]
    ours = [bench.ours(kernel, pruning) for kernel in kernels for pruning in prunings]
    theirs = []
    for name, peer in (GPU_PEERS if hardware.gpu else CPU_PEERS).items():
        if options.peers is not None and name not in options.peers:
            continue
        try:
            theirs.append(bench.peer(name, peer))
        except Exception as error:  # noqa: BLE001 - a peer may fail in any way at any shape
            print(f"skipped {name}: {type(error).__name__}: {str(error)[:120]!r}")
    if options.balanced:
        ours.append(bench.balanced())
    if options.streamed and isinstance(hardware, GpuHardware):
        ours.append(bench.streamed(hardware))
    for line in ours + theirs:
        if theirs:
            line.to_best_peer = line.ms / min(peer.ms for peer in theirs)
        print(line, flush=True)
    if options.whole_run:
        bench.whole_run()
    return ours + theirs


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "workloads",
        nargs="*",
        help="names of workloads, 'grid', N D K, or FILE.npy:K; default: all names",
    )
    add("--cpu", action="store_true", help="measure the cpu engine, on its own shapes")
    add("--kernels", nargs="+", choices=KERNELS, default=["auto"], help="force each in turn")
    add("--pruning", choices=["on", "off", "both"], default="on")
    add("--peers", nargs="*", choices=[*GPU_PEERS, *CPU_PEERS], help="default: all")
    add("--offset", type=float, default=0, help="add this to every value")
    add("--whole-run", action="store_true", help="also time history, seeding and upload")
    add("--balanced", action="store_true", help="also time a balanced run, and judge it")
    add("--streamed", action="store_true", help="also run in a quarter of the rows' GPU memory")
    add("--share", action="store_true", help="only time 3 unpruned iterations, held and streamed")
    add("--seeding", nargs="*", default=["kmeans++"], help="the seedings that --whole-run times")
    add("--profile", action="store_true", help="print the time per iteration and per kernel")
    add("--csv", type=Path, default=LIBRARY.parents[1] / "benchmark.csv")
    add("--library", type=Path, default=LIBRARY)
    options = parser.parse_args()

    words = options.workloads
    known = CPU_WORKLOADS if options.cpu else GPU_WORKLOADS
    if len(words) == 3 and all(word.isdigit() for word in words):
        options.workloads = [Workload("custom", int(words[0]), int(words[1]), int(words[2]))]
    elif words and all(files := [read_workload(word) for word in words]):
        options.workloads = files
    elif unknown := set(words) - {work.name for work in known + GRID}:
        parser.error(f"no workload is named {min(unknown)}")
    else:
        options.workloads = [work for work in known + GRID if work.name in words] or known
    return options


def main() -> int:
    options = parse_options()
    try:
        hardware = Hardware() if options.cpu else GpuHardware()
    except (ImportError, AssertionError, RuntimeError) as error:
        sys.exit(f"The GPU benchmark needs PyTorch with CUDA and a GPU ({error}). Try --cpu.")
    print(f"{hardware.name}; {ITERATIONS} iterations from the first K rows\n{HEADING}")
    lines = [line for work in options.workloads for line in measure(options, hardware, work)]
    if not lines:
        return 0
    options.csv.parent.mkdir(parents=True, exist_ok=True)
    with options.csv.open("w", newline="") as file:
        writer = csv.DictWriter(file, asdict(lines[0]))
        writer.writeheader()
        writer.writerows(asdict(line) for line in lines)
    return int(any(line.wrong_labels for line in lines if line.program.startswith("lloydscope")))


if __name__ == "__main__":
    sys.exit(main())
