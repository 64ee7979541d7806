"""Compiles every kernel before the first real job. Run as a module, it fills numba's cache."""

from core.pipeline import analyse
from core.provenance import software
from core.search import melody
from core.settings import Settings
from core.synthesis import example


def warm_up() -> None:
    for tracker in ("auto", "melody"):
        analyse(example().sing(), settings=Settings.model_validate({"pitch": {"tracker": tracker}}))
    tune = melody.outline(example().track())
    melody.search(tune, [tune])
    software()


if __name__ == "__main__":
    warm_up()
