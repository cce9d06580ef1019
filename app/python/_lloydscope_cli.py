"""Starts the wheel's lloydscope-cli. It stands outside the package, whose import takes longer than
a small run."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "lloydscope", "lloydscope-cli")
    os.execv(program, ["lloydscope-cli", *sys.argv[1:]])
