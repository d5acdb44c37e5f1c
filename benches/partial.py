#!/usr/bin/env python3
"""Times `-r` over the objects and archives of large jobs, beside the peers."""

import argparse
import tempfile
from pathlib import Path

from jobs import ROOT, prepare
from measure import command_line, median, take_turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", metavar="LINKER")
    parser.add_argument("jobs", metavar="JOB", nargs="*", default=["gdb-debug", "clang"])
    parser.add_argument("--peer", action="append", help="default: lld and wild; mold takes half a minute on clang")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--fresh", action="store_true", help="remove the output before each link")
    options = parser.parse_intermixed_args()
    peers = options.peer or [str(ROOT / "peers/bin" / name) for name in ("ld.lld", "wild")]
    linkers = [command_line(command) for command in [options.linker, *peers]]
    print(
        "| job | " + " | ".join(Path(linker[0]).name for linker in linkers) + " |\n" + "|---" * (len(linkers) + 1) + "|"
    )
    for job in map(prepare, options.jobs):
        inputs = [job / word for word in (job / "args").read_text().splitlines() if word.endswith((".o", ".a"))]
        with tempfile.TemporaryDirectory(dir=job) as name:
            folder = Path(name)
            (folder / "args").write_text("".join(f"{word}\n" for word in ["-r", *inputs]))
            runs = take_turns(linkers, folder, folder, options.rounds, options.fresh)
        print(f"| {job.name} | " + " | ".join(str(median(own)) for own in runs) + " |", flush=True)


if __name__ == "__main__":
    main()
