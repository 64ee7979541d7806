"""How far annotators agree, and where they do not (Li 4.3)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from core.evaluation.layers import Evaluation, clear_of, evaluate
from core.evaluation.segments import TOLERANCE
from core.layers import Segments
from core.progress import Progress, portion
from core.stats.comparison import contrast
from core.stats.corpus import Outcome, Performance, Record
from core.stats.requests import Agreement
from core.units import Floats

WINDOW, PASSAGES = 2.0, 25
SCORES = (
    "onset_f_measure",
    "onset_offset_f_measure",
    "split",
    "merged",
    "spurious",
    "non_detected",
)


def agreement(
    performances: Sequence[Performance], request: Agreement, progress: Progress
) -> Outcome:
    """Each performance is one annotator's, and each recording has at least two."""
    recordings: dict[str, list[Performance]] = defaultdict(list)
    for one in sorted(performances, key=lambda one: str(one.annotator)):
        recordings[one.recording].append(one)
    scores: list[Record] = []
    passages: list[Record] = []
    for number, versions in enumerate(recordings.values()):
        progress("scoring", 0.5 * number / len(recordings))
        for a, b in combinations(versions, 2):
            pair = {"reference": a.annotator, "estimate": b.annotator}
            exclusions = sorted([*a.exclusions(), *b.exclusions()], key=lambda span: span.start)
            first, second = a.supplied(request.layer), b.supplied(request.layer)
            scores.append(
                {"name": a.name, **pair} | _flat(evaluate(first, second, a.pitch(), exclusions))
            )
            passages += [
                a.passage(start, end) | pair | {"disputed_boundaries": count}
                for start, end, count in _disputes(*clear_of(exclusions, first, second)[:2])
            ]
    annotators = [str(one.annotator) for one in performances]
    outcome = contrast(
        performances, annotators, request, [request.layer], portion(progress, 0.5, 1)
    )
    worst = sorted(passages, key=lambda passage: -passage["disputed_boundaries"])[:PASSAGES]
    pairs = _means(scores)
    outcome.result = {"pairs": pairs, "passages": worst, **outcome.result}
    outcome.tables = {"pairs": pairs, "scores": scores, "passages": worst, **outcome.tables}
    outcome.methods = (
        f"The {request.layer} of {len(set(annotators))} annotators were compared on "
        f"{len(recordings)} recordings. Onsets matched within 50 ms, and offsets within 50 ms or "
        "20% of the duration. Scores are means over recordings. Annotators were then compared as "
        f"groups. {outcome.methods}"
    )
    return outcome


def _flat(found: Evaluation) -> Record:
    assert found.segments
    frames = (
        {"frame_f_measure": found.frames.f_measure}
        if found.frames
        else {"frame_accuracy": found.frame_accuracy}
    )
    counts = {"references": found.segments.references, "estimates": found.segments.estimates}
    return counts | {name: getattr(found.segments, name) for name in SCORES} | frames


def _means(scores: list[Record]) -> list[Record]:
    pairs = defaultdict(list)
    for row in scores:
        pairs[row["reference"], row["estimate"]].append(row)
    return [
        {"reference": reference, "estimate": estimate, "recordings": len(rows)}
        | {name: _mean([row.get(name) for row in rows]) for name in list(rows[0])[3:]}
        for (reference, estimate), rows in pairs.items()
    ]


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None and not np.isnan(value)]
    return float(np.mean(known)) if known else None


def _disputes(a: Segments, b: Segments) -> Iterator[tuple[float, float, int]]:
    """The windows with the most boundaries that only one of two layers has. They do not overlap."""
    first, second = (
        np.unique(np.round([t for s in layer for t in (s.start, s.end)], 3)) for layer in (a, b)
    )
    times = np.sort(np.concatenate([_unmatched(first, second), _unmatched(second, first)]))
    for _ in range(PASSAGES):
        if not len(times):
            return
        counts = np.searchsorted(times, times + WINDOW) - np.arange(len(times))
        best = int(counts.argmax())
        start, end = times[best], times[best + counts[best] - 1]
        yield max(float(start) - 0.1, 0), float(end) + 0.1, int(counts[best])
        times = times[(times < start) | (times > end)]


def _unmatched(times: Floats, others: Floats) -> Floats:
    first = np.searchsorted(others, times - TOLERANCE)
    return times[first == np.searchsorted(others, times + TOLERANCE, "right")]
