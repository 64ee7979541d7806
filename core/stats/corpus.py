"""What a study is given, and what it gives back."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core import __version__
from core.audio import Sound
from core.contour import Contour, prepare
from core.errors import InputError
from core.formats.cells import is_number
from core.layers import PitchTrack, Segment, SegmentKind, Segments
from core.settings import ContourSettings
from core.tables import text_of

Row = tuple[float, float, str | None, str | None, dict[str, str], dict[str, Any]]
"""Start, end, type, label, attributes and features."""
Record = dict[str, Any]
MOST_GROUPS = 60


@dataclass(frozen=True)
class Performance:
    """One analysis of one recording. Its contents are loaded when they are needed."""

    recording: str
    name: str
    metadata: Mapping[str, Any]
    analysis: str
    annotator: str | None
    """Set if it was chosen as this person's, and not as the reference."""
    methods: Mapping[str, str | None]
    """For each kind of layer: its algorithm, or None if a person made it."""
    settings: Mapping[str, Any]
    voiced_seconds: float
    rows: Callable[[str], Sequence[Row]]
    pitch: Callable[[], PitchTrack]
    supplied: Callable[[SegmentKind], Segments] = lambda _: ()
    """A person's layer as they made it, with what lies in exclusions."""
    audio: Callable[[], Sound | None] = lambda: None
    version: str = __version__
    """Of the Melograph that made the analysis."""

    def exclusions(self) -> Segments:
        return self.supplied("exclusions")

    def contour(self) -> Contour:
        """As the analysis saw it."""
        settings = ContourSettings(**self.settings.get("contour", {}))
        return prepare(self.pitch(), settings, self.exclusions())

    def segments(self, kind: str) -> list[Segment]:
        return [Segment(*row[:4]) for row in self.rows(kind)]

    def passage(self, start: float, end: float) -> Record:
        return {
            "recording": self.recording,
            "name": self.name,
            "analysis": self.analysis,
            "start": start,
            "end": end,
        }


@dataclass
class Outcome:
    result: Record
    methods: str
    """A paragraph for a paper."""
    tables: dict[str, list[Record]] = field(default_factory=dict)
    plots: dict[str, Record] = field(default_factory=dict)
    """The data of each figure, for `core.figures.studies`."""
    warnings: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Counts, by the reason."""


def plot(kind: str, panels: list[Record], caption: str) -> Record:
    """A study leaves out those that have no panels."""
    return {"kind": kind, "panels": panels, "caption": caption}


def canonical(text: str) -> str:
    """`Dan`, `dan.` and ` DAN` are one value, and so are 2 and 2.0."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.removesuffix(".0").rstrip(".") or plain


def field_of(fields: Mapping[str, Any], name: str) -> str | None:
    """In any letter case."""
    found = fields.get(name)
    if found is None:
        found = next(
            (value for key, value in fields.items() if key.casefold() == name.casefold()), None
        )
    return text_of(found)


def value_of(fields: Mapping[str, Any], name: str) -> str | None:
    """Blanks and the usual words for "unknown" are no value. Na and Nan are names and syllables."""
    text = (field_of(fields, name) or "").strip()
    is_unknown = text.casefold() in ("", "n/a", "#n/a", "null", "unknown", "?")
    return None if is_unknown or text in ("NA", "NaN") else text


def unified(values: Iterable[str | None]) -> list[str | None]:
    """Each value in the first of its spellings. Among numbers, `nan` is no value."""
    keyed = [(value and canonical(value), value) for value in values]
    spellings = dict(reversed(keyed))
    others = [key for key in spellings if key and key != "nan"]
    if others and all(map(is_number, others)):
        spellings["nan"] = None
    return [spellings[key] for key, _ in keyed]


def groups_of(metadata: Sequence[Mapping[str, Any]], name: str) -> list[str | None]:
    groups = unified(value_of(fields, name) for fields in metadata)
    names = sorted(set(filter(None, groups)))
    if len(names) < 2:
        known = sorted({key for fields in metadata for key in fields})
        usable = [
            key
            for key in known
            if len(set(unified(value_of(f, key) for f in metadata)) - {None}) > 1
        ]
        cause = (
            f"Every recording that has {name!r} has {names[0]!r}"
            if names
            else f"No recording has the field {name!r}"
        )
        raise InputError(
            f"{cause}, and a comparison needs two groups. Fields with several values: "
            f"{', '.join(usable) or 'none'}. All fields: {', '.join(known) or 'none'}."
        )
    if len(names) > MOST_GROUPS:
        raise InputError(
            f"{name!r} has {len(names)} values, and the limit is {MOST_GROUPS} groups. Choose "
            "some with `where`."
        )
    return groups


def units_of(performances: Sequence[Performance], name: str) -> tuple[list[str], Record]:
    """Each one's singer or, where none is given, its recording. Also says how many there are."""
    singers = unified(value_of(one.metadata, name) for one in performances)
    if not any(singers) and name != "singer":
        known = sorted({key for one in performances for key in one.metadata})
        raise InputError(
            f"No recording has the field {name!r}. They have: {', '.join(known) or 'none'}."
        )
    units = [
        singer or f"{one.name} ({one.recording[-6:]})"
        for singer, one in zip(singers, performances, strict=True)
    ]
    named = len(set(filter(None, singers)))
    return units, {"field": name, "named": named, "recordings_without": len(set(units)) - named}


def describe_units(counts: Record) -> str:
    name, named, without = counts["field"], counts["named"], counts["recordings_without"]
    if not named:
        return f"the {without} recordings, as none names its {name}"
    units = "singers" if name == "singer" else f"values of {name}"
    return f"the {named} {units}" + f", and {without} recordings that name none" * bool(without)
