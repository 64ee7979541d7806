"""Figures, drawn without any global state so that a server can draw them."""

from typing import Literal

ImageFormat = Literal["png", "svg"]
