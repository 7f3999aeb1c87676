"""Runs the OpenCV functions that the argument names on a UMat, and checks them against the same on the CPU."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from harness.programs.answers import check, chosen

WIDTH, HEIGHT = 1280, 720


def both(
    name: str, function: Callable[[Any], Any], pixels: np.ndarray, tolerance: float = 0, outliers: float = 0
) -> None:
    check(name, function(cv2.UMat(pixels)).get(), function(pixels), tolerance, outliers)


def arithmetic(pixels: np.ndarray) -> None:
    both("grey", lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), pixels, 1)
    both("threshold", lambda image: cv2.threshold(image, 100, 255, cv2.THRESH_BINARY)[1], pixels)
    both("blend", lambda image: cv2.addWeighted(image, 0.25, cv2.bitwise_not(image), 0.75, 0), pixels, 1)


def filters(pixels: np.ndarray) -> None:
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    both("gaussian", lambda image: cv2.GaussianBlur(image, (7, 7), 1.5), grey, 2)
    both("sobel", lambda image: cv2.Sobel(image, cv2.CV_16S, 1, 0), grey)
    both("median", lambda image: cv2.medianBlur(image, 5), grey)
    both("bilateral", lambda image: cv2.bilateralFilter(image, 9, 50, 50), grey, 1)


def geometry(pixels: np.ndarray) -> None:
    # The two implementations round coordinates differently, which noise would magnify.
    smooth = cv2.blur(pixels, (9, 9))
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 30, 1)
    both("resize", lambda image: cv2.resize(image, (500, 300)), smooth, 1)
    both(
        "rotate", lambda image: cv2.warpAffine(image, turn, (WIDTH, HEIGHT), borderMode=cv2.BORDER_CONSTANT), smooth, 8
    )
    both("flip", lambda image: cv2.flip(image, 1), pixels)


def regions(pixels: np.ndarray) -> None:
    image = cv2.UMat(pixels)
    region = cv2.UMat(image, (100, 300), (50, 450))
    check("region", region.get(), pixels[100:300, 50:450])
    cv2.bitwise_not(region, region)
    pixels[100:300, 50:450] ^= 255
    check("inverted in place", image.get(), pixels)
    bordered = cv2.copyMakeBorder(region, 4, 4, 8, 8, cv2.BORDER_REFLECT | cv2.BORDER_ISOLATED)
    check("border", bordered.get(), np.pad(pixels[100:300, 50:450], [(4, 4), (8, 8), (0, 0)], "symmetric"))


def statistics(pixels: np.ndarray) -> None:
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    check("sum", cv2.sumElems(cv2.UMat(grey))[0], grey.sum())
    check("extremes", cv2.minMaxLoc(cv2.UMat(grey))[:2], np.array([grey.min(), grey.max()]))
    both("equalised", cv2.equalizeHist, grey, 1)


def features(pixels: np.ndarray) -> None:
    grey = cv2.equalizeHist(cv2.blur(cv2.cvtColor(pixels[:240, :320], cv2.COLOR_BGR2GRAY), (9, 9)))
    both("edges", lambda image: cv2.Canny(image, 100, 200), grey, outliers=0.002)
    both("pyramid", cv2.pyrDown, grey, 1)
    both("dilate", lambda image: cv2.dilate(image, np.ones((5, 5), np.uint8)), grey)
    both("integral", cv2.integral, grey)
    both("corners", lambda image: cv2.cornerHarris(image, 3, 3, 0.04), grey, 1e-5)
    both("spectrum", lambda image: cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT), grey.astype(np.float32) / 255, 0.05)


def products(pixels: np.ndarray) -> None:
    """On Intel's GPUs, these are made with sub-group shuffles."""
    other = pixels[:128, 128:256, 1].astype(np.float32) / 255
    for name, flags in {"plain": 0, "first": cv2.GEMM_1_T, "second": cv2.GEMM_2_T}.items():
        multiply = partial(cv2.gemm, src2=other, alpha=1, src3=other, beta=2, flags=flags)
        both(f"{name} product", multiply, pixels[:128, :128, 0].astype(np.float32) / 255, 1e-3)


def network(pixels: np.ndarray) -> None:
    """On Intel's GPUs, convolutions use block reads and a required size of sub-group."""
    layout = "[net]\nwidth=32\nheight=32\nchannels=3\n"
    weights, channels = 0, 3
    for count, size in ((32, 3), (16, 1), (16, 5)):
        layout += f"[convolutional]\nfilters={count}\nsize={size}\nstride=1\npad=1\nactivation=leaky\n"
        weights += count * (1 + channels * size * size)
        channels = count
    header = np.zeros(4, np.int32)
    model = header.tobytes() + np.random.default_rng(seed=7).normal(0, 0.1, weights).astype(np.float32).tobytes()
    answers = []
    for target in (cv2.dnn.DNN_TARGET_OPENCL, cv2.dnn.DNN_TARGET_CPU):
        net = cv2.dnn.readNetFromDarknet(np.frombuffer(layout.encode(), np.uint8), np.frombuffer(model, np.uint8))
        net.setPreferableTarget(target)
        net.setInput(cv2.dnn.blobFromImage(pixels[:32, :32], 1 / 255))
        answers.append(net.forward())
    check("convolutions", answers[0], answers[1], 1e-4)


def main() -> None:
    if not cv2.ocl.useOpenCL():
        sys.exit("OpenCV found no OpenCL device")
    pixels = np.random.default_rng(seed=7).integers(0, 256, (HEIGHT, WIDTH, 3), dtype=np.uint8)
    chosen(arithmetic, filters, geometry, regions, statistics, features, products, network)(pixels)
    cv2.ocl.finish()


if __name__ == "__main__":
    main()
    print("right")
