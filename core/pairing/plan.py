"""Groups files into recordings. A file that could belong to several is reported, not guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import combinations, takewhile
from pathlib import PurePosixPath

from core.pairing.contents import Found, are_one_performance, holds
from core.pairing.names import MANY_KINDS, Name, key_of

LEAST_LIKENESS = 0.6
NUMBERED = re.compile(r"(take|trial|rep|part|session|verse|phrase|line)?\d+", re.IGNORECASE)
"""A word that tells recordings apart, unlike an annotator's A1."""


@dataclass(eq=False)
class Planned:
    """A recording: its audio or else its pitch tracks, and every layer that goes with it."""

    name: str
    anchors: list[Name]
    layers: list[Found] = field(default_factory=list)

    @property
    def audio(self) -> Name | None:
        return self.anchors[0] if self.anchors[0].is_sound else None

    def batches(self) -> list[list[Found]]:
        """Layers that can go in one upload: one annotator's, and one of each kind.

        The first batch opens with a pitch track, if there is one. Where a person has several files
        of a kind, the one to use comes last.
        """
        rounds: dict[tuple[str, int], list[Found]] = defaultdict(list)
        for layers in _grouped(self.layers, by_annotator=True):
            for place, layer in enumerate(reversed(layers)):
                rounds[layer.annotator or "", place].append(layer)
        batches = [
            sorted(rounds[key], key=lambda one: one.kind != "pitch") for key in sorted(rounds)
        ]
        if not self.audio:
            batches.insert(
                0, batches.pop(next(i for i, one in enumerate(batches) if one[0].kind == "pitch"))
            )
        return batches or [[]]


