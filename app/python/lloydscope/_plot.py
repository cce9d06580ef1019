"""Draws a run with Matplotlib."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from . import _core

MOST_POINTS = 50_000
MOST_NUMBERED = 40


class NotebookFigure(Figure):  # type: ignore[misc]
    """Shows itself in a notebook, also where pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def draw(rows: _core.Rows, run: _core.Run, iteration: int) -> Figure:
    labels, centroids = run.at(iteration)
    taken, points, names, centre, axes, origin = rows.project(MOST_POINTS)
    points = points + np.array(origin)
    places = (centroids - centre) @ axes.T + np.array(origin)
    colours = (
        np.array([[colour >> 16, colour >> 8 & 255, colour & 255] for colour in run.colours()])
        / 255
    )
    is_line = rows.shape[1] == 1
    if is_line:
        points[:, 1] = np.random.default_rng(0).uniform(-1, 1, len(points))

    figure = NotebookFigure(figsize=(9.5, 4.2), layout="constrained")
    picture, curve = figure.subplots(1, 2, width_ratios=(3, 2))
    size = np.clip(1300 / len(points) ** 0.6, 1, 30)
    picture.scatter(*points.T[:2], s=size, c=colours[labels[taken]], linewidths=0, rasterized=True)
    is_numbered = len(places) <= MOST_NUMBERED
    picture.scatter(*places.T[:2], s=190 if is_numbered else 10, c="white", edgecolors="black")
    for cluster, place in enumerate(places if is_numbered else ()):
        picture.annotate(str(cluster), place[:2], ha="center", va="center_baseline", fontsize=8)
    # A column's name is no formula, whatever dollars it has.
    picture.set_xlabel(names[0], parse_math=False)
    picture.set_ylabel("spread out at random" if is_line else names[1], parse_math=False)
    sample = f", {len(points):,} of {len(labels):,} rows" if len(points) < len(labels) else ""
    picture.set_title(f"K = {len(places)}, iteration {iteration}{sample}", loc="left")

    moves = run.reassignments()
    curve.plot(np.arange(1, len(moves) + 1), moves, marker=".")
    curve.axvline(iteration, color="grey", linewidth=0.8)
    curve.set_yscale("symlog", linthresh=1)
    curve.set_ylim(-0.2, 2 * moves.max())
    curve.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    curve.set_xlabel("Iteration")
    curve.set_title("Reassignments", loc="left")
    for plot in picture, curve:
        plot.spines[["top", "right"]].set_visible(False)
    return figure
