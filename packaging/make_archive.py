"""Packs the window and the command line into build/dist. Run it as `./pixiw run archive`."""

import shutil
import tempfile
import tomllib
from pathlib import Path

from bundle import DIST, PREFIX, ROOT, bundle, filter_plugins, run

PROGRAMS = "lloydscope", "lloydscope-cli"
QT_PLUGINS = (
    "iconengines/libqsvgicon.so",
    "imageformats/*.so",
    "platforminputcontexts/*.so",
    "platforms/libqxcb.so",
    "platformthemes/libqxdgdesktopportal.so",
    "xcbglintegrations/libqxcb-glx-integration.so",
)

LAUNCHER = """#!/bin/sh
# The libraries here would look for these where they were built.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
export FONTCONFIG_FILE="$root/share/fonts/fonts.conf"
export XKB_CONFIG_ROOT="${XKB_CONFIG_ROOT:-/usr/share/X11/xkb}"
export XLOCALEDIR="${XLOCALEDIR:-/usr/share/X11/locale}"
exec "$root/libexec/lloydscope" "$@"
"""

FONTS = """<fontconfig>
  <dir prefix="relative">.</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">lloydscope/fonts</cachedir>
  <include ignore_missing="yes">/etc/fonts/conf.d</include>
</fontconfig>
"""


def fill(root: Path) -> None:
    libexec, libraries, share = root / "libexec", root / "lib", root / "share"
    for folder in libexec, root / "bin", share / "fonts", share / "lloydscope":
        folder.mkdir(parents=True)
    programs = [Path(shutil.copy(ROOT / "build/portable/bin" / name, libexec)) for name in PROGRAMS]
    qt = PREFIX / "lib/qt6/plugins"
    plugins = {
        file: libraries / "qt" / file.relative_to(qt)
        for kind in QT_PLUGINS
        for file in qt.glob(kind)
    }
    bundle(
        programs, plugins | filter_plugins(libraries), libraries, share / "licences", isolates=False
    )
    (libexec / "qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt\n")

    for font in PREFIX.glob("fonts/Ubuntu-[RMB].ttf"):
        shutil.copy(font, share / "fonts")
    (share / "fonts/fonts.conf").write_text(FONTS)
    for example in ROOT.glob("resources/examples/definitions*"):
        shutil.copy(example, share / "lloydscope")
    shutil.copy(ROOT / "resources/icons/lloydscope.svg", share / "lloydscope")
    shutil.copy(ROOT / "resources/README.md", share / "licences/examples.md")
    shutil.copy(ROOT / "LICENSE", root)

    (root / "bin/lloydscope").write_text(LAUNCHER)
    (root / "bin/lloydscope").chmod(0o755)
    (root / "bin/lloydscope-cli").symlink_to("../libexec/lloydscope-cli")


def main() -> None:
    version = tomllib.loads((ROOT / "pixi.toml").read_text())["workspace"]["version"]
    name = f"lloydscope-{version}"
    archive = DIST / f"{name}-linux-x86_64.tar.gz"
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder, name))
        run("tar", "--owner=0", "--group=0", "-czf", archive, "-C", folder, name)
    print("archive: built", archive)


if __name__ == "__main__":
    main()
