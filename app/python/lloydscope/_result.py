"""A finished run, with its history."""

import filecmp
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path as FilePath
from typing import Any, Literal, NoReturn

import numpy as np

from . import _core
from ._arrays import Array
from ._calls import Progress, warn, watched
from ._rows import Rows
from ._table import Path

INSTALL_THE_WINDOW = (
    "The window, `lloydscope`, is not on the PATH. Unpack the archive that `./pixiw run archive`"
    " builds, or install the conda package, and add its folder bin to the PATH. Or call save(),"
    " and open that file on another machine."
)


def is_twin(one: FilePath, other: FilePath) -> bool:
    """With the same bytes, for the same readers."""
    return (
        one.is_file()
        and one.stat().st_mode == other.stat().st_mode
        and filecmp.cmp(one, other, shallow=False)
    )


@dataclass(frozen=True)
class Iteration:
    """A run as it stood after one assignment."""

    labels: Any
    centroids: Any


class Result:
    """A run, and the rows that it was made on. Those are not copied, so they must stay as they are
    for markers(), plot(), save() and show()."""

    def __init__(self, rows: Rows, run: _core.Run) -> None:
        self._rows, self._run = rows, run

    @cached_property
    def _last(self) -> Iteration:
        return self.at(self.iterations)

    @property
    def labels(self) -> Any:
        """One for each row, and -1 for a row that the recipe leaves out."""
        return self._last.labels

    @property
    def centroids(self) -> Any:
        """K rows, in the units of the prepared values."""
        return self._last.centroids

    @property
    def counts(self) -> Any:
        return self._rows.library.give(self._run.counts())

    @property
    def inertia(self) -> float:
        return self._run.inertia

    @property
    def iterations(self) -> int:
        return self._run.iterations

    @property
    def stop_reason(self) -> str:
        """Either "converged" or "limit"."""
        return self._run.stop_reason

    @property
    def engine(self) -> str:
        return self._run.engine

    @property
    def recipe(self) -> dict[str, str]:
        """The parts that were given or suggested."""
        return self._rows.core.recipe

    @property
    def warnings(self) -> list[str]:
        return self._rows.core.warnings + self._run.warnings

    @property
    def reassignments(self) -> Array:
        """How many rows have changed cluster in each iteration."""
        return self._run.reassignments()

    @property
    def inertias(self) -> Array:
        """The inertia after each iteration."""
        return self._run.inertias()

    def at(self, iteration: int) -> Iteration:
        """The labels and centroids of an iteration, counted from 1."""
        labels, centroids = self._run.at(iteration)
        give = self._rows.library.give
        return Iteration(give(self._rows.spread(labels, -1)), give(self._rows.shifted(centroids)))

    def markers(
        self,
        test: Literal["wilcoxon", "welch"] = "wilcoxon",
        against: int | None = None,
        *,
        progress: Progress = False,
    ) -> dict[str, Array]:
        """The table of markers, by columns: for each cluster all of the source's, best first."""
        if test not in ("wilcoxon", "welch"):
            raise ValueError(f"The test must be 'wilcoxon' or 'welch', and not {test!r}.")
        self._require_unchanged()
        labels, centroids = self._run.at(self.iterations)
        with watched(progress) as callback:
            table = self._rows.core.markers(
                labels, len(centroids), test == "welch", against, callback
            )
        if names := self._rows.core.column_names():
            table["column"] = np.array(names, object)[table["column"]]
        return table

    def plot(self, iteration: int | None = None) -> Any:
        """A figure of Matplotlib with the rows, the centroids and the reassignment curve."""
        from ._plot import draw

        self._require_unchanged()
        return draw(self._rows.core, self._run, self.iterations if iteration is None else iteration)

    def save(
        self, path: Path, format: str = "", *, force: bool = False, progress: Progress = False
    ) -> None:
        """Writes a run file, or the export that the name's ending or `format` stands for.

        A run file refers to its source, so the rows of an array go to NAME-rows.h5 beside it. If
        other rows have that name, it gets a number.
        """
        self._require_unchanged()
        file = FilePath(path).absolute()
        core = self._rows.annotate() if self._rows.annotate else self._rows.core
        names = (
            file.with_name(f"{file.stem}-rows{'' if n == 1 else f'-{n}'}.h5") for n in count(1)
        )
        earlier = []
        while os.path.lexists(rows := next(names)):
            earlier.append(rows)
        with watched(progress) as callback:
            if not _core.write_rows(core, self._run, str(file), format, str(rows), force, callback):
                warn(_core.write(core, self._run, str(file), format, "", force, callback))
                return
            kept = None
            try:
                same = next((other for other in earlier if is_twin(other, rows)), rows)
                warnings = _core.write(
                    core, self._run, str(file), format, str(same), force, callback
                )
                kept = same
            finally:
                if kept != rows:
                    rows.unlink()
        warn(warnings)

    def show(self) -> "subprocess.Popen[bytes]":
        """Opens the run in the window, and returns that process at once.

        The run and its rows are saved in a new folder below the working directory. That stays, since
        whatever is saved from the window refers to it.
        """
        folders = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
        window = shutil.which("lloydscope", path=folders)
        if window is None:
            raise FileNotFoundError(INSTALL_THE_WINDOW)
        run = FilePath(tempfile.mkdtemp(prefix="lloydscope-", dir=os.getcwd()), "run.h5")
        try:
            self.save(run)
        except BaseException:
            shutil.rmtree(run.parent)
            raise
        return subprocess.Popen([window, run], stdin=subprocess.DEVNULL, start_new_session=True)

    def _require_unchanged(self) -> None:
        """The core checks prepared rows itself. Rows that were only shuffled keep their inertia,
        so the labels must agree too."""
        if self._rows.is_prepared:
            return
        labels, centroids = self._run.at(self.iterations)
        machine = {"engine": "auto" if self.engine == "cuda" else "cpu"}
        again = _core.assign(self._rows.core, centroids.astype(np.float64).ravel(), machine)
        if again.inertia != self.inertia or not np.array_equal(again.at(1)[0], labels):
            raise ValueError("The rows have changed since the run. Cluster them again.")

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A Result cannot be pickled or copied. Keep its labels and centroids, or save() it."
        )

    def __repr__(self) -> str:
        rows, columns = self._rows.core.shape
        return (
            f"<Result: {len(self._run.counts())} clusters of {rows:,} x {columns:,} values, inertia"
            f" {self.inertia:.6g}, {self.stop_reason} after {self.iterations} iterations>"
        )

    def _repr_png_(self) -> bytes | None:
        if importlib.util.find_spec("matplotlib") is None:
            return None
        return bytes(self.plot()._repr_png_())
