"""Integrates a diffraction image with the pyFAI method that the argument names, in OpenCL and on the CPU."""

import sys

import numpy as np
from pyFAI.azimuthalIntegrator import AzimuthalIntegrator
from pyFAI.detectors import Detector

from harness.programs.answers import check, picture


def main() -> None:
    image = (1000 * picture(256, 320)[..., 0]).astype(np.float32)
    detector = Detector(1e-4, 1e-4, max_shape=image.shape)
    integrator = AzimuthalIntegrator(dist=0.1, poni1=0.011, poni2=0.013, detector=detector, wavelength=1e-10)
    algorithm = sys.argv[1]
    splitting = "no" if algorithm == "histogram" else "bbox"
    on_device, on_host = ((splitting, algorithm, implementation) for implementation in ("opencl", "cython"))

    curves = [integrator.integrate1d(image, 100, method=method).intensity for method in (on_device, on_host)]
    check("curve", curves[0], curves[1], 0.01)
    if algorithm != "histogram":
        cakes = [integrator.integrate2d(image, 40, 36, method=method).intensity for method in (on_device, on_host)]
        check("cake", cakes[0], cakes[1], 0.01)


if __name__ == "__main__":
    main()
    print("right")
