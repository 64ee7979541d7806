"""What a file's path says about it."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from core.layers import LayerKind

SOUNDS = (
    "wav w64 aif aiff caf au flac ogg oga opus mp3 aac m4a wma amr mp4 m4v mov mkv webm avi mpg"
)
TABLES = "csv tsv txt lab f0 xlsx"
SINGLE_KIND: dict[str, LayerKind] = {
    "pitchtier": "pitch",
    "pitch": "pitch",
    "f0": "pitch",
    "mid": "notes",
    "midi": "notes",
}
MANY_KINDS = "textgrid eaf jams ton sv svl"

KIND_WORDS: dict[LayerKind, str] = {
    "pitch": "pitch f0 pitchtrack contour crepe",
    "notes": "note mononoteout",
    "elements": "element",
    "ornaments": "ornament",
    "detections": "detection",
    "syllables": "syllable",
    "phonemes": "phoneme phone",
    "phrases": "phrase",
    "exclusions": "exclusion",
    "labels": "label boundary boundarie region portamento portamenti vibrato",
}
FORMAT_WORDS = (
    "audio wav sound annotation textgrid csv tony sv svl praat elan eaf jam midi vamp pyin track"
)
KINDS = {word: kind for kind, words in KIND_WORDS.items() for word in words.split()}
GENERIC = {*KINDS, *FORMAT_WORDS.split()}
MARKS = "[\u0300-\u1fff]"
"""Python does not count the vowel signs of Indian and Thai scripts as letters."""
WORD = re.compile(rf"f0(?![0-9])|[A-Z]?(?:[^\W\d_A-Z]|{MARKS})+\d*|[A-Z]+(?![a-z])\d*|\d+")


def words_of(name: str) -> list[str]:
    """`aria_notesA1` gives aria, notes and A1."""
    return WORD.findall(re.sub("(?i)textgrid", "textgrid", unicodedata.normalize("NFKC", name)))


def singular(word: str) -> str:
    return word.lower().removesuffix("s")


def is_generic(name: str) -> bool:
    return all(singular(word) in GENERIC for word in words_of(name))


@dataclass(frozen=True)
class Name:
    path: PurePosixPath
    of_sound: int = 0
    """How many letters of its stem are the name of an audio file."""

    def beside(self, sounds: Collection[str]) -> "Name":
        """`sounds` are stems, in lower case."""
        stem = self.path.stem
        ends = [found.start() for found in re.finditer(r"[-_. ]|$", stem)]
        return Name(self.path, max((n for n in ends if stem[:n].lower() in sounds), default=0))

    @property
    def suffix(self) -> str:
        return self.path.suffix[1:].lower()

    @property
    def is_sound(self) -> bool:
        return self.suffix in SOUNDS.split()

    @property
    def is_annotation(self) -> bool:
        return self.suffix in (*TABLES.split(), *MANY_KINDS.split(), *SINGLE_KIND)

    @property
    def folders(self) -> tuple[str, ...]:
        """Without those that only say what kind of file they hold."""
        return tuple(part for part in self.path.parts[:-1] if not is_generic(part))

    @cached_property
    def words(self) -> list[str]:
        """Those of the stem that could name a recording or a person."""
        return [word for word in words_of(self.path.stem) if singular(word) not in GENERIC]

    @cached_property
    def key(self) -> str:
        """Numbers stay apart, so that 1_12 is not 11_2."""
        return key_of(self.words)

    @property
    def kind_word(self) -> str | None:
        """The last word of the path that names a kind of layer, and is not the audio's."""
        parts = (*self.path.parts[:-1], self.path.stem[self.of_sound :])
        words = [word for part in parts for word in words_of(part)]
        return next((singular(word) for word in reversed(words) if singular(word) in KINDS), None)

    @property
    def kind(self) -> LayerKind | None:
        return SINGLE_KIND.get(self.suffix) or KINDS.get(self.kind_word or "")

    @property
    def title(self) -> str:
        """The stem without the words at its end that name a kind or a format."""
        parts = re.split(r"(?=[-_. ])", self.path.stem)
        while parts and not self.is_sound and is_generic(parts[-1]):
            parts.pop()
        return "".join(parts) or (self.folders or (self.path.stem,))[-1]


def key_of(words: list[str]) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words).casefold())
