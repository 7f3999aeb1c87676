"""Checks an application's OpenCL results against its own CPU code, or NumPy's."""

import hashlib
import sys
from collections.abc import Callable

import numpy as np


def check(name: str, actual: np.ndarray, expected: np.ndarray, tolerance: float = 0, outliers: float = 0) -> None:
    """Prints a digest of the result, and exits if over the fraction `outliers` of it is off by over `tolerance`."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    print(name, actual.shape, hashlib.sha256(actual.tobytes()).hexdigest())
    if actual.shape != expected.shape:
        sys.exit(f"{name}: the shape is {actual.shape}, and should be {expected.shape}")
    errors = np.abs(actual.astype(np.complex128) - expected)
    # Written so that a NaN is wrong.
    wrong = 1 - np.mean(errors <= tolerance)
    if wrong > outliers:
        sys.exit(f"{name}: {wrong:.2%} of the values are wrong, by up to {errors.max():.3g}")


def chosen(*topics: Callable[..., None]) -> Callable[..., None]:
    """The function that the program's argument names."""
    return {topic.__name__: topic for topic in topics}[sys.argv[1]]


def picture(height: int, width: int) -> np.ndarray:
    """Waves, edges and a little noise, as red, green and blue between 0 and 1."""
    y, x = np.mgrid[:height, :width]
    channels = [np.sin(x / 9) * np.cos(y / 13) / 2 + 0.5, (x // 24 + y // 16) % 2, (x + y) / (width + height)]
    return 0.1 + 0.7 * np.dstack(channels) + 0.1 * np.random.default_rng(seed=7).random((height, width, 3))
