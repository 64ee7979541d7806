"""Compares singing styles (Li 4.4 and 4.5)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.catalogue import ResultKind
from core.errors import InputError
from core.progress import Progress, portion
from core.stats.contrasts import Contrasts, finding_tables
from core.stats.corpus import Outcome, Performance, Record, describe_units, groups_of, units_of
from core.stats.measurements import COMPARED, measure
from core.stats.requests import Comparison, Study


def compare(
    performances: Sequence[Performance], request: Comparison, progress: Progress
) -> Outcome:
    versions: dict[str | None, list[Performance]] = defaultdict(list)
    for one in performances:
        versions[one.annotator].append(one)
    main = versions.pop(None)
    share = 1 / (len(versions) + 1)
    outcome = _by_metadata(main, request, portion(progress, 0, share))
    repeats = {}
    for number, (annotator, own) in enumerate(sorted(versions.items()), 1):
        try:
            repeat = _by_metadata(
                own, request, portion(progress, number * share, (number + 1) * share)
            )
        except InputError as error:
            outcome.warnings.append(
                f"It could not be repeated on the analyses of {annotator}. {error}"
            )
        else:
            repeats[str(annotator)] = {
                finding["feature"]: finding for finding in repeat.result["findings"]
            }
    if request.per_annotator:
        _note_survivors(outcome, repeats)
    return outcome


def _by_metadata(
    performances: Sequence[Performance], request: Comparison, progress: Progress
) -> Outcome:
    groups = groups_of([one.metadata for one in performances], request.group_by)
    kept = [one for one, group in zip(performances, groups, strict=True) if group]
    names = list(filter(None, groups))
    outcome = contrast(kept, names, request, COMPARED, progress)
    outcome.methods = f"Recordings were grouped by {request.group_by}. {outcome.methods}"
    outcome.left_out[f"recordings without {request.group_by}"] = len(performances) - len(kept)
    outcome.warnings += _confounds(kept, names)
    return outcome


def contrast(
    performances: Sequence[Performance],
    groups: Sequence[str],
    request: Study,
    kinds: Sequence[ResultKind],
    progress: Progress,
) -> Outcome:
    units, unit_counts = units_of(performances, request.unit)
    found = measure(performances, kinds, portion(progress, 0, 0.7))
    progress("testing", 0.7)
    contrasts = Contrasts(performances, groups, units, found)
    findings, untested = contrasts.findings(request.alpha)
    cells, least = contrasts.cells, contrasts.verdicts.least_p
    repeated = len(np.unique(cells.units[cells.is_repeated]))
    sizes = {
        name: {"recordings": groups.count(name), "units": int((cells.groups == index).sum())}
        for index, name in enumerate(contrasts.names)
    }
    is_conclusive = least <= request.alpha and bool(findings)
    result: Record = {
        "findings": findings,
        "significant": sum(finding["significant"] for finding in findings),
        "conclusive": is_conclusive,
        "groups": sizes,
        "units": unit_counts | {"in_several_groups": repeated},
        "untested": untested,
        "counts": contrasts.counts(),
        "correlations": contrasts.correlations(),
    }
    counted = [
        {"family": one["family"], "group": group, "level": level, "count": count}
        for one in result["counts"]
        for group, levels in one["counts"].items()
        for level, count in levels.items()
    ]
    tables = finding_tables(findings + untested) | {
        "units": contrasts.unit_table(),
        "counts": counted,
        "correlations": result["correlations"],
    }
    methods = _methods(result, contrasts.verdicts.permutations, request.alpha)
    outcome = Outcome(result, methods, tables, contrasts.plots(findings or untested))
    outcome.left_out["feature values that are null"] = sum(
        int(np.isnan(one.values).sum()) for one in found.features.values()
    )
    if not is_conclusive:
        outcome.warnings.append(
            "There are too few independent units to conclude anything: no p can be below "
            f"{least:.2g}. Two groups need at least four singers each, or six who sing in both."
            if least > request.alpha
            else "No feature has values for enough units, so nothing can be concluded."
        )
    if unit_counts["recordings_without"]:
        outcome.warnings.append(
            f"{unit_counts['recordings_without']} recordings name no {request.unit}, and each "
            "counts as a unit of its own. If some share a singer, the verdicts are too confident."
        )
    return outcome


def _methods(result: Record, permutations: int, alpha: float) -> str:
    listing = ", ".join(
        f"{name} ({size['recordings']} recordings, {size['units']} units)"
        for name, size in result["groups"].items()
    )
    repeated = result["units"]["in_several_groups"]
    within = f", or within the unit for the {repeated} that are in several groups" * bool(repeated)
    return (
        f"The groups were {listing}. The independent units were {describe_units(result['units'])}. "
        "Each feature was reduced to one median for each unit and group, and each count to a share "
        f"or a rate. {len(result['findings'])} features were tested by an F ratio against "
        f"{permutations} permutations of the groups among the units{within}. The false-discovery "
        f"rate was estimated from the same permutations and held at {alpha:g}. Kolmogorov-Smirnov, "
        "chi-squared, ANOVA and Spearman figures pool all segments, and are descriptive."
    )


def _confounds(performances: Sequence[Performance], groups: Sequence[str]) -> list[str]:
    """A difference between tools would pass for one between styles."""
    uses: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for one, group in zip(performances, groups, strict=True):
        for kind in ("pitch", "elements", "notes", "ornaments"):
            method = one.methods.get(kind) or "supplied"
            uses[f"how their {kind} layers were made"][group][method] += 1
        uses["the version of Melograph that analysed them"][group][one.version] += 1
        uses["their settings"][group][repr(one.settings)] += 1
    warnings = []
    for what, by_group in uses.items():
        methods = sorted(set().union(*by_group.values()))
        shares = np.array(
            [[counts[m] / counts.total() for m in methods] for counts in by_group.values()]
        )
        if np.ptp(shares, axis=0).max() > 0:
            details = "; ".join(
                f"{group}: {', '.join(f'{n} {method}' for method, n in counts.items())}"
                for group, counts in by_group.items()
            )
            shown = "" if what == "their settings" else f" ({details})"
            warnings.append(
                f"The groups differ in {what}{shown}, which can pass for a difference in style."
            )
    return warnings


def _note_survivors(outcome: Outcome, repeats: dict[str, dict[str, Record]]) -> None:
    def direction(finding: Record) -> list[bool]:
        return [one["difference"] > 0 for one in finding["effects"]]

    rows = []
    for finding in outcome.result["findings"]:
        finding["annotators"] = {}
        for annotator, features in repeats.items():
            if again := features.get(finding["feature"]):
                survives = (
                    finding["significant"]
                    and again["significant"]
                    and direction(again) == direction(finding)
                )
                finding["annotators"][annotator] = {
                    "p": again["p"],
                    "q": again["q"],
                    "survives": survives,
                }
                rows.append(
                    {"feature": finding["feature"], "annotator": annotator}
                    | finding["annotators"][annotator]
                )
    outcome.tables["annotators"] = rows
    names = ", ".join(repeats) or "no other annotator"
    outcome.methods += f" The comparison was repeated on the analyses of {names}."
