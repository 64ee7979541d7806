"""The mean sung contour of each tone (Li 5.2)."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.shape import POINTS
from core.stats.corpus import (
    Record,
    plot,
)
from core.stats.design import MOST_LEVELS
from core.stats.factors import Factors
from core.stats.syllables import (
    Syllable,
)

MOST_CURVES = 8


def mean_contours(
    syllables: Sequence[Syllable], factors: Factors, split_by: str | None, table: dict[str, str]
) -> list[Record]:
    points = np.array([one.features["contour_semitones"] for one in syllables])
    tone, split = factors["tone"], factors[split_by] if split_by else None
    if split and (split.is_continuous or len(split.levels(np.arange(len(points)))) > MOST_LEVELS):
        raise InputError(f"{split.name!r} has too many values to split by.")
    contours = []
    for name in tone.levels(np.arange(len(points))):
        rows = np.flatnonzero(tone.values == name)
        parts = {None: rows} | (
            {level: rows[split.values[rows] == level] for level in split.levels(rows)}
            if split
            else {}
        )
        for level, own in parts.items():
            mean = points[own].mean(axis=0)
            nearest = syllables[own[np.abs(points[own] - mean).sum(axis=1).argmin()]]
            contours.append(
                {
                    "tone": name,
                    "chao": table.get(name),
                    "level": level,
                    "n": len(own),
                    "linear_change_semitones": float(
                        np.polyfit(np.linspace(0, 1, POINTS), mean, 1)[0]
                    ),
                    "typical": nearest.performance.passage(nearest.start, nearest.end),
                    "mean": mean.tolist(),
                    "sd": points[own].std(axis=0, ddof=1).tolist()
                    if len(own) > 1
                    else [None] * POINTS,
                }
            )
    return contours


def contour_plot(contours: list[Record]) -> Record:
    levels = sorted({one["level"] for one in contours} - {None})

    def panel(whole: Record) -> Record:
        parts = [one for one in contours if one["tone"] == whole["tone"] and one["level"]]
        has_numerals = whole["chao"] not in (None, whole["tone"])
        return {
            "title": f"tone {whole['tone']}" + f" /{whole['chao']}/" * has_numerals,
            "note": f"n = {whole['n']}, change {whole['linear_change_semitones']:+.2f}",
            "colours": {level: index for index, level in enumerate(levels)},
            "band": {"mean": whole["mean"], "sd": whole["sd"]},
            "curves": {one["level"]: one["mean"] for one in parts[:MOST_CURVES]},
        }

    panels = [panel(one) for one in contours if one["level"] is None]
    return plot("curves", panels, "Mean pitch less its median, with one standard deviation.")


def contour_table(contours: list[Record]) -> list[Record]:
    return [
        {"tone": one["tone"], "level": one["level"], "point": point, "mean": mean, "sd": sd}
        for one in contours
        for point, (mean, sd) in enumerate(zip(one["mean"], one["sd"], strict=True))
    ]
