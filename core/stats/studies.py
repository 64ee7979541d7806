"""Runs any kind of study, and says what its inputs were."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from core import __version__
from core.progress import Progress, unreported
from core.settings import Settings
from core.stats.agreement import agreement
from core.stats.comparison import compare
from core.stats.corpus import Outcome, Performance
from core.stats.imitation import imitation
from core.stats.intonation import intonation
from core.stats.requests import Request
from core.stats.style_map import style_map
from core.stats.tone_pairs import tone_pairs
from core.stats.tones import tones
from core.stats.trackers import compare_trackers

KINDS: dict[str, Callable[[Sequence[Performance], Any, Progress], Outcome]] = {
    "comparison": compare,
    "agreement": agreement,
    "tones": tones,
    "tone_pairs": tone_pairs,
    "trackers": compare_trackers,
    "imitation": imitation,
    "intonation": intonation,
    "style_map": style_map,
}
STEPS = ("pitch", "elements", "notes", "ornaments")


def run_study(
    performances: Sequence[Performance], request: Request, progress: Progress = unreported
) -> Outcome:
    """The result gains the warnings, what was left out, and the whole methods paragraph."""
    outcome = KINDS[request.kind](performances, request, progress)
    main = [one for one in performances if one.annotator is None] or performances
    automatic = {
        kind: sum(bool(one.methods.get(kind)) for one in main) / len(main) for kind in STEPS
    }
    outcome.methods = f"{_provenance(main)} {outcome.methods}"
    outcome.result |= {
        "warnings": outcome.warnings,
        "left_out": dict(+outcome.left_out),
        "automatic_share": automatic,
        "methods": outcome.methods,
    }
    outcome.tables = {name: rows for name, rows in outcome.tables.items() if rows}
    outcome.plots = {name: plot for name, plot in outcome.plots.items() if plot["panels"]}
    return outcome


def _provenance(performances: Sequence[Performance]) -> str:
    total, steps = len(performances), []
    for kind in STEPS:
        uses = Counter(one.methods.get(kind) for one in performances)
        shares = [
            f"{f'computed by {name}' if name else 'supplied or corrected'} in {count / total:.0%}"
            for name, count in uses.most_common()
        ]
        steps.append(f"{kind} {' and '.join(shares)}")
    defaults = Settings().model_dump()
    changed = Counter(
        f"{section}.{name} = {value}"
        for one in performances
        for section, values in one.settings.items()
        for name, value in values.items()
        if defaults.get(section, {}).get(name) != value
    )
    settings = ", ".join(f"{setting} (in {count})" for setting, count in sorted(changed.items()))
    versions = Counter(one.version for one in performances)
    made = ", ".join(f"{version} (in {count})" for version, count in sorted(versions.items()))
    older = (
        "" if set(versions) == {__version__} else f" The analyses were made by Melograph {made}."
    )
    return (
        f"The study used {total} analyses and Melograph {__version__}, with {'; '.join(steps)}."
        f"{older} "
        f"Settings were the defaults{f', except {settings}' if settings else ''}."
    )
