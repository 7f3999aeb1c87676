"""The code under test. It uses PyOpenCL, and knows nothing of clmimic."""

import numpy as np
import pyopencl as cl

_GROUP = 64
_SOURCE = """
kernel void scale(global float* values, float factor, uint count) {
  size_t i = get_global_id(0);
#ifndef UNGUARDED
  if (i >= count) return;
#endif
  values[i] *= factor;
}
"""


def scale(queue: cl.CommandQueue, values: list[float], factor: float, *, guarded: bool = True) -> list[float]:
    """With no guard the last group writes past the buffer. Real drivers let that pass, and the result is right."""
    array = np.array(values, dtype=np.float32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
    program = cl.Program(queue.context, _SOURCE).build([] if guarded else ["-DUNGUARDED"])
    whole_groups = -(-array.size // _GROUP) * _GROUP
    program.scale(queue, (whole_groups,), (_GROUP,), buffer, np.float32(factor), np.uint32(array.size))
    cl.enqueue_copy(queue, array, buffer)
    return [float(value) for value in array]
