"""Results for other programs: one recording in their formats, or a collection as a table."""

from collections.abc import Iterator
from typing import Any, Literal

from sqlalchemy import select

from app.store import analyses, layers
from app.store.database import Session
from app.store.selection import Selected
from app.store.tables import Analysis, Recording, SegmentRow
from core.catalogue import FEATURES, RESULT_KINDS, ResultKind
from core.formats.writing import Annotated, with_pitches
from core.layers import PitchTrack, Segments
from core.summary import Summary
from core.tables import feature_columns, flatten, free_name, text_of

TableName = Literal[ResultKind, "recordings"]
SOURCE_COLUMNS = ("recording", "recording_id", "analysis_id")
SEGMENT_COLUMNS = {
    "index": int,
    "start": float,
    "end": float,
    "type": str,
    "label": str,
    "hz": float,
    "confidence": float,
}
BATCH = 2000


def annotated(db: Session, recording: Recording, analysis: Analysis) -> Annotated:
    pitch = analyses.pitch(db, analysis)
    segments: dict[str, Segments] = {
        kind: analyses.outline(db, analysis, kind) for kind in RESULT_KINDS if kind != "flags"
    }
    for kind, layer in analysis.supplied.items():
        if kind not in segments and not isinstance(content := layers.content_of(layer), PitchTrack):
            segments[kind] = content
    segments["notes"] = with_pitches(segments["notes"], pitch)
    rate = recording.audio["sample_rate"] if recording.audio else 44_100
    return Annotated(recording.name, recording.duration, pitch, segments, rate)


class Table:
    """A row for each segment of a kind, with its recording's metadata."""

    def __init__(self, db: Session, chosen: list[Selected], name: TableName) -> None:
        self._db, self._chosen, self._name = db, chosen, name
        classes = [Summary] if name == "recordings" else FEATURES[name].values()
        self._features = feature_columns(*classes)
        self._metadata = list(dict.fromkeys(key for one in chosen for key in one.recording.details))
        self._attributes = self._attribute_names()
        own = {} if name == "recordings" else {"annotator": str, **SEGMENT_COLUMNS}
        features = {column.name: column.kind for column in self._features}
        self.columns: dict[str, type] = dict.fromkeys(SOURCE_COLUMNS, str)
        for key in self._metadata:
            self.columns[free_name(key, "metadata", self.columns | own | features)] = str
        self.columns |= own
        for key in self._attributes:
            self.columns[free_name(key, "attribute", self.columns | features)] = str
        self.columns |= features

    def batches(self) -> Iterator[list[list[Any]]]:
        for one in self._chosen:
            recording, analysis = one.recording, one.analysis
            source: list[str | None] = [recording.name, recording.id, analysis.id]
            source += [text_of(recording.details.get(key)) for key in self._metadata]
            if self._name == "recordings":
                yield [source + flatten(analysis.summary, self._features)]
                continue
            layer = next((row for kind, row in analysis.layers.items() if kind == self._name), None)
            source.append(layer.author.name if layer and layer.author else None)
            columns = [*SEGMENT_COLUMNS, "attributes", "features"]
            for rows in self._rows(analysis, columns):
                yield [
                    [
                        *source,
                        *row[:-2],
                        *map(row[-2].get, self._attributes),
                        *flatten(row[-1], self._features),
                    ]
                    for row in rows
                ]

    def _rows(self, analysis: Analysis, columns: list[str]) -> Iterator[Any]:
        query = select(*(getattr(SegmentRow, column) for column in columns))
        query = query.where(SegmentRow.analysis_id == analysis.id, SegmentRow.kind == self._name)
        result = self._db.connection().execute(
            query.order_by(SegmentRow.index).execution_options(yield_per=BATCH)
        )
        return result.partitions()

    def _attribute_names(self) -> list[str]:
        names: dict[str, str] = {}
        for one in self._chosen:
            if self._name in one.analysis.supplied:
                for rows in self._rows(one.analysis, ["attributes"]):
                    for (attributes,) in rows:
                        names |= attributes
        return list(names)
