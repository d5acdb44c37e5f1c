"""The limits that all checks share, and how one fails."""

import re
from pathlib import Path

MIB = 1 << 20
TIMEOUT = 20.0  # seconds for one link
MUTANT_TIMEOUT = 4.0
MUTANT_RESIDENT = 512 * MIB
RESIDENT = 2048 * MIB
OLD_MTIME_NS = 10**18
CRASH_TEXT = re.compile(
    r"panicked at|overflowed its stack|submit a bug report|internal error"
    r"|assertion fail|terminate called",
    re.IGNORECASE,
)
MEMORY_TEXT = re.compile(
    r"out of memory|bad_alloc|memory allocation of|memory exhausted|cannot allocate memory",
    re.IGNORECASE,
)
TESTDATA = Path(__file__).resolve().parents[2] / "testdata/faults"
OUT = Path("dest/prog")  # alone in its directory, so that stray files show


class Failure(Exception):
    """The linker did not do what the case asks for."""


def check(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)
