"""Compares imitations with their model: as envelopes, and element by element."""

from collections.abc import Sequence

import numpy as np

from core.contour import Contour, prepare
from core.errors import InputError
from core.imitation.alignment import Alignment, align
from core.imitation.envelopes import UNITS, envelopes
from core.imitation.shapes import Shape, shape_of
from core.layers import Segment, Timeline, overlap
from core.progress import Progress
from core.stats.corpus import Outcome, Performance, Record, plot
from core.stats.requests import Imitation
from core.units import HOP

PARAMETERS = {"modulation": ("rate_hz", "extent"), "ramp": ("range", "slope_per_second")}
LONGEST, FEWEST_FRAMES, PLOTTED = 600, 30, 1500


def imitation(
    performances: Sequence[Performance], request: Imitation, progress: Progress
) -> Outcome:
    model = next(one for one in performances if one.recording == request.model)
    model_contour, model_shapes = _measure(model)
    shapes = _rows(model, model_shapes)
    ratios = []
    phrases = []
    elements = []
    panels = []
    warnings = []
    for number, one in enumerate(one for one in performances if one is not model):
        progress("comparing", number / len(performances))
        contour, own = _measure(one)
        shapes += _rows(one, own)
        ratios += [
            row
            for name in own.keys() & model_shapes.keys()
            for row in _ratios(one, name, model_shapes[name], own[name])
        ]
        if min(contour.tracked.sum(), model_contour.tracked.sum()) < FEWEST_FRAMES:
            warnings.append(f"{one.name} was not aligned: it or the model has too little pitch.")
            continue
        alignment = align(model_contour, contour)
        pairs = _elements(model, one, alignment)
        elements += pairs
        phrases.append({"name": one.name} | _phrase(alignment, pairs))
        panels.append(_overlay(one.name, model_contour, contour, alignment))
    methods = (
        f"{len(performances) - 1} imitations were compared with {model.name}. For pitch, level in "
        "dB and the centroid of the magnitude spectrum, modulation rate, peak-to-trough extent and "
        "a plateau-ramp-plateau model were measured after Mehrabi, without the outer 5% of each "
        "sound. Ratios are the imitation's value over the model's. Contours were aligned by "
        "dynamic time warping at the best transposition."
    )
    tables = {
        "ratios": sorted(ratios, key=lambda row: (row["name"], row["envelope"])),
        "phrases": phrases,
        "shapes": shapes,
        "elements": elements,
    }
    caption = "The model, and the imitation at the model's key and pace."
    plots = {"overlay": plot("lines", panels, caption)}
    return Outcome(dict(tables), methods, tables, plots, warnings)


def _phrase(alignment: Alignment, elements: list[Record]) -> Record:
    alike = [row["type"] == row["imitated_as"] for row in elements]
    return {
        "transposition_semitones": alignment.transposition,
        "error_semitones": alignment.error,
        "duration_ratio": float(np.ptp(alignment.imitation_times) / np.ptp(alignment.model_times)),
        "same_type": float(np.mean(alike)) if alike else None,
    }


def _measure(performance: Performance) -> tuple[Contour, dict[str, Shape]]:
    pitch = performance.pitch()
    if pitch.end > LONGEST:
        raise InputError(
            f"{performance.name} lasts more than the limit of {LONGEST} s. Choose `recordings` "
            "that are phrases."
        )
    contour = prepare(pitch, exclusions=performance.exclusions())
    found = envelopes(contour, performance.audio(), performance.exclusions())
    return contour, {name: shape_of(values, name) for name, values in found.items()}


def _rows(performance: Performance, shapes: dict[str, Shape]) -> list[Record]:
    return [
        {"name": performance.name, "envelope": name, "unit": UNITS[name]} | vars(shape)
        for name, shape in shapes.items()
    ]


def _ratios(one: Performance, envelope: str, model: Shape, own: Shape) -> list[Record]:
    """Of the parameters that describe the model's shape."""
    pairs = {
        name: (getattr(model, name), getattr(own, name)) for name in PARAMETERS.get(model.shape, ())
    }
    return [
        {
            "name": one.name,
            "envelope": envelope,
            "parameter": name,
            "model": a,
            "imitation": b,
            "ratio": b / a,
        }
        for name, (a, b) in pairs.items()
    ]


def _elements(model: Performance, one: Performance, alignment: Alignment) -> list[Record]:
    theirs = Timeline([Segment(*row[:3], features=row[5]) for row in one.rows("elements")])
    rows = []
    for start, end, kind, _, _, features in model.rows("elements"):
        span = Segment(*alignment.to_imitation([start, end]).tolist())
        match = max(
            theirs.during(span.start, span.end + HOP),
            key=lambda other: overlap(other, span),
            default=None,
        )
        row = one.passage(span.start, span.end) | {
            "model_start": start,
            "type": kind,
            "imitated_as": match.type if match else None,
        }
        row["duration_ratio"] = span.duration / (end - start)
        if match and match.type == kind:
            both = {
                name: (value, match.features[name])
                for name, value in features.items()
                if value and match.features.get(name)
            }
            if "median_semitones" in both:
                row["pitch_error_semitones"] = (
                    both["median_semitones"][1]
                    - both["median_semitones"][0]
                    - alignment.transposition
                )
            compared = (
                ("rate_hz", "extent_semitones") if kind == "modulating" else ("range_semitones",)
            )
            row |= {
                f"{name.split('_')[0]}_ratio": both[name][1] / both[name][0]
                for name in compared
                if name in both
            }
        rows.append(row)
    return rows


def _overlay(name: str, model: Contour, contour: Contour, alignment: Alignment) -> Record:
    time = np.linspace(alignment.model_times[0], alignment.model_times[-1], PLOTTED)
    ours = model.semitones[np.rint(time / HOP).astype(int)]
    theirs = (
        contour.semitones[np.rint(alignment.to_imitation(time) / HOP).astype(int)]
        - alignment.transposition
    )
    lines = {"model": ours.round(3).tolist(), "imitation": (theirs + 0 * ours).round(3).tolist()}
    return {
        "title": name,
        "x": time.round(4).tolist(),
        "lines": lines,
        "labels": ["time in the model (s)", "semitones"],
    }
