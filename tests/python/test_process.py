"""The package among the other things in a process."""

import importlib.util
import itertools
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import lloydscope
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
NOISE = np.random.default_rng(0).random((50_000, 16), np.float32)
ENDLESS = {"tolerance": -1, "max_iterations": 2**31 - 1, "history": False}


def test_another_thread_runs_meanwhile_and_ctrl_c_ends_the_run(capsys):
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        lloydscope.cluster(NOISE, 50, progress=True, **ENDLESS)
    assert re.search(r"\r\w+ +\[[# ]+\] +\d+ %.*\r +\r$", capsys.readouterr().err)


@pytest.mark.parametrize("progress", [False, None, 0])
def test_no_bar_is_drawn_unasked(capsys, progress):
    lloydscope.cluster(NOISE, 50, progress=progress, quick=True)
    assert capsys.readouterr().err == ""


def test_a_callback_hears_the_phases_and_may_raise():
    def stop(phase, fraction):
        if phase == "Iterating":
            raise LookupError(fraction)

    with pytest.raises(LookupError) as raised:
        lloydscope.cluster(NOISE, 50, progress=stop, **ENDLESS)
    assert 0 <= raised.value.args[0] <= 1


USES = {
    "h5py": "h5py.File('a.h5', 'w').create_dataset('X', data=rows, compression='gzip').file.close()",
    "pyarrow.parquet": "pyarrow.parquet.write_table(pyarrow.table({'x': rows[:, 0]}), 'a.parquet')",
    "torch": "assert torch.linalg.norm(torch.as_tensor(rows)) > 0",
}
PRESENT = [name for name in USES if importlib.util.find_spec(name.split(".")[0])]


@pytest.mark.parametrize(
    "order", list(itertools.permutations(["lloydscope", *PRESENT])), ids=",".join
)
def test_it_lives_beside_other_libraries(order):
    files = [file for file in ("a.h5", "a.parquet") if any(file in USES[name] for name in PRESENT)]
    uses = [USES[name] for name in PRESENT]
    lines = [
        f"import {', '.join(order)}, numpy",
        "rows = numpy.array([[0.0], [2.0], [10.0]])",
        *uses,
        *(f"assert lloydscope.cluster('{file}', 2, recipe='none').inertia == 2" for file in files),
        "lloydscope.cluster(rows, 2).save('run.h5')",
        "try: lloydscope.read('run.h5', '/nothing')\nexcept ValueError: print('refused')",
        *uses,
    ]
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(lines)], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "refused\n", "")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    if any("anndata" in example for example in examples):
        pytest.importorskip("anndata")
    names = {}
    for example in examples:
        exec(example, names)  # noqa: S102
    assert any(isinstance(value, lloydscope.KMeans) for value in names.values())
    assert Path("digits.h5").exists()
