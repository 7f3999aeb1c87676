"""Runs the OpenCV functions that the argument names on a UMat, and prints a digest of each result."""

import hashlib
import sys

import cv2
import numpy as np

WIDTH, HEIGHT = 1280, 720


def show(name: str, image: cv2.UMat) -> None:
    pixels = image.get()
    print(name, pixels.shape, hashlib.sha256(pixels.tobytes()).hexdigest())


def arithmetic(image: cv2.UMat) -> None:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    show("grey", grey)
    show("threshold", cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY)[1])
    show("blend", cv2.addWeighted(image, 0.25, cv2.bitwise_not(image), 0.75, 0))


def filters(image: cv2.UMat) -> None:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    show("gaussian", cv2.GaussianBlur(grey, (7, 7), 1.5))
    show("sobel", cv2.Sobel(grey, cv2.CV_16S, 1, 0))
    show("median", cv2.medianBlur(grey, 5))
    show("bilateral", cv2.bilateralFilter(grey, 9, 50, 50))


def geometry(image: cv2.UMat) -> None:
    show("resize", cv2.resize(image, (500, 300)))
    show("rotate", cv2.warpAffine(image, cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 30, 1), (WIDTH, HEIGHT)))
    show("flip", cv2.flip(image, 1))


def regions(image: cv2.UMat) -> None:
    region = cv2.UMat(image, (100, 300), (50, 450))
    show("region", region)
    cv2.bitwise_not(region, region)
    show("inverted in place", image)
    show("border", cv2.copyMakeBorder(region, 4, 4, 8, 8, cv2.BORDER_REFLECT))


def statistics(image: cv2.UMat) -> None:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    print("sum", cv2.sumElems(grey))
    print("extremes", cv2.minMaxLoc(grey))
    show("equalised", cv2.equalizeHist(grey))


def main() -> None:
    if not cv2.ocl.useOpenCL():
        sys.exit("OpenCV found no OpenCL device")
    topics = {topic.__name__: topic for topic in (arithmetic, filters, geometry, regions, statistics)}
    pixels = np.random.default_rng(seed=7).integers(0, 256, (HEIGHT, WIDTH, 3), dtype=np.uint8)
    topics[sys.argv[1]](cv2.UMat(pixels))
    cv2.ocl.finish()


if __name__ == "__main__":
    main()
