"""The layers that a file of a folder holds."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from core.errors import InputError
from core.formats import ReadOptions, read_layer
from core.formats.tiers import OnlyRemarks
from core.layers import TYPES, Content, LayerKind, PitchTrack
from core.pairing.names import MANY_KINDS, Name
from core.pitch_changes import changed_stretches
from core.units import Floats, to_semitones

OF_MANY: tuple[LayerKind, ...] = (
    "pitch",
    "notes",
    "elements",
    "ornaments",
    "syllables",
    "phonemes",
    "phrases",
    "exclusions",
)
WOBBLE_FRAMES = 25


@dataclass(eq=False)
class Found:
    """One layer of one file."""

    name: Name
    kind: LayerKind
    options: ReadOptions
    content: Content = field(repr=False)
    notices: list[str] = field(default_factory=list)
    among_tiers: bool = False
    annotator: str | None = None


def layers_in(name: Name, data: bytes, chosen: dict[LayerKind, ReadOptions]) -> list[Found]:
    """Raises the error of the likeliest reading if there is none."""

    def read(kind: LayerKind, **defaults: object) -> Found:
        given = chosen[kind].model_dump(exclude_unset=True) if kind in chosen else {}
        options = ReadOptions.model_validate(defaults | given)
        reading = read_layer(data, kind, name=name.path.name, options=options)
        return Found(name, kind, options, reading.content, reading.notices, "tiers" in reading.how)

    def every_kind() -> list[Found]:
        found, doubts = [], []
        for kind in OF_MANY:
            try:
                found.append(
                    read(kind, **({} if kind in (name.kind, *chosen) else {"strict": True}))
                )
            except InputError as error:
                doubts += [str(error)] * isinstance(error.__cause__, OnlyRemarks)
        found = found or [read(name.kind or "labels")]
        found[0].notices += doubts
        return found

    if name.suffix in MANY_KINDS.split():
        return every_kind()
    if name.kind == "labels" and name.kind_word in TYPES["detections"]:
        # As detections, they would replace the automatic ones of every type.
        return [read("labels", type=name.kind_word)]
    if name.kind:
        return [read(name.kind)]
    for kind in ("pitch", "elements", "ornaments", "notes", "syllables"):
        with suppress(InputError):
            guess = read(kind)
            if guess.among_tiers:
                return every_kind()
            if isinstance(guess.content, PitchTrack) or all(s.type or s.hz for s in guess.content):
                return [guess]
    return [read("labels")]


def holds(one: Found, other: Found) -> bool:
    """Whether a file makes another a copy, to the precision of a coarse format."""
    a, b = one.content, other.content
    if isinstance(a, PitchTrack) and isinstance(b, PitchTrack):
        return not changed_stretches(a, b) and not changed_stretches(b, a)
    if isinstance(a, PitchTrack) or isinstance(b, PitchTrack) or len(a) != len(b):
        return False
    is_bare = [not any(segment.attributes for segment in layer) for layer in (a, b)]
    if one.kind == "syllables" and is_bare == [True, False]:
        return False
    return all(
        max(abs(x.start - y.start), abs(x.end - y.end)) < 0.001
        and (x.type, x.label) == (y.type, y.label)
        and not (x.hz and y.hz and abs(np.log2(x.hz / y.hz)) > 0.51 / 12)
        for x, y in zip(a, b, strict=True)
    )


def are_one_performance(a: Content, b: Content) -> bool:
    """Two people's tracks of one recording agree far better than two singers ever do."""
    if not (
        isinstance(a, PitchTrack) and isinstance(b, PitchTrack) and a.has_pitch and b.has_pitch
    ):
        return False
    ours, theirs = to_semitones(a.hz[a.hz > 0]), to_semitones(b.hz_at(a.voiced_times))
    agree = np.abs(ours - theirs) < 0.2
    if agree.sum() <= 0.7 * min(len(ours), len(b.voiced_times) * b.hop / a.hop):
        return False
    is_same = bool(np.nanmedian(np.abs(ours - theirs)) < 0.005)
    return is_same or _wobble_alike(ours[agree], theirs[agree])


def _wobble_alike(a: Floats, b: Floats) -> bool:
    """Any two good singers sing the same notes. Only one recording has the same wobbles."""
    if len(a) <= WOBBLE_FRAMES:
        return False
    window = np.full(WOBBLE_FRAMES, 1 / WOBBLE_FRAMES)
    x, y = (one - np.convolve(one, window, "same") for one in (a, b))
    is_held = np.convolve(np.maximum(abs(x), abs(y)) > 0.5, window, "same") == 0
    if is_held.mean() < 0.1:
        return True
    x, y = x[is_held], y[is_held]
    return bool(x @ y > 0.5 * np.sqrt((x @ x) * (y @ y)))
