"""FFmpeg's OpenCL filters, from a generated video to a checksum of each frame and its likeness to the CPU's."""

from dataclasses import replace

from harness.case import Case, Suite, mistake

# "_opencl" is left out to name the same filters on the CPU.
_FILTERS = {
    "avgblur": "avgblur_opencl=sizeX=3",
    "convolution": "convolution_opencl=0m='0 -1 0 -1 5 -1 0 -1 0'",
    "erosion": "erosion_opencl",
    "nlmeans": "nlmeans_opencl=p=3:r=3",
    "overlay": "split[under][over];[over]transpose_opencl[turned];[under][turned]overlay_opencl=x=16:y=8",
    "pad": "pad_opencl=w=iw+32:h=ih+32:x=16:y=16:color=blue",
    "sobel": "sobel_opencl",
    "transpose": "transpose_opencl",
    "unsharp": "unsharp_opencl",
}

# For YUV, pad_opencl sets two of its colour's four floats, and passes whatever was on the stack in the others.
_EXEMPTIONS = {"pad": ("--ignore-bytes", "pad:color:8:8")}

_FINDINGS = [
    mistake(
        "bounds",
        "pad",
        r"out-of-bounds write in kernel 'pad'.*\n.*write_imagef",
        "It rounds its range up to 16 pixels, and writes past the edge of a plane.",
    )
]

# The two differ in rounding, at the edges, and in the colour of padding.
_UNDER_30_DECIBELS = r"psnr_avg:[0-2]?\d\."


def _on_device(name: str) -> str:
    return f"hwupload,{_FILTERS[name]},hwdownload,format=yuv420p"


def _case(name: str, graph: str, size: str, frames: int) -> Case:
    command = [
        *("ffmpeg", "-nostdin", "-loglevel", "error"),
        *("-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"),
        *("-f", "lavfi", "-i", f"testsrc2=size={size}:rate={frames}:duration=1"),
        *("-vf", f"format=yuv420p,{graph}", "-f", "framemd5", "-"),
    ]
    return Case(name, command, expected_output=r"[0-9a-f]{32}", replay_options=_EXEMPTIONS.get(name, ()))


def filter_case(name: str, size: str, frames: int) -> Case:
    """With no work on the CPU beside it, for timing."""
    return _case(name, _on_device(name), size, frames)


def _checked_case(name: str) -> Case:
    on_host = _FILTERS[name].replace("_opencl", "").replace("[", "[host_")
    graph = f"split[a][b];[a]{_on_device(name)}[actual];[b]{on_host}[expected];[actual][expected]psnr=stats_file=-"
    return replace(_case(name, graph, "320x240", 10), expected_output="psnr_avg", wrong_output=_UNDER_30_DECIBELS)


SUITE = Suite("ffmpeg", lambda: [_checked_case(name) for name in _FILTERS], findings=_FINDINGS)
