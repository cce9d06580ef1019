"""Runs lloydscope-cli on files that each format's own tool writes."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "build/release/bin/lloydscope-cli"
# The one that the program was built with. Containers have only root, and may have few cores.
MPIRUN = ROOT / ".pixi/envs/default/bin/mpirun", "--allow-run-as-root", "--oversubscribe"
# All ranks share a machine. Looking for a network takes each launch a second, and UCX's hooks take
# every start of the program 30 ms.
os.environ |= {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,sm",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "UCX_MEM_EVENTS": "no",
}


class Preview(dict):
    """What `preview --json` prints, with the head as arrays."""

    @property
    def values(self):
        return np.array(self["head"], dtype=float)  # null becomes NaN

    @property
    def annotations(self):
        return {each["name"]: each["head"] for each in self["annotations"]}

    @property
    def row_names(self):
        index = self["row_names"]
        return None if index is None else self["annotations"][index]["head"]


class Cli:
    def __init__(self):
        self.variables = {name: value for name, value in os.environ.items() if "HDF5" not in name}

    def command(self, *arguments, ranks=0):
        launcher = [*MPIRUN, "-n", str(ranks)] if ranks else []
        return [*launcher, PROGRAM, *map(str, arguments)]

    def run(self, *arguments, ranks=0):
        return subprocess.run(
            self.command(*arguments, ranks=ranks),
            capture_output=True,
            check=False,
            text=True,
            timeout=300,
            env=self.variables,
        )

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def error(self, *arguments, status=1):
        done = self.run(*arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr

    def entries(self, file):
        return {entry["path"]: entry for entry in self.json("list", file)["entries"]}

    def preview(self, *arguments):
        return Preview(self.json("preview", *arguments, "--head", 100_000))

    def cluster(self, *arguments, k=1):
        """Takes the source as it is, but for the columns and steps that the arguments name."""
        for flag, everything in ("--columns", ":"), ("--prepare", "none"):
            if flag not in arguments:
                arguments += flag, everything
        return self.json("cluster", *arguments, "-k", k, "--engine", "cpu")

    def require_alike(self, old, new, dataset):
        """Two files list alike, all their matrices show alike, and one clusters alike."""
        listed = [self.json("list", file) | {"file": ""} for file in (old, new)]
        assert listed[0] == listed[1]
        for path in (entry["path"] for entry in listed[0]["entries"] if entry["rows"]):
            seen = [
                self.preview(file, "--dataset", path) | {"bytes_free": 0} for file in (old, new)
            ]
            assert json.dumps(seen[0]).replace(old, new) == json.dumps(seen[1])
        runs = [self.cluster(file, "--dataset", dataset, k=2) for file in (old, new)]
        for key in "inertia", "rows_left_out":
            assert runs[0][key] == runs[1][key]

    def require_clean_ends(self, file, places, dataset):
        """With any one of these bytes inverted, the file opens or an error names it."""
        for place in places:
            data = bytearray(Path(file).read_bytes())
            data[place] ^= 0xFF
            Path("changed").write_bytes(data)
            done = self.run("preview", "changed", "--dataset", dataset)
            assert done.returncode == 0 or (done.returncode == 1 and "changed" in done.stderr), (
                place
            )


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def public():
    """The folder of public sample files."""
    if not os.environ.get("LLOYDSCOPE_TEST_DATA"):
        pytest.skip("LLOYDSCOPE_TEST_DATA names no folder of sample files")
    return Path(os.environ["LLOYDSCOPE_TEST_DATA"]) / "hdf5"
