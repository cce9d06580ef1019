"""Rows that stream from the file, several processes and checkpoints change no bit."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

SOURCE = "data.h5", "--dataset", "/x"
RESULT = "labels", "centroids", "counts", "history/reassignments", "history/inertia"
PASSES = "history/pass_centroids"
KINDS = {
    "default": (),
    "quick": ("--quick", "--weights", "/w", "--metric", "cosine"),
    "kmeans++": ("--init", "kmeans++"),
    "afkmc2": ("--init", "afkmc2"),
    "empty-clusters": ("--init", "first"),
    "weights": ("--weights", "/w", "--init", "random"),
    "cosine": ("--metric", "cosine"),
    "prepared": ("--prepare", "standardize,pca:3", "--where", "#1>-1", "--missing", "mean"),
    "refined": ("--refine", "--restarts", 2, "--max-iterations", 6),
    "balanced": ("--balanced",),
    "balanced-lloyd": ("--balanced", "--init", "kmeans++"),
    "sample": ("--sample", 500),
}


def write_rows(rows=3001, columns=8):
    """With equal first rows, gaps and rows of zeros."""
    random = np.random.default_rng(1)
    values = random.normal(size=(rows, columns)) + 2 * random.integers(0, 2, (rows, columns))
    values[:3] = 1
    values[10::97, 2] = np.nan
    values[20::89] = 0
    with h5py.File("data.h5", "w") as file:
        file.create_dataset("x", data=values.astype(np.float32), chunks=(100, columns))
        file["w"] = random.integers(0, 4, rows)
        file["far"] = values + 1e9
    return values


def result_of(file):
    with h5py.File(file) as run:
        return {path: run[path][:].tobytes() for path in RESULT} | {
            "hash": run.attrs["content_hash"],
            "passes": run[PASSES][:].tobytes() if PASSES in run else None,
        }


def cluster(cli, output, *flags, source=SOURCE, k=7, ranks=0):
    flags = *source, "-k", k, "--engine", "cpu", *flags, "-o", output, "--json"
    done = cli.run("cluster", *flags, ranks=ranks)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("flags", KINDS.values(), ids=KINDS)
def test_streams_and_ranks_give_the_same_bits(cli, flags):
    write_rows()
    assert cluster(cli, "held.h5", *flags)["plan"] == ""
    for ranks, limit, plan in (
        (0, "30k", "rows stream from the file"),
        (1, 0, ""),
        (2, 0, "2 processes share the rows"),
        (3, 0, "3 processes share the rows"),
        (2, "15k", "2 processes share the rows; rows stream from the file"),
    ):
        report = cluster(cli, "other.h5", *flags, "--memory-limit", limit, ranks=ranks)
        assert report["plan"].startswith(plan)
        assert result_of("other.h5") == result_of("held.h5"), (ranks, limit)
    assert files() == ["data.h5", "held.h5", "other.h5"]


def test_every_kind_of_source_streams_and_is_shared(cli):
    values = np.nan_to_num(write_rows()).astype(np.float32)
    np.save("data.npy", values)
    pd.DataFrame(values).add_prefix("c").to_csv("data.csv", index=False)
    anndata.AnnData(scipy.sparse.csr_matrix(values)).write_h5ad("csr.h5ad")
    anndata.AnnData(scipy.sparse.csc_matrix(values)).write_h5ad("csc.h5ad")
    shifted = "data.h5", "--dataset", "/far"
    for source in shifted, ["data.npy"], ["data.csv"], ["csr.h5ad"], ["csc.h5ad"]:
        cluster(cli, "held.h5", source=source)
        for ranks in 0, 2:
            cluster(cli, "other.h5", "--memory-limit", "60k", source=source, ranks=ranks)
            assert result_of("other.h5") == result_of("held.h5"), (source, ranks)


@pytest.mark.parametrize(("ranks", "limit"), [(0, "100k"), (2, 0)])
def test_other_commands_and_exports_agree(cli, ranks, limit):
    write_rows()
    limited = "--engine", "cpu", "--memory-limit", limit
    cluster(cli, "run.h5")
    cluster(cli, "held.csv")
    cluster(cli, "other.csv", "--memory-limit", limit, ranks=ranks)
    assert Path("other.csv").read_text() == Path("held.csv").read_text()

    done = cli.run("assign", *SOURCE, "--model", "run.h5", *limited, "-o", "a.h5", ranks=ranks)
    assert done.returncode == 0, done.stderr
    assert result_of("a.h5")["labels"] == result_of("run.h5")["labels"]

    sweep = "sweep", *SOURCE, "-k", "2:4", "--json"
    held, other = cli.run(*sweep, "--engine", "cpu"), cli.run(*sweep, *limited, ranks=ranks)
    assert json.loads(other.stdout)["runs"] == json.loads(held.stdout)["runs"]

    cluster(cli, "other.h5", "--memory-limit", limit, ranks=ranks)
    cli.json("export", "other.h5", "--memory-limit", limit, "-o", "later.csv")
    assert Path("later.csv").read_text() == Path("held.csv").read_text()
    with h5py.File("run.h5") as held, h5py.File("other.h5") as other:
        for name, array in held["preview"].items():
            assert np.allclose(other["preview"][name][...], array[...], atol=1e-4), name


def test_slow_seeding_of_a_streamed_file_names_afkmc2(cli):
    write_rows()

    def warns(*flags):
        return any("afkmc2" in text for text in cluster(cli, "run.h5", *flags)["warnings"])

    greedy = "--init", "kmeans++"
    assert warns("--memory-limit", "100k", *greedy)
    assert not warns("--memory-limit", "100k", "--init", "afkmc2")
    assert not warns("--memory-limit", "100k")
    assert not warns(*greedy)
    assert "afkmc2" in cli.run("sweep", *SOURCE, "-k", 3, "--memory-limit", "100k", *greedy).stderr


def test_what_breaks_the_limit_or_is_slow_is_said(cli):
    values = np.nan_to_num(write_rows()).astype(np.float32)
    anndata.AnnData(scipy.sparse.csc_matrix(values)).write_h5ad("csc.h5ad")
    with h5py.File("tall.h5", "w") as file:
        file.create_dataset("x", data=values, chunks=(3001, 1), compression="gzip")
    for source, flags, cause in (
        (["csc.h5ad"], (), "held whole"),
        (["tall.h5"], (), "span 3,001 rows"),
        (SOURCE, ("--prepare", "pca:5"), "pca holds"),
        (SOURCE, ("--sample", 2000), "a sample of 2,000 rows"),
        (SOURCE, ("--device", "0,1"), "only the first GPU"),
    ):
        report = cluster(cli, "run.h5", *flags, "--memory-limit", "60k", source=source)
        assert any(cause in text for text in report["warnings"]), cause


@pytest.mark.parametrize("name", ["data.npy", "data.h5", "data.csv"])
@pytest.mark.parametrize("change", ["write", "truncate", "remove"])
def test_a_file_that_changes_while_it_streams_is_an_error(cli, change, name):
    values = np.nan_to_num(write_rows()).astype(np.float32)
    np.save("data.npy", values)
    np.savetxt("data.csv", values, delimiter=",")
    source = SOURCE if name == "data.h5" else [name]
    endless = "--tolerance", -1, "--max-iterations", 10**6, "--memory-limit", "50k"
    command = cli.command("cluster", *source, "-k", 5, *endless, "-o", "run.h5")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("iteration 3"))
        if change == "remove":
            Path(name).unlink()
        else:
            with open(name, "r+b") as file:
                file.seek(50_000)
                file.write(bytes(400)) if change == "write" else file.truncate()
        last = process.stderr.readlines()[-1]
    assert process.returncode == 1
    assert last.startswith("error") and name in last
    assert not Path("run.h5").exists()


def test_ranks_with_different_copies_are_refused(cli):
    for folder, value in ("a", 1), ("b", 2):
        Path(folder).mkdir()
        np.save(f"{folder}/rows.npy", value * np.eye(4))
    alone = cli.command("cluster", "rows.npy", "-k", 2)
    mpirun = cli.command(ranks=1)[:-1]
    command = [
        *mpirun,
        "--wdir",
        Path("a").resolve(),
        *alone,
        ":",
        "-n",
        "1",
        "--wdir",
        Path("b").resolve(),
        *alone,
    ]
    done = subprocess.run(command, capture_output=True, check=False, text=True, timeout=60)
    assert done.returncode == 1
    assert "Rank 1 has other data than rank 0" in done.stderr


@pytest.mark.parametrize("ranks", [2, 3])
def test_one_failing_rank_ends_all_with_its_message(cli, ranks):
    write_rows()
    with h5py.File("data.h5", "r+") as file:
        file["w"][2999] = -5
    Path("run.h5").write_text("earlier")
    flags = "-k", 3, "--weights", "/w", "-o", "run.h5", "--force"
    done = cli.run("cluster", *SOURCE, *flags, ranks=ranks)
    assert done.returncode == 1
    assert f"error in rank {ranks - 1}: In '/w', row 2999" in done.stderr
    assert files() == ["data.h5", "run.h5"]
    assert Path("run.h5").read_text() == "earlier"


def test_an_error_of_all_ranks_is_said_once(cli):
    np.save("two.npy", np.eye(2))
    for flags, cause in (["absent.h5"], "absent.h5"), (["two.npy"], "by 3 processes"):
        done = cli.run("cluster", *flags, "-k", 1, ranks=3)
        assert done.returncode == 1
        assert done.stderr.count(cause) == 1, done.stderr


def kill_after_checkpoints(cli, count, *flags):
    flags = "cluster", *SOURCE, "-k", 40, "--engine", "cpu", *flags, "-o", "run.h5"
    command = cli.command(*flags, "--checkpoint-every", 0)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            count -= line.startswith("checkpoint")
            if count == 0:
                process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not Path("run.h5").exists()


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (("--tolerance", -1, "--max-iterations", 150), 5),
        (("--tolerance", -1, "--max-iterations", 150, "--no-history", "--weights", "/w"), 2),
        (("--restarts", 60, "--max-iterations", 3), 6),
        (("--refine", "--max-iterations", 3), 6),
    ],
)
def test_resuming_after_a_kill_gives_the_same_bits(cli, flags, count):
    write_rows(20_000)
    cluster(cli, "unbroken.h5", *flags, k=40)
    kill_after_checkpoints(cli, count, *flags)
    shutil.copy("run.h5.checkpoint", "shared.h5.checkpoint")
    for output, ranks in ("run.h5", 0), ("shared.h5", 2):
        arguments = "cluster", *SOURCE, "-k", 40, "--engine", "cpu", *flags, "-o", output
        done = cli.run(*arguments, "--resume", ranks=ranks)
        assert "Resuming after iteration" in done.stderr, done.stderr
        assert result_of(output) == result_of("unbroken.h5")
    assert files() == ["data.h5", "run.h5", "shared.h5", "unbroken.h5"]


def test_an_interrupted_run_resumes_from_its_own_centroids_only(cli):
    start = np.nan_to_num(write_rows(20_000)[100:140])
    np.save("start.npy", start)
    np.save("other.npy", start[::-1])
    flags = "cluster", *SOURCE, "--tolerance", -1, "--max-iterations", 5000, "-o", "run.h5"
    command = cli.command(*flags, "--centroids", "start.npy", "--checkpoint-every", 0.01)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("checkpoint"))
        process.terminate()
        process.stderr.read()
    assert process.returncode == 130
    assert "began with other centroids" in cli.error(*flags, "--centroids", "other.npy", "--resume")
    assert "Resuming" in cli.run(*flags, "--centroids", "start.npy", "--resume").stderr


def test_resuming_another_run_is_refused(cli):
    write_rows(20_000)
    endless = "--tolerance", -1, "--max-iterations", 100_000
    kill_after_checkpoints(cli, 2, *endless)
    resume = "cluster", *SOURCE, *endless, "-o", "run.h5", "--resume"
    assert "its option 'k' is 40, not 41" in cli.error(*resume, "-k", 41)
    assert "its data, or their preparation" in cli.error(*resume, "-k", 40, "--where", "#0>0")
    assert Path("run.h5.checkpoint").exists()
    assert "--resume requires" in cli.error("cluster", *SOURCE, "-k", 2, "--resume", status=2)
    done = cli.run("cluster", *SOURCE, "-k", 2, "-o", "new.h5", "--resume")
    assert done.returncode == 0
    assert "starts from the beginning" in done.stderr


def test_bad_limits_and_devices_are_explained(cli):
    for flag, text, cause in (
        ("--memory-limit", "much", "takes a number of bytes"),
        ("--gpu-memory-limit", "-1G", "takes a number of bytes"),
        ("--gpu-memory-limit", "5X", "not '5X'"),
        ("--device", "0,,1", "with commas between them"),
    ):
        assert cause in cli.error("cluster", "a.h5", "-k", 2, f"{flag}={text}", status=2)
