"""What every reader is given and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import chardet
from pydantic import Field

from core.errors import InputError
from core.layers import LayerKind, PitchTrack, Segments
from core.settings import Section
from core.units import LONGEST_RECORDING

Role = Literal[
    "start", "end", "duration", "pitch", "confidence", "voiced", "label", "extra", "skip"
]
FormatName = Literal[
    "table", "xlsx", "audacity", "textgrid", "praat-pitch", "sonic-visualiser", "elan", "jams",
    "midi", "tony", "sonic-annotator", "mirex", "crepe", "regions",
]  # fmt: skip
PitchUnit = Literal["hz", "midi"]
TimeUnit = Literal["s", "ms", "samples"]

LARGEST_FILE = 256 << 20

# A short file fits dozens of rare code pages equally well.
ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1251", "gb18030", "big5", "cp932",
]  # fmt: skip


class ReadOptions(Section):
    """How to read a file that could mean several things. Ordinary files need none of these."""

    format: FormatName | None = Field(None, description="By default, the contents decide.")
    tier: str | int | None = Field(
        None, description="A tier, layer, track or sheet: its name, or its number from 1."
    )
    strict: bool = Field(False, description="Take a tier only if it is clearly of the right kind.")
    columns: list[Role] | None = Field(
        None, max_length=200, description="The meaning of each column of a table, in order."
    )
    pitch_unit: PitchUnit | None = None
    time_unit: TimeUnit | None = None
    sample_rate: float | None = Field(None, ge=1, description="For times that are in samples.")
    least_confidence: float = Field(
        0.5,
        ge=0,
        le=1,
        description="Decides voicing if every row has a pitch, or if a `voiced` column is a "
        "probability.",
    )
    type: str | None = Field(
        None, max_length=40, description="The type or label of segments that have none."
    )
    offset: float = Field(
        0.0, ge=-LONGEST_RECORDING, le=LONGEST_RECORDING, description="Seconds to add to each time."
    )
    encoding: str | None = Field(None, max_length=40, description="Such as `utf-8` or `gb18030`.")


@dataclass(frozen=True, eq=False)
class Reading:
    content: PitchTrack | Segments
    how: dict[str, object]
    """The format, and each choice that was made, such as the tier."""
    notices: list[str] = field(default_factory=list)


@dataclass
class Source:
    """A file that is to be read as a layer of some kind."""

    data: bytes
    kind: LayerKind
    options: ReadOptions
    encoding: str | None = None

    @cached_property
    def head(self) -> bytes:
        """The first characters, if they are ASCII, in any Unicode encoding."""
        return self.data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")

    @property
    def doubts(self) -> list[str]:
        """Nothing in a file proves which of the old code pages it is in."""
        if self.options.encoding or (self.encoding or "utf").lower().startswith(("utf", "ascii")):
            return []
        return [
            f"It is not in Unicode, and was read as {self.encoding}. If its letters look wrong, "
            "name its `encoding`."
        ]

    @cached_property
    def text(self) -> str:
        guess = partial(chardet.detect, include_encodings=ENCODINGS, max_bytes=len(self.data))
        self.encoding = self.options.encoding or guess(self.data)["encoding"]
        try:
            text = self.data.decode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"It is not a text file in a known encoding: {error}. Name one with `encoding`."
            ) from error
        if "\0" in text:
            raise InputError("It is not a text file in a known encoding. Name one with `encoding`.")
        return text.removeprefix("\ufeff")
