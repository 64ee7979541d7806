import sys
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.client import DEFAULT_URL, Client, Token, Url
from app.cli.progress import progress_bar
from core.wording import counted

if TYPE_CHECKING:
    from core.formats.metadata import MetadataTable
    from core.pairing.plan import Plan


def import_folder(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    collection: Annotated[
        str | None,
        typer.Option(
            help="A name or an id. It is made if need be.", show_default="the folder's name"
        ),
    ] = None,
    metadata: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="A CSV or xlsx table.",
            show_default="the folder's own",
        ),
    ] = None,
    settings: Annotated[str, typer.Option(help="The analyses' settings, as JSON.")] = "{}",
    reading: Annotated[str, typer.Option(help="How to read ambiguous files, as JSON.")] = "{}",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the pairing, and send nothing.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Wait for the analyses.")] = True,
    url: Url = DEFAULT_URL,
    token: Token = "",
) -> None:
    """Send a folder of recordings and annotations to a server. A rerun adds only what is new."""
    from pydantic import TypeAdapter

    from app.cli.importer import Importer
    from core.formats import LARGEST_FILE, ReadOptions
    from core.formats.metadata import read_metadata
    from core.layers import LayerKind
    from core.pairing.folder import plan_folder
    from core.settings import Settings

    def load(path: PurePosixPath) -> bytes:
        progress("reading files", places[path] / len(places))
        with (folder / path).open("rb") as file:
            return file.read(LARGEST_FILE + 1)

    Settings.model_validate_json(settings)
    options = TypeAdapter(dict[LayerKind, ReadOptions]).validate_json(reading)
    client = None if dry_run else Client(url, token)
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not (metadata and path.samefile(metadata))
    )
    places = {PurePosixPath(path.relative_to(folder)): place for place, path in enumerate(files)}
    with progress_bar() as progress:
        found = plan_folder(places, load, options)
    plan, table = found.plan, found.metadata
    if metadata:
        names = [one.name for one in plan.recordings]
        table = read_metadata(metadata.read_bytes(), names, name=metadata.name)
        plan.remarks += table.notices
    if dry_run:
        _show(plan)
    if table:
        _describe(table, str(metadata or found.table))
    if client and plan.recordings:
        importer = Importer(client, folder, collection or folder.resolve().name, plan, settings)
        with progress_bar() as progress:
            importer.run(table.fields if table else {}, progress, wait=wait)
        summary = importer.summary
    else:
        layers = sum(len(one.layers) for one in plan.recordings)
        recordings = counted(len(plan.recordings), "recording")
        summary = f"Found {recordings} with {counted(layers, 'layer')}. Nothing was sent."
    for remark in [*plan.remarks, *_whose(plan), summary]:
        _say(remark)
    if plan.skipped and not dry_run:
        _say(f"Skipped {counted(len(plan.skipped), 'file')}. --dry-run says why.")
    for path, problem in sorted(plan.problems.items()):
        print(_printable(f"Problem with {path}: {problem}"), file=sys.stderr)
    raise typer.Exit(1 if plan.problems or not plan.recordings else 0)


def _whose(plan: "Plan") -> list[str]:
    later = (layers for one in plan.recordings for layers in one.batches()[1:])
    names = sorted({layer.annotator for layers in later for layer in layers if layer.annotator})
    return [
        f"The layers by {', '.join(names)} go into their own analyses. To use those in an export "
        "or a study, name the `annotator`."
    ] * bool(names)


def _describe(table: "MetadataTable", name: str) -> None:
    described = counted(len(table.fields), "recording")
    _say(f"{name} describes {described}, by its column {table.key!r}.")
    if rows := table.unmatched:
        _say(f"It has {counted(len(rows), 'row')} for no recording, such as {rows[0]!r}.")


def _show(plan: "Plan") -> None:
    for recording in plan.recordings:
        _say(recording.name)
        if recording.audio:
            _say(f"  {'audio':<11}{recording.audio.path}")
        for layer in sorted(
            recording.layers, key=lambda one: (one.annotator or "", one.kind != "pitch", one.kind)
        ):
            _say(
                f"  {layer.kind:<11}{layer.name.path}"
                + f"  by {layer.annotator}" * bool(layer.annotator)
            )
    for path, reason in sorted(plan.skipped.items()):
        _say(f"Skipped {path}: {reason}")


def _say(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
