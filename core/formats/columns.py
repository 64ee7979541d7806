"""What each column of a table means, from its name or else from its values."""

import re
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.formats.cells import GROUPED, decimal_mark, is_number
from core.formats.reading import PitchUnit, ReadOptions, Role, TimeUnit
from core.formats.table import Table
from core.units import PITCH_RANGE, Floats, to_hz

# Where several columns could have a role, the earliest name here gets it.
NAMES: dict[Role, str] = {
    "start": "start onset begin xmin tmin from t0 on time times timestamp t seconds frame sample",
    "end": "end offset stop xmax tmax to t1 off finish",
    "duration": "duration dur length",
    "pitch": "hz f0 frequency freq pitch midi semitones semitone value",
    "confidence": "confidence conf probability prob periodicity voicedprob",
    "voiced": "voiced voicing voicedflag",
    "label": "label text syllable phoneme phone phrase annotation name word lyric lyrics pinyin",
}
TYPE_NAMES = "type class element ornament state category"
TIME_UNITS: dict[str, TimeUnit] = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], "s"),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], "ms"),
    **dict.fromkeys(["frame", "frames", "sample", "samples"], "samples"),
}
PITCH_UNITS: dict[str, PitchUnit] = {"hz": "hz", "hertz": "hz", "midi": "midi"}
UNKNOWN_UNITS = {
    "st", "semitone", "semitones", "cent", "cents", "mel", "erb", "bark", "khz",
    "min", "minutes", "beat", "beats",
}  # fmt: skip
FILLERS = {"time", "in", "note", "number", "ss", "mm", "hh", "sss", "ff", "fff"}
NOISE = FILLERS | UNKNOWN_UNITS | TIME_UNITS.keys() | PITCH_UNITS.keys()
DECIMAL_SECONDS = re.compile(r"(?<![a-z])(s|ss|secs?)[._,](ms|msec)\b", re.IGNORECASE)
"""As in ELAN's `ss.msec`."""
OTHER_CLOCK = re.compile(r"\b((ss|sec):[a-z]+|(mm?|min)\.(ss?|sec))\b", re.IGNORECASE)

LOWEST_SUNG_MIDI, HIGHEST_SUNG_MIDI = 24, 96
LOWEST_SUNG_HZ = 82


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name[:80]).lower())


def is_unit(cell: str) -> bool:
    parts = words(cell)
    return bool(parts) and NOISE.issuperset(parts)


def _stem(name: str) -> str:
    """A name without its unit: `Start time (ms)` gives `start`."""
    parts = words(name)
    telling = [part for part in parts if part not in NOISE]
    return "".join(telling or [part for part in parts if part != "note"][:1])


def roles_by_name(header: list[str], typed: bool = False) -> list[Role]:
    """With `typed`, a column such as `type` is the label."""
    stems = [_stem(name) for name in header]
    roles: list[Role] = ["extra"] * len(header)
    for role, names in NAMES.items():
        known = f"{TYPE_NAMES} {names}" if typed and role == "label" else names
        if name := next((name for name in known.split() if name in stems), None):
            twins = [header[i].lower() for i, stem in enumerate(stems) if stem == name]
            if len(set(twins)) < len(twins) and role != "label":
                raise InputError(f"Several columns are named {twins[0]!r}. Choose with `columns`.")
            roles[stems.index(name)] = role
    return roles


def is_header(row: list[str]) -> bool:
    if any(map(is_number, row)):
        return False
    stems = {_stem(name) for name in row}
    others = " ".join(NAMES[role] for role in ("end", "duration", "pitch")).split()
    return not stems.isdisjoint(NAMES["start"].split()) and not stems.isdisjoint(others)