@dataclass
class Plan:
    recordings: list[Planned] = field(default_factory=list)
    problems: dict[PurePosixPath, str] = field(default_factory=dict)
    skipped: dict[PurePosixPath, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def pair(sounds: Iterable[Name], layers: Iterable[Found]) -> Plan:
    plan, index = Plan(), Index()
    for sound in sounds:
        plan.recordings.append(index.add(Planned(sound.title, []), sound))
    for layer in sorted(
        layers, key=lambda one: (one.kind != "pitch", len(one.name.key), one.name.path)
    ):
        matches = index.matches(layer.name)
        if len(matches) == 1 and index.is_a_neighbours(matches[0], layer.name):
            plan.problems[layer.name.path] = (
                f"It is named after {matches[0].anchors[0].path}, but its own folder has other "
                "audio, so it may be another singer's. Move it beside that file, or rename it."
            )
            continue
        if layer.kind == "pitch":
            matches = [one for one in matches if one.audio or _is_same_performance(one, layer)]
            if not matches:
                matches = [Planned(layer.name.title, [])]
                plan.recordings += matches
            if len(matches) == 1:
                index.add(matches[0], layer.name)
        if len(matches) == 1:
            matches[0].layers.append(layer)
        else:
            others = " or ".join(str(one.anchors[0].path) for one in matches[:3])
            plan.problems[layer.name.path] = (
                f"It could belong to {others}. Rename or move it."
                if matches
                else "No audio or pitch track has its name."
            )
    _name_annotators(plan)
    _drop_copies(plan)
    _name_recordings_apart(plan)
    return plan


def _is_same_performance(recording: Planned, track: Found) -> bool:
    return are_one_performance(recording.layers[0].content, track.content)


class Index:
    """Finds recordings by the names and the folders of their audio and pitch files."""

    def __init__(self) -> None:
        self._by_key: dict[str, list[tuple[Name, Planned]]] = defaultdict(list)
        self._by_folder: dict[tuple[str, ...], list[tuple[Name, Planned]]] = defaultdict(list)
        self._sounds: dict[tuple[str, ...], set[str]] = defaultdict(set)

    def add(self, recording: Planned, anchor: Name) -> Planned:
        recording.anchors.append(anchor)
        self._by_key[anchor.key].append((anchor, recording))
        self._by_folder[anchor.folders].append((anchor, recording))
        if anchor.is_sound:
            self._sounds[anchor.folders].add(anchor.key)
        return recording

    def matches(self, name: Name) -> list[Planned]:
        """By its name, with or without an annotator's at either end, or by a likeness nearby."""
        words = name.words
        for part in (words, words[:-1], words[1:], words[:-2], words[2:]):
            dropped = Counter(words) - Counter(part)
            if (
                (part or part is words)
                and not any(map(NUMBERED.fullmatch, dropped))
                and (found := self._within_reach(name, self._by_key.get(key_of(part), [])))
            ):
                nearness = [_shared_folders(anchor, name) for anchor, _ in found]
                return _distinct(
                    one for one, near in zip(found, nearness, strict=True) if near == max(nearness)
                )
        for folder in (name.folders, name.folders[:-1]):
            nearby = self._by_folder.get(folder, [])
            if len(_distinct(nearby)) == 1 and _is_like(name, nearby[0][0]):
                return _distinct(nearby)
        return []

    def is_a_neighbours(self, recording: Planned, name: Name) -> bool:
        is_apart = not any(_are_nested(anchor, name) for anchor in recording.anchors)
        return is_apart and recording.audio is not None and name.folders in self._sounds

    def _within_reach(
        self, name: Name, entries: list[tuple[Name, Planned]]
    ) -> list[tuple[Name, Planned]]:
        """Two folders with audio of one name are two singers', whose files stay their own."""
        own = self._sounds.get(name.folders, set())
        return [
            (anchor, recording)
            for anchor, recording in entries
            if _are_nested(anchor, name) or own.isdisjoint(self._sounds.get(anchor.folders, set()))
        ]


def _are_nested(a: Name, b: Name) -> bool:
    return _shared_folders(a, b) == min(len(a.folders), len(b.folders))


def _shared_folders(a: Name, b: Name) -> int:
    return len(
        list(takewhile(lambda pair: pair[0] == pair[1], zip(a.folders, b.folders, strict=False)))
    )


def _distinct(entries: Iterable[tuple[Name, Planned]]) -> list[Planned]:
    return list(dict.fromkeys(recording for _, recording in entries))


def _is_like(name: Name, anchor: Name) -> bool:
    """A shortened name is, but one with another number is not."""
    digits = ["".join(filter(str.isdigit, one.key)) for one in (name, anchor)]
    if digits[0] and digits[0] != digits[1]:
        return False
    return not name.key or SequenceMatcher(None, name.key, anchor.key).ratio() >= LEAST_LIKENESS


def _name_annotators(plan: Plan) -> None:
    """An annotator is a folder, or a word, in which two files of one kind of layer differ."""
    people: set[str] = set()
    for recording in plan.recordings:
        for layers in _grouped(recording.layers, by_annotator=False):
            marks = [_marks(recording, layer) for layer in layers]
            people |= set.union(*marks) - set.intersection(*marks)
    for recording in plan.recordings:
        for layer in recording.layers:
            layer.annotator = " ".join(sorted(people & _marks(recording, layer))) or None


def _marks(recording: Planned, layer: Found) -> set[str]:
    words, keys = layer.name.words, {anchor.key for anchor in recording.anchors[:1]}
    ends = [(words[:n], words[n:]) for n in range(1, len(words))]
    extra = [
        " ".join(a if key_of(b) in keys else b) for a, b in ends if {key_of(a), key_of(b)} & keys
    ]
    return {*layer.name.folders, *extra[:1]}


def _grouped(layers: list[Found], *, by_annotator: bool) -> list[list[Found]]:
    groups = defaultdict(list)
    for layer in layers:
        groups[layer.kind, by_annotator and layer.annotator].append(layer)
    return list(groups.values())


def _drop_copies(plan: Plan) -> None:
    """Of one person's files of a kind, a table of its own comes first: it is the one in use."""
    for recording in plan.recordings:
        recording.layers.sort(
            key=lambda one: (one.name.suffix in MANY_KINDS.split(), len(one.name.path.name))
        )
        _put_fuller_syllables_first(recording.layers)
        for layers in _grouped(recording.layers, by_annotator=True):
            for place, layer in enumerate(layers):
                if twin := next((one for one in layers[:place] if holds(one, layer)), None):
                    recording.layers.remove(layer)
                    plan.skipped[layer.name.path] = (
                        f"It has the same {layer.kind} as {twin.name.path.name}."
                    )
                elif (
                    place and layer.kind != "labels" and layer.name.suffix not in MANY_KINDS.split()
                ):
                    used = layers[0].name.path.name
                    plan.remarks.append(
                        f"{layer.name.path} differs from {used}. Both are kept, and {used} is used."
                    )
    for layer in (layer for recording in plan.recordings for layer in recording.layers):
        plan.skipped.pop(layer.name.path, None)


def _put_fuller_syllables_first(layers: list[Found]) -> None:
    """A bare list of syllables must not displace the same syllables with their tones."""
    syllables = [one for one in layers if one.kind == "syllables"]
    for bare, fuller in combinations(syllables, 2):
        if holds(fuller, bare) and not holds(bare, fuller):
            layers.remove(bare)
            layers.append(bare)


def _name_recordings_apart(plan: Plan) -> None:
    if len({recording.name for recording in plan.recordings}) < len(plan.recordings):
        for recording in plan.recordings:
            recording.name = "/".join([*recording.anchors[0].folders, recording.name])
    plan.recordings.sort(key=lambda recording: recording.name)
