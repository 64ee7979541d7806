"""The syllables of many performances as one table, with their tones and melodic intervals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from core.errors import InputError
from core.layers import Segment
from core.progress import Progress
from core.settings import Settings
from core.stats.corpus import Performance, Row, canonical, units_of, value_of
from core.stats.requests import OfSyllables, ToneSystem
from core.syllables.measures import measure_syllables

MANDARIN = {"1": "55", "2": "35", "3": "214", "4": "51"}
TONE_TABLES: dict[str, dict[str, str]] = {
    "mandarin": MANDARIN,
    "beijing": MANDARIN,
    "huguang": {"1": "55", "2": "213", "3": "42", "4": "35"},
    "cantonese": dict(
        zip("123456789", ["55", "25", "33", "21", "23", "22", "5", "3", "2"], strict=True)
    ),
}
INTERVALS = ("none", "descending 2", "descending 1", "level", "ascending 1", "ascending 2")
UNISON, THIRD = 0.5, 3.5
"""Semitones: the least for level 1, and for level 2."""


@dataclass(eq=False)
class Syllable:
    performance: Performance
    start: float
    end: float
    features: dict[str, Any]
    fields: dict[str, Any]
    """Metadata, then attributes, then what is derived. Names are in lower case."""
    tone: str | None


def syllables_of(
    performances: Sequence[Performance], request: OfSyllables, progress: Progress
) -> tuple[list[list[Syllable]], Counter[str]]:
    """For each performance, in order. Also counts those that have none."""
    found = []
    for number, (one, unit) in enumerate(
        zip(performances, units_of(performances, request.unit)[0], strict=True)
    ):
        progress("reading syllables", number / len(performances))
        rows = one.rows("syllables") or (
            _as_one_syllable(one) if value_of(one.metadata, request.tone_field) else ()
        )
        found.append([_syllable(one, unit, index, row, request) for index, row in enumerate(rows)])
    everything = [syllable for own in found for syllable in own]
    if request.tone_field == "tone" and not any(syllable.tone for syllable in everything):
        for syllable in everything:
            # Pinyin and Jyutping end in the tone, as in ma3.
            numbered = re.fullmatch(r"[^\W\d_]+([0-9])", syllable.fields["label"] or "")
            syllable.tone = numbered[1] if numbered else None
    if not any(syllable.tone for syllable in everything):
        fields = sorted({name for syllable in everything for name in syllable.fields})
        cause = (
            f"No syllable has {request.tone_field!r}. They have: {', '.join(fields)}"
            if fields
            else "No recording has syllables"
        )
        raise InputError(f"{cause}. Upload syllables with a tone, or set `tone_field`.")
    if request.syllable_field and not any(syllable.fields["syllable"] for syllable in everything):
        raise InputError(
            f"No syllable has {request.syllable_field!r}. Use `label`, `index` or an attribute."
        )
    return list(filter(None, found)), Counter({"recordings without syllables": found.count([])})


def _as_one_syllable(performance: Performance) -> list[Row]:
    """A recording that has a tone of its own, such as a spoken word, is one syllable."""
    pitch, settings = performance.pitch(), Settings.model_validate(performance.settings)
    (whole,) = measure_syllables(
        performance.contour(), [Segment(0, pitch.end + pitch.hop)], (), settings.syllables
    )
    return [(whole.start, whole.end, None, performance.name, {}, vars(whole.features))]


def _syllable(
    performance: Performance, unit: str, index: int, row: Row, request: OfSyllables
) -> Syllable:
    start, end, _, label, attributes, features = row
    fields = {
        name.casefold(): value for name, value in {**performance.metadata, **attributes}.items()
    }
    fields = (
        {"index": index}
        | fields
        | {"label": label, "recording": performance.name, request.unit.casefold(): unit}
    )
    tone = value_of(fields, request.tone_field)
    name = request.syllable_field
    fields["syllable"] = (
        value_of(fields, name) if name else value_of(fields, "character") or label or str(index)
    )
    return Syllable(
        performance,
        start,
        end,
        features,
        fields,
        tone_name(tone) if tone else None,
    )


def tone_name(text: str) -> str | None:
    """`T3`, `tone 3` and `/3/` are all tone 3."""
    name = re.sub(r"^t(one)? ?(?=\d)", "", canonical(text).strip("/"))
    return None if name in ("", "nan") else name


def tone_table(
    system: ToneSystem | Mapping[str, str], tones: set[str]
) -> tuple[str, dict[str, str]]:
    """The table's name, and the Chao numerals of each tone. A neutral tone has none."""
    if not isinstance(system, str):
        name, table = (
            "the user's own",
            {tone_name(key) or key: value for key, value in system.items()},
        )
    elif system == "chao" or (
        system == "auto" and all(re.fullmatch("[1-5]{2,3}|0", tone) for tone in tones)
    ):
        name, table = "chao", {tone: tone for tone in tones if re.fullmatch("[1-5]{1,4}", tone)}
    elif system == "auto" and not tones <= set("012345"):
        name, table = system, {}
    else:
        name = "mandarin" if system == "auto" else system
        table = TONE_TABLES[name]
    if not tones & table.keys():
        raise InputError(
            f"The tones are {', '.join(sorted(tones)[:20])}, which `tone_system` {name} does not "
            f"give. Use chao, {', '.join(TONE_TABLES)}, or your own table of Chao numerals."
        )
    return name, table


def tone_shape(numerals: str) -> tuple[str, str]:
    """The step and the contour (Li 5.1). A tone that turns is a step level of its own."""
    moves = [int(b) - int(a) for a, b in pairwise(numerals)]
    if min(moves, default=0) < 0 < max(moves, default=0):
        return f"tone {numerals}", "complex"
    return str(sum(moves)), "simple"


def add_intervals(syllables: Sequence[Syllable], longest_gap: float) -> None:
    """From the sung pitch. A syllable's own `pmi` or `smi`, as from a score, is kept."""
    between = ["none", *(_interval(a, b, longest_gap) for a, b in pairwise(syllables)), "none"]
    for syllable, (before, after) in zip(syllables, pairwise(between), strict=True):
        syllable.fields = {"pmi": before, "smi": after} | syllable.fields


def _interval(a: Syllable, b: Syllable, longest_gap: float) -> str | None:
    if b.start - a.end > longest_gap or any(
        a.fields.get(key) != b.fields.get(key) for key in ("line", "phrase")
    ):
        return "none"
    first, second = a.features["median_semitones"], b.features["median_semitones"]
    if first is None or second is None:
        return None
    size = abs(second - first)
    return (
        "level"
        if size < UNISON
        else f"{'ascending' if second > first else 'descending'} {1 + (size >= THIRD)}"
    )
