"""A study as one HTML page that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from itertools import chain
from typing import Any

from jinja2 import Environment, PackageLoader, Template

from core.stats.corpus import Record

SHOWN = (
    "pairs",
    "phrases",
    "sharing",
    "accuracy",
    "passages",
    "trackers",
    "ratios",
    "peaks",
    "drift",
    "clusters",
    "points",
    "neighbours",
    "shapes",
    "elements",
    "terms",
    "scores",
    "annotators",
    "correlations",
)
"""The tables that a reader wants on the page. The others are data."""
MOST_ROWS = 120
HIDDEN = ("recording", "analysis", "neighbour_id")


def report(
    study: Record,
    tables: Mapping[str, list[Record]],
    plots: Mapping[str, Record],
    svgs: Mapping[str, bytes],
) -> str:
    figures = [
        {
            "caption": plot["caption"],
            "name": name,
            "svg": b64encode(svgs[name]).decode(),
        }
        for name, plot in plots.items()
    ]
    shown = {
        name: {
            "columns": [key for key in dict.fromkeys(chain(*rows)) if key not in HIDDEN],
            "rows": rows[:MOST_ROWS],
            "total": len(rows),
        }
        for name in SHOWN
        if (rows := tables.get(name)) and not (name == "pairs" and study["kind"] == "tone_pairs")
    }
    return _template().render(study=study, result=study["result"], figures=figures, tables=shown)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return format(value, ".0f" if abs(value) >= 1000 else ".2f" if abs(value) >= 10 else ".3g")
    return "–" if value is None else value


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("core.stats", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["n"] = _number
    return environment.get_template("report.html")
