"""Copies the environment's libraries to where they travel with the programs."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile

ROOT = Path(__file__).resolve().parents[1]
PREFIX = Path(os.environ["CONDA_PREFIX"]).resolve()
DIST = ROOT / "build/dist"


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def patchelf(*arguments: object) -> str:
    return run(ROOT / ".pixi/envs/wheel/bin/patchelf", *arguments)


def filter_plugins(libraries: Path) -> dict[Path, Path]:
    """HDF5's plug-ins, and their places where core/sources/hdf5/Filters.cpp looks for them."""
    below = "site-packages/hdf5plugin/plugins"
    return {
        file: libraries / "python" / below / file.name
        for file in PREFIX.glob(f"lib/python3.??/{below}/*.so")
    }


def needs_of(files: Iterable[Path]) -> dict[str, Path]:
    """The environment's libraries that they load, by their sonames."""
    folders = PREFIX / "lib", *PREFIX.glob("lib/python3.??/site-packages/pyarrow")
    listing = run("env", f"LD_LIBRARY_PATH={':'.join(map(str, folders))}", "ldd", *files)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise FileNotFoundError(f"The environment lacks {sorted(set(missing))}.")
    found = re.findall(r"^\s+(\S+) => (.+) \(0x", listing, re.MULTILINE)
    return {
        name: Path(path).resolve()
        for name, path in found
        if Path(path).resolve().is_relative_to(PREFIX)
    }


def weaken_unique_symbols(file: Path) -> None:
    """The loader joins GNU's unique symbols over all of a process, whatever their libraries are
    called. Our Arrow would then share its globals with pyarrow's."""
    unique, weak, info = 10, 2, 4
    with file.open("r+b") as stream:
        table = ELFFile(stream).get_section_by_name(".dynsym")
        symbols = bytearray(table.data())
        for place in range(info, len(symbols), table["sh_entsize"]):
            if symbols[place] >> 4 == unique:
                symbols[place] = weak << 4 | symbols[place] & 15
        stream.seek(table["sh_offset"])
        stream.write(symbols)


def forget_prefix(file: Path) -> None:
    """Libraries know where they were installed, and libhdf5 would load plug-ins from there. That
    path becomes one of the same length which cannot exist."""
    prefix = bytes(PREFIX)
    file.write_bytes(file.read_bytes().replace(prefix, b"/dev/null".ljust(len(prefix), b"/")))


def copy_licences(files: Iterable[Path], folder: Path) -> None:
    """Those of the packages that the files belong to."""
    wanted = {str(file.relative_to(PREFIX)) for file in files}
    for record in PREFIX.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if wanted.intersection(package["files"]):
            own = folder / package["name"]
            own.mkdir(parents=True)
            (own / "NOTICE").write_text(
                f"{package['name']} {package['version']}: {package['license']}\n"
            )
            if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
                shutil.copytree(texts, own, dirs_exist_ok=True)
    shutil.copytree(
        next(PREFIX.glob("lib/python3.??/site-packages/pyarrow-*/licenses")), folder / "arrow"
    )


def bundle(
    programs: list[Path],
    plugins: dict[Path, Path],
    libraries: Path,
    licences: Path,
    *,
    isolates: bool,
) -> None:
    """Has the programs load all they need from `libraries`, and copies each plug-in to its place.

    With `isolates`, the libraries get names of their own, so that they can share a process with
    other copies. auditwheel would leave out libstdc++, of which ours is newer than many systems'.
    """
    needs = needs_of([*programs, *plugins])
    names = {name: name.replace(".so", "-lloydscope.so", 1) if isolates else name for name in needs}
    copies = plugins | {path: libraries / names[name] for name, path in needs.items()}
    for original, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    copy_licences(copies, licences)
    for file in [*programs, *copies.values()]:
        run("strip", "--strip-unneeded", file)
        forget_prefix(file)
        if isolates:
            weaken_unique_symbols(file)
            own = set(patchelf("--print-needed", file).split()) & names.keys()
            changes = [word for name in own for word in ("--replace-needed", name, names[name])]
            changes += ["--set-soname", file.name] if file.parent == libraries else []
            patchelf(*changes, file)
        # RPATH, unlike RUNPATH, goes before a user's LD_LIBRARY_PATH.
        patchelf(
            "--force-rpath",
            "--set-rpath",
            f"$ORIGIN/{os.path.relpath(libraries, file.parent)}",
            file,
        )
