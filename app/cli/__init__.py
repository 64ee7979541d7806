"""The `melograph` command. Each subcommand imports what it needs itself, to start quickly."""

import atexit
import gc
import os
import sys

import typer
from pydantic import ValidationError

from app.cli import analyse, import_folder, people, serve, upkeep
from core import __version__
from core.errors import InputError, explain

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
cli.command()(serve.serve)
cli.command()(serve.worker)
cli.command()(analyse.analyse)
cli.command("import")(import_folder.import_folder)
for _command in (upkeep.token, upkeep.backup, upkeep.restore, upkeep.check):
    cli.command()(_command)
for _name in ("users", "tokens", "collections", "members"):
    cli.add_typer(getattr(people, _name), name=_name)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@cli.callback()
def melograph(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True),
) -> None:
    """Measure how people sing."""


def main() -> None:
    # Work is spread over processes, and idle BLAS threads only spin.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # The last collection would spend a fifth of a short command on memory that is about to go.
    atexit.register(gc.freeze)
    try:
        cli()
    except ValidationError as error:
        sys.exit("\n".join(": ".join(filter(None, explain(fault))) for fault in error.errors()))
    except (InputError, OSError) as error:
        sys.exit(str(error))
