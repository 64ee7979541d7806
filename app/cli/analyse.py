import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.progress import progress_bar
from core.errors import InputError

if TYPE_CHECKING:
    from core.analysis import Analysis

PITCH_SUFFIXES = {
    ".csv", ".tsv", ".txt", ".f0", ".lab", ".pitch", ".pitchtier", ".svl", ".sv", ".ton", ".jams",
    ".xlsx",
}  # fmt: skip


def _file(help: str) -> Any:
    return typer.Option(exists=True, dir_okay=False, help=help, show_default=False)


def analyse(
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help="Audio, video or a pitch track."),
    ] = None,
    pitch: Annotated[Path | None, _file("A pitch track, in place of tracking.")] = None,
    elements: Annotated[Path | None, _file("In place of the automatic elements.")] = None,
    notes: Annotated[Path | None, _file("In place of the automatic notes.")] = None,
    ornaments: Annotated[Path | None, _file("In place of the automatic ornaments.")] = None,
    detections: Annotated[Path | None, _file("In place of the automatic detections.")] = None,
    syllables: Annotated[Path | None, _file("Syllables to measure.")] = None,
    phonemes: Annotated[Path | None, _file("Trims syllables to their vowels.")] = None,
    exclusions: Annotated[Path | None, _file("Passages that count in nothing.")] = None,
    model: Annotated[Path | None, _file("An element model that a server has taught.")] = None,
    settings: Annotated[str, typer.Option(help="The analysis's settings, as JSON.")] = "{}",
    reading: Annotated[str, typer.Option(help="How to read ambiguous files, as JSON.")] = "{}",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write the JSON here.")
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw a .png or .svg here.")
    ] = None,
) -> None:
    """Analyse files without a server, and print the result as JSON."""
    # Loading numba makes many objects and no garbage.
    gc.set_threshold(50_000)
    from pydantic import TypeAdapter

    from core import pipeline
    from core.decoding import AudioFile
    from core.elements.models import model_from_bytes
    from core.formats import LARGEST_FILE, ReadOptions, read_layer
    from core.layers import LayerKind, Layers
    from core.settings import Settings

    if file and not pitch and file.suffix.lower() in PITCH_SUFFIXES:
        file, pitch = None, file
    paths: dict[LayerKind, Path | None] = {
        "pitch": pitch,
        "elements": elements,
        "notes": notes,
        "ornaments": ornaments,
        "detections": detections,
        "syllables": syllables,
        "phonemes": phonemes,
        "exclusions": exclusions,
    }
    _check_targets([file, model, *paths.values()], output, figure)
    chosen = Settings.model_validate_json(settings)
    taught = model_from_bytes(model.read_bytes()) if model else None
    options = TypeAdapter(dict[LayerKind, ReadOptions]).validate_json(reading)
    readings = {}
    for kind, path in paths.items():
        if path:
            with path.open("rb") as stream:
                readings[kind] = read_layer(
                    stream.read(LARGEST_FILE + 1), kind, name=path.name, options=options.get(kind)
                )
    contents: dict[str, Any] = {kind: found.content for kind, found in readings.items()}
    with progress_bar() as progress:
        audio = AudioFile(file) if file else None
        result = pipeline.analyse(
            audio, layers=Layers(**contents), settings=chosen, model=taught, progress=progress
        )

    result.notices.extend(notice for found in readings.values() for notice in found.notices)
    sources: dict[str, object] = {
        kind: _source(paths[kind]) | found.how for kind, found in readings.items()
    }
    document = result.to_json(sources={"audio": _source(file), **sources} if file else sources)
    if output:
        output.write_bytes(document)
    else:
        sys.stdout.buffer.write(document + b"\n")
    if figure:
        _draw(result, figure, title=(file or pitch or figure).stem)
    for notice in result.notices:
        print(notice, file=sys.stderr)


def _check_targets(inputs: list[Path | None], output: Path | None, figure: Path | None) -> None:
    if figure and figure.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"The figure's name must end in .png or .svg, unlike {figure.name}.")
    for target in filter(None, (output, figure)):
        if not target.parent.is_dir():
            raise InputError(f"There is no folder {target.parent} to write {target.name} in.")
        if target.exists() and any(path and target.samefile(path) for path in inputs):
            raise InputError(f"{target} is one of the inputs. Write the result elsewhere.")


def _source(path: Path | None) -> dict[str, object]:
    from hashlib import file_digest

    assert path
    with path.open("rb") as stream:
        return {"filename": path.name, "sha256": file_digest(stream, "sha256").hexdigest()}


def _draw(result: "Analysis", path: Path, title: str) -> None:
    from core.figures.contour import draw_contour

    image = draw_contour(
        result.pitch,
        result.results,
        start=0,
        end=result.summary.duration_seconds,
        title=title,
        image_format="svg" if path.suffix.lower() == ".svg" else "png",
    )
    path.write_bytes(image)
