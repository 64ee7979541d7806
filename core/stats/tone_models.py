"""The mixed models of a tone study (Li, equations 5.1 to 5.4)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from core.errors import InputError
from core.progress import Progress
from core.stats.corpus import (
    Record,
    plot,
)
from core.stats.design import MOST_LEVELS, parse_formula
from core.stats.factors import Factors
from core.stats.inference import false_discovery
from core.stats.mixed import fit_mixed
from core.stats.requests import Tones


def fit_models(factors: Factors, request: Tones, progress: Progress) -> list[Record]:
    random = [factors[request.unit], factors["syllable"]]
    others = [factors[name] for name in request.factors]
    slope, step, tone = factors["dct_1"], factors["tone_step"], factors["tone"]
    curvature, turn = factors["dct_2"], factors["tone_contour"]
    plans: dict[str, Callable[[], Record]] = {
        "slope by tone step (5.1)": partial(fit_mixed, slope, [step], random),
        "curvature by tone contour (5.2)": partial(fit_mixed, curvature, [turn], random),
    }
    if others:
        plans["slope by all factors (5.3)"] = partial(fit_mixed, slope, [step, *others], random)
        for level in tone.levels(np.flatnonzero(tone.is_known))[:MOST_LEVELS]:
            within = partial(fit_mixed, slope, others, random, tone.values == level)
            plans[f"slope within tone {level} (5.4)"] = within
    if request.formula:
        response, fixed, groups = parse_formula(request.formula, factors.known)
        if not factors[response].is_continuous:
            raise InputError(
                f"The formula's response must be a number, such as dct_1, unlike {response!r}."
            )
        terms, intercepts = ([factors[name] for name in names] for names in (fixed, groups))
        plans["own formula"] = partial(fit_mixed, factors[response], terms, intercepts)
    models = []
    for number, (name, fit) in enumerate(plans.items()):
        progress("fitting models", number / len(plans))
        models.append({"name": name} | fit())
    return models


def _term_name(model: Record, term: Record) -> str:
    return f"{model['formula'].split()[0]}: {term['factor']} {term['level'] or ''}".strip()


def findings_of(models: list[Record], alpha: float) -> list[Record]:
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


def forest_plot(models: list[Record]) -> Record:
    panels = [
        {"title": model["name"], "terms": model["terms"][1:41]}
        for model in models
        if len(model["terms"]) > 1
    ]
    return plot("forest", panels, "Estimates against the reference level, with 95% intervals.")


def warnings_of(models: list[Record]) -> list[str]:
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
