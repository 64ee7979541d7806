"""Figures are drawn when they are first asked for. Those of whole recordings are cached."""

from hashlib import sha256
from typing import Literal

from app.store import Store, analyses
from app.store.database import Session
from app.store.tables import Analysis, Recording
from core import __version__
from core.catalogue import RESULT_KINDS


def contour(
    store: Store,
    db: Session,
    recording: Recording,
    analysis: Analysis,
    image_format: Literal["png", "svg"],
    start: float | None,
    end: float | None,
) -> bytes:
    def draw() -> bytes:
        from core.figures.contour import draw_contour  # Matplotlib is slow to load.

        return draw_contour(
            analyses.pitch(db, analysis),
            {kind: analyses.outline(db, analysis, kind) for kind in RESULT_KINDS},
            start=start or 0.0,
            end=end or recording.duration,
            title=recording.name,
            image_format=image_format,
        )

    if start or end:
        return draw()
    key = sha256(f"{__version__} {analysis.id} {recording.name}".encode()).hexdigest()[:32]
    path = store.files.cached(recording.id, f"{key}.{image_format}")
    return store.files.ensure(path, lambda target: target.write_bytes(draw())).read_bytes()
