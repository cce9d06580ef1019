"""The default, `--quick` and textbook runs. Nothing here rests on how many passes they make."""

import csv
import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

SOURCE = "data.h5", "--dataset", "/x", "--engine", "cpu"
RESULT = "labels", "centroids", "history/pass_centroids", "history/inertia", "history/kind"
REPAIR = 2  # In /history/kind.


def write_rows(rows=4000, columns=6, groups=40, spread=0.3):
    random = np.random.default_rng(3)
    centres = random.normal(size=(groups, columns))
    values = random.normal(centres[random.integers(0, groups, rows)], spread).astype(np.float32)
    weights = random.integers(0, 4, rows)
    with h5py.File("data.h5", "w") as file:
        file["x"], file["w"] = values, weights
    return values.astype(float), weights


def stored(file):
    with h5py.File(file) as run:
        return {path: run[path][:] for path in RESULT if path in run} | dict(run.attrs)


def bits(file):
    run = stored(file)
    return {path: run[path].tobytes() for path in RESULT}


def squares(values, centroids):
    return ((values[:, None] - centroids) ** 2).sum(2)


@pytest.mark.parametrize("sample", [(), ("--sample", 1000)], ids=["all", "sample"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_quick_run_is_one_exact_assignment(cli, weighted, metric, sample):
    values, weights = write_rows()
    flags = *SOURCE, "-k", 25, "--metric", metric, *sample, *["--weights", "/w"] * weighted
    report = cli.json("cluster", *flags, "--quick", "-o", "run.h5")
    assert (report["iterations"], report["stop_reason"], report["warnings"]) == (1, "limit", [])
    run = stored("run.h5")
    assert (run["quick"], run["init"], run["format_version"]) == (1, "auto", 2)
    if metric == "cosine":
        values /= np.linalg.norm(values, axis=1, keepdims=True)
        assert np.linalg.norm(run["centroids"], axis=1) == pytest.approx(1)
    distances = squares(values, run["centroids"])
    assert np.array_equal(run["labels"], distances.argmin(1))
    inertia = (distances.min(1) * (weights if weighted else 1)).sum()
    assert report["inertia"] == pytest.approx(inertia, rel=1e-6)
    assert inertia < 1.1 * cli.json("cluster", *flags, "--init", "kmeans++")["inertia"]

    streamed = cli.json("cluster", *flags, "--quick", "--memory-limit", "40k", "-o", "other.h5")
    assert "stream" in streamed["plan"]
    assert np.array_equal(stored("other.h5")["centroids"], run["centroids"])
    assert np.array_equal(stored("other.h5")["labels"], run["labels"])


def test_a_streamed_sketch_lies_in_a_temporary_file_or_else_in_memory(cli):
    write_rows(40_000, 64)
    flags = "cluster", *SOURCE, "-k", 50, "--quick"
    cli.json(*flags, "-o", "held.h5")
    Path("scratch").mkdir()
    for folder in "scratch", "absent":
        cli.variables["TMPDIR"] = folder
        assert "stream" in cli.json(*flags, "--memory-limit", "4M", "-o", "other.h5")["plan"]
        assert bits("other.h5") == bits("held.h5")
    assert list(Path("scratch").iterdir()) == []


def test_the_reports_say_how_a_run_went(cli):
    write_rows(2000, 2, spread=0.03)
    flags = "cluster", *SOURCE, "-k", 30, "-o", "run.h5"
    assert "started quickly and assigned once" in cli.run(*flags, "--quick").stdout
    assert "started quickly on 500 sampled" in cli.run(*flags, "--quick", "--sample", 500).stdout
    repairs = []
    for seed in range(4):
        done = cli.run(*flags, "--seed", seed)
        kinds = stored("run.h5")["history/kind"]
        repairs.append((kinds == REPAIR).sum())
        assert done.stderr.count("repair: inertia") == repairs[-1]
        assert len(re.findall("^iteration ", done.stderr, re.MULTILINE)) == len(kinds)
        assert f"converged after {len(kinds)} iterations" in done.stdout
        assert (f"with {repairs[-1]} repair" in done.stdout) == (repairs[-1] > 0)
    assert sum(repairs) > 0
    searched = cli.run(*flags, "--init", "first", "--refine").stderr
    assert "better centroids" in searched and "repair" not in searched


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--refine"], "(--refine)"),
        (["--restarts", 2], "(--restarts)"),
        (["--init", "kmeans++"], "its own start"),
        (["--centroids", "absent.h5"], "its own start"),
    ],
)
def test_what_a_quick_run_cannot_take_is_bad_usage(cli, flags, cause):
    assert cause in cli.error("cluster", "absent.npy", "-k", 3, "--quick", *flags, status=2)


