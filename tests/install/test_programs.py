"""The installed window and command line, started by their paths."""

import configparser
import json
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pytest
from installation import ROOT, Installation
from numpy.testing import assert_array_equal
from PIL import Image

GROUPS = np.arange(3000) % 3
ROWS = (np.random.default_rng(0).integers(0, 9, (3000, 8)) + 100 * GROUPS[:, None]).astype("f4")
BITSHUFFLE = hdf5plugin.Bitshuffle(cname="lz4")
# Unlike bitshuffle, it is unpacked by a plug-in, which lies where libhdf5 does not look.
BLOSC2 = hdf5plugin.Blosc2()


def write_rows(compression: h5py.filters.FilterRefBase) -> Path:
    with h5py.File("rows.h5", "w") as file:
        dataset = file.create_dataset("X", data=ROWS, chunks=(500, 8), **compression)
        assert dataset.id.get_chunk_info(0).filter_mask == 0
    return Path("rows.h5").resolve()


def count_hues(screenshot: str) -> int:
    """Of twelve, in the middle of the window. Rows that are not clustered show none."""
    pixels = np.asarray(Image.open(screenshot).convert("HSV")).astype(int)
    height, width, _ = pixels.shape
    middle = pixels[height // 8 : -height // 3, width // 4 : -width // 4]
    hues = middle[middle[..., 1] > 100][:, 0] * 12 // 256
    return int(np.count_nonzero(np.bincount(hues) >= 20))


def polls() -> Iterator[None]:
    """A turn every so often, for a minute."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        time.sleep(0.5)
        yield


def desktop_entry(installed: Installation) -> configparser.SectionProxy:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string((installed.prefix / "share/applications/lloydscope.desktop").read_text())
    return parser["Desktop Entry"]


@pytest.mark.usefixtures("conda")
def test_the_package_holds_only_what_is_meant_for_users(installed: Installation) -> None:
    module = {Path(file).name for file in installed.files if "/site-packages/lloydscope/" in file}
    assert module > {file.name for file in ROOT.glob("app/python/lloydscope/*.py")}
    assert sorted(file for file in installed.files if "/site-packages/lloydscope/" not in file) == [
        "bin/lloydscope",
        "bin/lloydscope-cli",
        "include/lloydscope/KMeans.h",
        "lib/cmake/Lloydscope/LloydscopeConfig-release.cmake",
        "lib/cmake/Lloydscope/LloydscopeConfig.cmake",
        "lib/cmake/Lloydscope/LloydscopeConfigVersion.cmake",
        "lib/liblloydscope.so",
        "lib/liblloydscope.so.1",
        "lib/lloydscope/libarrow.so.2600",
        "lib/lloydscope/liblloydscope_mpi.so",
        "lib/lloydscope/libparquet.so.2600",
        "share/applications/lloydscope.desktop",
        "share/doc/lloydscope/arrow/LICENSE.txt",
        "share/doc/lloydscope/arrow/NOTICE.txt",
        "share/icons/hicolor/scalable/apps/lloydscope.svg",
        "share/lloydscope/definitions-licence.txt",
        "share/lloydscope/definitions.parquet",
    ]


@pytest.mark.parametrize("file", ["bin/lloydscope", "bin/lloydscope-cli", "lib/liblloydscope.so"])
@pytest.mark.usefixtures("conda")
def test_there_is_code_for_every_gpu(installed: Installation, file: str) -> None:
    def architectures(kind: str) -> set[str]:
        listing = installed.run(shutil.which("cuobjdump"), kind, installed.prefix / file)
        return set(re.findall(r"\.sm_(\w+)\.", listing))

    assert architectures("--list-elf") == {"75", "80", "86", "90a", "100", "120"}
    assert architectures("--list-ptx") == {"80"}


def test_every_example_opens_and_clusters(installed: Installation) -> None:
    offered = re.search(r"instead of a file:\s+(.+)\.", installed.window("--help"))
    assert offered
    examples = offered[1].split(", ")
    assert {"iris", "digits"} < set(examples)
    for example in examples:
        installed.window("--example", example, "--run", "--screenshot", f"{example}.png")
        assert count_hues(f"{example}.png") >= 2, example


def test_the_window_clusters_a_bitshuffle_file(installed: Installation) -> None:
    file = write_rows(BITSHUFFLE)
    installed.window(file, "--screenshot", "before.png")
    installed.window(file, "-k", 3, "--run", "--screenshot", "after.png")
    assert count_hues("before.png") < 3 <= count_hues("after.png")


def test_the_window_exports_labels(installed: Installation) -> None:
    def xdotool(*arguments: object) -> str:
        return installed.attempt(shutil.which("xdotool"), *arguments).stdout.strip()

    def focus(title: str) -> bool:
        """Xvfb has no window manager that would."""
        if window := xdotool("search", "--onlyvisible", "--limit", 1, "--name", title):
            xdotool("windowfocus", "--sync", window)
        return bool(window)

    program, labels = installed.prefix / "bin/lloydscope", Path("labels.csv").resolve()
    command = [program, write_rows(BITSHUFFLE), "-k", "3", "--run"]
    with subprocess.Popen(command, env=installed.variables) as window:
        try:
            # The shortcut does nothing until the run has ended.
            for _ in polls():
                if focus("^Export$"):
                    break
                if focus("rows.h5"):
                    xdotool("key", "ctrl+l")
            xdotool("key", "ctrl+a", "type", labels.name)
            xdotool("key", "Return")
            assert any(labels.exists() for _ in polls())
        finally:
            window.kill()
    found = np.genfromtxt(labels, delimiter=",", names=True)["label"]
    assert sorted(found[:3]) == [0, 1, 2]
    assert_array_equal(found, found[GROUPS])


@pytest.mark.parametrize("compression", [BITSHUFFLE, BLOSC2], ids=["bitshuffle", "blosc2"])
def test_the_command_line_clusters_and_exports(
    installed: Installation, compression: h5py.filters.FilterRefBase
) -> None:
    installed.cli("cluster", write_rows(compression), "-k", 3, "--init", "first", "-o", "run.h5")
    installed.cli("export", "run.h5", "-o", "labels.npy")
    installed.cli("export", "run.h5", "-o", "labels.csv")
    installed.cli("export", "run.h5", "-o", "one.h5", "--cluster", 1)
    assert_array_equal(np.load("labels.npy"), GROUPS)
    assert_array_equal(np.genfromtxt("labels.csv", delimiter=",", names=True)["label"], GROUPS)
    with h5py.File("one.h5") as file:
        assert_array_equal(file["values"], ROWS[GROUPS == 1])


@pytest.mark.usefixtures("conda")
def test_two_processes_share_a_run(installed: Installation) -> None:
    command = ["cluster", write_rows(BITSHUFFLE), "-k", 3, "--engine", "cpu", "--json"]
    programs = installed.prefix / "bin"
    launcher = [programs / "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2]
    shared = json.loads(installed.run(*launcher, programs / "lloydscope-cli", *command))
    assert shared["inertia"] == json.loads(installed.cli(*command))["inertia"]


@pytest.mark.usefixtures("conda")
def test_the_desktop_entry_has_its_icon(installed: Installation) -> None:
    entry = desktop_entry(installed)
    assert (entry["Type"], entry["Name"]) == ("Application", "Lloydscope")
    assert Path(entry["TryExec"]) == installed.prefix / "bin/lloydscope"
    icon = Path(entry["Icon"])
    assert icon.is_relative_to(installed.prefix)
    assert icon.read_bytes() == (ROOT / "resources/icons/lloydscope.svg").read_bytes()


def test_the_window_finds_plug_ins_and_fonts_in_the_prefix(installed: Installation) -> None:
    file = str(write_rows(BLOSC2))
    words = [str(installed.prefix / "bin/lloydscope"), "%f"]
    if installed.files:
        words = shlex.split(desktop_entry(installed)["Exec"])
    command = [file if word == "%f" else word for word in words]
    missing = {"libqxcb.so", "libqsvgicon.so", "libh5blosc2.so", ".ttf"}
    with subprocess.Popen(command, env=installed.variables, cwd="/") as window:
        try:
            for _ in polls():
                maps = Path(f"/proc/{window.pid}/maps").read_text()
                own = re.findall(re.escape(str(installed.prefix)) + "/.*", maps)
                missing = {end for end in missing if not any(path.endswith(end) for path in own)}
                if not missing or window.poll() is not None:
                    break
        finally:
            window.kill()
    assert not missing
    assert f"{ROOT}/" not in maps


@pytest.mark.usefixtures("conda")
def test_the_environments_python_has_the_module(installed: Installation) -> None:
    script = f"import lloydscope; print(lloydscope.cluster({str(write_rows(BLOSC2))!r}, 3).counts)"
    assert installed.run(installed.prefix / "bin/python", "-c", script) == "[1000 1000 1000]\n"


def test_the_archive_is_small_and_leaves_opengl_to_the_system(installed: Installation) -> None:
    if installed.files:
        pytest.skip("This is no archive.")
    files = [
        file for file in installed.prefix.rglob("*") if file.is_file() and not file.is_symlink()
    ]
    assert sum(file.stat().st_size for file in files) <= 500e6
    assert not [file for file in files if re.search("mesa|gallium|_dri|LLVM", file.name)]
