"""Applies a GEGL operation with OpenCL and without, and compares the two. Its properties follow it, as NAME=NUMBER."""

import ast
import os
import sys

import gi
import numpy as np
import pyopencl as cl

from harness.programs.answers import check, picture

gi.require_version("Gegl", "0.4")
from gi.repository import Gegl  # noqa: E402

HEIGHT, WIDTH = 240, 320


def apply(*, use_opencl: bool) -> np.ndarray:
    # The `gegl` command has no way to switch this on.
    Gegl.config().props.use_opencl = use_opencl
    area = Gegl.Rectangle.new(0, 0, WIDTH, HEIGHT)
    source, target = (Gegl.Buffer.new("RGBA float", 0, 0, WIDTH, HEIGHT) for _ in range(2))
    source.set(area, "RGB double", picture(HEIGHT, WIDTH).tobytes())

    graph = Gegl.Node()
    read, operation, write = (
        graph.create_child(f"gegl:{name}") for name in ("buffer-source", sys.argv[1], "write-buffer")
    )
    read.set_property("buffer", source)
    write.set_property("buffer", target)
    for name, value in (setting.split("=") for setting in sys.argv[2:]):
        operation.set_property(name, ast.literal_eval(value))
    read.link(operation)
    operation.link(write)
    write.process()
    return np.frombuffer(target.get(area, 1, "RGBA float", Gegl.AbyssPolicy.NONE), np.float32)


if __name__ == "__main__":
    # Left alone, GEGL takes only a GPU.
    os.environ["GEGL_USE_OPENCL"] = "gpu" if cl.get_platforms()[0].get_devices()[0].type & cl.device_type.GPU else "cpu"
    Gegl.init(None)
    expected = apply(use_opencl=False)
    check(sys.argv[1], apply(use_opencl=True), expected, 0.001)
    print("right")
