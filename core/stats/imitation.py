"""Compares imitations with their model: as envelopes, and element by element."""

from collections.abc import Sequence

import numpy as np

from core.contour import Contour
from core.errors import InputError
from core.imitation.alignment import Alignment, align
from core.imitation.envelopes import UNITS, envelopes
from core.imitation.shapes import Shape, shape_of
from core.layers import Segment, Timeline, overlap
from core.progress import Progress
from core.stats.corpus import Outcome, Performance, Record, plot
from core.stats.requests import Imitation
from core.units import HOP
from core.wording import counted

PARAMETERS = {"modulation": ("rate_hz", "extent"), "ramp": ("range", "slope_per_second")}
LONGEST, FEWEST_FRAMES, PLOTTED = 600, 30, 1500
MOST_STRETCH = 3


def imitation(
    performances: Sequence[Performance], request: Imitation, progress: Progress
) -> Outcome:
    model = next(one for one in performances if one.recording == request.model)
    model_contour, model_shapes = _measure(model)
    if not model_shapes:
        raise InputError(f"The model, {model.name}, is silent or too short. Choose another.")
    shapes = _rows(model, model_shapes, model_shapes)
    ratios = []
    phrases = []
    elements = []
    panels = []
    warnings = _doubts_about(model, model_contour, model_shapes)
    for number, one in enumerate(one for one in performances if one is not model):
        progress("comparing", number / len(performances))
        contour, own = _measure(one)
        shapes += _rows(one, own, model_shapes)
        ratios += [
            row
            for name in own.keys() & model_shapes.keys()
            for row in _ratios(one, name, model_shapes[name], own[name])
        ]
        if model_contour.tracked.sum() < FEWEST_FRAMES:
            continue
        if obstacle := _obstacle(model_contour, contour):
            warnings.append(f"{one.name} was not aligned: {obstacle}.")
            continue
        alignment = align(model_contour, contour)
        pairs = _elements(model, one, alignment)
        elements += pairs
        phrases.append({"name": one.name} | _phrase(alignment, pairs))
        panels.append(_overlay(one.name, model_contour, contour, alignment))
    methods = (
        f"{model.name} was compared with {counted(len(performances) - 1, 'imitation')}. For "
        "pitch, level in dB and "
        "the centroid of the magnitude spectrum, modulation rate, peak-to-trough extent and "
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
    caption = f"The model, {model.name}, and each imitation at its key and pace."
    plots = {"overlay": plot("lines" if len(panels) <= 4 else "small lines", panels, caption)}
    return Outcome(dict(tables), methods, tables, plots, warnings)


def _doubts_about(model: Performance, contour: Contour, shapes: dict[str, Shape]) -> list[str]:
    doubts = []
    if others := [name for name, shape in shapes.items() if shape.shape == "other"]:
        doubts.append(
            f"There are no ratios for {', '.join(others)}, where {model.name} has neither one "
            "ramp nor a regular modulation."
        )
    if contour.tracked.sum() < FEWEST_FRAMES:
        doubts.append(f"Nothing was aligned, because {model.name} has too little pitch.")
    return doubts


def _obstacle(model: Contour, contour: Contour) -> str | None:
    """Warping would match anything, and a fragment would pass for the whole."""
    ours, theirs = model.tracked.sum(), contour.tracked.sum()
    if theirs < FEWEST_FRAMES:
        return "it has too little pitch"
    if max(ours / theirs, theirs / ours) > MOST_STRETCH:
        return f"it has {theirs * HOP:.1f} s of pitch, and the model {ours * HOP:.1f} s"
    return None


def _phrase(alignment: Alignment, elements: list[Record]) -> Record:
    alike = [row["type"] == row["imitated_as"] for row in elements]
    return {
        "transposition_semitones": alignment.transposition,
        "error_semitones": alignment.error,
        "duration_ratio": float(np.ptp(alignment.imitation_times) / np.ptp(alignment.model_times)),
        "same_type": float(np.mean(alike)) if alike else None,
    }


def _measure(performance: Performance) -> tuple[Contour, dict[str, Shape]]:
    if performance.pitch().end > LONGEST:
        raise InputError(
            f"{performance.name} lasts more than the limit of {LONGEST} s. Choose `recordings` "
            "that are phrases."
        )
    contour = performance.contour()
    found = envelopes(contour, performance.audio(), performance.exclusions())
    return contour, {name: shape_of(values, name) for name, values in found.items()}


def _rows(
    performance: Performance, shapes: dict[str, Shape], model: dict[str, Shape]
) -> list[Record]:
    """A parameter is given only if it describes this shape or the model's."""
    return [
        {"name": performance.name, "envelope": name, "unit": UNITS[name]}
        | vars(shape)
        | {
            parameter: None
            for kind, parameters in PARAMETERS.items()
            if kind not in (shape.shape, model.get(name, shape).shape)
            for parameter in parameters
        }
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
        near = theirs.during(span.start, span.end + HOP)
        match = max(near, key=lambda other: overlap(other, span), default=None)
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
