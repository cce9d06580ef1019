"""What a user would write for the usual single-cell recipe, with scanpy or with PyTorch."""

import argparse
from pathlib import Path

import h5py

GENES = 2000
LIMIT = 10
COMPONENTS = 50


def with_scanpy(file: Path, k: int) -> float:
    import anndata
    import scanpy
    from sklearn.cluster import KMeans

    with h5py.File(file) as stored:
        cells = anndata.AnnData(anndata.io.read_elem(stored["X"]))
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=GENES, subset=True)
    scanpy.pp.scale(cells, max_value=LIMIT)
    # For many cells this solver is far faster than the default one.
    scanpy.pp.pca(cells, COMPONENTS, svd_solver="covariance_eigh")
    return float(KMeans(k, random_state=0).fit(cells.obsm["X_pca"]).inertia_)


def with_pytorch(file: Path, _k: int) -> float:
    """Only reads and prepares, on a GPU. Returns the variance that the components keep."""
    import torch

    with h5py.File(file) as stored:
        group = stored["X"]
        cells, genes = map(int, group.attrs["shape"])
        counts, gene_of, ends = (
            torch.from_numpy(group[name][:]).cuda() for name in ("data", "indices", "indptr")
        )
    totals = torch.segment_reduce(counts, "sum", offsets=ends)
    cell_of = torch.repeat_interleave(torch.diff(ends))
    logs = torch.log1p(counts * (totals.median() / totals)[cell_of])
    means = torch.bincount(gene_of, logs, genes) / cells
    variances = torch.bincount(gene_of, logs.square(), genes) / cells - means.square()
    ranks = variances.argsort(descending=True).argsort()[gene_of]
    kept = ranks < GENES
    table = torch.zeros(cells, GENES, device="cuda")
    table[cell_of[kept], ranks[kept]] = logs[kept]
    deviations, means = torch.std_mean(table, 0)
    table.sub_(means).div_(deviations).clamp_(-LIMIT, LIMIT)
    table -= table.mean(0)
    axes = torch.linalg.eigh(table.T @ table).eigenvectors[:, -COMPONENTS:]
    return float((table @ axes).var(0).sum())


BASELINES = {"scanpy": with_scanpy, "pytorch": with_pytorch}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", choices=BASELINES)
    parser.add_argument("file", type=Path, help="with a CSR matrix /X")
    parser.add_argument("k", type=int)
    options = parser.parse_args()
    print(BASELINES[options.baseline](options.file, options.k))


if __name__ == "__main__":
    main()
