"""A CMake project of its own, built against the installed library."""

import os
import re
import shutil
from pathlib import Path

import pytest
from installation import ROOT, Installation

CONSUMER = ROOT / "tests/install/consumer"
# Two pairs of rows, 2 and 4 apart. Either may be cluster 0.
ANSWERS = {"0 1 0 1 inertia 10\n", "1 0 1 0 inertia 10\n"}


def build(installed: Installation, compiler: str, *settings: str) -> None:
    """Into build/, from a copy that lies outside the checkout."""
    shutil.copytree(CONSUMER, "consumer")
    cmake = shutil.which("cmake")
    tools = [f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}", f"-DCMAKE_CXX_COMPILER={compiler}"]
    place = f"-DCMAKE_PREFIX_PATH={installed.prefix}"
    installed.run(cmake, "-S", "consumer", "-B", "build", "-G", "Ninja", place, *tools, *settings)
    installed.run(cmake, "--build", "build")


@pytest.mark.parametrize("compiler", [os.environ["CXX"], "/usr/bin/c++"], ids=["conda", "system"])
def test_a_host_pointer_needs_only_cxx_17(installed: Installation, compiler: str) -> None:
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    build(
        installed,
        shutil.which(compiler),
        "-DCMAKE_CXX_STANDARD=17",
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror",
        "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",
        "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON",
    )
    assert installed.run("build/host") in ANSWERS


def test_a_device_pointer(installed: Installation) -> None:
    toolkit = Path(os.environ["CONDA_PREFIX"]) / "targets/x86_64-linux"
    build(installed, shutil.which(os.environ["CXX"]), f"-DCUDAToolkit_ROOT={toolkit}")
    done = installed.attempt("build/device")
    if "no usable GPU" in done.stderr and os.environ.get("LLOYDSCOPE_REQUIRE_GPU") != "1":
        pytest.skip("it builds, but there is no usable GPU to run it on")
    assert done.stdout in ANSWERS, done.stderr


def test_the_library_shows_only_its_interface(installed: Installation) -> None:
    library = installed.prefix / "lib/liblloydscope.so"
    symbols = installed.run(
        shutil.which(os.environ["NM"]), "-DC", "--defined-only", "--format=just-symbols", library
    ).splitlines()
    own = re.compile(r"(\w[\w ]* for )?lloydscope::v1::")
    assert [symbol for symbol in symbols if not own.match(symbol)] == []
    needs = installed.run(shutil.which(os.environ["READELF"]), "--dynamic", library)
    assert "liblloydscope.so.1" in needs
    assert not re.search("libQt|libvtk|libhdf5|libmpi|libcuda", needs)


def test_no_released_symbol_is_gone(installed: Installation) -> None:
    """Programs that were linked to liblloydscope.so.1 need the symbols of symbols-1.txt."""
    symbols = installed.run(
        shutil.which(os.environ["NM"]),
        "-D",
        "--defined-only",
        "--format=just-symbols",
        installed.prefix / "lib/liblloydscope.so",
    )
    released = (ROOT / "tests/install/symbols-1.txt").read_text().split()
    assert released
    assert set(released) <= set(symbols.split())


def test_the_guide_shows_the_program_that_is_built_here() -> None:
    assert (CONSUMER / "Host.cpp").read_text() in (ROOT / "docs/library.md").read_text()
