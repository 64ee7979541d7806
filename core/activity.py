"""Where someone sings."""

from dataclasses import dataclass

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import Segment
from core.units import HOP

LONGEST_BREATH = 0.4


@dataclass(frozen=True)
class ActivityFeatures:
    duration_seconds: float = feature("s", "End less start.")
    voiced_fraction: float = feature("0 to 1", "Share of it that has a pitch.")


def find_activity(contour: Contour) -> list[Segment]:
    """Voiced runs, joined across consonants and short breaths."""
    spans: list[tuple[int, int]] = []
    for first, end in contour.runs.tolist():
        is_near = spans and (first - spans[-1][1]) * HOP <= LONGEST_BREATH
        if is_near and not contour.exclusions.during(
            contour.edge(spans[-1][1]), contour.edge(first)
        ):
            first = spans.pop()[0]
        spans.append((first, end))
    return [
        Segment(
            contour.edge(a),
            contour.edge(b),
            "singing",
            features=ActivityFeatures(
                (b - a) * HOP, np.count_nonzero(contour.tracked[a:b]) / (b - a)
            ),
        )
        for a, b in spans
    ]
