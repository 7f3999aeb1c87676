"""Uses the part of PyOpenCL that the argument names, and prints a digest of each result."""

import hashlib
import sys
import threading

import numpy as np
import pyopencl as cl
from pyopencl import array, clmath, clrandom
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

SIZE = 1 << 18
RAMP = np.arange(SIZE, dtype=np.int32) % 1000

DOUBLE = "kernel void twice(global int* values) { values[get_global_id(0)] *= 2; }"
SHIFT = """
kernel void shift(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(target, at, read_imagef(source, sampler, at + (int2)(3, 1)));
}
"""


def show(name: str, values: np.ndarray) -> None:
    print(name, values.shape, hashlib.sha256(values.tobytes()).hexdigest())


def arrays(queue: cl.CommandQueue) -> None:
    values = array.to_device(queue, RAMP.astype(np.float32))
    show("arithmetic", (2 * values + values * values).get())
    show("root", clmath.sqrt(values).get())
    show("slices", array.concatenate([values[1024:2048], array.zeros(queue, 512, np.float32)]).get())


def elementwise(queue: cl.CommandQueue) -> None:
    combine = ElementwiseKernel(queue.context, "int a, int* x, int* out", "out[i] = a * x[i] + i")
    values = array.to_device(queue, RAMP)
    result = array.empty_like(values)
    for factor in range(3):
        combine(factor, values, result)
        show(f"times {factor}", result.get())


def reduction(queue: cl.CommandQueue) -> None:
    count_odd = ReductionKernel(queue.context, np.int32, "0", "a + b", map_expr="x[i] & 1", arguments="int* x")
    values = array.to_device(queue, RAMP)
    show("odd", count_odd(values).get())
    show("largest", array.max(values).get())


def scan(queue: cl.CommandQueue) -> None:
    running_sum = InclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")
    show("sums", running_sum(array.to_device(queue, RAMP)).get())


def random(queue: cl.CommandQueue) -> None:
    generator = clrandom.PhiloxGenerator(queue.context, seed=7)
    show("uniform", generator.uniform(queue, SIZE, np.float32).get())
    show("normal", generator.normal(queue, SIZE, np.float32).get())


def images(queue: cl.CommandQueue) -> None:
    context = queue.context
    pixels = RAMP.astype(np.float32).reshape(256, 256, 4)
    source = cl.image_from_array(context, pixels, num_channels=4)
    target = cl.Image(context, cl.mem_flags.WRITE_ONLY, source.format, shape=source.shape)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    cl.Program(context, SHIFT).build().shift(queue, source.shape, None, source, sampler, target)
    shifted = np.empty_like(pixels)
    cl.enqueue_copy(queue, shifted, target, origin=(0, 0), region=source.shape)
    show("shifted", shifted)


def svm(queue: cl.CommandQueue) -> None:
    shared = cl.SVM(cl.csvm_empty(queue.context, SIZE, np.int32))
    with shared.map_rw(queue) as values:
        values[:] = RAMP
    cl.Program(queue.context, DOUBLE).build().twice(queue, (SIZE,), None, shared)
    with shared.map_ro(queue) as values:
        show("doubled", values)
    queue.finish()


def events(queue: cl.CommandQueue) -> None:
    context = queue.context
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, RAMP.nbytes)
    program = cl.Program(context, DOUBLE).build()
    doubled = np.zeros_like(RAMP)

    gate = cl.UserEvent(context)
    upload = cl.enqueue_copy(queue, buffer, RAMP, is_blocking=False, wait_for=[gate])
    launch = program.twice(queue, (SIZE,), None, buffer, wait_for=[upload])
    download = cl.enqueue_copy(queue, doubled, buffer, is_blocking=False, wait_for=[launch])
    called_back = threading.Event()
    download.set_callback(cl.command_execution_status.COMPLETE, lambda _: called_back.set())
    gate.set_status(cl.command_execution_status.COMPLETE)
    queue.flush()

    called_back.wait()
    show("doubled", doubled)
    print("times are in order:", launch.profile.start <= launch.profile.end)


def main() -> None:
    topics = {topic.__name__: topic for topic in (arrays, elementwise, reduction, scan, random, images, svm, events)}
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    topics[sys.argv[1]](cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE))


if __name__ == "__main__":
    main()
