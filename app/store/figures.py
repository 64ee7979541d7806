"""Figures are drawn when they are first asked for. All but excerpts are cached."""

from collections.abc import Callable
from hashlib import sha256

from app.store import Store, analyses, studies
from app.store.database import Session
from app.store.tables import Analysis, Recording, Study
from core import __version__
from core.catalogue import RESULT_KINDS
from core.figures import ImageFormat


def contour(
    store: Store,
    db: Session,
    recording: Recording,
    analysis: Analysis,
    image_format: ImageFormat,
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
    return _cached(store, recording.id, f"{analysis.id} {recording.name}", image_format, draw)


def of_study(store: Store, study: Study, name: str, image_format: ImageFormat) -> bytes:
    plot = studies.part(study, "plots", name)[name]

    def draw() -> bytes:
        from core.figures.studies import draw_plot

        return draw_plot(plot, image_format)

    return _cached(store, study.id, name, image_format, draw)


def _cached(
    store: Store, owner_id: str, key: str, image_format: ImageFormat, draw: Callable[[], bytes]
) -> bytes:
    name = sha256(f"{__version__} {key}".encode()).hexdigest()[:32]
    path = store.files.cached(owner_id, f"{name}.{image_format}")
    return store.files.ensure(path, lambda target: target.write_bytes(draw())).read_bytes()
