"""An installed Lloydscope."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Installation:
    prefix: Path
    home: Path
    files: list[str]
    """The package's own, relative to the prefix."""

    @property
    def variables(self) -> dict[str, str]:
        """All that a desktop would give a program."""
        display = {name: os.environ[name] for name in os.environ.keys() & {"DISPLAY", "XAUTHORITY"}}
        return {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "LANG": "C.UTF-8", **display}

    def attempt(self, *command: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            list(map(str, command)),
            env=self.variables,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def run(self, *command: object) -> str:
        """The standard output of a command that must succeed."""
        done = self.attempt(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def cli(self, *arguments: object) -> str:
        return self.run(self.prefix / "bin/lloydscope-cli", *arguments)

    def window(self, *arguments: object) -> str:
        return self.run(self.prefix / "bin/lloydscope", *arguments)
