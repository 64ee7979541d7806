"""What must be recorded for an analysis to be repeated."""

import platform
from functools import cache
from hashlib import sha256
from importlib.metadata import version

from core import __version__
from core.elements.hmm import UnitHmm
from core.elements.models import ElementModel
from core.layers import TYPES, LayerKind, Layers, PitchTrack
from core.settings import METHODS, Method, Settings
from core.weights import bundled_file

LIBRARIES = ("numpy", "numba", "soxr", "soundfile", "av", "librosa")


def methods_used(
    layers: Layers, settings: Settings, taught: ElementModel | None, pitch: PitchTrack
) -> dict[LayerKind, str]:
    """The algorithm behind each layer that the pipeline makes itself."""
    models: dict[str, str] = {name: model_name(name) for name in METHODS}
    chosen = settings.elements.model
    if taught:
        method: Method = "pcu-hmm" if isinstance(taught, UnitHmm) else "context"
        models[method], chosen = f"taught-{method}@{_digest(taught.to_bytes())}", method
    presets = [getattr(settings.detections, name) for name in TYPES["detections"]]
    detectors = {models["context" if name == "context" else "pcu-hmm"] for name in presets}
    methods: dict[LayerKind, str] = {
        "pitch": model_name("melody") if pitch.tracker == "melody" else str(pitch.tracker),
        "elements": models[chosen],
        "notes": model_name("onsets") if settings.notes.method == "onsets" else "pitch-hmm",
        "ornaments": "rules",
        "detections": " ".join(sorted(detectors)),
    }
    return {kind: name for kind, name in methods.items() if getattr(layers, kind) is None}


@cache
def model_name(name: str) -> str:
    """A bundled model's name, with the start of its file's hash."""
    return f"{name}@{_digest(bundled_file(name))}"


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


@cache
def software() -> dict[str, str]:
    versions = {name: version(name) for name in LIBRARIES}
    return {"melograph": __version__, "python": platform.python_version(), **versions}
