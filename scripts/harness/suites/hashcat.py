"""hashcat, which compiles and links against headers on disk, and sizes its launches by profiling."""

import hashlib

from harness.case import Case, Suite, mistake

_PASSWORD = "mimic"
_WORDS = "".join(f"{word}\n" for word in ("record", "replay", _PASSWORD, "driver", "kernel"))

_OPTIONS = [
    *("--quiet", "--potfile-disable", "--restore-disable", "--logfile-disable", "--hwmon-disable"),
    *("--backend-ignore-cuda", "--backend-ignore-hip", "--optimized-kernel-enable"),
    # hashcat refuses drivers that are not on its list.
    "--force",
]

_HASH_TYPES = {"md5": 0, "sha256": 1400, "sha512": 1700}

_FINDINGS = [
    mistake(
        "access",
        "*",
        r"write to a read-only buffer in kernel '(gpu_bzero|r_markov)'",
        "It clears buffers that are CL_MEM_READ_ONLY with one kernel, and fills one of them with another.",
    ),
]


def _case(name: str, attack: str, candidates: str, algorithm: str = "md5") -> Case:
    digest = hashlib.new(algorithm, _PASSWORD.encode(), usedforsecurity=False).hexdigest()
    return Case(
        name,
        ["hashcat", *_OPTIONS, f"--hash-type={_HASH_TYPES[algorithm]}", f"--attack-mode={attack}", digest, candidates],
        files={"words.txt": _WORDS},
        expected_output=f"{digest}:{_PASSWORD}",
        caches_binaries=True,
        slow=algorithm != "md5",
    )


def _cases() -> list[Case]:
    return [
        _case("mask", "3", "?l?l?l?lc"),
        _case("word-list", "0", "words.txt"),
        # These swap bytes and split words, which hashcat does in a vendor's own assembly.
        _case("sha256", "0", "words.txt", "sha256"),
        _case("sha512", "3", "?l?lmic", "sha512"),
    ]


SUITE = Suite("hashcat", _cases, findings=_FINDINGS)
