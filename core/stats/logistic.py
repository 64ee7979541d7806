"""Multinomial logistic regression by Newton's method. With two classes it is the binary model."""

import numpy as np
from scipy.special import softmax

from core.units import Floats, Integers

RIDGE = 1e-4
"""Keeps the estimate finite for a level that has only one class."""


def fit_logistic(matrix: Floats, classes: Integers, count: int) -> tuple[Floats, Floats, bool]:
    """Log-odds against class 0 and their errors, as (count - 1, columns), and if it converged."""
    weights, truth = np.zeros((count - 1, matrix.shape[1])), np.eye(count)[classes][:, 1:]
    for _ in range(50):
        p = probabilities(matrix, weights)[:, 1:]
        blocks = [
            [(matrix.T * (p[:, a] * ((a == b) - p[:, b]))) @ matrix for b in range(count - 1)]
            for a in range(count - 1)
        ]
        covariance = np.linalg.inv(np.block(blocks) + RIDGE * np.eye(weights.size))
        step = covariance @ ((truth - p).T @ matrix - RIDGE * weights).ravel()
        weights += step.reshape(weights.shape) / max(np.abs(step).max() / 4, 1)
        if converged := bool(np.abs(step).max() < 1e-7):
            break
    return weights, np.sqrt(np.diag(covariance)).reshape(weights.shape), converged


def probabilities(matrix: Floats, weights: Floats) -> Floats:
    return softmax(np.column_stack([np.zeros(len(matrix)), matrix @ weights.T]), axis=1)
