"""What an output may replace, who may read it, and what a run file gives away."""

import json
import os
import shlex
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

OUTPUTS = [
    "cluster a.csv -k 3 -o run.h5",
    "cluster a.csv -k 3 -o table.csv",
    "cluster a.csv -k 3 --format labels -o labels.tsv",
    "cluster a.csv -k 3 --format centroids -o centroids.csv",
    "cluster a.csv -k 3 --format means -o means.csv",
    "assign a.csv --model model.h5 -o labels.npy",
    "export model.h5 -o points.vtp",
    "export model.h5 --cluster 0 -o rows.h5",
    "cluster cells.h5ad -k 2 -o copy.h5ad",
    "cluster cube.npy -k 2 -o map.tif",
    "cluster cube.npy -k 2 -o map.png",
    "export model.h5 -o cloud.ply",
    "compare model.h5 model.h5 -o compared.csv",
]
NAMES = [line.split()[-1] for line in OUTPUTS]
ENDLESS = "cluster", "slow.npy", "-k", 20, "--tolerance", -1, "--max-iterations", 10**6


@pytest.fixture(autouse=True)
def frame(own_folder, cli):
    values = np.random.default_rng(0).normal(size=(60, 3))
    table = pd.DataFrame(values, columns=["x", "y", "salary"])
    table.insert(0, "name", [f"patient{row}" for row in range(60)])
    table.to_csv("a.csv", index=False)
    anndata.AnnData(values).write_h5ad("cells.h5ad")
    np.save("cube.npy", values.reshape(6, 10, 3))
    np.save("slow.npy", np.random.default_rng(0).random((5000, 4)))
    cli.cluster("a.csv", "-o", "model.h5", k=3)
    mask = os.umask(0o022)
    yield table
    os.umask(mask)


@pytest.fixture
def attributes():
    try:
        os.setxattr("slow.npy", "user.trial", b"")
    except OSError:
        pytest.skip("This file system keeps no extended attributes.")


def mode(file):
    return stat.S_IMODE(Path(file).stat().st_mode)


def start_endless(cli, *flags):
    command = cli.command(*ENDLESS, "--engine", "cpu", *flags)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("iteration 2:") for line in process.stderr)
    return process


def interrupt(process):
    process.send_signal(signal.SIGINT)
    return process.communicate()


@pytest.mark.usefixtures("attributes")
@pytest.mark.parametrize("line", OUTPUTS)
def test_only_empty_and_unchanged_own_files_are_replaced(cli, line):
    command, target = line.split(), Path(line.split()[-1])
    target.touch()
    cli.json(*command)
    cli.json(*command)
    before = target.stat()
    edited = target.read_bytes()[:-1] + b"~"
    target.write_bytes(edited)
    os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has been changed" in cli.error(*command)
    target.unlink()
    target.write_bytes(b"theirs")
    assert "--force" in cli.error(*command)
    assert target.read_bytes() == b"theirs"
    cli.json(*command, "--force")
    assert target.read_bytes() != b"theirs"
    assert list(Path().glob(".*")) == []


def test_without_attributes_the_shape_decides(cli):
    def script(*lines):
        commands = (shlex.join(map(str, cli.command(*line.split()))) for line in lines)
        return "".join(f"{command} >/dev/null; echo $?;" for command in commands)

    lines = [line.replace("-o ", "-o plain/") for line in OUTPUTS]
    Path("plain").mkdir()
    Path("theirs").mkdir()
    for line in OUTPUTS:
        cli.json(*line.replace("-o ", "-o theirs/").split())
    for file in Path("theirs").iterdir():
        if file.suffix in {".h5", ".h5ad"}:
            with h5py.File(file, "r+") as opened:
                opened.attrs["mine"] = 1
        elif file.suffix in {".csv", ".tsv"}:
            file.write_text(file.read_text().replace("\n", ",mine\n"))
        else:
            shutil.copy("cube.npy", file)
    steps = f"{script(*lines, *lines)} cp theirs/* plain; {script(*lines)} diff -r theirs plain"
    mounted = "mount -t ramfs ramfs plain || exit 77; " + steps
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounted]
    done = subprocess.run(command, capture_output=True, check=False, text=True, timeout=300)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("This user may not mount a file system.")
    assert done.stdout.split() == ["0"] * 2 * len(lines) + ["1"] * len(lines), done.stderr


@pytest.mark.usefixtures("attributes")
def test_a_file_without_the_attribute_is_known_only_as_a_run_of_0_1(cli):
    cli.json("export", "model.h5", "-o", "labels.csv")
    for original, copy in ("labels.csv", "copy.csv"), ("model.h5", "copy.h5"):
        shutil.copyfile(original, copy)
        assert "may hold data" in cli.error("export", "model.h5", "-o", copy)
    with h5py.File("copy.h5", "r+") as run:
        run.attrs["program_version"] = "0.1.0"
    shutil.copyfile("copy.h5", "added.h5")
    cli.json("export", "model.h5", "-o", "copy.h5")
    with h5py.File("added.h5", "r+") as run:
        run["model/notes"] = [1]
    assert "has been changed" in cli.error("export", "model.h5", "-o", "added.h5")


