"""MIDI notes. A bend that is in force when a note begins is part of its pitch."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import Any

import numpy as np

from core.errors import InputError
from core.formats.reading import Reading, Source
from core.formats.tiers import Tier, choose_among, read_tiers
from core.formats.writing import Annotated
from core.layers import Segment
from core.units import to_hz, to_semitones

BEND_PER_SEMITONE = 4096
"""At the General MIDI range of two semitones."""
PARAMETER, OTHER_PARAMETER, SEMITONES, CENTS = (101, 100), (99, 98), 6, 38
"""Controllers. Registered parameter 0 is the range of a bend."""
DRUMS = 9
LARGEST_MIDI = 8 << 20
TICKS_PER_BEAT, DEFAULT_TEMPO = 5000, 500_000


def recognises(source: Source) -> bool:
    return source.data.startswith(b"MThd")


def read(source: Source) -> Reading:
    import mido

    if source.kind == "pitch":
        raise InputError("It is a MIDI file, which holds notes and no pitch track.")
    if len(source.data) > LARGEST_MIDI:
        raise InputError(f"It is larger than the limit of {LARGEST_MIDI >> 20} MB for MIDI.")
    try:
        file = mido.MidiFile(file=BytesIO(source.data))
    except Exception as error:  # mido lets many kinds through.
        raise InputError("It is a MIDI file that is truncated or corrupt.") from error
    if file.ticks_per_beat <= 0:
        raise InputError("It counts time in video frames. Save it with ticks per beat.")
    clock, texts = _clock(file), _texts(file, source)
    tiers = [tier for track in file.tracks for tier in _tiers(track, clock, texts)]
    chosen = tiers[choose_among([t.name for t in tiers], source.options.tier, "track of notes")]
    return read_tiers([chosen], source.kind, source.options.model_copy(update={"tier": 1}))


def _clock(file: Any) -> tuple[np.ndarray, np.ndarray]:
    """Ticks, and the seconds at which they fall, at each change of tempo."""
    changes = {0: DEFAULT_TEMPO}
    for track in file.tracks:
        ticks = np.cumsum([message.time for message in track], dtype=np.float64).tolist()
        changes |= {t: m.tempo for t, m in zip(ticks, track, strict=True) if m.type == "set_tempo"}
    at = np.array([*sorted(changes), max(changes) + 2.0**40])
    tempos = np.array([changes[tick] for tick in at[:-1].tolist()])
    return at, np.concatenate([[0], np.cumsum(np.diff(at) * tempos / 1e6 / file.ticks_per_beat)])


@dataclass
class _Wheel:
    """The pitch wheel of one channel."""

    position: int = 0
    reach: dict[int, int] = field(default_factory=lambda: {SEMITONES: 2, CENTS: 0})
    chosen: dict[int, int] = field(default_factory=dict)

    def control(self, number: int, value: int) -> None:
        if number in PARAMETER:
            self.chosen[number] = value
        elif number in OTHER_PARAMETER:
            self.chosen.clear()
        elif number in self.reach and self.chosen == dict.fromkeys(PARAMETER, 0):
            self.reach[number] = value

    @property
    def semitones(self) -> float:
        reach = self.reach[SEMITONES] + self.reach[CENTS] / 100
        return self.position / BEND_PER_SEMITONE * reach / 2


def _tiers(track: Any, clock: tuple[np.ndarray, np.ndarray], texts: dict[str, str]) -> list[Tier]:
    """One for each channel."""
    times = np.interp(np.cumsum([message.time for message in track], dtype=np.float64), *clock)
    notes: dict[int, list[Segment]] = defaultdict(list)
    sounding: dict[tuple[int, int], list[Segment]] = defaultdict(list)
    wheels: dict[int, _Wheel] = defaultdict(_Wheel)
    lyrics: dict[float, str] = {}
    for time, message in zip(times.tolist(), track, strict=True):
        if message.type == "pitchwheel":
            wheels[message.channel].position = message.pitch
        elif message.type == "control_change":
            wheels[message.channel].control(message.control, message.value)
        elif message.type == "lyrics":
            lyrics[time] = texts[message.text]
        elif message.type in ("note_on", "note_off") and message.channel != DRUMS:
            held = sounding[message.channel, message.note]
            if message.type == "note_on" and message.velocity:
                pitch = message.note + wheels[message.channel].semitones
                held.append(Segment(time, time, hz=float(to_hz(pitch))))
            elif held:
                notes[message.channel].append(replace(held.pop(0), end=time))
    for (channel, _), held in sounding.items():
        notes[channel] += [replace(note, end=float(times[-1])) for note in held]
    name = texts[track.name] or "track"
    return [
        Tier(
            name if len(notes) == 1 else f"{name}, channel {channel + 1}",
            [replace(note, label=lyrics.get(note.start) or None) for note in found],
        )
        for channel, found in sorted(notes.items())
        if found
    ]


def _texts(file: Any, source: Source) -> dict[str, str]:
    """mido reads them as Latin-1. One syllable is too little to tell the real encoding from."""
    raw = ["", *(track.name for track in file.tracks)]
    raw += [one.text for track in file.tracks for one in track if one.type == "lyrics"]
    lines = "".join(text.replace("\0", "").replace("\n", " ") + "\n" for text in raw)
    together = replace(source, data=lines.encode("latin-1"))
    decoded = map(str.strip, together.text.split("\n"))
    source.encoding = together.encoding
    return defaultdict(str, zip(raw, decoded, strict=False))


def write(recording: Annotated) -> bytes:
    import mido

    events, next_strike = [], dict[int, int]()
    for note in reversed(recording.of_kind("notes")):
        if not note.hz:
            continue
        pitch = float(to_semitones(note.hz).clip(0, 127))
        key = round(pitch)
        start, end = (round(time * 2 * TICKS_PER_BEAT) for time in (note.start, note.end))
        # A key that is released after it was struck again would silence the later note.
        end, next_strike[key] = min(end, next_strike.get(key, end)), start
        lyric = mido.MetaMessage("lyrics", text=(note.label or "").encode().decode("latin-1"))
        events += [
            (max(end, start + 1), 0, mido.Message("note_off", note=key)),
            (start, 1, mido.Message("note_on", note=key, velocity=90)),
            (start, 1, mido.Message("pitchwheel", pitch=round((pitch - key) * BEND_PER_SEMITONE))),
            *[(start, 1, lyric)] * bool(note.label),
        ]
    events.reverse()
    track, reached = mido.MidiTrack([mido.MetaMessage("track_name", name="notes")]), 0
    for tick, _, message in sorted(events, key=lambda event: event[:2]):
        track.append(message.copy(time=tick - reached))
        reached = tick
    buffer = BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(file=buffer)
    return buffer.getvalue()
