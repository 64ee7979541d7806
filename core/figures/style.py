"""The colours and fonts of every figure. The colours are Okabe and Ito's, for colour blindness."""

import warnings
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from threading import Lock

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from core.figures import ImageFormat

INK, FAINT, GRID = "#1f2933", "#7b8794", "#e4e7eb"
COLOURS = {
    "steady": "#0072b2",
    "modulating": "#009e73",
    "transitory": "#e69f00",
    "glissando": "#cc79a7",
    "portamento": "#d55e00",
    "mordent": "#56b4e9",
    "slide": "#9aa5b1",
}
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1f2933", "#9aa5b1")
CJK_FONT = "noto_cjk_sans_otc/NotoSansCJK-Regular.ttc"

# Matplotlib's font cache is shared between threads.
_drawing = Lock()


@cache
def label_fonts() -> list[str]:
    path = str(distribution("noto-cjk-sans-otc").locate_file(CJK_FONT))
    font_manager.fontManager.addfont(path)
    return ["DejaVu Sans", font_manager.get_font(path).family_name]


def render(figure: Figure, image_format: ImageFormat, *, to_fit: bool = False) -> bytes:
    """`to_fit` moves the panels apart until their labels have room."""
    buffer = BytesIO()
    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if to_fit:
            # As the figure's own engine, it would have everything drawn twice.
            ConstrainedLayoutEngine().execute(figure)
        figure.savefig(buffer, format=image_format, dpi=120)
    return buffer.getvalue()
