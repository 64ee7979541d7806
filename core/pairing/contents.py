"""The layers that a file of a folder holds."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from core.errors import InputError
from core.formats import ReadOptions, read_layer
from core.layers import TYPES, Content, LayerKind, PitchTrack
from core.pairing.names import MANY_KINDS, Name
from core.pitch_changes import changed_stretches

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


@dataclass(eq=False)
class Found:
    """One layer of one file."""

    name: Name
    kind: LayerKind
    options: ReadOptions
    content: Content = field(repr=False)
    notices: list[str] = field(default_factory=list)
    annotator: str | None = None


def layers_in(name: Name, data: bytes, chosen: dict[LayerKind, ReadOptions]) -> list[Found]:
    """Raises the error of the likeliest reading if there is none."""

    def read(kind: LayerKind, **defaults: object) -> Found:
        given = chosen[kind].model_dump(exclude_unset=True) if kind in chosen else {}
        options = ReadOptions.model_validate(defaults | given)
        reading = read_layer(data, kind, name=name.path.name, options=options)
        return Found(name, kind, options, reading.content, reading.notices)

    if name.suffix in MANY_KINDS.split():
        found = []
        for kind in OF_MANY:
            with suppress(InputError):
                found.append(
                    read(kind, **({} if kind in (name.kind, *chosen) else {"strict": True}))
                )
        return found or [read(name.kind or "labels")]
    if name.kind == "labels" and name.kind_word in TYPES["detections"]:
        # As detections, they would replace the automatic ones of every type.
        return [read("labels", type=name.kind_word)]
    if name.kind:
        return [read(name.kind)]
    for kind in ("pitch", "elements", "ornaments", "notes"):
        with suppress(InputError):
            guess = read(kind)
            if isinstance(guess.content, PitchTrack) or all(s.type or s.hz for s in guess.content):
                return [guess]
    return [read("labels")]


def are_alike(a: Content, b: Content) -> bool:
    """Whether two files hold one annotation, to the precision of a coarse format."""
    if isinstance(a, PitchTrack) and isinstance(b, PitchTrack):
        return not changed_stretches(a, b) and not changed_stretches(b, a)
    if isinstance(a, PitchTrack) or isinstance(b, PitchTrack) or len(a) != len(b):
        return False
    return all(
        max(abs(x.start - y.start), abs(x.end - y.end)) < 0.001
        and (x.type, x.label) == (y.type, y.label)
        for x, y in zip(a, b, strict=True)
    )


def are_one_performance(a: Content, b: Content) -> bool:
    """Two people's tracks of one recording agree far better than two singers ever do."""
    if not (
        isinstance(a, PitchTrack) and isinstance(b, PitchTrack) and a.has_pitch and b.has_pitch
    ):
        return False
    other = b.hz_at(a.voiced_times)
    agreeing = np.sum(np.abs(np.log2(a.hz[a.hz > 0] / other)) < 0.2 / 12)
    return bool(agreeing > 0.7 * min(len(other), len(b.voiced_times) * b.hop / a.hop))
