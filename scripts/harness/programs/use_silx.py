"""Runs the part of silx that the argument names, and checks it against SciPy or silx's own CPU code."""

import numpy as np
from fabio.compression import compByteOffset
from scipy import ndimage
from silx.opencl.backprojection import Backprojection
from silx.opencl.codec.byte_offset import ByteOffset
from silx.opencl.convolution import Convolution
from silx.opencl.medfilt import MedianFilter2D
from silx.opencl.projection import Projection
from silx.opencl.statistics import Statistics

from harness.programs.answers import check, chosen, picture

IMAGE = np.ascontiguousarray(picture(128, 128)[..., 0], dtype=np.float32)


def median() -> None:
    filtered = MedianFilter2D(IMAGE.shape, (5, 5)).medfilt2d(IMAGE)
    check("median", filtered, ndimage.median_filter(IMAGE, 5, mode="nearest"))


def statistics() -> None:
    found = Statistics(template=IMAGE)(IMAGE)
    expected = [IMAGE.min(), IMAGE.max(), IMAGE.mean(), IMAGE.std(ddof=1)]
    check("statistics", np.array([found.min, found.max, found.mean, found.std]), np.array(expected), 1e-5)


def convolution() -> None:
    weights = np.array([1, 4, 6, 4, 1], np.float32) / 16
    expected = ndimage.convolve(IMAGE, np.outer(weights, weights))
    for avoids_images in (False, True):
        blur = Convolution(IMAGE.shape, weights, extra_options={"dont_use_textures": avoids_images})
        check("convolution", blur(IMAGE), expected, 1e-5)


def codec() -> None:
    counts = np.random.default_rng(seed=7).poisson(200, IMAGE.size).astype(np.int32)
    counts[::97] = 100_000
    packed = compByteOffset(counts)
    # It releases the result's buffer when it goes.
    decoder = ByteOffset(len(packed), counts.size)
    check("decoded", decoder(packed).get(), counts)


def tomography() -> None:
    y, x = np.mgrid[-63.5:64, -63.5:64]
    blob = np.exp(-((x - 10) ** 2 + y**2) / 300).astype(np.float32)
    sinogram = Projection(blob.shape, 180).projection(blob)
    check("projected mass", sinogram.sum(axis=1), np.full(180, blob.sum()), 0.01 * blob.sum())
    rebuilt = Backprojection(sinogram.shape).filtered_backprojection(sinogram)
    check("rebuilt", rebuilt[24:-24, 24:-24], blob[24:-24, 24:-24], 0.05)


if __name__ == "__main__":
    chosen(median, statistics, convolution, codec, tomography)()
    print("right")
