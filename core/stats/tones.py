"""How lexical tone shapes sung syllables (Li 5)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.progress import Progress, portion
from core.shape import POINTS
from core.stats.corpus import (
    Outcome,
    Performance,
    Record,
    canonical,
    describe_units,
    unified,
    units_of,
    value_of,
)
from core.stats.design import MOST_LEVELS, Factor, parse_formula
from core.stats.inference import false_discovery
from core.stats.mixed import fit_mixed
from core.stats.requests import Tones
from core.stats.syllables import (
    INTERVALS,
    Syllable,
    add_intervals,
    syllables_of,
    tone_shape,
    tone_table,
)
from core.syllables.measures import SyllableFeatures
from core.tables import feature_columns, flatten

RESPONSES = [
    c
    for c in feature_columns(SyllableFeatures)
    if c.kind is float and c.feature != "contour_semitones"
]
ORDERS = {
    "tone_step": [str(step) for step in range(-4, 5)],
    "tone_contour": ["simple"],
    "pmi": INTERVALS,
    "smi": INTERVALS,
}
MOST_CURVES = 8


def tones(performances: Sequence[Performance], request: Tones, progress: Progress) -> Outcome:
    found, left_out = syllables_of(performances, request, portion(progress, 0, 0.3))
    for own in found:
        add_intervals(own, request.longest_gap)
    everything = [syllable for own in found for syllable in own]
    syllables = [one for one in everything if one.tone and one.features["dct"]]
    left_out["syllables without a tone"] = sum(not one.tone for one in everything)
    left_out["syllables without a contour"] = sum(bool(one.tone) for one in everything) - len(
        syllables
    )
    if not syllables:
        raise InputError("No syllable that has a tone also has enough pitch for a contour.")
    system, table = tone_table(request.tone_system, {str(one.tone) for one in syllables})
    for one in syllables:
        step, contour = tone_shape(table[one.tone]) if one.tone in table else (None, None)
        one.fields |= {"tone": one.tone, "tone_step": step, "tone_contour": contour}
    left_out["syllables whose tone has no Chao numerals, in the overall models"] = sum(
        one.tone not in table for one in syllables
    )

    factors = Factors(syllables, request)
    contours = _contours(syllables, factors, request.split_by, table)
    models = _models(factors, request, portion(progress, 0.3, 1))
    findings = _findings(models, request.alpha)
    units = units_of([own[0].performance for own in found], request.unit)[1]
    used = ", ".join(f"{tone} = {numerals}" for tone, numerals in sorted(table.items()))
    methods = (
        f"{len(syllables)} syllables were trimmed to their voiced span or vowel, centred on their "
        "median pitch, resampled to 100 points and described by an orthonormal type II DCT. Tones "
        f"followed the table {system} ({used}). Melodic intervals were taken between the median "
        "pitches of neighbouring syllables, unless a file gave them. Linear mixed models were "
        "fitted by REML with crossed random intercepts for the syllable and for "
        f"{describe_units(units)}: "
        f"{'; '.join(dict.fromkeys(model['formula'] for model in models))}. P-values use "
        "Satterthwaite's degrees of freedom, and the false-discovery rate over all terms was held "
        f"at {request.alpha:g} (Benjamini and Hochberg)."
    )
    result = {
        "findings": findings,
        "significant": sum(f["significant"] for f in findings),
        "tone_system": system,
        "units": units,
        "contours": contours,
        "models": models,
    }
    tables = {
        "terms": [{"model": model["name"]} | term for model in models for term in model["terms"]],
        "contours": [
            {
                "tone": one["tone"],
                "level": one["level"],
                "point": i,
                "mean": one["mean"][i],
                "sd": one["sd"][i],
            }
            for one in contours
            for i in range(POINTS)
        ],
        "syllables": [
            {"start": one.start, "end": one.end}
            | {name: value_of(one.fields, name) for name in factors.fields}
            | dict(zip((c.name for c in RESPONSES), flatten(one.features, RESPONSES), strict=True))
            for one in syllables
        ],
    }
    return Outcome(result, methods, tables, _plots(contours, models), _warnings(models), left_out)


class Factors:
    """Every name that a request may use, as a column of the syllables."""

    def __init__(self, syllables: Sequence[Syllable], request: Tones) -> None:
        self._syllables = syllables
        self._continuous = {name.casefold() for name in request.continuous}
        self._references = {
            name.casefold(): canonical(str(level)) for name, level in request.references.items()
        }
        self.fields = list(dict.fromkeys(name for one in syllables for name in one.fields))
        values = np.array([flatten(one.features, RESPONSES) for one in syllables], np.float64)
        self.known: dict[str, Factor | None] = dict.fromkeys(self.fields)
        self.known |= {
            column.name: Factor(column.name, values[:, i]) for i, column in enumerate(RESPONSES)
        }
        for name in (*request.references, *request.continuous):
            self[name]

    def __getitem__(self, asked: str) -> Factor:
        name = asked.casefold()
        if name not in self.known:
            raise InputError(
                f"The syllables have no field {asked!r}. They have: {', '.join(self.known)}."
            )
        factor = self.known[name] = self.known[name] or self._make(name)
        return factor

    def _make(self, name: str) -> Factor:
        texts = unified(value_of(one.fields, name) for one in self._syllables)
        if name in self._continuous:
            try:
                numbers = np.array(
                    [text.replace(",", ".") if text else "nan" for text in texts], np.float64
                )
            except ValueError as error:
                raise InputError(f"{name!r} cannot be continuous: {error}.") from error
            return Factor(name, np.where(np.isfinite(numbers), numbers, np.nan))
        factor = Factor(name, np.array(texts, object), order=ORDERS.get(name, ()))
        if name not in self._references:
            return factor
        levels = {canonical(text): text for text in texts if text}
        if self._references[name] not in levels:
            raise InputError(
                f"{name!r} has no such reference level. It has: "
                f"{', '.join(sorted(levels.values())[:MOST_LEVELS])}."
            )
        return replace(factor, reference=levels[self._references[name]])


def _models(factors: Factors, request: Tones, progress: Progress) -> list[Record]:
    random = [factors[request.unit], factors["syllable"]]
    others = [factors[name] for name in request.factors]
    slope, step, tone = factors["dct_1"], factors["tone_step"], factors["tone"]
    plans: list[tuple[str, Factor, list[Factor], list[Factor], np.ndarray | None]] = [
        ("slope by tone step (5.1)", slope, [step], random, None),
        (
            "curvature by tone contour (5.2)",
            factors["dct_2"],
            [factors["tone_contour"]],
            random,
            None,
        ),
    ]
    if others:
        plans.append(("slope by all factors (5.3)", slope, [step, *others], random, None))
        levels = tone.levels(np.flatnonzero(tone.is_known))[:MOST_LEVELS]
        plans += [
            (f"slope within tone {level} (5.4)", slope, others, random, tone.values == level)
            for level in levels
        ]
    if request.formula:
        response, fixed, groups = parse_formula(request.formula, factors.known)
        if not factors[response].is_continuous:
            raise InputError(
                f"The formula's response must be a number, such as dct_1, unlike {response!r}."
            )
        plans.append(
            (
                "own formula",
                factors[response],
                [factors[n] for n in fixed],
                [factors[n] for n in groups],
                None,
            )
        )
    models = []
    for number, (name, *arguments) in enumerate(plans):
        progress("fitting models", number / len(plans))
        models.append({"name": name} | fit_mixed(*arguments))  # type: ignore[arg-type]
    return models


def _term_name(model: Record, term: Record) -> str:
    return f"{model['formula'].split()[0]}: {term['factor']} {term['level'] or ''}".strip()


def _findings(models: list[Record], alpha: float) -> list[Record]:
    findings = [
        {
            "feature": _term_name(model, term),
            "model": model["name"],
            "reference": model["references"].get(term["factor"]),
        }
        | term
        for model in models
        for term in model["terms"][1:]
        if model["converged"] and not np.isnan(term["p"])
    ]
    for finding, q in zip(
        findings, false_discovery(np.array([f["p"] for f in findings])).tolist(), strict=True
    ):
        finding |= {"q": q, "significant": q <= alpha}
    return sorted(findings, key=lambda finding: finding["p"])


def _contours(
    syllables: Sequence[Syllable], factors: Factors, split_by: str | None, table: dict[str, str]
) -> list[Record]:
    points = np.array([one.features["contour_semitones"] for one in syllables])
    tone, split = factors["tone"], factors[split_by] if split_by else None
    if split and (split.is_continuous or len(split.levels(np.arange(len(points)))) > MOST_LEVELS):
        raise InputError(f"{split.name!r} has too many values to split by.")
    contours = []
    for name in tone.levels(np.arange(len(points))):
        rows = np.flatnonzero(tone.values == name)
        parts = {None: rows} | (
            {level: rows[split.values[rows] == level] for level in split.levels(rows)}
            if split
            else {}
        )
        for level, own in parts.items():
            mean = points[own].mean(axis=0)
            nearest = syllables[own[np.abs(points[own] - mean).sum(axis=1).argmin()]]
            contours.append(
                {
                    "tone": name,
                    "chao": table.get(name),
                    "level": level,
                    "n": len(own),
                    "linear_change_semitones": float(
                        np.polyfit(np.linspace(0, 1, POINTS), mean, 1)[0]
                    ),
                    "typical": nearest.performance.passage(nearest.start, nearest.end),
                    "mean": mean.tolist(),
                    "sd": points[own].std(axis=0, ddof=1).tolist()
                    if len(own) > 1
                    else [None] * POINTS,
                }
            )
    return contours


def _plots(contours: list[Record], models: list[Record]) -> dict[str, Record]:
    levels = sorted({one["level"] for one in contours} - {None})
    panels = [
        {
            "title": f"tone {whole['tone']}"
            + f" /{whole['chao']}/" * (whole["chao"] not in (None, whole["tone"])),
            "note": f"n = {whole['n']}, change {whole['linear_change_semitones']:+.2f}",
            "colours": {level: index for index, level in enumerate(levels)},
            "band": {"mean": whole["mean"], "sd": whole["sd"]},
            "curves": {
                one["level"]: one["mean"]
                for one in [c for c in contours if c["tone"] == whole["tone"] and c["level"]][
                    :MOST_CURVES
                ]
            },
        }
        for whole in contours
        if whole["level"] is None
    ]
    forests = [
        {"title": model["name"], "terms": model["terms"][1:41]}
        for model in models
        if len(model["terms"]) > 1
    ]
    plots = {
        "contours": {
            "kind": "curves",
            "panels": panels,
            "caption": "Mean pitch less its median, with one standard deviation.",
        },
        "models": {
            "kind": "forest",
            "panels": forests,
            "caption": "Estimates against the reference level, with 95% intervals.",
        },
    }
    return {name: plot for name, plot in plots.items() if plot["panels"]}


def _warnings(models: list[Record]) -> list[str]:
    warnings = []
    for model in models:
        if not model["converged"]:
            warnings.append(
                f"The model {model['name']!r} gives no findings. "
                f"{model.get('problem', 'It did not converge.')}"
            )
        elif dropped := [
            " ".join(filter(None, [one["factor"], one["level"]])) for one in model["dropped"]
        ]:
            warnings.append(f"The model {model['name']!r} dropped {', '.join(dropped)}.")
    return warnings
