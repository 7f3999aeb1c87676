"""One module for each project whose programs are recorded and replayed."""

from harness.suites import clblast, clpeak, ffmpeg, hashcat, opencv, piglit, pyopencl

SUITES = [module.SUITE for module in (pyopencl, opencv, ffmpeg, clpeak, hashcat, clblast, piglit)]
