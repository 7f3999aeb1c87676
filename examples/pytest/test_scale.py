"""An ordinary suite, which needs no plug-in:

clmimic run --as nvidia-h100 -- python3 -m pytest -n 2
clmimic matrix -- python3 -m pytest -qq

With UNGUARDED=1 every test still passes, but clmimic ends the run with status 86. pytest's -rP shows the finding.
"""

import os

import pyopencl as cl
import pytest
from scale import scale


@pytest.fixture(scope="session")
def context() -> cl.Context:
    return cl.Context([next(device for platform in cl.get_platforms() for device in platform.get_devices())])


# The context is a fixture of its own because intel-cpu refuses one that only a queue still holds.
@pytest.fixture
def queue(context: cl.Context) -> cl.CommandQueue:
    return cl.CommandQueue(context)


@pytest.mark.parametrize("count", [1, 64, 100])
def test_scales_every_value(queue: cl.CommandQueue, count: int) -> None:
    values = [float(number) for number in range(count)]
    guarded = os.environ.get("UNGUARDED") != "1"
    assert scale(queue, values, 3, guarded=guarded) == [3 * value for value in values]


def test_refuses_no_values(queue: cl.CommandQueue) -> None:
    with pytest.raises(cl.Error, match="INVALID_BUFFER_SIZE"):
        scale(queue, [], 3)
