"""Multiplies matrices with the parameters under which CLBlast shuffles, in PTX or with Intel's sub-groups."""

import ctypes

import numpy as np
import pyopencl as cl

from harness.programs.answers import check

SIDE = 128
SINGLE, ROW_MAJOR, NOT_TRANSPOSED = 32, 101, 111

library = ctypes.CDLL("libclblast.so.1")


def override(device: cl.Device, kernel: str, parameters: dict[str, int]) -> None:
    count = len(parameters)
    names = (ctypes.c_char_p * count)(*(name.encode() for name in parameters))
    values = (ctypes.c_size_t * count)(*parameters.values())
    handle = ctypes.c_void_p(device.int_ptr)
    status = library.CLBlastOverrideParameters(handle, kernel.encode(), SINGLE, ctypes.c_size_t(count), names, values)
    if status != 0:
        raise RuntimeError(f"CLBlastOverrideParameters returned {status}")


def product(queue: cl.CommandQueue, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    result = np.zeros_like(first)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host) for host in (first, second, result)]
    side = ctypes.c_size_t(SIDE)
    a, b, c = ((ctypes.c_void_p(buffer.int_ptr), ctypes.c_size_t(0), side) for buffer in buffers)
    shape = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, side, side, side)
    handle = ctypes.byref(ctypes.c_void_p(queue.int_ptr))
    status = library.CLBlastSgemm(*shape, ctypes.c_float(1), *a, *b, ctypes.c_float(0), *c, handle, None)
    if status != 0:
        raise RuntimeError(f"CLBlastSgemm returned {status}")
    cl.enqueue_copy(queue, result, buffers[2])
    return result


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    first, second = np.random.default_rng(seed=7).random((2, SIDE, SIDE), np.float32)
    override(queue.device, "GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE": 0})
    # It shuffles only if a work-item has as many columns as it takes a sub-group to have lanes.
    for lanes in (8, 32):
        tiles = {"MDIMA": 32, "MDIMC": 32, "MWG": 64, "NDIMB": 64 // lanes, "NDIMC": 64 // lanes, "NWG": 64}
        plain = dict.fromkeys(("SA", "SB", "STRM", "STRN"), 0) | dict.fromkeys(("KWG", "KWI", "VWM", "VWN"), 1)
        override(queue.device, "Xgemm", {"GEMMK": 1, "KREG": 4, **tiles, **plain})
        check(f"{lanes} columns", product(queue, first, second), first @ second, 1e-3)
    print("all products are right")


if __name__ == "__main__":
    main()
