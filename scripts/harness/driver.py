"""Chooses the one OpenCL driver that a program sees."""

import argparse
from dataclasses import dataclass
from pathlib import Path

_SYSTEM_VENDORS = Path("/etc/OpenCL/vendors")


@dataclass(frozen=True)
class Driver:
    name: str
    library: str

    @staticmethod
    def find(text: str) -> "Driver":
        """From the name of an installed driver, or the path of an .icd file or a library."""
        if text == OCLGRIND.name and Path(OCLGRIND.library).exists():
            return OCLGRIND
        path = Path(text) if Path(text).is_file() else _SYSTEM_VENDORS / f"{text}.icd"
        if not path.is_file():
            raise argparse.ArgumentTypeError(f"'{text}' is neither a file nor a driver in {_SYSTEM_VENDORS}")
        return Driver(path.stem, path.read_text().strip() if path.suffix == ".icd" else str(path.absolute()))


# Debian does not register it with the loader.
OCLGRIND = Driver("oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")


def expose(driver: Driver | None, directory: Path) -> dict[str, str]:
    """The environment in which the loader finds this driver alone, or none."""
    vendors = directory / f"vendors-{driver.name if driver else 'none'}"
    vendors.mkdir(exist_ok=True)
    if driver:
        (vendors / "driver.icd").write_text(driver.library + "\n")
    # CUDA's loader needs the trailing slash.
    return {"OCL_ICD_VENDORS": f"{vendors}/"}