def test_only_a_fast_start_needs_format_2(cli):
    values, _ = write_rows()
    np.save("start.npy", values[:9])
    flags = "cluster", *SOURCE, "-k", 9, "-o", "run.h5"
    for start in ("--init", "kmeans++"), ("--init", "first"), ("--centroids", "start.npy"):
        cli.json(*flags, *start)
        run = stored("run.h5")
        assert run["format_version"] == 1
        assert "history/pass_centroids" not in run and REPAIR not in run["history/kind"]

    cli.json(*flags, "--no-history")
    assert stored("run.h5")["format_version"] == 2
    assert "history/pass_centroids" not in stored("run.h5")

    cli.json(*flags)
    assert stored("run.h5")["format_version"] == 2
    passes = stored("run.h5")["history/pass_centroids"].reshape(-1, 9, 6)
    inertias = [squares(values, centroids).min(1).sum() for centroids in passes]
    assert inertias[0] > inertias[-1] >= stored("run.h5")["inertia"]


def test_the_sample_with_passes_opens_whole(cli):
    """The sample must never be written anew."""
    sample = Path(__file__).parents[1] / "core/io/passes-format-2.h5"
    index = np.arange(300)
    np.save("rows.npy", np.column_stack([index, index * index % 101]).astype(np.float32))
    assert cli.json("export", sample, "--source", "rows.npy", "-o", "again.h5")["warnings"] == []
    assert bits("again.h5") == bits(sample)
    assert (stored("again.h5")["init"], stored("again.h5")["format_version"]) == ("auto", 2)


def test_a_textbook_run_has_the_bits_of_earlier_releases(cli):
    index = np.arange(3000)
    np.save("rows.npy", np.column_stack([index % 577, index * index % 101]).astype(np.float32))
    for init, iterations, inertia in (
        ("kmeans++", 24, 2806946.087891669),
        ("afkmc2", 23, 2740662.7794120885),
        ("random", 71, 2705182.3240719014),
        ("first", 92, 2779701.5202976926),
    ):
        report = cli.cluster("rows.npy", "--init", init, "--seed", 1, k=12)
        assert (report["iterations"], report["inertia"]) == (iterations, inertia), init


@pytest.mark.parametrize("stage", ["lloyd", "repairs"])
def test_a_default_run_resumes_to_the_same_bits(cli, stage):
    # Overlapping groups make the first descent long.
    write_rows(10_000, 2, spread=1 if stage == "lloyd" else 0.1)
    flags = "cluster", *SOURCE, "-k", 30, "--tolerance", 0, "--max-iterations", 10_000
    cli.json(*flags, "-o", "unbroken.h5")

    command = cli.command(*flags, "-o", "live.h5", "--checkpoint-every", 0)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            if line.startswith("checkpoint"):
                shutil.copy("live.h5.checkpoint", "run.h5.checkpoint")
                if stage == "lloyd" or stored("run.h5.checkpoint")["resume_repairs"] > 1:
                    break
        process.kill()
    checkpoint = stored("run.h5.checkpoint")
    assert checkpoint["resume_starts"] == (stage == "repairs")
    assert (checkpoint["resume_repairs"] > 0) == (stage == "repairs")

    shutil.copy("run.h5.checkpoint", "shared.h5.checkpoint")
    for output, ranks in ("run.h5", 0), ("shared.h5", 2):
        done = cli.run(*flags, "-o", output, "--resume", ranks=ranks)
        assert "Resuming after iteration" in done.stderr, done.stderr
        assert bits(output) == bits("unbroken.h5")


def interrupt_the_start(cli, percent, *flags):
    """Sends Ctrl-C once the start's bar has passed `percent`. Returns the status and the report."""
    screen, terminal = pty.openpty()
    command = cli.command("cluster", *SOURCE, *flags, "--json")
    variables = cli.variables | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env=variables
    ) as process:
        os.close(terminal)
        shown = b""
        while all(int(each) < percent for each in re.findall(rb"Seeding +\[.*?\] +(\d+) %", shown)):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    os.close(screen)
    return process.returncode, json.loads(output or "null")


def test_ctrl_c_during_the_start_keeps_it_from_its_second_pass_on(cli):
    values, _ = write_rows(100_000, 64, spread=1)
    flags = "-k", 3000, "--threads", 1, "-o", "run.h5", "--checkpoint-every", 0
    assert interrupt_the_start(cli, 0, *flags) == (130, None)
    assert not Path("run.h5").exists()

    status, report = interrupt_the_start(cli, 35, *flags)
    assert (status, report["stop_reason"], report["iterations"]) == (130, "cancelled", 1)
    run = stored("run.h5")
    assert np.array_equal(run["labels"][::999], squares(values[::999], run["centroids"]).argmin(1))
    assert not Path("run.h5.checkpoint").exists()


def test_the_default_reaches_the_best_known_inertia(cli, public):
    folder = public.parent / "benchmarks"
    with open(folder / "manifest.tsv", newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    assert lines
    misses = []
    for line in lines:
        for seed in range(4):
            source = [folder / line["file"], "--dataset", "/points"]
            report = cli.cluster(*source, "--seed", seed, k=line["k"])
            if (excess := report["inertia"] / float(line["best_inertia"]) - 1) > 0.001:
                misses.append(f"{line['file']}, seed {seed}: {excess:.2%}")
    assert misses == []
