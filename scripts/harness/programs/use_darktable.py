"""Develops a picture with the darktable modules that the argument names, with OpenCL and without, and compares."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from harness.programs.answers import check, picture

# Each module's name, the version of its parameters, and their bytes.
EDITS = {
    "colour": [
        ("velvia", 2, struct.pack("2f", 40, 1)),
        ("vibrance", 2, struct.pack("f", 30)),
        ("colisa", 1, struct.pack("3f", 0.2, 0.1, 0.1)),
    ],
    "sharpen": [("sharpen", 1, struct.pack("3f", 2, 0.8, 0.5))],
    "contrast": [("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5))],
    "denoise": [("nlmeans", 2, struct.pack("4f", 2, 50, 0.5, 1))],
}

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
  darktable:auto_presets_applied="1" darktable:history_end="{count}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>
"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:enabled="1" darktable:modversion="{}"
  darktable:params="{}" darktable:multi_name="" darktable:multi_priority="0"/>"""


def develop(name: str, *options: str) -> tuple[np.ndarray, str]:
    """Returns the picture and darktable's log."""
    command = ["darktable-cli", "input.pfm", "edits.xmp", f"{name}.pfm", "--core", "--configdir", name, *options]
    Path(f"{name}.pfm").unlink(missing_ok=True)
    log = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(log, file=sys.stderr)
    # The kernels and the CPU code treat the edges differently.
    return cv2.imread(f"{name}.pfm", cv2.IMREAD_UNCHANGED)[16:-16, 16:-16], log


def main() -> None:
    edits = EDITS[sys.argv[1]]
    steps = [STEP.format(index, name, version, data.hex()) for index, (name, version, data) in enumerate(edits)]
    Path("edits.xmp").write_text(SIDECAR.format(count=len(steps), steps="".join(steps)))
    cv2.imwrite("input.pfm", picture(240, 320).astype(np.float32))

    on_device = ("device", "--conf", "opencl=TRUE", "-d", "opencl", "-d", "perf")
    developed, log = develop(*on_device)
    if "discarding new device" in log:
        # darktable marks a CPU as disabled when it first sees it, in the eighth of the device's settings.
        settings = Path("device/darktablerc")
        settings.write_text(re.sub(r"(cldevice_v\w+=(\S+ ){7})1", r"\g<1>0", settings.read_text()))
        developed, log = develop(*on_device)
    if log.count("' on GPU") < len(edits) or "' on CPU" in log:
        sys.exit("not every module ran on the device")
    check(sys.argv[1], developed, develop("host", "--disable-opencl")[0], 0.01, outliers=0.01)


if __name__ == "__main__":
    main()
    print("right")
