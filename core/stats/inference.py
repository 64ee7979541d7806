"""Tests in which singers, and not their notes, are the independent units."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from core.stats.corpus import Record
from core.units import Floats, Integers

WORK = 2_000_000
"""Cells times permutations, which bounds the time."""
FEWEST_PERMUTATIONS, MOST_PERMUTATIONS = 1999, 9999


@dataclass(frozen=True, eq=False)
class Cells:
    """A cell is one unit in one group. A singer who sings in two groups has two."""

    units: Integers
    groups: Integers

    @property
    def is_repeated(self) -> np.ndarray:
        return np.bincount(self.units)[self.units] > 1


@dataclass(frozen=True, eq=False)
class Verdicts:
    p: Floats
    q: Floats
    """Both are NaN for a feature that cannot be tested."""
    permutations: int
    least_p: float
    """The smallest that this many units can give."""


def permutation_test(cells: Cells, values: Floats) -> Verdicts:
    """`values` has a row for each cell and a column for each feature, with NaN where it has none.

    The permutations keep the features' correlations. Pooled, they give the number of features that
    would be as extreme by chance, which is the false-discovery rate of Storey and Tibshirani.
    """
    centred = _centred(cells, values)
    count = int(np.clip(WORK // len(values), FEWEST_PERMUTATIONS, MOST_PERMUTATIONS))
    labels = np.vstack([cells.groups, _shuffled(cells, count)])
    scores = _scores(labels, centred)
    testable = np.isfinite(scores[0]) & (_filled_groups(cells, centred) >= 2)
    scores = scores[:, testable]
    threshold = scores[0] - 1e-7
    p, q = np.full(len(testable), np.nan), np.full(len(testable), np.nan)
    p[testable] = (scores >= threshold).mean(axis=0)
    by_chance = (scores.size - np.searchsorted(np.sort(scores, axis=None), threshold)) / len(scores)
    q[testable] = np.maximum(_monotone(by_chance), p[testable])
    # A shuffle that only renames the groups is as extreme as the truth.
    firsts = np.unique(cells.groups, return_index=True)[1]
    is_same = (labels == labels[:, firsts][:, cells.groups]).all(axis=1)
    return Verdicts(p, q, count, float(is_same.mean()))


def false_discovery(p: Floats) -> Floats:
    """Benjamini and Hochberg's q for each p that is not NaN."""
    q, known = np.full(len(p), np.nan), ~np.isnan(p)
    q[known] = _monotone(p[known] * known.sum())
    return q


def _monotone(expected: Floats) -> Floats:
    """From the number of false discoveries that is expected at each feature's threshold."""
    order, q = np.argsort(expected), np.empty(len(expected))
    rates = expected[order] / np.arange(1, len(order) + 1)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
    return q


def _centred(cells: Cells, values: Floats) -> Floats:
    """A singer in several groups is compared with themself, and the others with each other."""
    strata = np.where(cells.is_repeated, cells.units + 1, 0)
    known, totals = ~np.isnan(values), np.zeros((2, strata.max() + 1, values.shape[1]))
    np.add.at(totals[0], strata, np.nan_to_num(values))
    np.add.at(totals[1], strata, known)
    centred = values - (totals[0] / totals[1].clip(1))[strata]
    centred[totals[1][strata] < 2] = np.nan
    centred[np.abs(centred) < 1e-10 * np.abs(values)] = 0
    return centred


def _shuffled(cells: Cells, count: int) -> Integers:
    strata = np.where(cells.is_repeated, cells.units + 1, 0)
    keys = strata + np.random.default_rng(0).random((count, len(strata)))
    labels = np.empty((count, len(strata)), np.int64)
    labels[:, np.argsort(strata, kind="stable")] = cells.groups[np.argsort(keys, axis=1)]
    return labels


def _filled_groups(cells: Cells, values: Floats) -> Integers:
    sizes = np.eye(cells.groups.max() + 1)[cells.groups].T @ ~np.isnan(values)
    return (sizes >= 2).sum(axis=0)


def _scores(labels: Integers, values: Floats) -> Floats:
    """The F ratio as a normal deviate (Paulson 1942), so that features of any size compare."""
    known, x = (~np.isnan(values)).astype(np.float64), np.nan_to_num(values)
    between, groups = np.zeros((2, len(labels), x.shape[1]))
    for group in range(labels.max() + 1):
        members = (labels == group).astype(np.float64)
        sizes = members @ known
        between += (members @ x) ** 2 / sizes.clip(1)
        groups += sizes > 0
    total, top, bottom = (x * x).sum(axis=0), groups - 1, known.sum(axis=0) - groups
    with np.errstate(all="ignore"):
        root = np.cbrt(between / top / (np.maximum(total - between, 1e-9 * total) / bottom))
        a, b = 2 / (9 * top), 2 / (9 * bottom)
        deviate = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    return np.where(np.isfinite(deviate), deviate, -np.inf)


def effect(cells: Cells, values: Floats, group: int, baseline: int) -> Record | None:
    """The difference of two groups' means, and Hedges' g, with 95% intervals.

    The error is Welch's if no singer is in both groups, and the paired one if all are.
    """
    sides = [np.flatnonzero((cells.groups == one) & ~np.isnan(values)) for one in (group, baseline)]
    sizes = np.array([len(side) for side in sides])
    if sizes.min() < 2:
        return None
    influence = np.zeros(cells.units.max() + 1)
    for sign, side in zip((1, -1), sides, strict=True):
        influence[cells.units[side]] += (
            sign * (values[side] - values[side].mean()) / np.sqrt(len(side) * (len(side) - 1))
        )
    variances = np.array([values[side].var(ddof=1) for side in sides])
    difference = values[sides[0]].mean() - values[sides[1]].mean()
    error = np.sqrt(influence @ influence)
    freedom = sizes.min() - 1.0
    if variances.any() and not np.isin(cells.units[sides[0]], cells.units[sides[1]]).any():
        freedom = (variances / sizes).sum() ** 2 / ((variances / sizes) ** 2 / (sizes - 1)).sum()
    reach = float(stats.t.ppf(0.975, freedom))
    pooled = sizes.sum() - 2
    scale = (1 - 3 / (4 * pooled - 1)) / (np.sqrt(variances @ (sizes - 1) / pooled) or np.nan)
    g = difference * scale
    g_error = np.hypot(error * scale, g / np.sqrt(2 * pooled))
    return {
        "difference": float(difference),
        "difference_low": float(difference - reach * error),
        "difference_high": float(difference + reach * error),
        "hedges_g": float(g),
        "hedges_g_low": float(g - reach * g_error),
        "hedges_g_high": float(g + reach * g_error),
    }
