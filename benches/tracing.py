#!/usr/bin/env python3
"""Shows the wall time that tracing adds to a link: the median, over the rounds, of its ratio to an untraced one."""

import argparse
import statistics
import tempfile
from pathlib import Path

from jobs import prepare
from measure import command_line, median, take_turns

MODES = [[], ["--time-trace"], ["--time-trace", "--time-trace-granularity=0"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", metavar="RLD", type=command_line)
    parser.add_argument("jobs", metavar="JOB", nargs="*", default=["libllvm", "gdb-debug", "clang", "typst-debug"])
    parser.add_argument("--rounds", type=int, default=45)
    options = parser.parse_intermixed_args()
    print("| Job | Untraced | Default granularity | Granularity 0 |\n" + "|---" * 4 + "|")
    for job in map(prepare, options.jobs):
        with tempfile.TemporaryDirectory(dir=job) as folder:
            plain, *traced = take_turns([options.linker + mode for mode in MODES], job, Path(folder), options.rounds)
        ratios = ([run.wall_ms / base.wall_ms for run, base in zip(runs, plain, strict=True)] for runs in traced)
        costs = " | ".join(f"{statistics.median(own) - 1:.1%}" for own in ratios)
        print(f"| {job.name} | {median(plain).wall_ms:.0f} ms | {costs} |", flush=True)


if __name__ == "__main__":
    main()
