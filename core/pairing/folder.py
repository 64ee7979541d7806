"""The plan for a whole folder, with its table of metadata."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.errors import InputError
from core.formats import ReadOptions
from core.formats.metadata import MetadataTable, read_metadata
from core.layers import LayerKind
from core.pairing.contents import layers_in
from core.pairing.names import TABLES, Name
from core.pairing.plan import Plan, pair

PROSE = ("readme", "license", "licence", "lyric")


@dataclass(frozen=True)
class FolderPlan:
    plan: Plan
    table: PurePosixPath | None
    metadata: MetadataTable | None


def plan_folder(
    paths: Iterable[PurePosixPath],
    load: Callable[[PurePosixPath], bytes],
    reading: dict[LayerKind, ReadOptions],
) -> FolderPlan:
    """`load` is never asked for audio."""
    sounds, layers = [], []
    problems: dict[PurePosixPath, str] = {}
    skipped: dict[PurePosixPath, str] = {}
    files = list(map(Name, paths))
    stems = {name.path.stem.lower() for name in files if name.is_sound}
    for name in files:
        if any(part.startswith((".", "~$", "__MACOSX")) for part in name.path.parts):
            continue
        if name.is_sound:
            sounds.append(name)
        elif not name.is_annotation:
            skipped[name.path] = "It is neither audio nor an annotation."
        else:
            try:
                layers += layers_in(name.beside(stems), load(name.path), reading)
            except (InputError, OSError) as error:
                is_prose = any(word in name.path.stem.lower() for word in PROSE)
                (skipped if is_prose else problems)[name.path] = str(error)
    plan = pair(sounds, layers)
    plan.problems |= problems
    plan.skipped |= skipped
    names, tables = [recording.name for recording in plan.recordings], []
    for path in plan.problems:
        if Name(path).suffix in TABLES.split() and not Name(path).kind:
            with suppress(InputError, OSError):
                tables.append((path, read_metadata(load(path), names, name=path.name)))
    if len(tables) != 1:
        plan.problems |= {
            path: "It is one of several tables of metadata. Name the one to use."
            for path, _ in tables
        }
        return FolderPlan(plan, None, None)
    path, table = tables[0]
    del plan.problems[path]
    plan.remarks += table.notices
    return FolderPlan(plan, path, table)
