"""Predicts the melody's direction between neighbouring syllables from their tones (Zhang et
al.)."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from core.elements.labels import folds_of
from core.errors import InputError
from core.progress import Progress, portion
from core.stats import sax
from core.stats.corpus import Outcome, Performance, Record
from core.stats.design import Design, Factor, design
from core.stats.logistic import fit_logistic, probabilities
from core.stats.mixed import fit_with_mixedlm, term_records
from core.stats.requests import TonePairs
from core.stats.syllables import MANDARIN, TONE_TABLES, Syllable, syllables_of
from core.units import Floats, Integers

DIALECTS = ("beijing", "huguang")
FOLDS, FEWEST_PAIRS = 10, 40
Fitted = tuple[Record, Callable[[np.ndarray], Integers]]
"""A model's report, and its prediction for some rows."""


def tone_pairs(
    performances: Sequence[Performance], request: TonePairs, progress: Progress
) -> Outcome:
    found, left_out = syllables_of(performances, request, portion(progress, 0, 0.1))
    pairs = [pair for own in found for pair in _pairs(own, request, left_out)]
    recordings = len({pair["recording"] for pair in pairs})
    if len(pairs) < FEWEST_PAIRS or recordings < 2:
        raise InputError(
            f"There are {len(pairs)} usable pairs of syllables with tones 1 to 4, in {recordings} "
            "recordings. "
            f"It needs {FEWEST_PAIRS}, in two recordings. Left out: {dict(+left_out) or 'none'}."
        )
    models = []
    for number, pair_type in enumerate(sax.SETTINGS):
        models += _models(
            pairs, pair_type, portion(progress, 0.1 + 0.3 * number, 0.4 + 0.3 * number)
        )
    accuracy = [
        {
            key: model[key]
            for key in ("pair_type", "model", "n", "accuracy", "baseline", "converged")
        }
        for model in models
    ]
    counts = {
        name: dict(sorted(Counter(pair[name] for pair in pairs).items())) for name in sax.SETTINGS
    }
    settings = ", ".join(
        f"{name} with {a} symbols and {s} segments" for name, (a, s) in sax.SETTINGS.items()
    )
    methods = (
        f"{len(pairs)} pairs of neighbouring syllables came from {recordings} recordings, without "
        f"neutral tones, syllables over {request.longest_syllable:g} s, or pairs more than "
        f"{request.largest_distance:g} median syllables apart. Each contour was reduced to 30 "
        "points and smoothed over 5. A pair was normalised together and labelled by SAX "
        f"({settings}). A multinomial model used both tones, both durations and the distance. "
        "Binary models of ascending against descending used the tones' relation in the Beijing and "
        "Huguang dialects, their combination, the durations and the distance, and the mixed one a "
        "random intercept for the first syllable. Accuracy was cross-validated by recording in "
        f"{min(FOLDS, recordings)} folds."
    )
    terms = [
        {"pair_type": m["pair_type"], "model": m["model"]} | term
        for m in models
        for term in m["terms"]
    ]
    plots = {
        "accuracy": {
            "kind": "accuracy",
            "panels": [{"title": "Cross-validated accuracy", "rows": accuracy}],
            "caption": "A line marks the accuracy of always guessing the commonest class.",
        },
        "relations": {
            "kind": "shares",
            "panels": [{"title": "Sung relations", "counts": counts}],
            "caption": "B is a syllable's beginning, and E its end.",
        },
    }
    warnings = [
        f"The {m['model']} model of {m['pair_type']} did not converge."
        for m in models
        if not m["converged"]
    ]
    result = {"accuracy": accuracy, "pairs": len(pairs), "relations": counts, "models": models}
    return Outcome(
        result,
        methods,
        {"accuracy": accuracy, "terms": terms, "pairs": pairs},
        plots,
        warnings,
        left_out,
    )


def _pairs(
    syllables: Sequence[Syllable], request: TonePairs, left_out: Counter[str]
) -> list[Record]:
    typical, pairs = float(np.median([one.end - one.start for one in syllables])), []
    for both in pairwise(syllables):
        a, b = both
        distance = max(b.start - a.end, 0) / typical
        reasons = {
            "pairs with a tone that is missing or not 1 to 4": any(
                one.tone not in MANDARIN for one in both
            ),
            "pairs with a syllable that has no contour": any(
                not one.features["dct"] for one in both
            ),
            "pairs with too long a syllable": any(
                one.end - one.start > request.longest_syllable for one in both
            ),
            "pairs too far apart": distance > request.largest_distance,
        }
        if reason := next((reason for reason, applies in reasons.items() if applies), None):
            left_out[reason] += 1
            continue
        pair: Record = {
            "recording": a.performance.recording,
            "name": a.performance.name,
            "start": a.start,
            "end": b.end,
            "word": a.fields["syllable"],
        }
        pair |= {
            "tone_first": a.tone,
            "tone_second": b.tone,
            "tone_combination": f"{a.tone}_{b.tone}",
        }
        pair |= {
            "duration_first": a.end - a.start,
            "duration_second": b.end - b.start,
            "distance": distance,
        }
        contours = [
            sax.smoothed(one.features["contour_semitones"]) + one.features["median_semitones"]
            for one in both
        ]
        for name in sax.SETTINGS:
            pair[name] = sax.sung_relation(name, *contours)
            for dialect in DIALECTS:
                levels = [list(map(int, TONE_TABLES[dialect][str(one.tone)])) for one in both]
                pair[f"{name}_{dialect}"] = sax.relation(*sax.ends(name, *levels))
        pairs.append(pair)
    return pairs


def _models(pairs: list[Record], pair_type: str, progress: Progress) -> list[Record]:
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
        right = majority = 0
        for _, held_out in folds_of(recordings.max() + 1, FOLDS):
            progress("fitting models", number / len(plans))
            tested = np.isin(recordings, held_out)
            right += (_fit(name, plan, classes, words, ~tested)[1](tested) == classes[tested]).sum()
            majority += (np.bincount(classes[~tested]).argmax() == classes[tested]).sum()
        scores = {
            "n": len(own),
            "accuracy": float(right / len(own)),
            "baseline": float(max(majority, np.bincount(classes).max()) / len(own)),
        }
        report = _fit(name, plan, classes, words, np.ones(len(own), bool))[0]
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
    weights, errors = fit_logistic(
        plan.matrix[rows], classes[rows], 3 if name == "multinomial" else 2
    )
    terms = [
        term
        for index, row in enumerate(weights)
        for term in _terms(plan, index + 1, row, errors[index])
    ]
    return {"terms": terms, "converged": True}, lambda tested: probabilities(
        plan.matrix[tested], weights
    ).argmax(axis=1)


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
    return report, lambda tested: (
        plan.matrix[tested] @ weights + by_word[words[tested]] > 0
    ).astype(np.int64)


def _terms(plan: Design, outcome: int, weights: Floats, errors: Floats) -> list[Record]:
    """Log-odds of a relation against ascending."""
    terms = term_records(plan, weights, errors, np.full(len(weights), np.inf))
    return [
        {"relation": sax.RELATIONS[outcome]} | {k: v for k, v in term.items() if k != "df"}
        for term in terms
    ]
