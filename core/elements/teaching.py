"""Teaches an element model a lab's own labels, and tests it on recordings that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from core import network
from core.elements import hmm
from core.elements.bandwidths import search_bandwidths
from core.elements.context import ELEMENTS, Context, log_softmax
from core.elements.hmm import Example
from core.elements.labels import check_enough, folds_of
from core.elements.models import Detectors, ElementModel
from core.evaluation.layers import Evaluation, PooledScores, compare_elements, pool_elements
from core.layers import ELEMENT_TYPES
from core.network import STRIDE, Network
from core.progress import Progress, portion, unreported
from core.settings import ElementSettings, Method
from core.units import Floats, Integers

MOST_FOLDS = 5
MOST_FRAMES = 60_000
"""A last layer of 150 weights gains nothing from more."""
TRUST_IN_DEFAULT = 30.0
"""The penalty on moving a weight, in frames of evidence."""


@dataclass(frozen=True)
class Lesson:
    model: ElementModel
    taught: PooledScores
    default: PooledScores
    folds: int
    bandwidths: dict[str, list[float]] | None

    @property
    def report(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "model"}


def teach(examples: Sequence[Example], method: Method, progress: Progress = unreported) -> Lesson:
    """Every score comes from a model that was fitted, and tuned, without the recording."""
    examples = [one for one in examples if (one[0].label_frames(one[1], ELEMENT_TYPES) >= 0).any()]
    check_enough([labels for _, labels in examples], method)
    fit = _head_fitter(examples) if method == "context" else _hmm_fitter(examples)
    folds = folds_of(len(examples), MOST_FOLDS)
    taught, default = [], []
    for number, (rest, held_out) in enumerate(folds):
        model = fit(
            rest, portion(progress, number / (len(folds) + 1), (number + 1) / (len(folds) + 1))
        )[0]
        taught += [_evaluate(examples[index], model) for index in held_out]
        default += [_evaluate(examples[index], None) for index in held_out]
    model, widths = fit(range(len(examples)), portion(progress, len(folds) / (len(folds) + 1), 1))
    bandwidths = None if widths is None else dict(zip(ELEMENT_TYPES, widths.tolist(), strict=True))
    return Lesson(model, pool_elements(taught), pool_elements(default), len(folds), bandwidths)


Fitter = Callable[[Sequence[int], Progress], tuple[ElementModel, Floats | None]]


def _evaluate(example: Example, model: ElementModel | None) -> Evaluation:
    contour, labels = example
    estimate = Detectors(contour, ElementSettings(), model).elements()
    return compare_elements(contour.voiced_times, labels, estimate)


def _hmm_fitter(examples: Sequence[Example]) -> Fitter:
    observed = [hmm.observe(example) for example in examples]

    def fit(chosen: Sequence[int], progress: Progress) -> tuple[ElementModel, Floats | None]:
        bandwidths = search_bandwidths([observed[index] for index in chosen], progress)
        return hmm.fit_observed([observed[index] for index in chosen], bandwidths), bandwidths

    return fit


def _head_fitter(examples: Sequence[Example]) -> Fitter:
    default = network.bundled("context")
    frames = [
        _labelled_activations(default, one, MOST_FRAMES // len(examples) + 200) for one in examples
    ]

    def fit(chosen: Sequence[int], progress: Progress) -> tuple[ElementModel, Floats | None]:
        progress("teaching", 0)
        activations, classes = map(np.concatenate, zip(*(frames[i] for i in chosen), strict=True))
        return _with_new_head(default, activations, classes), None

    return fit


def _labelled_activations(default: Network, example: Example, most: int) -> tuple[Floats, Integers]:
    contour, labels = example
    classes = contour.label_frames(labels, ELEMENT_TYPES)[::STRIDE]
    hidden = np.concatenate(
        list(default.hidden(Context(default, contour).inputs, len(contour.semitones)))
    )
    kept = np.flatnonzero(classes >= 0)
    kept = kept[:: len(kept) // most + 1]
    return hidden[kept].astype(np.float64), classes[kept]


def _with_new_head(default: Network, activations: Floats, classes: Integers) -> Network:
    """Logistic regression on the last layer, which stays near the default where labels are few."""
    mean, spread = activations.mean(axis=0), activations.std(axis=0) + 1e-3
    inputs = np.column_stack([(activations - mean) / spread, np.ones(len(activations))])
    logits = activations @ default.head[:, ELEMENTS] + default.head_bias[ELEMENTS]
    truth = np.eye(len(ELEMENT_TYPES))[classes]

    # The inputs are much alike. In a basis where they are not, a fraction of the steps suffices.
    curvature = inputs.T @ inputs / 20 + TRUST_IN_DEFAULT * np.eye(inputs.shape[1])
    basis = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def cost(flat: Floats) -> tuple[float, Floats]:
        change = basis @ flat.reshape(len(basis), -1)
        posteriors = log_softmax(logits + inputs @ change)
        gradient = inputs.T @ (np.exp(posteriors) - truth) + TRUST_IN_DEFAULT * change
        total = TRUST_IN_DEFAULT * np.square(change).sum() / 2 - (posteriors * truth).sum()
        return float(total), (basis.T @ gradient).ravel()

    start = np.zeros(len(basis) * truth.shape[1])
    best = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    change = basis @ best.reshape(len(basis), -1)
    head, bias = default.head.copy(), default.head_bias.copy()
    head[:, ELEMENTS] += change[:-1] / spread[:, None]
    bias[ELEMENTS] += change[-1] - (mean / spread) @ change[:-1]
    return replace(default, head=head, head_bias=bias)
