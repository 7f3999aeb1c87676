"""Uses the part of PyOpenCL that the argument names, and checks each result."""

import threading

import numpy as np
import pyopencl as cl
from pyopencl import array, clmath, clrandom
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

from harness.programs.answers import check, chosen

SIZE = 1 << 18
RAMP = np.arange(SIZE, dtype=np.int32) % 1000

DOUBLE = "kernel void twice(global int* values) { values[get_global_id(0)] *= 2; }"
SHIFT = """
kernel void shift(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(target, at, read_imagef(source, sampler, at + (int2)(3, 1)));
}
"""


def arrays(queue: cl.CommandQueue) -> None:
    values = array.to_device(queue, RAMP.astype(np.float32))
    check("arithmetic", (2 * values + values * values).get(), 2 * RAMP + RAMP * RAMP)
    check("root", clmath.sqrt(values).get(), np.sqrt(RAMP), 1e-5)
    joined = array.concatenate([values[1024:2048], array.zeros(queue, 512, np.float32)])
    check("slices", joined.get(), np.append(RAMP[1024:2048], np.zeros(512)))


def elementwise(queue: cl.CommandQueue) -> None:
    combine = ElementwiseKernel(queue.context, "int a, int* x, int* out", "out[i] = a * x[i] + i")
    values = array.to_device(queue, RAMP)
    result = array.empty_like(values)
    for factor in range(3):
        combine(factor, values, result)
        check(f"times {factor}", result.get(), factor * RAMP + np.arange(SIZE))


def reduction(queue: cl.CommandQueue) -> None:
    count_odd = ReductionKernel(queue.context, np.int32, "0", "a + b", map_expr="x[i] & 1", arguments="int* x")
    values = array.to_device(queue, RAMP)
    check("odd", count_odd(values).get(), np.sum(RAMP & 1))
    check("largest", array.max(values).get(), RAMP.max())


def scan(queue: cl.CommandQueue) -> None:
    running_sum = InclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")
    check("sums", running_sum(array.to_device(queue, RAMP)).get(), np.cumsum(RAMP))


def random(queue: cl.CommandQueue) -> None:
    generator = clrandom.PhiloxGenerator(queue.context, seed=7)
    check("uniform", np.sort(generator.uniform(queue, SIZE, np.float32).get()), np.linspace(0, 1, SIZE), 0.01)
    normal = generator.normal(queue, SIZE, np.float32).get()
    check("normal", np.array([normal.mean(), normal.std()]), np.array([0, 1]), 0.01)


def images(queue: cl.CommandQueue) -> None:
    context = queue.context
    pixels = RAMP.astype(np.float32).reshape(256, 256, 4)
    source = cl.image_from_array(context, pixels, num_channels=4)
    target = cl.Image(context, cl.mem_flags.WRITE_ONLY, source.format, shape=source.shape)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    cl.Program(context, SHIFT).build().shift(queue, source.shape, None, source, sampler, target)
    shifted = np.empty_like(pixels)
    cl.enqueue_copy(queue, shifted, target, origin=(0, 0), region=source.shape)
    check("shifted", shifted, np.pad(pixels[1:, 3:], [(0, 1), (0, 3), (0, 0)], "edge"))


def svm(queue: cl.CommandQueue) -> None:
    shared = cl.SVM(cl.csvm_empty(queue.context, SIZE, np.int32))
    with shared.map_rw(queue) as values:
        values[:] = RAMP
    cl.Program(queue.context, DOUBLE).build().twice(queue, (SIZE,), None, shared)
    with shared.map_ro(queue) as values:
        check("doubled", values, 2 * RAMP)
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
    check("doubled", doubled, 2 * RAMP)
    print("times are in order:", launch.profile.start <= launch.profile.end)


def main() -> None:
    topic = chosen(arrays, elementwise, reduction, scan, random, images, svm, events)
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    topic(cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE))


if __name__ == "__main__":
    main()
    print("right")
