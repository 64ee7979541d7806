"""Logistic models of the direction within a pair of syllables, cross-validated by recording."""

from collections.abc import Callable

import numpy as np

from core.elements.labels import folds_of
from core.progress import Progress
from core.stats import sax
from core.stats.corpus import Record
from core.stats.design import Design, Factor, design
from core.stats.logistic import fit_logistic, probabilities
from core.stats.mixed import fit_with_mixedlm, term_records
from core.units import Floats, Integers

DIALECTS = ("beijing", "huguang")
FOLDS, FEWEST_PAIRS = 10, 40
Fitted = tuple[Record, Callable[[np.ndarray], Integers]]
"""A model's report, and its prediction for some rows."""


def fit_models(pairs: list[Record], pair_type: str, progress: Progress) -> list[Record]:
    numbers = ["duration_first", "duration_second", "distance"]
    compound = [*(f"{pair_type}_{dialect}" for dialect in DIALECTS), "tone_combination", *numbers]
    moving = [pair for pair in pairs if pair[pair_type] != "level"]
    plans = {
        "multinomial": (pairs, ["tone_first", "tone_second", *numbers]),
        "binary": (moving, compound),
        "mixed": (moving, compound),
    }
    models = []
    for number, (name, (own, names)) in enumerate(plans.items()):
        recordings = np.unique([pair["recording"] for pair in own], return_inverse=True)[1]
        classes = np.array([sax.RELATIONS.index(pair[pair_type]) for pair in own])
        if len(own) < FEWEST_PAIRS // 2 or not recordings.any() or not np.ptp(classes):
            continue
        factors = [
            Factor(key, np.array([pair[key] for pair in own], float if key in numbers else object))
            for key in names
        ]
        plan = design(factors, np.arange(len(own)))
        words = np.unique([str(pair["word"]) for pair in own], return_inverse=True)[1]
        report = _fit(name, plan, classes, words, np.ones(len(own), bool))[0]
        right, majority, is_scored = 0, 0, True
        for _, held_out in folds_of(recordings.max() + 1, FOLDS):
            progress("fitting models", number / len(plans))
            tested = np.isin(recordings, held_out)
            fold, predict = _fit(name, plan, classes, words, ~tested)
            report["converged"] &= fold["converged"]
            is_scored &= bool(fold["terms"])
            right += (predict(tested) == classes[tested]).sum()
            majority += (np.bincount(classes[~tested]).argmax() == classes[tested]).sum()
        scores = {
            "n": len(own),
            "accuracy": float(right / len(own)) if is_scored else None,
            "baseline": float(max(majority, np.bincount(classes).max()) / len(own)),
        }
        models.append(
            {
                "pair_type": pair_type,
                "model": name,
                **scores,
                "references": plan.references,
                "dropped": plan.dropped,
                **report,
            }
        )
    return models


def _fit(name: str, plan: Design, classes: Integers, words: Integers, rows: np.ndarray) -> Fitted:
    if name == "mixed":
        return _fit_mixed(plan, classes, words, rows)
    weights, errors, converged = fit_logistic(
        plan.matrix[rows], classes[rows], 3 if name == "multinomial" else 2
    )
    terms = [
        term
        for index, row in enumerate(weights)
        for term in _terms(plan, index + 1, row, errors[index])
    ]

    def predict(tested: np.ndarray) -> Integers:
        return probabilities(plan.matrix[tested], weights).argmax(axis=1)

    return {"terms": terms, "converged": converged}, predict


def _fit_mixed(plan: Design, classes: Integers, words: Integers, rows: np.ndarray) -> Fitted:
    from mixedlm.families import Binomial

    # A fold may lack a level, whose column is then empty or determined by the others.
    columns = [Factor(str(i), column) for i, column in enumerate(plan.matrix.T[1:], 1)]
    kept = [0, *(int(name) for name, _ in design(columns, np.flatnonzero(rows)).terms[1:])]
    seen, codes = np.unique(words[rows], return_inverse=True)
    weights = np.zeros(len(plan.terms))
    errors = np.full(len(plan.terms), np.nan)
    by_word = np.zeros(words.max() + 1)
    try:
        model = fit_with_mixedlm(
            "glmer",
            plan.matrix[rows][:, kept],
            classes[rows].astype(np.float64),
            [codes],
            family=Binomial(),
            # The folds need only predictions, which lme4's quick approximation gives as well.
            nAGQ=int(rows.all()),
        )
        weights[kept], errors[kept] = model.beta, np.sqrt(np.diag(model.vcov()))
        by_word[seen] = model.ranef()["g0"]["(Intercept)"]
        report = {
            "terms": _terms(plan, 1, weights, errors),
            "word_sd": float(model.theta[0]),
            "converged": bool(model.converged),
        }
    except (ValueError, np.linalg.LinAlgError):
        report = {"terms": [], "converged": False}
    is_descending = plan.matrix @ weights + by_word[words] > 0
    return report, lambda tested: is_descending[tested].astype(np.int64)


def _terms(plan: Design, outcome: int, weights: Floats, errors: Floats) -> list[Record]:
    """Log-odds of a relation against ascending."""
    terms = term_records(plan, weights, errors, np.full(len(weights), np.inf))
    return [
        {"relation": sax.RELATIONS[outcome]} | {k: v for k, v in term.items() if k != "df"}
        for term in terms
    ]
