"""FFmpeg's OpenCL filters, from a generated video to a checksum of each frame."""

from harness.case import Case, Suite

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


def filter_case(name: str, size: str = "320x240", frames: int = 10) -> Case:
    command = [
        *("ffmpeg", "-nostdin", "-loglevel", "error"),
        *("-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"),
        *("-f", "lavfi", "-i", f"testsrc2=size={size}:rate={frames}:duration=1"),
        *("-vf", f"format=yuv420p,hwupload,{_FILTERS[name]},hwdownload,format=yuv420p"),
        *("-f", "framemd5", "-"),
    ]
    return Case(name, command, expected_output=r"[0-9a-f]{32}", replay_options=_EXEMPTIONS.get(name, ()))


SUITE = Suite("ffmpeg", lambda: [filter_case(name) for name in _FILTERS])
