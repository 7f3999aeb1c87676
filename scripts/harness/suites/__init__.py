"""One module for each project whose programs are run."""

from harness.suites import (
    boost_compute,
    clblast,
    clfft,
    clpeak,
    darktable,
    ffmpeg,
    gegl,
    hashcat,
    opencv,
    piglit,
    pyfai,
    pyopencl,
    pyopencl_tests,
    silx,
    viennacl,
)

_APPLICATIONS = (
    pyopencl,
    opencv,
    ffmpeg,
    clpeak,
    hashcat,
    darktable,
    gegl,
    clfft,
    boost_compute,
    viennacl,
    silx,
    pyfai,
)
SUITES = [module.SUITE for module in (*_APPLICATIONS, clblast, pyopencl_tests, piglit)]
