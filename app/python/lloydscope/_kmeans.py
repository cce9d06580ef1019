"""K-means with scikit-learn's interface."""

import os
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from . import _core
from ._arrays import Array, is_a, on_host
from ._calls import ProgressCallback, machine_of, settings, warn, watched
from ._estimator import Estimator
from ._result import Result
from ._rows import Recipe, Rows, checked_weights, rows_of
from ._table import table_of

SEEDINGS = "auto", "k-means++", "kmeans++", "random", "afkmc2", "first"
OWN_OPTIONS = (
    *("quick", "refine", "balanced", "sample", "history"),
    *("engine", "threads", "device", "gpu_memory_limit"),
)


class KMeans(Estimator):
    """K-means with exact labels, on the GPU if there is one.

    The parameters up to `algorithm` mean what they do in scikit-learn, but `init` and `tol` are
    "auto" by default: Lloydscope's own start and rule to stop. With any other start, "auto" is a
    `tol` of 1e-4. `copy_x` and `algorithm` change nothing, as X is never written to and the result
    is the same. `verbose` shows a progress bar.

    `recipe` prepares the rows, also in predict(). The others are run options of the command line.
    After fit(), `result_` has the history, the picture and the markers. It is not pickled.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "auto",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float | str = "auto",
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        recipe: Recipe = None,
        tolerance: float | None = None,
        quick: bool = False,
        refine: bool = False,
        balanced: bool = False,
        sample: int = 0,
        history: bool = True,
        engine: str = "auto",
        threads: int = 0,
        device: Any = 0,
        gpu_memory_limit: int | str = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.recipe = recipe
        self.tolerance = tolerance
        self.quick = quick
        self.refine = refine
        self.balanced = balanced
        self.sample = sample
        self.history = history
        self.engine = engine
        self.threads = threads
        self.device = device
        self.gpu_memory_limit = gpu_memory_limit

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        self._check_parameters()
        with watched(bool(self.verbose)) as callback:
            rows = self._rows_of(X, self.recipe, sample_weight, callback, None)
            if (count := rows.core.shape[0]) < self.n_clusters:
                raise ValueError(f"n_samples={count} should be >= n_clusters={self.n_clusters}.")
            is_own = isinstance(self.init, str) and self.init == "auto"
            tol = (None if is_own else 1e-4) if isinstance(self.tol, str) else self.tol
            least_shift = (
                tol * _core.mean_variance(rows.core, machine_of(vars(self))) if tol else -1
            )
            options = settings(
                {name: getattr(self, name) for name in OWN_OPTIONS}
                | {
                    "k": self.n_clusters,
                    "tolerance": 0
                    if self.tolerance is None and tol is not None
                    else self.tolerance,
                    # scikit-learn does not count the assignment to its last centroids.
                    "max_iterations": min(int(self.max_iter) + (not is_own), 2**31 - 1),
                }
            )
            starts = self._starts(rows, is_own)
            run = min(
                (
                    _core.cluster(rows.core, options | start, seeds, least_shift, callback)
                    for start, seeds in starts
                ),
                key=lambda run: run.inertia,
            )
        self._note_columns(X, reset=True)
        self.result_ = Result(rows, run)
        self.labels_ = self.result_.labels
        self.cluster_centers_ = self.result_.centroids
        self.inertia_ = run.inertia
        self.n_iter_ = run.iterations if is_own else self._steps_of(run, least_shift)
        self.n_features_in_ = len(X.columns) if hasattr(X, "columns") else rows.core.source_shape[1]
        self._n_features_out = self.n_clusters
        # The centroids in the matrix's own units keep all their digits.
        self._prepared = (
            (rows.core.model(), run.at(run.iterations)[1], rows.core.shift())
            if rows.is_prepared
            else None
        )
        for message in run.warnings:
            if " empty" in message:
                self._warn_of_empty_clusters(message)
            elif is_own or not message.startswith("The limit of"):
                warn([message.replace("(max_iterations)", "(max_iter)")])
        return self

    def predict(self, X: Any) -> Any:
        rows, centroids = self._new_rows(X, None)
        return Result(
            rows, _core.assign(rows.core, centroids.ravel(), machine_of(vars(self)))
        ).labels

    def score(self, X: Any, y: object = None, sample_weight: Any = None) -> float:
        rows, centroids = self._new_rows(X, sample_weight)
        return -_core.assign(rows.core, centroids.ravel(), machine_of(vars(self))).inertia

    def transform(self, X: Any) -> Any:
        """Each row's distance to each centroid. It is computed on the host, in float64."""
        rows, centroids = self._new_rows(X, None)
        count, columns = rows.core.shape
        middle = centroids.mean(0)
        centroids = centroids - middle
        distances = np.empty((count, len(centroids)), rows.core.values(0, 1).dtype)
        block = 1 + 2**22 // (columns + len(centroids))
        for first in range(0, count, block):
            values = rows.core.values(first, min(block, count - first)) - middle
            if not np.isfinite(values).all():
                raise ValueError("The rows hold NaN or Inf. Leave those out, or fill them in.")
            squares = (values**2).sum(1)[:, None] - 2 * values @ centroids.T + (centroids**2).sum(1)
            distances[first : first + block] = np.sqrt(np.maximum(squares, 0))
        return rows.library.give(rows.spread(distances, np.nan))

    def fit_predict(self, X: Any, y: object = None, sample_weight: Any = None) -> Any:
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: object = None, sample_weight: Any = None) -> Any:
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if name != "result_"}

    def _check_parameters(self) -> None:
        def is_from(value: Any, kind: type, least: int) -> bool:
            number: Any = value if isinstance(value, kind) else np.nan
            return bool(least <= number < np.inf)

        for name, is_valid, accepted in (
            ("n_clusters", is_from(self.n_clusters, Integral, 1), "a whole number from 1 on"),
            ("max_iter", is_from(self.max_iter, Integral, 1), "a whole number from 1 on"),
            (
                "n_init",
                self.n_init == "auto" or is_from(self.n_init, Integral, 1),
                "'auto' or from 1 on",
            ),
            ("tol", self.tol == "auto" or is_from(self.tol, Real, 0), "'auto' or from 0 on"),
            ("algorithm", self.algorithm in ("lloyd", "elkan"), "'lloyd' or 'elkan'"),
            (
                "init",
                not isinstance(self.init, str) or self.init in SEEDINGS,
                f"centroids, a function or in {SEEDINGS}",
            ),
        ):
            if not is_valid:
                raise ValueError(
                    f"The {name!r} parameter must be {accepted}, and not {getattr(self, name)!r}."
                )

    def _starts(self, rows: Rows, is_own: bool) -> Iterator[tuple[dict[str, str], Array | None]]:
        """The further options and the seeds of each run to try."""
        state = self.random_state
        is_seed = isinstance(state, Integral)
        if not (state is None or is_seed or isinstance(state, np.random.RandomState)):
            raise ValueError(f"The 'random_state' parameter cannot be {state!r}.")

        def generator() -> Any:
            return (
                np.random if state is None else np.random.RandomState(state) if is_seed else state
            )

        seed = int(state) if is_seed else int(generator().randint(2**31 - 1))
        is_named = isinstance(self.init, str)
        is_random = callable(self.init) or (is_named and self.init == "random")
        count = (10 if is_random else 1) if isinstance(self.n_init, str) else self.n_init
        if is_own:
            yield settings({"seed": seed, "restarts": count}), None
        elif is_named:
            for start in range(count):
                yield (
                    settings({"seed": seed + (start << 32), "init": self.init.replace("k-", "k")}),
                    None,
                )
        elif callable(self.init):
            values, draws = rows.shifted(rows.core.values(0, rows.core.shape[0])), generator()
            for _ in range(count):
                yield (
                    {},
                    rows.seeds(
                        self.init(values, self.n_clusters, random_state=draws), self.n_clusters
                    ),
                )
        else:
            yield {}, rows.seeds(self.init, self.n_clusters)

    def _steps_of(self, run: _core.Run, least_shift: float) -> int:
        """scikit-learn counts the last assignment only if that was what ended the run."""
        last = run.iterations
        if last > self.max_iter or run.reassignments()[-1] > 0:
            return max(1, last - 1)
        if self.history and last > 1:
            return last - bool(
                np.square(run.at(last)[1] - run.at(last - 1)[1]).sum() <= least_shift
            )
        return last

    def _rows_of(
        self,
        X: Any,
        recipe: Recipe,
        weights: Any,
        callback: ProgressCallback | None,
        model: _core.Model | None,
    ) -> Rows:
        if isinstance(X, str | os.PathLike):
            raise TypeError(
                "X must be an array. lloydscope.read() and lloydscope.cluster() take files."
            )
        is_plain_frame = is_a(X, "pandas", "DataFrame") and recipe is None and model is None
        data = table_of(X) if is_plain_frame else X
        if is_plain_frame and data.annotations:
            try:
                data = X.astype(np.float64)
            except (TypeError, ValueError):
                raise ValueError(
                    f"The columns {list(data.annotations)} hold no numbers. Leave them out."
                ) from None
        return rows_of(data, recipe, weights, machine_of(vars(self)), callback, model)

    def _new_rows(self, X: Any, weights: Any) -> tuple[Rows, Array]:
        self._require_fitted()
        prepared = getattr(self, "_prepared", None)
        if hasattr(X, "columns"):
            self._note_columns(X, reset=False)
        centroids = on_host(self.cluster_centers_)
        if prepared:
            model, fitted, shift = prepared
            rows = self._rows_of(X, None, None, None, model)
            if weights is not None:
                weights = checked_weights(weights, rows.core.source_shape[0])
                values = rows.core.values(0, rows.core.shape[0])
                rows = rows_of(values, None, weights if rows.kept is None else weights[rows.kept])
            # The caller may have changed the centroids, as by sorting them.
            is_fitted = np.array_equal(centroids, fitted + shift)
            centroids = on_host(fitted) if is_fitted else centroids - shift
        else:
            rows = self._rows_of(X, None, weights, None, None)
            if not hasattr(X, "columns"):
                self._note_columns(X, reset=False)
        if centroids.shape[1] != rows.core.shape[1]:
            raise ValueError(
                f"X has {rows.core.shape[1]} columns, and the centroids {centroids.shape[1]}."
            )
        return rows, centroids
