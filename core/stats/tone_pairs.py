"""Predicts the melody's direction between two syllables from their tones (Zhang et al.)."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.errors import InputError
from core.progress import Progress, portion
from core.stats import sax
from core.stats.corpus import Outcome, Performance, Record, plot
from core.stats.direction_models import DIALECTS, FEWEST_PAIRS, FOLDS, fit_models
from core.stats.requests import TonePairs
from core.stats.syllables import MANDARIN, TONE_TABLES, Syllable, syllables_of

MOST_SLIPS = 0.02
"""A greater share of higher tones means another language."""


def tone_pairs(
    performances: Sequence[Performance], request: TonePairs, progress: Progress
) -> Outcome:
    found, left_out = syllables_of(performances, request, portion(progress, 0, 0.1))
    tones = Counter(one.tone for own in found for one in own if one.tone)
    if sum(tones[tone] for tone in "6789") > MOST_SLIPS * tones.total():
        raise InputError(
            f"The tones are {', '.join(sorted(tones)[:20])}, and this study knows only Mandarin's "
            "four. Use the `tones` study, with a `tone_system`."
        )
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
        models += fit_models(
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
    terms = [
        {"pair_type": m["pair_type"], "model": m["model"]} | term
        for m in models
        for term in m["terms"]
    ]
    scored = [row for row in accuracy if row["accuracy"] is not None]
    plots = {
        "accuracy": plot(
            "accuracy",
            [{"title": "Cross-validated accuracy", "rows": scored}] * bool(scored),
            "A line marks the accuracy of always guessing the commonest class.",
        ),
        "relations": plot(
            "shares",
            [{"title": "Sung relations", "counts": counts}],
            "B is a syllable's beginning, and E its end.",
        ),
    }
    warnings = [
        f"The {m['model']} model of {m['pair_type']} did not converge, on all pairs or in a fold."
        + " It has no accuracy." * (m["accuracy"] is None)
        for m in models
        if not m["converged"]
    ]
    result = {"accuracy": accuracy, "pairs": len(pairs), "relations": counts, "models": models}
    tables = {"accuracy": accuracy, "terms": terms, "pairs": pairs}
    methods = _methods(request, len(pairs), recordings)
    return Outcome(result, methods, tables, plots, warnings, left_out)


def _methods(request: TonePairs, pairs: int, recordings: int) -> str:
    settings = ", ".join(
        f"{name} with {a} symbols and {s} segments" for name, (a, s) in sax.SETTINGS.items()
    )
    return (
        f"{pairs} pairs of neighbouring syllables came from {recordings} recordings, without "
        f"neutral tones, syllables over {request.longest_syllable:g} s, or pairs more than "
        f"{request.largest_distance:g} median syllables apart. Each contour was reduced to 30 "
        "points and smoothed over 5. A pair was normalised together and labelled by SAX "
        f"({settings}). A multinomial model used both tones, both durations and the distance. "
        "Binary models of ascending against descending used the tones' relation in the Beijing and "
        "Huguang dialects, their combination, the durations and the distance, and the mixed one a "
        "random intercept for the first syllable. Accuracy was cross-validated by recording in "
        f"{min(FOLDS, recordings)} folds."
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
            "tone_first": a.tone,
            "tone_second": b.tone,
            "tone_combination": f"{a.tone}_{b.tone}",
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
