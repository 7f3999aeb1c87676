"""Chooses the one OpenCL driver that a program sees."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_SYSTEM_VENDORS = Path("/etc/OpenCL/vendors")


@dataclass(frozen=True)
class Driver:
    name: str
    library: str
    # For LD_PRELOAD.
    preload: str | None = None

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


def installed_drivers(conda_prefixes: Sequence[Path]) -> list[Driver]:
    """Those of the system, and of these environments, whose drivers need their own C++ runtime and TBB."""
    drivers = [Driver.find(str(path)) for path in sorted(_SYSTEM_VENDORS.glob("*.icd")) if "clmimic" not in path.name]
    for prefix in conda_prefixes:
        libraries = (prefix.resolve() / "lib" / name for name in ("libstdc++.so.6", "libtbb.so.12"))
        preload = ":".join(str(library) for library in libraries if library.exists())
        for path in sorted(prefix.glob("etc/OpenCL/vendors/*.icd")):
            drivers.append(Driver(f"conda-{path.stem}", Driver.find(str(path)).library, preload))
    return [*drivers, OCLGRIND] if Path(OCLGRIND.library).exists() else drivers


def expose(driver: Driver | None, directory: Path) -> dict[str, str]:
    """The environment in which the loader finds this driver alone, or none."""
    vendors = directory / f"vendors-{driver.name if driver else 'none'}"
    vendors.mkdir(exist_ok=True)
    if driver:
        (vendors / "driver.icd").write_text(driver.library + "\n")
    # CUDA's loader needs the trailing slash.
    return {"OCL_ICD_VENDORS": f"{vendors}/"}
