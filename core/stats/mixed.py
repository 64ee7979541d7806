"""Linear models with crossed random intercepts, by REML and Satterthwaite's approximation."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from core.stats.corpus import Record
from core.stats.design import Design, Factor, design
from core.units import Floats


def fit_mixed(
    response: Factor,
    fixed: Sequence[Factor],
    random: Sequence[Factor],
    among: np.ndarray | None = None,
) -> Record:
    among = np.ones(len(response.values), bool) if among is None else among
    rows = np.flatnonzero(
        np.all([among, *(one.is_known for one in (response, *fixed, *random))], axis=0)
    )
    right = [*(one.name for one in fixed), *(f"(1|{one.name})" for one in random)]
    record: Record = {
        "formula": f"{response.name} ~ {' + '.join(right) or 1}",
        "n": len(rows),
        "left_out": int(among.sum()) - len(rows),
        "terms": [],
        "dropped": [],
        "converged": False,
    }
    y = response.values[rows]
    plan = design(fixed, rows) if len(rows) else None
    if plan is None or len(rows) <= len(plan.terms) + 1 or not np.ptp(y):
        return record | {
            "problem": "There are too few rows for its terms, or their values are all alike."
        }
    groups, dropped = {}, list(plan.dropped)
    for factor in random:
        codes = np.unique(factor.values[rows].astype(str), return_inverse=True)[1]
        if 0 < codes.max() < len(rows) - 1:
            groups[factor.name] = codes
        else:
            reason = (
                "It has only one level." if codes.max() == 0 else "It has a level for every row."
            )
            dropped.append({"factor": f"(1|{factor.name})", "level": None, "reason": reason})
    record |= {"dropped": dropped, "references": plan.references}
    try:
        return record | (_with_groups(plan, y, groups) if groups else _without_groups(plan, y))
    except (ValueError, np.linalg.LinAlgError) as error:
        return record | {"problem": f"It could not be fitted: {error}"}


def fit_with_mixedlm(
    function: str, matrix: Floats, y: Floats, groups: Sequence[np.ndarray], **options: Any
) -> Any:
    """Under names of our own."""
    import mixedlm  # It loads pandas.
    import pandas as pd

    fixed = {f"x{i}": column for i, column in enumerate(matrix.T[1:])}
    random = {f"g{i}": codes for i, codes in enumerate(groups)}
    formula = "y ~ " + " + ".join([*(fixed or ["1"]), *(f"(1|{name})" for name in random)])
    with warnings.catch_warnings(action="ignore"):
        return getattr(mixedlm, function)(
            formula, pd.DataFrame({"y": y} | fixed | random), **options
        )


def _with_groups(plan: Design, y: Floats, groups: dict[str, np.ndarray]) -> Record:
    import mixedlm

    model = fit_with_mixedlm("lmer", plan.matrix, y, list(groups.values()))
    with warnings.catch_warnings(action="ignore"):
        freedom = mixedlm.satterthwaite_df(model).df
    spreads = model.VarCorr().groups
    return {
        "terms": term_records(plan, model.beta, np.sqrt(np.diag(model.vcov())), freedom),
        "random": [
            {
                "factor": name,
                "levels": int(codes.max()) + 1,
                "sd": float(spreads[f"g{i}"].stddev["(Intercept)"]),
            }
            for i, (name, codes) in enumerate(groups.items())
        ],
        "residual_sd": float(model.sigma),
        "converged": bool(model.converged),
        "singular": bool(model.isSingular()),
    }


def _without_groups(plan: Design, y: Floats) -> Record:
    estimates = np.linalg.lstsq(plan.matrix, y)[0].astype(np.float64)
    freedom = len(y) - len(plan.terms)
    sd = np.linalg.norm(y - plan.matrix @ estimates) / np.sqrt(freedom)
    errors = sd * np.sqrt(np.diag(np.linalg.inv(plan.matrix.T @ plan.matrix)))
    terms = term_records(plan, estimates, errors, np.full(len(estimates), float(freedom)))
    return {
        "terms": terms,
        "random": [],
        "residual_sd": float(sd),
        "converged": True,
        "singular": False,
    }


def term_records(plan: Design, estimates: Floats, errors: Floats, freedom: Floats) -> list[Record]:
    """With 95% intervals. Infinite degrees of freedom give Wald's."""
    reach = stats.t.ppf(0.975, freedom) * errors
    with np.errstate(all="ignore"):
        p = 2 * stats.t.sf(np.abs(estimates / errors), freedom)
    columns = {
        "estimate": estimates,
        "se": errors,
        "low": estimates - reach,
        "high": estimates + reach,
        "df": freedom,
        "p": p,
    }
    return [
        {"factor": factor, "level": level}
        | {name: float(values[i]) for name, values in columns.items()}
        for i, (factor, level) in enumerate(plan.terms)
    ]
