"""Runs the clFFT transforms that the argument names, through gpyfft, and checks them against NumPy's."""

import numpy as np
import pyopencl as cl
from gpyfft.fft import FFT
from pyopencl import array

from harness.programs.answers import check, chosen


def transform(queue: cl.CommandQueue, shape: tuple[int, ...], kind: type, tolerance: float) -> None:
    random = np.random.default_rng(seed=7)
    signal = (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(kind)
    values = array.to_device(queue, signal)
    plan = FFT(queue.context, queue, values, axes=tuple(range(len(shape))))
    plan.enqueue()
    check(f"forward {shape}", values.get(), np.fft.fftn(signal), tolerance * np.sqrt(signal.size))
    plan.enqueue(forward=False)
    check(f"backward {shape}", values.get(), signal, tolerance)


def lengths(queue: cl.CommandQueue) -> None:
    for length in (1024, 3 * 5 * 7 * 8, 1 << 16):
        transform(queue, (length,), np.complex64, 1e-4)


def dimensions(queue: cl.CommandQueue) -> None:
    transform(queue, (256, 128), np.complex64, 1e-4)
    transform(queue, (16, 24, 32), np.complex64, 1e-4)


def doubles(queue: cl.CommandQueue) -> None:
    transform(queue, (2048,), np.complex128, 1e-12)


if __name__ == "__main__":
    chosen(lengths, dimensions, doubles)(cl.CommandQueue(cl.create_some_context(interactive=False)))
    print("right")
