#!/usr/bin/env python3
"""Projects link times on more cores from rld's own trace, and prints a table.

Serial time stays as it is. Each parallel loop's tasks are dealt, in the order in which they started, to the core that
is free first. That leaves out what more cores would contend for: memory bandwidth, and the kernel's locks.
"""

import argparse
import heapq
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from jobs import JOBS, prepare
from measure import command_line

Event = dict[str, Any]
CORES = (8, 16, 64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("linker", metavar="RLD")
    parser.add_argument("jobs", metavar="JOB", nargs="*", help="default: all")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| job | serial share | measured | " + " | ".join(f"{cores} cores" for cores in CORES) + " |")
    print("|---" * (len(CORES) + 3) + "|")
    for name in options.jobs or JOBS:
        rounds = [figures(record(options.linker, prepare(name))) for _ in range(options.rounds)]
        share, *times = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {name} | {share:.1%} | " + " | ".join(f"{time / 1000:.0f} ms" for time in times) + " |")


def record(linker: str, job: Path) -> Event:
    with tempfile.TemporaryDirectory(dir=job) as folder:
        flags = ["@args", "-o", f"{folder}/linked", "--no-fork", "--time-trace=-", "--time-trace-granularity=0"]
        done = subprocess.run([*command_line(linker), *flags], cwd=job, capture_output=True, check=True)
    trace: Event = json.loads(done.stdout)
    return trace


def figures(trace: Event) -> list[float]:
    """The serial share of useful time, the wall time, and the wall time on each of CORES."""
    link = trace["link"]
    serial = link["thread_us"]["serial"] / (link["threads"] - 1)
    loops = tasks_by_loop(trace["traceEvents"])
    projected = [serial + sum(finish(tasks, cores) for tasks in loops) for cores in CORES]
    return [serial / link["thread_us"]["useful"], link["wall_us"], *projected]


def tasks_by_loop(events: list[Event]) -> list[list[int]]:
    """Loops do not overlap, and neighbouring ones name their tasks differently."""
    slices = [event for event in events if event["ph"] == "X" and not event["name"].startswith("Total ")]
    loops: list[list[int]] = []
    name = None
    for task in sorted((event for event in slices if "cat" not in event), key=lambda event: event["ts"]):
        if task["name"] != name:
            name = task["name"]
            loops.append([])
        loops[-1].append(task["dur"])
    return loops


def finish(tasks: list[int], cores: int) -> int:
    free_at = [0] * cores
    for task in tasks:
        heapq.heapreplace(free_at, free_at[0] + task)
    return max(free_at)


if __name__ == "__main__":
    main()
