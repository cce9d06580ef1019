"""Clusters an AnnData object, and fills it in where scanpy looks."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import NUMPY, Array, is_a, is_sparse
from ._calls import Progress, RunOptions, machine_of, settings, warn, watched
from ._result import Result
from ._rows import Recipe, Rows, rows_of
from ._table import free_name, table_of_cells

NEIGHBOURS = 15
MOST_MARKERS = 1000
LARGEST_LOGARITHM = 30


def digest_of(value: Any) -> str:
    if isinstance(value, Mapping):
        content = str(sorted((name, digest_of(part)) for name, part in value.items())).encode()
    elif is_sparse(value):
        content = value.tocsr().data.tobytes() + value.tocsr().indices.tobytes()
    elif (array := np.asarray(value)).dtype.kind in "biuf":
        content = array.tobytes()
    else:
        content = str(array.tolist()).encode()
    return hashlib.sha256(content).hexdigest()


class Slots:
    """Gathers what goes into an AnnData object. It replaces only what an earlier call has written
    and no one has changed since. Any other name that is taken gets a number."""

    def __init__(self, cells: Any) -> None:
        self.cells = cells
        self.digests = dict(cells.uns.get("lloydscope", {}).get("digests", {}))
        self.values: dict[tuple[str, str], Any] = {}

    def put(self, part: str, name: str, value: Any) -> str:
        present = getattr(self.cells, part)

        def is_own(key: str) -> bool:
            digest = self.digests.get(f"{part}.{key}")
            return digest is not None and digest == digest_of(present[key])

        free = free_name(
            name, {key for key in present if not (str(key).startswith(name) and is_own(key))}
        )
        if free != name:
            warn([f"{part}[{name!r}] is taken, so the run's is {part}[{free!r}]."])
        self.values[part, free] = value
        return free

    def commit(self, description: dict[str, str]) -> None:
        digests = {
            f"{part}.{name}": digest_of(value) for (part, name), value in self.values.items()
        }
        for (part, name), value in self.values.items():
            getattr(self.cells, part)[name] = value
        self.cells.uns["lloydscope"] = {**description, "digests": self.digests | digests}


def steps_for(values: Any) -> str:
    """The suggestion leaves logged and scaled cells as they are. scanpy would reduce them, so these
    get the steps that the window offers."""
    cells, genes = values.shape
    components = min(50, cells // 2)
    if genes <= 100 or components < 5:
        return "auto"
    sample = values[:: 1 + cells // 500]
    sample = sample.tocsr().data if is_sparse(sample) else np.asarray(sample)
    sample = sample[np.isfinite(sample)]
    if (sample < 0).any():
        return f"pca:{components}"
    if not (sample % 1).any() or sample.max() > LARGEST_LOGARITHM:
        return "auto"
    return f"{'hvg:2000,' if genes > 2000 else ''}standardize,clip:10,pca:{components}"


def put_graph(
    slots: Slots, rows: Rows, components: str, where: dict[str, str], callback: Any
) -> None:
    from scipy.sparse import csr_matrix

    size = rows.core.shape[0]
    count = min(NEIGHBOURS, size) - 1
    indices, distances, edges = rows.core.graph(count, where, callback)

    def over_cells(values: Array, ends: Array, starts: Array) -> Any:
        lengths = rows.spread(np.diff(starts), 0)
        ends = ends if rows.kept is None else rows.kept[ends]
        graph = csr_matrix((values, ends, np.r_[0, np.cumsum(lengths)]), (len(lengths),) * 2)
        graph.sort_indices()
        return graph

    near = over_cells(
        distances.ravel().astype(np.float32), indices.ravel(), np.arange(size + 1) * count
    )
    entry = {
        "distances_key": slots.put("obsp", "distances", near),
        "connectivities_key": slots.put("obsp", "connectivities", over_cells(*edges)),
        "params": {
            "n_neighbors": count + 1,
            "method": "umap",
            "metric": "euclidean",
            "use_rep": components,
        },
    }
    slots.put("uns", "neighbors", entry)


def ranked_genes(table: dict[str, Array], genes: Array) -> dict[str, Any]:
    clusters = [str(cluster) for cluster in table["cluster"][:: len(genes)]]
    columns = {
        "names": genes[table["column"]],
        "scores": table["score"],
        "logfoldchanges": table["log2_fold_change"],
        "pvals": table["p"],
        "pvals_adj": table["adjusted_p"],
    }
    return {
        name: np.rec.fromarrays(
            list(values.reshape(len(clusters), -1)[:, :MOST_MARKERS]),
            [(cluster, values.dtype) for cluster in clusters],
        )
        for name, values in columns.items()
    }


def cluster_anndata(
    adata: Any,
    k: int,
    *,
    key_added: str = "cluster",
    layer: str | None = None,
    recipe: Recipe = "auto",
    map: bool = True,
    markers: bool = True,
    progress: Progress = False,
    **options: Unpack[RunOptions],
) -> Result:
    """Clusters the cells, and adds their clusters, components, neighbours, map and markers.

    The values stay as they are. If the call fails or is interrupted, so does all else.
    """
    import pandas

    if not is_a(adata, "anndata", "AnnData"):
        raise ValueError(f"Expected an AnnData object, not {type(adata).__name__}. Use cluster().")
    where = machine_of(options)
    table = table_of_cells(adata, layer)
    parts = {"prepare": recipe} if isinstance(recipe, str) else recipe
    if isinstance(parts, Mapping) and parts.get("prepare", "auto") == "auto":
        recipe = {**parts, "prepare": steps_for(table.values)}
    slots = Slots(adata)
    with watched(progress) as callback:
        rows = replace(rows_of(table, recipe, None, where, callback), library=NUMPY)
        run = _core.cluster(rows.core, settings({"k": str(k), **options}), None, -1, callback)
        warn(run.warnings)
        result = Result(rows, run)
        clusters = pandas.Categorical.from_codes(
            result.labels, [str(cluster) for cluster in range(k)]
        )
        key = slots.put("obs", key_added, clusters)
        slots.put("uns", f"{key}_colors", [f"#{colour:06x}" for colour in run.colours()])

        steps = rows.core.recipe.get("prepare", "")
        components = "X"
        if "hvg:" in steps:
            slots.put(
                "var", "highly_variable", np.isin(np.arange(adata.n_vars), rows.core.kept_columns())
            )
        if "pca:" in steps:
            values = rows.shifted(rows.core.values(0, rows.core.shape[0])).astype(np.float32)
            name = "X_pca_harmony" if "harmony:" in steps else "X_pca"
            components = slots.put("obsm", name, rows.spread(values, np.nan))
        if map and rows.core.shape[0] > 1:
            put_graph(slots, rows, components, where, callback)
            places, _ = rows.core.map(NEIGHBOURS, 0.1, 2, 0, where, callback)
            slots.put("obsm", "X_umap", rows.spread(places, np.nan))
        if markers and np.count_nonzero(run.counts()) > 1:
            found = rows.core.markers(run.at(run.iterations)[0], k, False, None, callback)
            entry = ranked_genes(found, np.array(adata.var_names, object))
            entry["params"] = {
                "groupby": key,
                "reference": "rest",
                "method": "wilcoxon",
                "corr_method": "benjamini-hochberg",
                "use_raw": False,
            } | ({} if layer is None else {"layer": layer})
            slots.put("uns", "rank_genes_groups", entry)
    seed = str(options.get("seed") or 0)
    slots.commit(
        {**rows.core.recipe, "version": _core.version, "column": key, "k": str(k), "seed": seed}
    )
    return result
