"""Chooses the tier that holds a layer, and keeps the other tiers as its attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.formats.reading import Reading, ReadOptions
from core.formats.segments import as_layer
from core.layers import TYPES, Segment, SegmentKind, Timeline, overlap

# Earlier names win. `dian` and `details` are the tiers of the jingju corpora.
TIER_NAMES: dict[SegmentKind, str] = {
    "elements": "element segment state",
    "notes": "note",
    "ornaments": "ornament orn",
    "detections": "detection",
    "syllables": "syllable syll syl silbe silben dian pinyin mora 音节",
    "phonemes": "phoneme phone phon segment detail",
    "phrases": "phrase line sentence utterance",
    "exclusions": "exclusion exclude excluded",
    "labels": "label",
}
MOST_TIERS = 200
MOST_LABELS_KEPT = 100
FEW_NOTES = 10


class OnlyRemarks(InputError):
    pass


@dataclass(frozen=True)
class Tier:
    name: str
    segments: list[Segment]
    """Those that have a label. A point ends where it starts."""
    has_points: bool = False


def read_tiers(tiers: list[Tier], kind: SegmentKind, options: ReadOptions) -> Reading:
    if len(tiers) > MOST_TIERS:
        raise InputError(f"It has {len(tiers)} tiers, and the limit is {MOST_TIERS}.")
    chosen = _choose(tiers, kind, options)
    chosen_lanes = [
        tier
        for tier in tiers
        if tier is chosen or re.fullmatch(rf"{re.escape(chosen.name)} \(lane \d+\)", tier.name)
    ]
    segments = [segment for lane in chosen_lanes for segment in lane.segments]
    others: dict[str, Timeline] = {}
    for number, tier in enumerate(tiers, 1):
        if not any(tier is lane for lane in chosen_lanes):
            name = (
                tier.name
                if tier.name and tier.name not in others
                else f"{tier.name or 'tier'} {number}"
            )
            name = name.removeprefix(f"{chosen.name}: ")
            others[name] = Timeline(sorted(tier.segments, key=lambda segment: segment.start))

    def fault(index: int, problem: str) -> InputError:
        start = segments[index].start
        return InputError(f"In tier {chosen.name!r}, the interval at {start:g} s {problem}.")

    layer, notices = as_layer(kind, segments, fault, options)
    layer = [_with_attributes(segment, others) for segment in layer]
    return Reading(layer, {"tier": chosen.name, "tiers": [tier.name for tier in tiers]}, notices)


def choose_among(names: Sequence[str], wanted: str | int | None, what: str) -> int:
    """The index of the only candidate, or of the one that was asked for by name or number."""
    if not names:
        raise InputError(f"It holds no {what}.")
    matches = [
        index
        for index, name in enumerate(names)
        if wanted is None or str(wanted).lower() in (name.lower(), str(index + 1))
    ]
    if len(matches) == 1:
        return matches[0]
    listing = ", ".join(f"{n} ({name[:60]!r})" for n, name in enumerate(names[:MOST_TIERS], 1))
    problem = (
        f"It holds more than one {what}" if wanted is None else f"{wanted!r} is not one {what}"
    )
    raise InputError(f"{problem}. Set `tier` to a number or a name: {listing}.")


def _choose(tiers: list[Tier], kind: SegmentKind, options: ReadOptions) -> Tier:
    wanted = options.tier
    usable = [tier for tier in tiers if tier.segments and not tier.has_points]
    if wanted is None:
        matches = _named_for(kind, usable)
        if options.strict and kind == "notes" and any(_is_comments(t, usable) for t in matches):
            raise OnlyRemarks("Its tier of notes looks like remarks. Set `tier` to use it.")
        if not matches and len(usable) == 1 and not _is_named_otherwise(usable[0], kind):
            is_clear = kind == "notes" and all(segment.hz for segment in usable[0].segments)
            matches = usable if is_clear or not options.strict else []
    else:
        matches = [
            t for number, t in enumerate(tiers, 1) if wanted in (t.name, number, str(number))
        ]
        matches = matches or [t for t in tiers if t.name.lower() == str(wanted).lower()]
    if len(matches) == 1 and any(matches[0] is tier for tier in usable):
        return matches[0]
    if not usable:
        points = " Its labels are on instants, which have no duration." * any(
            t.segments for t in tiers
        )
        raise InputError(f"It has no tier with labelled intervals.{points}")
    listing = ", ".join(
        f"{n} ({t.name!r})" for n, t in enumerate(tiers, 1) if any(t is u for u in usable)
    )
    problem = (
        f"No one tier is clearly the {kind}"
        if wanted is None
        else f"{wanted!r} is not one tier of labelled intervals"
    )
    raise InputError(f"{problem}. Set `tier` to a number or a name: {listing}.")


def _is_comments(tier: Tier, tiers: list[Tier]) -> bool:
    """`Notes` may be remarks, which are prose, or few beside what else is labelled."""
    labels = [one.label or "" for one in tier.segments]
    if all(one.hz or re.search(r"\d", one.label or "") for one in tier.segments):
        return False
    prose = sum(len(re.findall(r"[^\W\d_]{3,}", label)) > 1 for label in labels)
    most = max(sum(one.duration for one in other.segments) for other in tiers)
    is_sparse = len(labels) < FEW_NOTES and sum(one.duration for one in tier.segments) < most / 3
    return is_sparse or prose > len(labels) / 4


def _is_named_otherwise(tier: Tier, kind: SegmentKind) -> bool:
    """The only tier of a file is not its notes if it is called `syllables`."""
    return kind != "labels" and tier.name in set(TIER_NAMES) - {"labels"}


def _named_for(kind: SegmentKind, tiers: list[Tier]) -> list[Tier]:
    names = [
        [word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", t.name.lower())] for t in tiers
    ]
    for known in TIER_NAMES[kind].split():
        exact = [tier for tier, name in zip(tiers, names, strict=True) if name == [known]]
        if matches := exact or [t for t, name in zip(tiers, names, strict=True) if known in name]:
            return matches
    types = TYPES.get(kind, ())
    return [t for t in tiers if all(str(s.label).lower() in types for s in t.segments)]


def _with_attributes(segment: Segment, others: dict[str, Timeline]) -> Segment:
    """From each tier, the labels that cover most of the segment or lie mostly inside it."""
    attributes = dict(segment.attributes)
    for name, timeline in others.items():
        # A hair early, to take in a point on the segment's start.
        nearby = timeline.during(segment.start - 1e-6, segment.end)[:MOST_LABELS_KEPT]
        labels = [
            other.label or ""
            for other in nearby
            if not other.duration
            or overlap(other, segment) > min(other.duration, segment.duration) / 2
        ]
        if text := " ".join(filter(None, labels)):
            attributes[name] = text
    # JAMS has no room for a label beside a note's pitch.
    label = attributes.pop("label", None) if segment.hz and not segment.label else segment.label
    return replace(segment, label=label, attributes=attributes)
