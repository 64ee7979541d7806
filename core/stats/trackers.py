"""Scores trackers against reference pitch layers, by Stillings' five measures."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from core.evaluation.layers import compare_pitch
from core.layers import PitchTrack, Segments, covered
from core.pitch import track
from core.pitch_changes import changed_stretches
from core.progress import Progress, portion
from core.settings import PitchSettings
from core.stats.corpus import Outcome, Performance, Record, plot
from core.stats.requests import Trackers

MEASURES = (
    "voicing_recall",
    "voicing_false_alarm",
    "raw_pitch_accuracy",
    "raw_chroma_accuracy",
    "overall_accuracy",
)
WINDOW, PASSAGES = 2.0, 10
QUANTILES = {"lowest": 0, "p25": 25, "median": 50, "p75": 75, "highest": 100}


def compare_trackers(
    performances: Sequence[Performance], request: Trackers, progress: Progress
) -> Outcome:
    """Each performance has audio, and a pitch layer that a person supplied."""
    chosen = {_name(settings): settings for settings in request.chosen}
    scores: list[Record] = []
    passages: list[Record] = []
    for number, one in enumerate(performances):
        reference, audio, exclusions = one.pitch(), one.audio(), one.exclusions()
        assert audio
        part = portion(progress, number / len(performances), (number + 1) / len(performances))
        for name, settings in chosen.items():
            began = time.process_time()
            found = track(audio, settings, progress=part)
            about = {
                "tracker": name,
                "name": one.name,
                "used": found.tracker,
                "cpu_seconds": time.process_time() - began,
            }
            scores.append(about | vars(compare_pitch(reference, found, exclusions)))
            passages += [
                {"tracker": name} | one.passage(a, b) | {"wrong": share}
                for a, b, share in _worst(reference, found, exclusions)
            ]
    summary, panels = _spreads(scores, list(chosen))
    passages.sort(key=lambda passage: -passage["wrong"])
    worst = [
        one for name in chosen for one in [p for p in passages if p["tracker"] == name][:PASSAGES]
    ]
    methods = (
        f"The trackers {', '.join(chosen)} were run on {len(performances)} recordings and scored "
        "against their supplied pitch layers with mir_eval, at a tolerance of 50 cents and outside "
        "excluded passages. Means are over recordings."
    )
    result = {"trackers": summary, "passages": worst}
    boxes = plot("groups", panels, "Each dot is a recording. Boxes span the quartiles.")
    return Outcome(dict(result), methods, result | {"scores": scores}, {"measures": boxes})


def _spreads(scores: list[Record], trackers: list[str]) -> tuple[list[Record], list[Record]]:
    """As a table, and as box plots."""
    summary, panels = [], []
    for measure in MEASURES:
        groups = []
        for name in trackers:
            values = np.array([row[measure] for row in scores if row["tracker"] == name])
            box = np.percentile(values, list(QUANTILES.values())).tolist()
            spread = {
                "mean": float(values.mean()),
                "sd": float(values.std(ddof=1)) if len(values) > 1 else None,
            }
            summary.append(
                {"measure": measure, "tracker": name}
                | spread
                | dict(zip(QUANTILES, box, strict=True))
            )
            groups.append({"name": name, "points": values.tolist(), "box": box})
        panels.append({"title": measure, "unit": "", "note": "", "groups": groups})
    return summary, panels


def _name(settings: PitchSettings) -> str:
    others = settings.model_dump(exclude_defaults=True, exclude={"tracker"})
    return " ".join([settings.tracker, *(f"{key}={value}" for key, value in others.items())])


def _worst(
    reference: PitchTrack, estimate: PitchTrack, exclusions: Segments
) -> Iterator[tuple[float, float, float]]:
    time = reference.time
    wrong = covered(time, changed_stretches(estimate, reference, 0.5)) & ~covered(time, exclusions)
    shares = np.bincount((time / WINDOW).astype(np.int64), wrong) * reference.hop / WINDOW
    for index in np.argsort(-shares)[:PASSAGES].tolist():
        if shares[index]:
            yield index * WINDOW, (index + 1) * WINDOW, min(float(shares[index]), 1.0)
