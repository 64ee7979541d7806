"""How lexical tone shapes sung syllables (Li 5)."""

from collections.abc import Sequence

from core.errors import InputError
from core.progress import Progress, portion
from core.stats.corpus import (
    Outcome,
    Performance,
    describe_units,
    units_of,
    value_of,
)
from core.stats.factors import RESPONSES, Factors
from core.stats.requests import Tones
from core.stats.syllables import (
    add_intervals,
    syllables_of,
    tone_shape,
    tone_table,
)
from core.stats.tone_contours import contour_plot, contour_table, mean_contours
from core.stats.tone_models import findings_of, fit_models, forest_plot, warnings_of
from core.tables import flatten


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
    contours = mean_contours(syllables, factors, request.split_by, table)
    models = fit_models(factors, request, portion(progress, 0.3, 1))
    findings = findings_of(models, request.alpha)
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
        "contours": contour_table(contours),
        "syllables": [
            {"start": one.start, "end": one.end}
            | {name: value_of(one.fields, name) for name in factors.fields}
            | dict(zip((c.name for c in RESPONSES), flatten(one.features, RESPONSES), strict=True))
            for one in syllables
        ],
    }
    plots = {"contours": contour_plot(contours), "models": forest_plot(models)}
    return Outcome(result, methods, tables, plots, warnings_of(models), left_out)
