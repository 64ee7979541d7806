"""The contour in rows, like a score: coloured by element, over its notes and its ornaments."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from core.catalogue import ResultKind
from core.figures import ImageFormat
from core.figures.style import COLOURS, FAINT, GRID, INK, label_fonts, render
from core.formats.writing import with_pitches
from core.layers import ELEMENT_TYPES, TYPES, PitchTrack, Segments, Timeline
from core.units import Floats, Mask, to_semitones

ROW_SECONDS = 10.0
MOST_ROWS = 8
SHORTEST_VIEW = 0.05
WIDTH, ROW_HEIGHT, HEAD, FOOT = 13.0, 2.3, 0.6, 0.5
MOST_LABELS = 60
NOTE_NAMES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")


def draw_contour(
    pitch: PitchTrack,
    results: Mapping[ResultKind, Segments],
    *,
    start: float,
    end: float,
    title: str = "",
    image_format: ImageFormat = "png",
) -> bytes:
    end = max(end, start + SHORTEST_VIEW)
    rows = min(math.ceil((end - start) / ROW_SECONDS), MOST_ROWS)
    height = HEAD + rows * ROW_HEIGHT + FOOT
    figure = Figure(figsize=(WIDTH, height))
    grid = {"left": 0.06, "right": 0.985, "top": 1 - HEAD / height, "bottom": FOOT / height}
    panels = figure.subplots(rows, squeeze=False, gridspec_kw={**grid, "hspace": 0.18})[:, 0]
    time, semitones = pitch.time, to_semitones(pitch.hz)
    results = {**results, "notes": with_pitches(results["notes"], pitch)}
    timelines = {kind: Timeline(segments) for kind, segments in results.items()}
    edges = np.linspace(start, end, rows + 1)
    for axes, left, right in zip(panels, edges, edges[1:], strict=False):
        frames = slice(*np.searchsorted(time, [left - pitch.hop, right + pitch.hop]))
        visible = {kind: timeline.during(left, right) for kind, timeline in timelines.items()}
        _frame(axes, left, right, semitones[frames])
        _draw_pitch(axes, time[frames], semitones[frames], visible["elements"])
        _draw_segments(axes, visible)
    panels[-1].set_xlabel("Time (s)", color=FAINT, fontsize=9)

    handles = [
        *(Line2D([], [], color=COLOURS[name], lw=2, label=name) for name in ELEMENT_TYPES),
        Patch(color=GRID, label="note"),
        *(Patch(color=COLOURS[name], label=name) for name in TYPES["ornaments"]),
    ]
    figure.legend(
        handles=handles,
        loc="upper right",
        ncols=len(handles),
        frameon=False,
        fontsize=9,
        columnspacing=1.0,
        handlelength=1.3,
    )
    shown = title if len(title) <= 40 else f"{title[:39]}…"
    figure.text(0.06, 1 - 0.25 / height, shown, color=INK, family=label_fonts(), parse_math=False)
    return render(figure, image_format)


def _frame(axes: Axes, left: float, right: float, semitones: Floats) -> None:
    voiced = semitones[~np.isnan(semitones)]
    low, high = (voiced.min(), voiced.max()) if len(voiced) else (57.0, 69.0)
    span = max(high - low, 4.0)
    middle = (low + high) / 2
    axes.set(xlim=(left, right), ylim=(middle - 0.68 * span, middle + 0.64 * span))
    axes.yaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 3, 4, 6]))
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda n, _: f"{NOTE_NAMES[round(n) % 12]}{round(n) // 12 - 1} ({n:.0f})")
    )
    axes.tick_params(colors=FAINT, labelsize=8, length=2)
    axes.grid(axis="y", color=GRID, lw=0.5)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)
    if not len(voiced):
        axes.text(0.5, 0.5, "No pitch", color=FAINT, ha="center", transform=axes.transAxes)


def _draw_pitch(axes: Axes, time: Floats, semitones: Floats, elements: Segments) -> None:
    masks: dict[str | None, Mask] = {name: np.zeros(len(time), bool) for name in ELEMENT_TYPES}
    for element in elements:
        first, end = np.searchsorted(time, [element.start, element.end])
        # One frame more, so that neighbouring colours meet.
        masks[element.type][first : end + 1] = True
    axes.plot(time, semitones, color=FAINT, lw=0.5)
    for name, mask in masks.items():
        axes.plot(time, np.where(mask, semitones, np.nan), color=COLOURS[str(name)], lw=1.6)


def _draw_segments(axes: Axes, visible: Mapping[ResultKind, Segments]) -> None:
    notes = [note for note in visible["notes"] if note.hz]
    levels = to_semitones([note.hz or 0.0 for note in notes])
    axes.hlines(levels, [n.start for n in notes], [n.end for n in notes], GRID, lw=9, zorder=1)
    axes.scatter([n.start for n in notes], levels, s=81, c=FAINT, marker="|", lw=0.6, zorder=1)
    lane = axes.get_xaxis_transform()
    for name in TYPES["ornaments"]:
        spans = [(o.start, o.duration) for o in visible["ornaments"] if o.type == name]
        axes.broken_barh(spans, (0.02, 0.06), transform=lane, color=COLOURS[name], lw=0)
    if len(visible["syllables"]) <= MOST_LABELS:
        for syllable in visible["syllables"]:
            axes.text(
                max(syllable.start, axes.get_xlim()[0]),
                0.99,
                f"|{(syllable.label or '')[:12]}",
                transform=lane,
                va="top",
                color=INK,
                fontsize=8,
                family=label_fonts(),
                parse_math=False,
                clip_on=True,
            )