def test_a_link_leads_to_the_file_that_is_judged(cli):
    Path("theirs.csv").write_text("theirs")
    for target, cause in ("a.csv", "comes from"), ("theirs.csv", "may hold data"):
        Path(f"soft-{target}").symlink_to(target)
        Path(f"hard-{target}").hardlink_to(target)
        for link in f"soft-{target}", f"hard-{target}":
            assert cause in cli.error("export", "model.h5", "-o", link)
    Path("latest.npy").symlink_to("dated.npy")
    for _ in range(2):
        cli.json("export", "model.h5", "-o", "latest.npy")
    assert Path("latest.npy").is_symlink()
    assert len(np.load("dated.npy")) == 60


def test_names_are_kept_but_may_be_exported_twice(cli):
    with h5py.File("model.h5", "r+") as run:
        run.create_dataset("cluster_names", data=["B", "T", ""], dtype=h5py.string_dtype())
    for target in 2 * ["copy.h5", "named.csv"]:
        cli.json("export", "model.h5", "-o", target)
    for target in "model.h5", "copy.h5":
        assert "names of clusters" in cli.error("cluster", "a.csv", "-k", 2, "-o", target)


def test_force_replaces_no_input(cli):
    np.save("rows.npy", np.arange(9))
    np.save("seeds.npy", np.eye(3))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    for line in (
        "cluster a.csv -k 2 -o a.csv",
        "cluster a.csv -k 2 --rows rows.npy -o rows.npy",
        "cluster a.csv -k 2 --within model.h5:0 -o model.h5",
        "cluster a.csv --centroids seeds.npy -o seeds.npy",
        "assign cube.npy --model model.h5 -o model.h5",
        "assign cube.npy --model model.h5 -o a.csv",
        "export model.h5 -o model.h5",
        "compare model.h5 model.h5 -o a.csv",
    ):
        assert "Choose another name" in cli.error(*line.split(), "--force")
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize("flags", [["labels"], ["npy"], ["rows", "--cluster", 0]])
def test_pipes_and_devices_get_the_same_bytes(cli, flags):
    export = "export", "model.h5", "--format", *flags, "-o"
    cli.json(*export, "file")
    expected = Path("file").read_bytes()
    done = subprocess.run(cli.command(*export, "/dev/stdout"), capture_output=True, check=True)
    os.mkfifo("fifo")
    with subprocess.Popen(cli.command(*export, "fifo"), stdout=subprocess.DEVNULL):
        piped = Path("fifo").read_bytes()
    Path("log").write_bytes(b"earlier")
    with Path("log").open("ab") as log:
        subprocess.run(cli.command(*export, "/dev/stdout"), stdout=log, check=True)
    assert Path("log").read_bytes().startswith(b"earlier")
    for found in done.stdout, piped, Path("log").read_bytes()[7:]:
        # HDF5 may note the time.
        assert found == expected or (flags[0] == "rows" and len(found) == len(expected))
    assert cli.json(*export, "/dev/null")["output"] == "/dev/null"
    assert "--format" in cli.error("export", "model.h5", "-o", "/dev/null")


@pytest.mark.parametrize("name", ["run.h5", "labels.csv"])
def test_an_interrupted_run_goes_beside_a_finished_one(cli, name):
    cli.cluster("slow.npy", "-o", name, k=2)
    before, beside = Path(name).read_bytes(), name.replace(".", ".interrupted.")
    report, said = interrupt(start_endless(cli, "-o", name, "--force", "--json"))
    assert Path(name).read_bytes() == before
    assert json.loads(report)["output"] == beside
    assert beside in said
    assert Path(beside).stat().st_size > 0


def test_a_file_that_comes_during_the_run_stays_and_so_does_the_result(cli):
    process = start_endless(cli, "-o", "out.h5")
    cli.cluster("a.csv", "-o", "out.h5", k=2)
    before = Path("out.h5").read_bytes()
    assert "out.interrupted.h5" in interrupt(process)[1]
    assert Path("out.h5").read_bytes() == before

    # The run waits for its progress to be read, since that outgrows the pipe.
    flags = "cluster", "a.csv", "-k", 2, "--tolerance", -1, "--max-iterations", 5000
    command = cli.command(*flags, "--engine", "cpu", "-o", "late.csv")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("iteration") for line in process.stderr)
        Path("late.csv").write_text("theirs")
        assert "late.new.csv" in process.stderr.read()
    assert (process.returncode, Path("late.csv").read_text()) == (1, "theirs")
    assert len(pd.read_csv("late.new.csv")) == 60


