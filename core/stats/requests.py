"""What can be asked of each kind of study."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from core.settings import PitchSettings, Section, Tracker

FieldName = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Chao = Annotated[str, StringConstraints(pattern="^[1-5]{1,4}$")]
ToneSystem = Literal["auto", "chao", "mandarin", "beijing", "huguang", "cantonese"]


class Study(Section):
    unit: FieldName = Field(
        "singer", description="The metadata field that names the independent units."
    )
    alpha: float = Field(0.05, gt=0, le=0.25, description="The false-discovery rate to allow.")


class Comparison(Study):
    kind: Literal["comparison"]
    group_by: FieldName = Field(description="A metadata field.", examples=["role"])
    per_annotator: bool = Field(
        False, description="Repeat it on each annotator's analyses, to see which findings survive."
    )


class Agreement(Study):
    kind: Literal["agreement"]
    layer: Literal["notes", "elements", "ornaments", "detections", "syllables"] = "notes"


class OfSyllables(Study):
    tone_field: FieldName = Field("tone", description="A syllable's attribute, or else metadata.")
    syllable_field: FieldName | None = Field(
        None,
        description="What makes two syllables the same: an attribute, `label` or `index`. By "
        "default, `character` if they have it, or else the label.",
    )


class Tones(OfSyllables):
    kind: Literal["tones"]
    tone_system: ToneSystem | dict[FieldName, Chao] = Field(
        "auto",
        description="A table's name, or your own from tones to Chao numerals.",
        examples=[{"1": "55", "2": "35"}],
    )
    factors: list[FieldName] = Field(
        ["pmi", "smi"], max_length=30, description="Attributes, metadata, or the melodic intervals."
    )
    continuous: list[FieldName] = Field([], description="Factors that are numbers, such as age.")
    references: dict[FieldName, str | int] = Field({}, description="A factor's reference level.")
    split_by: FieldName | None = Field(None, description="A factor to split the mean contours by.")
    formula: str | None = Field(
        None,
        max_length=2000,
        description="A further model: names joined by +, and random intercepts. It is never run "
        "as code.",
        examples=["dct_1 ~ tone + role + (1|singer)"],
    )
    longest_gap: float = Field(
        1.0, ge=0, le=60, description="Seconds. A longer rest ends a phrase."
    )


class TonePairs(OfSyllables):
    kind: Literal["tone_pairs"]
    longest_syllable: float = Field(5.0, gt=0, description="Seconds.")
    largest_distance: float = Field(
        10.0, ge=0, description="Between a pair, in median syllable durations."
    )


class Trackers(Study):
    kind: Literal["trackers"]
    trackers: list[Tracker | PitchSettings] = Field(
        ["auto", "yin", "melody"],
        min_length=1,
        max_length=12,
        description="Names, or whole pitch settings.",
    )

    @property
    def chosen(self) -> list[PitchSettings]:
        return [
            PitchSettings(tracker=one) if isinstance(one, str) else one for one in self.trackers
        ]


class Imitation(Study):
    kind: Literal["imitation"]
    model: str = Field(
        max_length=24, description="The id of the recording that the others imitate."
    )


class Intonation(Study):
    kind: Literal["intonation"]
    relative_to: Literal["auto", "absolute", "tonic", "strongest"] = Field(
        "auto",
        description="What is 0 cents: 440 Hz, the metadata `tonic` in Hz, or a recording's most "
        "held pitch. `auto` is the tonic if all have one, else absolute for one recording and "
        "strongest for several.",
    )
    fold_octaves: bool = False


class StyleMap(Study):
    kind: Literal["style_map"]
    colour_by: FieldName | None = Field(None, description="A metadata field.", examples=["role"])
    clusters: int | None = Field(
        None, ge=2, le=12, description="By default, the number that separates best."
    )
    absolute_pitch: bool = Field(False, description="Let the height of the voice count.")


Request = Comparison | Agreement | Tones | TonePairs | Trackers | Imitation | Intonation | StyleMap
