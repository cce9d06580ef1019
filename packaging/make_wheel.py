"""Builds the self-contained wheel in build/dist. Run it as `./pixiw run wheel`."""

import shutil
import sys
import tempfile
from pathlib import Path

from bundle import DIST, bundle, filter_plugins, run
from scikit_build_core.build import build_wheel

PLATFORM = "manylinux_2_28_x86_64"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wheel = sys.executable, "-m", "wheel"
        run(*wheel, "unpack", folder / build_wheel(name), "--dest", folder / "unpacked")
        (root,) = (folder / "unpacked").iterdir()
        package, libraries = root / "lloydscope", root / "lloydscope.libs"
        programs = [package / "_core.abi3.so", package / "lloydscope-cli"]
        (information,) = root.glob("*.dist-info")
        bundle(
            programs, filter_plugins(libraries), libraries, information / "licenses", isolates=True
        )

        run(*wheel, "pack", root, "--dest-dir", folder)
        (packed,) = folder.glob("*.whl")
        tagged = run(*wheel, "tags", "--platform-tag", PLATFORM, packed).strip()
        DIST.mkdir(exist_ok=True)
        for earlier in DIST.glob("*.whl"):
            earlier.unlink()
        print("wheel: built", shutil.move(folder / tagged, DIST))


if __name__ == "__main__":
    main()
