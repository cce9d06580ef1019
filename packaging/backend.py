"""Lets pip install Lloydscope from a checkout or a git URL, by way of `./pixiw run wheel`."""

import os
import shutil
import subprocess
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # pip's isolation would hide their packages from pixi's interpreters, and an active environment
    # would lend the build another workspace and other libraries.
    hidden = "PYTHON", "PIXI_", "CONDA_", "CMAKE_", "NVCC_", "CFLAGS", "CPPFLAGS", "CXX", "LDFLAGS"
    shell = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    subprocess.run(["./pixiw", "run", "wheel"], env=shell, check=True)
    (wheel,) = Path("build/dist").glob("*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name
