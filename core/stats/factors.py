"""The fields and features of syllables, as the factors of a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.stats.corpus import (
    canonical,
    unified,
    value_of,
)
from core.stats.design import MOST_LEVELS, Factor
from core.stats.requests import Tones
from core.stats.syllables import (
    INTERVALS,
    Syllable,
)
from core.syllables.measures import SyllableFeatures
from core.tables import feature_columns, flatten

RESPONSES = [
    c
    for c in feature_columns(SyllableFeatures)
    if c.kind is float and c.feature != "contour_semitones"
]
ORDERS = {
    "tone_step": [str(step) for step in range(-4, 5)],
    "tone_contour": ["simple"],
    "pmi": INTERVALS,
    "smi": INTERVALS,
}


class Factors:
    """Every name that a request may use, as a column of the syllables."""

    def __init__(self, syllables: Sequence[Syllable], request: Tones) -> None:
        self._syllables = syllables
        self._continuous = {name.casefold() for name in request.continuous}
        self._references = {
            name.casefold(): canonical(str(level)) for name, level in request.references.items()
        }
        self.fields = list(dict.fromkeys(name for one in syllables for name in one.fields))
        values = np.array([flatten(one.features, RESPONSES) for one in syllables], np.float64)
        self.known: dict[str, Factor | None] = dict.fromkeys(self.fields)
        self.known |= {
            column.name: Factor(column.name, values[:, i]) for i, column in enumerate(RESPONSES)
        }
        for name in (*request.references, *request.continuous):
            self[name]

    def __getitem__(self, asked: str) -> Factor:
        name = asked.casefold()
        if name not in self.known:
            raise InputError(
                f"The syllables have no field {asked!r}. They have: {', '.join(self.known)}."
            )
        factor = self.known[name] = self.known[name] or self._make(name)
        return factor

    def _make(self, name: str) -> Factor:
        texts = unified(value_of(one.fields, name) for one in self._syllables)
        if name in self._continuous:
            try:
                numbers = np.array(
                    [text.replace(",", ".") if text else "nan" for text in texts], np.float64
                )
            except ValueError as error:
                raise InputError(f"{name!r} cannot be continuous: {error}.") from error
            return Factor(name, np.where(np.isfinite(numbers), numbers, np.nan))
        factor = Factor(name, np.array(texts, object), order=ORDERS.get(name, ()))
        if name not in self._references:
            return factor
        levels = {canonical(text): text for text in texts if text}
        if self._references[name] not in levels:
            raise InputError(
                f"{name!r} has no such reference level. It has: "
                f"{', '.join(sorted(levels.values())[:MOST_LEVELS])}."
            )
        return replace(factor, reference=levels[self._references[name]])
