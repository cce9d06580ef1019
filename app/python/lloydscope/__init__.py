"""Exact k-means on the GPU or the CPU, with neighbours, maps and markers."""

from typing import TYPE_CHECKING, Any

from . import _core
from ._anndata import cluster_anndata
from ._batch import BatchResult, cluster_batch
from ._calls import LloydscopeWarning
from ._functions import Sweep, cluster, make_map, neighbours, sweep
from ._result import Iteration, Result
from ._table import Table, read

if TYPE_CHECKING:
    from ._kmeans import KMeans

__version__ = _core.version
__all__ = [
    "BatchResult",
    "Iteration",
    "KMeans",
    "LloydscopeWarning",
    "Result",
    "Sweep",
    "Table",
    "cluster",
    "cluster_anndata",
    "cluster_batch",
    "make_map",
    "neighbours",
    "read",
    "sweep",
]


def __getattr__(name: str) -> Any:
    # KMeans imports scikit-learn, which takes a second.
    if name == "KMeans":
        from ._kmeans import KMeans

        return KMeans
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