@dataclass(frozen=True, eq=False)
class Columns:
    """A table whose columns have roles."""

    table: Table
    roles: list[Role]
    options: ReadOptions

    def __contains__(self, role: Role) -> bool:
        return role in self.roles[: len(self.table.columns)]

    def name(self, role: Role) -> str:
        return self.table.header[self.roles.index(role)] if self.table.header else ""

    def cells(self, role: Role) -> list[str]:
        return self.table.columns[self.roles.index(role)]

    def numbers(self, role: Role) -> Floats:
        if role not in self:
            raise InputError(f"It has no column for the {role}. Say what each is with `columns`.")
        return self.table.numbers(self.roles.index(role))

    def seconds(self, role: Role) -> Floats:
        values = self.numbers(role)
        if np.isnan(values).any():
            raise self.table.fault(int(np.isnan(values).argmax()), f"has no {role}")
        unit = self.options.time_unit or self._time_unit(role) or self._time_unit("start")
        if unit in ("ms", "samples"):
            self._refuse_grouping(role)
        if unit == "samples" or (unit is None and self.options.sample_rate):
            if not self.options.sample_rate:
                raise InputError("Its times are in samples or frames. Give their `sample_rate`.")
            return values / self.options.sample_rate
        return values / 1000 if unit == "ms" else values

    def spans(self) -> tuple[Floats, Floats]:
        start = self.seconds("start")
        if "duration" in self and "end" not in self:
            return start, start + self.seconds("duration")
        return start, self.seconds("end")

    def _time_unit(self, role: Role) -> TimeUnit | None:
        if other := OTHER_CLOCK.search(self.name(role)[:80]):
            raise InputError(f"Its times are written as {other[0]}. Convert them to seconds.")
        if DECIMAL_SECONDS.search(self.name(role)) or all(":" in cell for cell in self.cells(role)):
            return "s"
        parts = words(self.name(role))
        if unknown := UNKNOWN_UNITS.intersection(parts):
            raise InputError(f"Its times are in {unknown.pop()}. Convert them to seconds.")
        return next((TIME_UNITS[part] for part in parts if part in TIME_UNITS), None)

    def _refuse_grouping(self, role: Role) -> None:
        """In small units, 1,200 may well be 1200, unless another time shows the decimal mark."""
        timed: list[Role] = ["start", "end", "duration"]
        cells = (cell.strip() for one in timed if one in self for cell in self.cells(one))
        if any(decimal_mark(cell) in (".", ",") for cell in cells):
            return
        for row, cell in enumerate(self.cells(role)):
            if (grouped := GROUPED.fullmatch(cell.strip())) and grouped[1] in ".,":
                raise self.table.fault(
                    row,
                    f"has {cell.strip()}, which could be thousands or a fraction. Save the times "
                    "without a thousands separator, or in seconds",
                )

    def hz(self, *, whole_numbers_are_midi: bool = False) -> Floats:
        """The pitch column, with NaN where it is empty, zero or negative."""
        values = self.numbers("pitch")
        values = np.where(values > 0, values, np.nan)
        unit = self.options.pitch_unit or self._pitch_unit(
            values[values > 0], whole_numbers_are_midi
        )
        hz = to_hz(np.minimum(values, 200)) if unit == "midi" else values
        impossible = (hz < PITCH_RANGE[0]) | (hz > PITCH_RANGE[1])
        if impossible.any():
            row = int(impossible.argmax())
            raise self.table.fault(
                row, f"has the pitch {values[row]:g}, which is not audible as {unit}"
            )
        return hz

    def _pitch_unit(self, values: Floats, whole_numbers_are_midi: bool) -> PitchUnit:
        parts = words(self.name("pitch"))
        if named := next((PITCH_UNITS[part] for part in parts if part in PITCH_UNITS), None):
            return named
        if unknown := UNKNOWN_UNITS.intersection(parts):
            raise InputError(
                f"Its pitch is in {unknown.pop()}. Convert it to Hz or, if 69 means 440 Hz, "
                'set `pitch_unit` to "midi".'
            )
        if (
            not len(values)
            or np.quantile(values, 0.9) > HIGHEST_SUNG_MIDI
            or {"frequency", "freq"} & set(parts)
        ):
            return "hz"
        if np.median(values) < LOWEST_SUNG_MIDI and not whole_numbers_are_midi:
            raise InputError(
                f"Its values, {values.min():g} to {values.max():g}, are too low to be pitches. "
                "Check that it is a pitch track, or say what its `columns` are."
            )
        if whole_numbers_are_midi and (values.max() < LOWEST_SUNG_HZ or not (values % 1).any()):
            return "midi"
        raise InputError(
            f"Its pitches, {values.min():g} to {values.max():g}, could be Hz or MIDI numbers. "
            'Set `pitch_unit` to "hz" or "midi".'
        )


def leading_text(table: Table) -> list[Role]:
    """Roles for what precedes the numbers of a table without a header."""
    roles: list[Role] = []
    for index, cells in enumerate(table.columns):
        if table.is_numeric(index):
            break
        # Sonic Annotator names the audio file on the first row of each that it analysed.
        names = [cell for cell in cells if cell.strip()]
        is_file = bool(names) and all(re.search(r"\.\w{2,4}$|/", name) for name in names)
        if is_file and len(set(names)) > 1:
            raise InputError(f"It covers {len(set(names))} audio files. Give one file for each.")
        roles.append("skip" if is_file else "extra" if "label" in roles else "label")
    return roles