def test_a_checkpoint_needs_resume_or_force(cli):
    Path("slow.npy").chmod(0o600)
    interrupt(start_endless(cli, "-o", "out.h5", "--checkpoint-every", 0))
    checkpoint = Path("out.h5.checkpoint")
    before = checkpoint.read_bytes()
    assert mode(checkpoint) == 0o600
    again = "cluster", "slow.npy", "-k", 2, "-o", "out.h5"
    assert "--resume" in cli.error(*again)
    assert checkpoint.read_bytes() == before
    cli.json(*again, "--force")
    assert not checkpoint.exists()


def test_a_copied_checkpoint_resumes(cli):
    interrupt(start_endless(cli, "-o", "out.h5", "--checkpoint-every", 0))
    shutil.copyfile("out.h5.checkpoint", "moved.h5.checkpoint")
    command = cli.command(*ENDLESS, "--engine", "cpu", "-o", "moved.h5", "--resume")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        has_resumed = any(line.startswith("Resuming") for line in process.stderr)
        process.kill()
    assert has_resumed


@pytest.mark.parametrize(("given", "expected"), [(0o400, 0o600), (0o640, 0o640), (0o666, 0o644)])
def test_no_output_is_more_readable_than_its_source(cli, given, expected):
    Path("run.h5").touch()
    for source in "a.csv", "cells.h5ad", "cube.npy":
        Path(source).chmod(given)
    for line in OUTPUTS:
        cli.json(*line.split())
    assert {name: mode(name) for name in NAMES} == dict.fromkeys(NAMES, expected)


def test_every_input_limits_the_readers(cli):
    shutil.copy("a.csv", "b.csv")
    Path("b.csv").chmod(0o600)
    cli.cluster("a.csv", "b.csv", "-o", "both.h5")
    Path("b.csv").unlink()
    cli.json("export", "both.h5", "-o", "labels.npy")
    cli.json("assign", "a.csv", "--model", "both.h5", "-o", "assigned.h5")
    assert mode("both.h5") == mode("labels.npy") == mode("assigned.h5") == 0o600


def test_the_group_is_that_of_the_source(cli):
    others = {*os.getgroups(), *([12345] if os.geteuid() == 0 else [])} - {os.getegid()}
    if not others:
        pytest.skip("This user is in one group only.")
    shutil.copy("a.csv", "b.csv")
    os.chown("a.csv", -1, min(others))
    for source in "a.csv", "b.csv":
        Path(source).chmod(0o640)
    cli.cluster("a.csv", "-o", "one.h5")
    assert (mode("one.h5"), Path("one.h5").stat().st_gid) == (0o640, min(others))
    cli.cluster("a.csv", "b.csv", "-o", "two.h5")
    assert mode("two.h5") == 0o600


@pytest.mark.parametrize("flags", [["--columns", "x,y"], ["--weights", "salary"]])
def test_a_column_left_out_has_its_means_only_in_the_source(cli, frame, flags):
    frame["salary"] = frame.salary.abs()
    frame.to_csv("a.csv", index=False)
    cli.cluster("a.csv", *flags, "-o", "run.h5", k=3)
    with h5py.File("run.h5") as run:
        expected = frame.drop(columns="name").groupby(run["labels"][:]).mean().to_numpy()
        np.testing.assert_allclose(run["means"][:, :2], expected[:, :2])
        assert np.isnan(run["means"][:, 2]).all()
    export = "export", "run.h5", "-o", "means.csv", "--format", "means"
    assert cli.json(*export)["warnings"] == []
    np.testing.assert_allclose(pd.read_csv("means.csv", index_col=0).T, expected)
    Path("a.csv").unlink()
    assert "columns that were left out" in cli.json(*export)["warnings"][0]
    assert list(pd.read_csv("means.csv")["cluster 0"].isna()) == [False, False, True]


def test_a_run_file_quotes_no_cell(cli, frame):
    frame["salary"] = frame.salary.astype(str)
    frame.loc[5, "salary"] = "o'secret') x"
    frame["illness"] = ["secret flu", "secret gout"] * 30
    Path("a.csv").write_text("the secret list\n\n" + frame.to_csv(index=False))
    flags = "--columns", "!name,x,y", "--where", "illness!=none", "-o", "run.h5"
    assert "secret" in str(cli.cluster("a.csv", *flags)["warnings"])
    with h5py.File("run.h5") as run:
        assert "row_names" not in run
        assert "No row has 'none' as its 'illness'." in list(run.attrs["data_warnings"])
    assert b"secret" not in Path("run.h5").read_bytes()
    cli.json("export", "run.h5", "-o", "labels.csv", "--format", "labels")
    assert list(pd.read_csv("labels.csv")["name"]) == list(frame["name"])
