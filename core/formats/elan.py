"""ELAN's annotation files (.eaf)."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from core.errors import InputError
from core.formats import xml
from core.formats.reading import Reading, Source
from core.formats.tiers import Tier, read_tiers
from core.formats.writing import Annotated, tiers_of
from core.layers import Segment

Span = tuple[float, float]


@dataclass
class Annotation:
    fields: dict[str, str]
    text: str = ""


class Document:
    """Collects what the parser finds. Times are in milliseconds."""

    def __init__(self) -> None:
        self.slots: dict[str, float] = {}
        self.tiers: list[tuple[str, list[Annotation]]] = []
        self.origins: list[tuple[bool, float]] = []
        self._in_value = False

    def start(self, tag: str, fields: dict[str, str]) -> None:
        self._in_value = tag == "ANNOTATION_VALUE"
        if tag == "TIME_SLOT" and "TIME_VALUE" in fields:
            self.slots[fields["TIME_SLOT_ID"]] = float(fields["TIME_VALUE"])
        elif tag == "TIER":
            self.tiers.append((fields["TIER_ID"], []))
        elif tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            self.tiers[-1][1].append(Annotation(fields))
        elif tag == "MEDIA_DESCRIPTOR":
            is_audio = fields.get("MIME_TYPE", "").startswith("audio")
            self.origins.append((is_audio, float(fields.get("TIME_ORIGIN", 0))))
        elif tag == "HEADER" and fields.get("TIME_UNITS", "milliseconds") != "milliseconds":
            raise InputError(f"Its times are in {fields['TIME_UNITS'][:40]}, not in milliseconds.")

    def end(self, _: str) -> None:
        self._in_value = False

    def text(self, text: str) -> None:
        if self._in_value:
            self.tiers[-1][1][-1].text += text


def recognises(source: Source) -> bool:
    return source.head.startswith(b"<")


def read(source: Source) -> Reading:
    document = Document()
    xml.parse(source.data, document.start, document.end, document.text)
    if not document.tiers:
        raise InputError("It is XML, but holds neither ELAN's tiers nor Sonic Visualiser's layers.")
    if source.kind == "pitch":
        raise InputError("It is an ELAN file, which holds labels and no pitch track.")
    spans, estimated = _spans(document)
    # ELAN's zero lies this far into the media file. The audio's counts, if there are several.
    origin = max(document.origins, key=lambda media: media[0], default=(True, 0.0))[1]
    tiers = [
        Tier(
            name.strip(),
            [
                Segment(
                    (span[0] + origin) / 1000,
                    (span[1] + origin) / 1000,
                    label=one.text.strip() or None,
                )
                for one in annotations
                if (span := spans.get(one.fields.get("ANNOTATION_ID", "")))
            ],
        )
        for name, annotations in document.tiers
    ]
    reading = read_tiers(tiers, source.kind, source.options)
    ids = [
        a.fields.get("ANNOTATION_ID")
        for n, found in document.tiers
        if n.strip() == reading.how["tier"]
        for a in found
    ]
    remarks = {
        "have no times of their own. As in ELAN, they share their parent's evenly": len(
            estimated.intersection(ids)
        ),
        "have no times at all, and were left out": len(set(ids) - spans.keys()),
    }
    notices = [f"{number} annotations {remark}." for remark, number in remarks.items() if number]
    return Reading(
        reading.content, reading.how | {"time_origin": origin / 1000}, reading.notices + notices
    )


def _spans(document: Document) -> tuple[dict[str, Span], set[str]]:
    """The span of each annotation by its id, and the ids of those whose times are estimates."""
    spans: dict[str, Span] = {}
    estimated: set[str] = set()
    slots = dict(document.slots)
    # A tier may stand before its parent, whose times it needs.
    for _ in range(5):
        known = len(spans)
        for _, annotations in document.tiers:
            waiting = [a.fields for a in annotations if a.fields.get("ANNOTATION_ID") not in spans]
            _fill_slots([a for a in waiting if "TIME_SLOT_REF1" in a], slots)
            children = defaultdict(list)
            for fields in waiting:
                name, edges = fields.get("ANNOTATION_ID", ""), _slots_of(fields)
                if edges[0] in slots and edges[1] in slots:
                    spans[name] = slots[edges[0]], slots[edges[1]]
                    if not all(edge in document.slots for edge in edges):
                        estimated.add(name)
                elif fields.get("ANNOTATION_REF") in spans:
                    children[fields["ANNOTATION_REF"]].append(fields)
            for parent, siblings in children.items():
                start = spans[parent][0]
                step = (spans[parent][1] - spans[parent][0]) / len(siblings)
                for place, name in enumerate(_in_order(siblings)):
                    spans[name] = start + place * step, start + (place + 1) * step
                    if len(siblings) > 1 or parent in estimated:
                        estimated.add(name)
        if len(spans) == known:
            break
    return spans, estimated


def _slots_of(fields: dict[str, str]) -> tuple[str, str]:
    return fields.get("TIME_SLOT_REF1", ""), fields.get("TIME_SLOT_REF2", "")


def _fill_slots(annotations: list[dict[str, str]], slots: dict[str, float]) -> None:
    """Space the slots that have no time evenly between the nearest that have one."""
    following = dict(map(_slots_of, annotations))
    for first in [slot for slot in following if slot in slots]:
        chain = [following.pop(first)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in slots:
            step = (slots[chain[-1]] - slots[first]) / len(chain)
            slots |= {slot: slots[first] + place * step for place, slot in enumerate(chain[:-1], 1)}


def _in_order(siblings: list[dict[str, str]]) -> list[str]:
    after = {one.get("PREVIOUS_ANNOTATION"): one.get("ANNOTATION_ID", "") for one in siblings}
    names: list[str] = []
    while (previous := names[-1] if names else None) in after:
        names.append(after.pop(previous))
    return (
        names if len(names) == len(siblings) else [one.get("ANNOTATION_ID", "") for one in siblings]
    )


def write(recording: Annotated) -> bytes:
    slots, tiers, numbers = [], [], count(1)
    for name, segments in tiers_of(recording):
        tiers.append(f'  <TIER LINGUISTIC_TYPE_REF="default-lt" TIER_ID={xml.attribute(name)}>')
        for segment in segments:
            n, start = next(numbers), round(segment.start * 1000)
            slots += [
                (start, f"ts{2 * n - 1}"),
                (max(round(segment.end * 1000), start + 1), f"ts{2 * n}"),
            ]
            tiers.append(
                f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" '
                f'TIME_SLOT_REF1="ts{2 * n - 1}" TIME_SLOT_REF2="ts{2 * n}"><ANNOTATION_VALUE>'
                f"{xml.content(segment.label or '')}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"
                "</ANNOTATION>"
            )
        tiers.append("  </TIER>")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<ANNOTATION_DOCUMENT AUTHOR="" DATE="{datetime.now(UTC).isoformat("T", "seconds")}" '
        'FORMAT="2.8" VERSION="2.8" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv2.8.xsd">',
        '  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/>\n  <TIME_ORDER>',
        *(
            f'    <TIME_SLOT TIME_SLOT_ID="{name}" TIME_VALUE="{time}"/>'
            for time, name in sorted(slots)
        ),
        "  </TIME_ORDER>",
        *tiers,
        '  <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="default-lt" '
        'TIME_ALIGNABLE="true"/>\n</ANNOTATION_DOCUMENT>\n',
    ]
    return "\n".join(lines).encode()
