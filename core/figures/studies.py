"""The figures of studies, from the data that `core.stats` keeps for them."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from core.figures import ImageFormat
from core.figures.style import COLOURS, FAINT, GRID, INK, SERIES, label_fonts, render

Panel = dict[str, Any]
HEIGHTS = {"groups": 1.9, "shares": 1.9, "small lines": 2.0, "scatter": 4.6}
MOST_PANELS, MOST_POINTS = 24, 300


def draw_plot(plot: dict[str, Any], image_format: ImageFormat) -> bytes:
    draw, most_columns = DRAWERS[plot["kind"]]
    panels = plot["panels"][:MOST_PANELS]
    columns = min(len(panels), most_columns)
    rows = math.ceil(len(panels) / columns)
    lines = max(
        len(panel.get("terms") or panel.get("groups") or panel.get("counts") or ())
        for panel in panels
    )
    height = max(1.2 + 0.24 * lines, HEIGHTS.get(plot["kind"], 3.0))
    width = max(11 * columns / most_columns, 6)
    figure = Figure(figsize=(width, rows * height))
    grid = figure.subplots(rows, columns, squeeze=False, sharey=plot["kind"] == "curves").ravel()
    for axes, panel in zip(grid, panels, strict=False):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(FAINT)
        axes.tick_params(color=FAINT, labelcolor=INK, labelsize=8, length=2)
        title = panel["title"]
        if plot["kind"] in ("groups", "shares"):
            title = title.replace(".", " · ").replace("_", " ")
        axes.set_title(textwrap.fill(title, 46), loc="left", y=1, fontsize=9, color=INK)
        draw(axes, panel)
    for axes in grid[len(panels) :]:
        axes.remove()
    for text in figure.findobj(Text):
        text.set(family=label_fonts(), parse_math=False)
    return render(figure, image_format, to_fit=True)


def _colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def _numbers(values: list[float | None]) -> np.ndarray:
    return np.array(values, np.float64)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(
        range(len(names)), [name if len(name) < 28 else f"{name[:26]}…" for name in names]
    )
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _label(axes: Axes, *parts: str | None) -> None:
    axes.set_xlabel("    ".join(filter(None, parts)), fontsize=8, color=FAINT)


def _legend(axes: Axes, **options: Any) -> None:
    axes.legend(
        frameon=False, fontsize=7.5, handlelength=1, columnspacing=0.9, handletextpad=0.4, **options
    )


def _groups(axes: Axes, panel: Panel) -> None:
    for index, group in enumerate(panel["groups"]):
        if box := group["box"]:
            axes.hlines(index, box[0], box[4], FAINT, lw=0.8, zorder=0)
            axes.barh(index, box[3] - box[1], 0.6, box[1], color=GRID)
            axes.vlines(box[2], index - 0.3, index + 0.3, INK, lw=1)
        points = _numbers(group["points"][:MOST_POINTS])
        spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(points))
        axes.scatter(points, index + spread, 12, _colour(index), alpha=0.8, lw=0, zorder=3)
    axes.use_sticky_edges = False
    axes.locator_params(axis="x", nbins=5)
    _name_rows(axes, [group["name"] for group in panel["groups"]])
    _label(axes, panel["unit"], panel["note"])


def _shares(axes: Axes, panel: Panel) -> None:
    groups = panel["counts"]
    levels = list(dict.fromkeys(level for counts in groups.values() for level in counts))
    table = np.array([[counts.get(level, 0) for level in levels] for counts in groups.values()])
    names = [
        level.removesuffix("-dominant").replace("modulation", "modulating") for level in levels
    ]
    shares = table / table.sum(axis=1, keepdims=True).clip(1)
    for index, level in enumerate(levels):
        axes.barh(
            range(len(groups)),
            shares[:, index],
            0.65,
            shares[:, :index].sum(axis=1),
            color=COLOURS[names[index]] if set(names) <= COLOURS.keys() else _colour(index),
            label=level,
        )
    _name_rows(
        axes, [f"{name} ({total})" for name, total in zip(groups, table.sum(axis=1), strict=True)]
    )
    axes.set_xlim(0, 1)
    _legend(
        axes,
        loc="upper left",
        bbox_to_anchor=(-0.02, -0.2),
        ncols=2 if max(map(len, levels)) > 11 else 4,
    )


def _curves(axes: Axes, panel: Panel) -> None:
    mean, sd = _numbers(panel["band"]["mean"]), _numbers(panel["band"]["sd"])
    time = np.linspace(0, 1, len(mean))
    axes.fill_between(time, mean - sd, mean + sd, color=GRID, lw=0)
    axes.axhline(0, color=FAINT, lw=0.5)
    axes.plot(time, mean, color=INK, lw=1.8)
    for index, (name, curve) in enumerate(panel["curves"].items()):
        axes.plot(
            time,
            curve,
            color=_colour(panel.get("colours", {}).get(name, index)),
            lw=1.2,
            label=name[:20],
        )
    if panel["curves"]:
        _legend(axes, ncols=2)
    axes.set_ylabel("semitones", fontsize=8, color=FAINT)
    _label(axes, "time", panel["note"])


def _forest(axes: Axes, panel: Panel) -> None:
    terms = panel["terms"]
    low, estimate, high = (
        _numbers([term[key] for term in terms]) for key in ("low", "estimate", "high")
    )
    colours = [SERIES[1] if a > 0 or b < 0 else FAINT for a, b in zip(low, high, strict=True)]
    axes.axvline(0, color=INK, lw=0.6)
    axes.hlines(range(len(terms)), low, high, colours, lw=1.4)
    axes.scatter(estimate, range(len(terms)), 16, colours, zorder=3)
    _name_rows(axes, [f"{term['factor']} {term['level'] or ''}" for term in terms])


def _accuracy(axes: Axes, panel: Panel) -> None:
    rows = panel["rows"]
    places, models = np.arange(len(rows)), list(dict.fromkeys(row["model"] for row in rows))
    axes.barh(
        places,
        [row["accuracy"] for row in rows],
        0.65,
        color=[_colour(models.index(row["model"])) for row in rows],
    )
    axes.vlines([row["baseline"] for row in rows], places - 0.45, places + 0.45, INK, lw=1.6)
    _name_rows(axes, [f"{row['pair_type']} {row['model']}" for row in rows])
    axes.set_xlim(0, 1)


def _lines(axes: Axes, panel: Panel) -> None:
    for mark in panel.get("marks", ()):
        axes.axvline(mark, color=GRID, lw=1)
        axes.annotate(
            f"{mark:.0f}",
            (mark, 1),
            xycoords=("data", "axes fraction"),
            fontsize=7,
            color=FAINT,
            rotation=90,
            va="top",
            ha="right",
        )
    for index, (name, values) in enumerate(panel["lines"].items()):
        axes.plot(panel["x"], _numbers(values), color=_colour(index), lw=1.3, label=name or None)
    if len(panel["lines"]) > 1:
        _legend(axes, ncols=2)
    _label(axes, panel["labels"][0])
    axes.set_ylabel(panel["labels"][1], fontsize=8, color=FAINT)


def _scatter(axes: Axes, panel: Panel) -> None:
    for index, name in enumerate(sorted({point[2] for point in panel["points"]})):
        x, y = np.array([point[:2] for point in panel["points"] if point[2] == name]).T
        axes.scatter(
            x, y, 26, _colour(index), marker="osD^v<>"[index % 7], lw=0, alpha=0.85, label=name[:24]
        )
    axes.set(xticks=[], yticks=[], aspect="equal", adjustable="datalim")
    _legend(axes)


DRAWERS: dict[str, tuple[Callable[[Axes, Panel], None], int]] = {
    "groups": (_groups, 3),
    "shares": (_shares, 3),
    "curves": (_curves, 3),
    "forest": (_forest, 3),
    "lines": (_lines, 1),
    "small lines": (_lines, 3),
    "scatter": (_scatter, 2),
    "accuracy": (_accuracy, 2),
}
"""How a panel of each kind is drawn, and how many stand in a row."""
