"""The wheel in build/dist, in virtual environments of its own."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pytest
from installation import ROOT, Installation
from PIL import Image

TOOLS = "anndata", "h5py", "matplotlib", "pandas", "pyarrow", "pytest", "scikit-learn"


@pytest.fixture(scope="module")
def wheel() -> Path:
    (found,) = ROOT.glob("build/dist/*.whl")
    return found


def environment_with(*packages: object) -> Installation:
    prefix = Path("venv").resolve()
    subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
    subprocess.run([prefix / "bin/pip", "install", "--quiet", *map(str, packages)], check=True)
    return Installation(prefix, Path.cwd(), [])


def test_it_is_small_and_manylinux(wheel: Path) -> None:
    assert wheel.name.endswith("-cp312-abi3-manylinux_2_28_x86_64.whl")
    assert wheel.stat().st_size < 100e6
    # auditwheel would take the versions of our own libstdc++ for demands on the system's.
    with zipfile.ZipFile(wheel) as files:
        for name in files.namelist():
            content = files.read(name)
            assert all(int(minor) <= 28 for minor in re.findall(rb"GLIBC_2\.(\d+)", content)), name
            assert bytes(ROOT) not in content, name


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_needs_only_numpy(wheel: Path, origin: str) -> None:
    bare = environment_with(wheel if origin == "wheel" else f"git+{ROOT.as_uri()}")
    packages = json.loads(bare.run(bare.prefix / "bin/pip", "list", "--format=json"))
    assert {package["name"] for package in packages} == {"lloydscope", "numpy", "pip"}
    with h5py.File("rows.h5", "w") as file:
        file.create_dataset(
            "X", data=np.repeat([[0.0], [2.0], [10.0]], 999, 0), **hdf5plugin.Blosc2()
        )
    script = """if True:
        import lloydscope
        print(lloydscope.KMeans(2).fit(lloydscope.read("rows.h5").values).inertia_)
        print(open("/proc/self/maps").read())"""
    inertia, maps = bare.run(bare.prefix / "bin/python", "-c", script).split("\n", 1)
    assert (
        float(inertia)
        == json.loads(bare.cli("cluster", "rows.h5", "-k", 2, "--json"))["inertia"]
        == 1998
    )
    assert "/envs/default/" not in maps
    for name in "halves.png", "halves.jpg", "halves.tif":
        Image.fromarray(np.repeat(np.uint8([[0, 200]] * 8), 8, 1)).save(name)
        report = json.loads(bare.cli("cluster", name, "-k", 2, "--json"))
        assert (report["rows"], report["inertia"]) == (128, 0), name


def test_the_packages_tests_pass_beside_other_wheels(wheel: Path) -> None:
    full = environment_with(wheel, *TOOLS)
    variables = full.variables | {"PATH": f"{full.prefix}/bin:/usr/bin:/bin"}
    variables |= {name: os.environ[name] for name in os.environ.keys() & {"LLOYDSCOPE_REQUIRE_GPU"}}
    subprocess.run(
        [full.prefix / "bin/pytest", "-q", ROOT / "tests/python"], env=variables, check=True
    )
