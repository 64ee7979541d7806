import numpy as np
import pytest
from scipy import stats

from benchmarks.simulated import EFFECTS, equation_5_3
from core.errors import InputError
from core.stats import sax
from core.stats.design import Factor, parse_formula
from core.stats.inference import Cells, effect, false_discovery, permutation_test
from core.stats.logistic import fit_logistic
from core.stats.mixed import fit_mixed
from core.stats.pooled import chi_squared
from core.stats.syllables import tone_shape

LMERTEST = [
    (-0.2241547, 1.1490448, 56.78366, 0.8460273),
    (-2.0821080, 0.5041893, 51.99282, 1.321217e-4),
    (-3.4438523, 0.4354545, 52.03508, 1.767681e-10),
    (-5.4295755, 0.5257347, 52.34722, 3.118662e-14),
    (-10.958384, 0.4800990, 52.27126, 7.537878e-29),
    (0.04271274, 0.0176426, 25.95348, 0.02277422),
    (-0.0816427, 0.3590009, 26.05057, 0.8218753),
]
"""Estimate, error, df and p, as `python -m benchmarks.mixed_models` prints them from R."""


@pytest.mark.parametrize(
    ("table", "statistic", "p"),
    [
        ([[653, 815], [1041, 1231]], 0.643, 0.423),
        ([[7, 1, 0], [20, 7, 1]], 0.937, 0.626),
        ([[3, 8, 5, 3], [1, 3, 8, 3]], 3.543, 0.315),
    ],
)
def test_the_thesiss_tables_4_7_4_11_and_5_5_reproduce(table, statistic, p):
    found = chi_squared(table)
    assert (round(found["statistic"], 3), round(found["p"], 3)) == (statistic, p)


def test_a_mixed_model_matches_lme4_and_recovers_the_planted_effects():
    model = fit_mixed(*equation_5_3())
    found = [
        [term[key] for key in ("estimate", "se", "df", "p")]
        for term in model["terms"][: len(LMERTEST)]
    ]
    np.testing.assert_allclose(found, LMERTEST, rtol=1e-3)
    assert model["converged"]
    for term in model["terms"][1:5]:
        assert term["low"] < EFFECTS[term["level"]] < term["high"]


def test_a_collinear_term_is_dropped_and_named():
    response, (step, *_), random = equation_5_3()
    twin = Factor(
        "falling", np.array(["yes" if level == "-2" else "no" for level in step.values], object)
    )
    model = fit_mixed(
        response, [step, twin, Factor("same", np.full(len(step.values), "a", object))], random
    )
    assert [(one["factor"], one["level"]) for one in model["dropped"]] == [
        ("falling", "yes"),
        ("same", None),
    ]
    assert model["terms"] == fit_mixed(response, [step], random)["terms"]


def test_a_formula_is_only_names():
    known = dict.fromkeys(["dct_1", "age (years)", "singer"])
    assert parse_formula("DCT_1 ~ `age (years)` + (1 | singer)", known) == (
        "dct_1",
        ["age (years)"],
        ["singer"],
    )
    with pytest.raises(InputError, match="only names"):
        parse_formula("dct_1 ~ I(print(1))", known)


def test_logistic_regression_gives_the_log_odds_of_a_table():
    x = np.repeat([0, 0, 0, 1, 1, 1], [20, 10, 5, 10, 30, 40])
    classes = np.repeat([0, 1, 2] * 2, [20, 10, 5, 10, 30, 40])
    weights, errors, converged = fit_logistic(np.column_stack([np.ones(len(x)), x]), classes, 3)
    assert converged
    np.testing.assert_allclose(weights, np.log([[0.5, 6], [0.25, 16]]), atol=1e-3)
    assert errors[0, 1] == pytest.approx(np.sqrt(1 / 20 + 1 / 10 + 1 / 10 + 1 / 30), rel=1e-3)


APART = Cells(np.arange(12), np.repeat([0, 1], 6))
PAIRED = Cells(np.repeat(np.arange(6), 2), np.tile([0, 1], 6))


@pytest.mark.parametrize(
    ("cells", "test"),
    [(APART, lambda a, b: stats.ttest_ind(a, b, equal_var=False)), (PAIRED, stats.ttest_rel)],
)
def test_an_effects_interval_is_welchs_or_the_paired_one(cells, test):
    values = np.random.default_rng(0).normal(size=12) * (1 + cells.groups)
    found = effect(cells, values, 1, 0)
    expected = test(values[cells.groups == 1], values[cells.groups == 0])
    assert (found["difference_low"], found["difference_high"]) == pytest.approx(
        expected.confidence_interval()
    )


def test_p_is_the_exact_permutation_tests():
    values = np.random.default_rng(1).normal(size=12) + APART.groups
    exact = stats.permutation_test(
        (values[:6], values[6:]), lambda a, b: a.mean() - b.mean()
    ).pvalue
    assert permutation_test(APART, values[:, None]).p[0] == pytest.approx(exact, abs=0.01)


def test_a_singer_in_both_groups_is_compared_with_themself():
    values = 100.0 * PAIRED.units + PAIRED.groups + np.random.default_rng(0).normal(0, 0.1, 12)
    assert permutation_test(PAIRED, values[:, None]).p[0] == pytest.approx(2 / 64, abs=0.006)


def test_chance_alone_rarely_gives_a_finding_among_many_skewed_features():
    random, splits = np.random.default_rng(0), 100
    values = random.lognormal(size=(12, 30)) + random.normal(size=(12, 1))
    values[random.random(values.shape) < 0.1] = np.nan
    found = sum(
        np.nanmin(permutation_test(APART, random.permutation(values)).q) <= 0.05
        for _ in range(splits)
    )
    assert found <= 9


def test_benjamini_and_hochbergs_q_is_scipys():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(false_discovery(p), stats.false_discovery_control(p))


@pytest.mark.parametrize(
    ("numerals", "shape"),
    [
        ("55", ("0", "simple")),
        ("53", ("-2", "simple")),
        ("23", ("1", "simple")),
        ("213", ("tone 213", "complex")),
    ],
)
def test_step_and_contour_follow_from_chao_numerals(numerals, shape):
    assert tone_shape(numerals) == shape


def test_sax_compares_the_ends_that_each_pair_type_names():
    rising, level = sax.smoothed(np.linspace(60, 66, 100)), sax.smoothed(np.full(100, 63.0))
    assert [sax.sung_relation(name, rising, level) for name in sax.SETTINGS] == [
        "ascending",
        "descending",
        "descending",
    ]
    assert sax.sung_relation("BB", level, level + 0.02) == "level"
