"""The Adam optimiser of Kingma and Ba (2015)."""

import numpy as np


class Adam:
    """Moves `weights` in place. With gradient g, each step is

        m ← β₁ m + (1 − β₁) g
        v ← β₂ v + (1 − β₂) g²
        weights ← weights − step size · m / (√v + ε)

    β₁ is `mean_decay` and β₂ `square_decay`. `square_floor` is added to g², since the v of a weight that has stopped
    learning would otherwise decay into subnormal numbers, which are slow.

    >>> weights = np.array([3.0])
    >>> adam = Adam(weights, mean_decay=0.9, square_decay=0.999, epsilon=1e-8, square_floor=0)
    >>> adam.step(2 * weights, adam.unbiased_step_size(0.1))
    >>> weights.round(4)
    array([2.9])
    """

    def __init__(
        self, weights: np.ndarray, *, mean_decay: float, square_decay: float, epsilon: float, square_floor: float
    ) -> None:
        self._weights = weights
        self._mean_decay = mean_decay
        self._square_decay = square_decay
        self._epsilon = epsilon
        self._square_floor = square_floor
        self._mean = np.zeros_like(weights)
        self._mean_square = np.zeros_like(weights)
        self._steps_taken = 0

    def unbiased_step_size(self, learning_rate: float) -> float:
        """For the next step, t: learning rate · √(1 − β₂ᵗ) / (1 − β₁ᵗ), which makes up for m and v starting at 0."""
        step = self._steps_taken + 1
        return learning_rate * (1 - self._square_decay**step) ** 0.5 / (1 - self._mean_decay**step)

    def step(self, gradient: np.ndarray, step_size: float) -> None:
        self._steps_taken += 1
        self._mean += (1 - self._mean_decay) * (gradient - self._mean)
        self._mean_square += (1 - self._square_decay) * (gradient * gradient + self._square_floor - self._mean_square)
        self._weights -= step_size * self._mean / (np.sqrt(self._mean_square) + self._epsilon)
