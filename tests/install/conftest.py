"""Installs Lloydscope outside the checkout, and runs it as a user who has set no variable."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from installation import ROOT, Installation


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--origin",
        choices=["package", "clone", "archive"],
        default="package",
        help="install the package in build/package, a clone of the last commit, or the archive",
    )


def install_package(prefix: Path) -> None:
    create = [ROOT / "scripts/mamba", "create", "--yes", "--quiet", "--prefix", prefix]
    channels = ["--override-channels", "-c", ROOT / "build/package", "-c", "conda-forge"]
    subprocess.run([*create, *channels, "lloydscope"], check=True)


def install_from_clone(prefix: Path) -> None:
    clone = prefix.with_name("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True)
    # As in a shell that pixi did not start, or the clone's pixi would take this workspace.
    shell = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PIXI_", "CONDA_", "INIT_CWD"))
    }
    subprocess.run(["./pixiw", "run", "install", prefix], cwd=clone, env=shell, check=True)
    shutil.rmtree(clone)


def unpack(prefix: Path) -> None:
    (archive,) = ROOT.glob("build/dist/*.tar.gz")
    prefix.mkdir()
    subprocess.run(["tar", "-xf", archive, "--strip-components=1", "-C", prefix], check=True)


@pytest.fixture
def conda(request: pytest.FixtureRequest) -> None:
    if request.config.getoption("--origin") == "archive":
        pytest.skip("Only the conda package has this.")


@pytest.fixture(scope="session")
def installed(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Installation]:
    prefix = tmp_path_factory.mktemp("install") / "prefix"
    origin = request.config.getoption("--origin")
    try:
        {"package": install_package, "clone": install_from_clone, "archive": unpack}[origin](prefix)
        records = prefix.glob("conda-meta/lloydscope-*.json")
        files = [file for record in records for file in json.loads(record.read_text())["files"]]
        yield Installation(prefix, tmp_path_factory.mktemp("home"), files)
    finally:
        shutil.rmtree(prefix.parent)  # pytest would keep these gigabytes.


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
