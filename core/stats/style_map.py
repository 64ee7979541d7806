"""Which recordings are sung alike, by their contour and ornament statistics."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import rankdata

from core.errors import InputError
from core.progress import Progress, portion
from core.stats.corpus import Outcome, Performance, Record, groups_of, plot, units_of
from core.stats.measurements import measure
from core.stats.requests import StyleMap
from core.stats.variables import variables_of
from core.units import Floats, Integers

FEWEST_RECORDINGS, LEAST_COVERAGE, NEIGHBOURS, SEPARATING = 4, 0.7, 5, 6


def style_map(
    performances: Sequence[Performance], request: StyleMap, progress: Progress
) -> Outcome:
    sung = [one for one in performances if one.voiced_seconds]
    if len(sung) < max(FEWEST_RECORDINGS, (request.clusters or 0) + 1):
        raise InputError(
            f"A map needs {FEWEST_RECORDINGS} recordings with singing, and more than its "
            f"clusters. There are {len(sung)}."
        )
    names, scores = _scores(sung, request, portion(progress, 0, 0.9))
    distances = cdist(scores, scores, "cityblock") / len(names)
    u, s, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    places, clusters = u[:, :2] * s[:2], _clusters(scores, distances, request.clusters)
    units = np.array(units_of(sung, request.unit)[0])
    groups = (
        groups_of([one.metadata for one in sung], request.colour_by)
        if request.colour_by
        else [None] * len(sung)
    )
    order = np.argsort(distances + np.diag(np.full(len(sung), np.inf)), axis=1)[:, :-1]
    points = [
        {
            "recording": one.recording,
            "name": one.name,
            "x": x,
            "y": y,
            "cluster": int(cluster),
            "group": group,
        }
        for one, (x, y), cluster, group in zip(sung, places.tolist(), clusters, groups, strict=True)
    ]
    sharing = _sharing(order, np.array(groups), units) if request.colour_by else []
    explained = (s[:2] ** 2).sum() / (s**2).sum()
    methods = (
        f"Each of {len(sung)} recordings was described by {len(names)} medians, shares and rates "
        "of its elements, regions, notes and ornaments, "
        f"{'with' if request.absolute_pitch else 'without'} absolute pitch, each turned into "
        "normal scores. Distance is their mean absolute difference. The map shows the first two "
        f"principal components ({explained:.0%} of the variance), and k-means gave "
        f"{clusters.max()} clusters."
    )
    tables = {
        "sharing": sharing,
        "clusters": _separating(names, scores, clusters),
        "neighbours": _neighbours(sung, distances, order, units),
        "points": points,
    }
    plots = {"map": _map(points, request.colour_by)}
    left_out = Counter({"recordings without singing": len(performances) - len(sung)})
    return Outcome({**tables, "features": names}, methods, tables, plots, left_out=left_out)


def _neighbours(
    sung: list[Performance], distances: Floats, order: Integers, units: np.ndarray
) -> list[Record]:
    return [
        {
            "recording": one.recording,
            "name": one.name,
            "rank": rank,
            "neighbour": sung[j].name,
            "neighbour_id": sung[j].recording,
            "distance": float(distances[i, j]),
            "same_unit": bool(units[i] == units[j]),
        }
        for i, one in enumerate(sung)
        for rank, j in enumerate(order[i, :NEIGHBOURS], 1)
    ]


def _separating(names: list[str], scores: Floats, clusters: Integers) -> list[Record]:
    """The features in which each cluster differs most from the rest."""
    rows = []
    for cluster in np.unique(clusters).tolist():
        inside = clusters == cluster
        contrast = scores[inside].mean(axis=0) - scores[~inside].mean(axis=0)
        about = {"cluster": cluster, "recordings": int(inside.sum())}
        rows += [
            about | {"feature": names[i], "difference": float(contrast[i])}
            for i in np.argsort(-np.abs(contrast))[:SEPARATING]
        ]
    return rows


def _map(points: list[Record], colour_by: str | None) -> Record:
    by_group = [[one["x"], one["y"], one["group"] or "none"] for one in points]
    by_cluster = [[one["x"], one["y"], f"cluster {one['cluster']}"] for one in points]
    panels = [{"title": f"By {colour_by}", "points": by_group}] if colour_by else []
    panels.append({"title": "By cluster", "points": by_cluster})
    return plot("scatter", panels, "Each dot is a recording. Near ones are sung alike.")


def _scores(
    performances: Sequence[Performance], request: StyleMap, progress: Progress
) -> tuple[list[str], Floats]:
    """Ranks as normal scores, so that no unit or outlier counts. A missing one is average."""
    found = measure(performances, ("elements", "regions", "notes", "ornaments"), progress)
    kept = [
        one
        for one in variables_of(performances, found, np.arange(len(performances)))
        if np.mean(~np.isnan(one.cells)) >= LEAST_COVERAGE
        and np.nanmax(one.cells) - np.nanmin(one.cells) > 1e-9
        and "dct" not in one.name
        and (request.absolute_pitch or not one.name.endswith("median_semitones"))
    ]
    if len(kept) < 2:
        raise InputError("The recordings do not differ in enough features for a map.")
    ranks = rankdata([one.cells for one in kept], axis=1, nan_policy="omit").T
    scores = ndtri(ranks / ((~np.isnan(ranks)).sum(axis=0) + 1))
    return [one.name for one in kept], np.nan_to_num(scores)


def _clusters(scores: Floats, distances: Floats, count: int | None) -> Integers:
    """Numbered from 1. Of many tries, the one with the best mean silhouette."""

    def silhouette(labels: Integers) -> float:
        members = np.eye(labels.max() + 1)[labels]
        means = distances @ members / (members.sum(axis=0) - members).clip(1)
        own, other = (means * members).sum(axis=1), np.where(members, np.inf, means).min(axis=1)
        has_company = members @ members.sum(axis=0) > 1
        return float(np.mean((other - own) / np.maximum(own, other).clip(1e-12) * has_company))

    sizes = [count] if count else range(2, min(len(scores) // 2, 8) + 1)
    with warnings.catch_warnings(action="ignore"):
        tries = [
            kmeans2(scores, size, minit="points", rng=seed)[1]
            for size in sizes
            for seed in range(10)
        ]
    numbered = [np.unique(labels, return_inverse=True)[1] for labels in tries]
    return max((labels for labels in numbered if labels.any()), key=silhouette) + 1


def _sharing(order: Integers, groups: np.ndarray, units: np.ndarray) -> list[Record]:
    """A singer's own recordings are alike whatever their style, so they are also left out."""
    rows = []
    for among in ("other singers", "all recordings"):
        hits, chances = [], []
        for i in np.flatnonzero(groups.astype(bool)):
            may_count = groups.astype(bool) & ((units != units[i]) | (among == "all recordings"))
            others = order[i][may_count[order[i]]]
            if len(others):
                hits.append(groups[others[0]] == groups[i])
                chances.append(np.mean(groups[others] == groups[i]))
        if hits:
            rows.append(
                {
                    "among": among,
                    "recordings": len(hits),
                    "nearest_shares_it": float(np.mean(hits)),
                    "chance": float(np.mean(chances)),
                }
            )
    return rows
