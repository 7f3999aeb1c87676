"""hashcat, which compiles and links against headers on disk, and sizes its launches by profiling."""

import hashlib

from harness.case import Case, Suite

_PASSWORD = "mimic"
_WORDS = "".join(f"{word}\n" for word in ("record", "replay", _PASSWORD, "driver", "kernel"))

_OPTIONS = [
    *("--quiet", "--potfile-disable", "--restore-disable", "--logfile-disable", "--hwmon-disable"),
    *("--backend-ignore-cuda", "--backend-ignore-hip", "--optimized-kernel-enable"),
    # hashcat refuses drivers that are not on its list.
    "--force",
]


def _case(name: str, attack: str, candidates: str) -> Case:
    digest = hashlib.md5(_PASSWORD.encode(), usedforsecurity=False).hexdigest()
    return Case(
        name,
        ["hashcat", *_OPTIONS, "--hash-type=0", f"--attack-mode={attack}", digest, candidates],
        files={"words.txt": _WORDS},
        expected_output=f"{digest}:{_PASSWORD}",
        caches_binaries=True,
    )


SUITE = Suite("hashcat", lambda: [_case("mask", "3", "?l?l?l?lc"), _case("word-list", "0", "words.txt")])
