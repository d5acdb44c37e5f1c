"""Fault and stress checks: python3 tests/faults LINKER

Each check builds its own x86-64 inputs in a temporary folder, whose file system must have file leases.
One that cannot be set up counts as failed.
"""

import argparse
import fnmatch
import importlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from checks import (
    OUT,
    Failure,
)
from linker import (
    CASES,
    Case,
    Linker,
)

TOPICS = ("corrupt_inputs", "unfinished_links", "output_file", "scale", "odd_inputs", "determinism", "traces")
LONG_TOPICS = ("huge_outputs",)


def run_case(ld: Linker, function: Case) -> tuple[bool, str]:
    home = os.getcwd()
    with tempfile.TemporaryDirectory(prefix="faults-") as directory:
        os.chdir(directory)
        OUT.parent.mkdir()
        try:
            return True, function(ld) or ""
        except Failure as failure:
            return False, str(failure)
        except (OSError, subprocess.TimeoutExpired) as error:
            return False, f"{type(error).__name__}: {error}"
        finally:
            ld.reap()
            os.chdir(home)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", metavar="LINKER")
    parser.add_argument(
        "--only", metavar="NAME", action="append", help="run this case alone; may be a glob, may be repeated"
    )
    parser.add_argument("--keep", metavar="DIR", type=Path, help="save the mutants that break the linker here")
    parser.add_argument("--long", action="store_true", help="run the checks that write several GiB instead")
    options = parser.parse_args()
    for topic in LONG_TOPICS if options.long else TOPICS:
        importlib.import_module(topic)  # registers its checks
    path = shutil.which(options.linker)
    if path is None:
        parser.error(f"cannot run {options.linker}")
    for pattern in options.only or []:
        if not fnmatch.filter(CASES, pattern):
            parser.error(f"no case {pattern}; there are: {', '.join(CASES)}")
    names = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in options.only or ["*"])]
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    # Symlinks stay unresolved, because some linkers go by the name they are called with.
    ld = Linker(os.path.abspath(path), options.keep and options.keep.absolute())
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind and unmount
    failed = 0
    for name in names:
        began = time.monotonic()
        passed, remark = run_case(ld, CASES[name])
        failed += not passed
        verdict, seconds = "ok" if passed else "FAIL", time.monotonic() - began
        print(f"{verdict:4} {name:28} {seconds:4.1f}s  {remark}".rstrip(), flush=True)
    print(f"{len(names) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
