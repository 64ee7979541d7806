"""Models as archives of NumPy arrays. They hold no pickles, so loading one runs no code."""

from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np


def pack(**arrays: Any) -> bytes:
    buffer = BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, Any]:
    with np.load(BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def bundled_file(name: str) -> bytes:
    return files("core").joinpath(f"models/{name}.npz").read_bytes()
