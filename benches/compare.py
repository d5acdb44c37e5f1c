#!/usr/bin/env python3
"""Times a linker beside its peers on real jobs, and prints a table.

The linkers take turns, round after round, so that drift in the machine hits all alike. `speed-up` is the fastest
peer's median wall time over LINKER's. A peer that refuses or skips part of a job sits that job out. Each output must
pass its job's check, and LINKER's must hold about as much code, debug information and symbols as lld's.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from jobs import JOBS, ROOT, prepare
from measure import Run, command_line, link, median

# How the size of a section may relate to lld's.
SIZE_BOUNDS = {".text": (0.5, 1.03), ".debug_info": (0.97, 1.03), ".debug_str": (0.8, 1.03), ".symtab": (0.6, 2.0)}
SMALLEST_COMPARED = 100_000


def main() -> int:
    options = parse_options()
    peers = options.peer or sorted(map(str, (ROOT / "peers/bin").iterdir()))
    flags = shlex.split(options.flags) + ([f"--threads={options.threads}"] if options.threads else [])
    ours, *theirs = linkers = [command_line(command) + flags for command in [options.linker, *peers]]
    jobs = [prepare(name) for name in options.jobs or JOBS]

    print("| job | " + " | ".join(Path(linker[0]).name for linker in linkers) + " | speed-up |")
    print("|---" * (len(linkers) + 2) + "|")
    speed_ups = []
    for job in jobs:
        with tempfile.TemporaryDirectory(dir=options.output_dir or job) as folder:
            able = [does_whole_job(peer, job, Path(folder)) for peer in theirs]
            if not any(able):
                sys.exit(f"no peer can link {job.name}")
            running = [ours, *(peer for peer, runs in zip(theirs, able, strict=True) if runs)]
            own, *others = measure(running, job, Path(folder), options)
        speed_ups.append(min(run.wall_ms for run in others) / own.wall_ms)
        cells = [str(own), *(str(others.pop(0)) if runs else "-" for runs in able)]
        print(f"| {job.name} | {' | '.join(cells)} | {speed_ups[-1]:.2f} |", flush=True)
    mean = statistics.geometric_mean(speed_ups)
    print(f"speed-up over the fastest peer: geometric mean {mean:.2f}, worst {min(speed_ups):.2f}")
    return int(mean < options.at_least or min(speed_ups) < options.worst)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("linker", metavar="LINKER", help="a command; quote it to give it flags")
    parser.add_argument("jobs", metavar="JOB", nargs="*", help=f"default: {', '.join(JOBS)}")
    parser.add_argument("--peer", action="append", help="default: every linker that install-peers installed")
    parser.add_argument("--flags", default="", help="more flags for every linker: --flags='--gdb-index'")
    parser.add_argument("--threads", type=int, help="for every linker")
    parser.add_argument("--rounds", type=int, default=7, help="timed links, after one to warm up (default: 7)")
    parser.add_argument("--fresh", action="store_true", help="remove the output before each link")
    parser.add_argument("--cold", action="store_true", help="drop the inputs from the page cache before each link")
    parser.add_argument("--output-dir", type=os.path.abspath, help="default: the job's folder")
    parser.add_argument("--tmpfs", action="store_const", dest="output_dir", const="/dev/shm", help="write to /dev/shm")
    parser.add_argument("--at-least", type=float, default=0, help="fail when the mean speed-up is lower")
    parser.add_argument("--worst", type=float, default=0, help="fail when any job's speed-up is lower")
    return parser.parse_intermixed_args()


def does_whole_job(linker: list[str], job: Path, folder: Path) -> bool:
    probe = subprocess.run([*linker, "@args", "-o", str(folder / "probe")], cwd=job, capture_output=True)
    (folder / "probe").unlink(missing_ok=True)
    return probe.returncode == 0 and b"not yet supported" not in probe.stderr


def measure(linkers: list[list[str]], job: Path, folder: Path, options: argparse.Namespace) -> list[Run]:
    outputs = [folder / f"{job.name}.{index}" for index in range(len(linkers))]
    inputs = input_files(job) if options.cold else []
    runs: list[list[Run]] = [[] for _ in linkers]
    for _ in range(options.rounds + 1):
        for linker, output, kept in zip(linkers, outputs, runs, strict=True):
            if options.fresh:
                output.unlink(missing_ok=True)
            evict(inputs)
            kept.append(link(linker, job, output))
    for linker, output in zip(linkers, outputs, strict=True):
        if subprocess.run(["sh", "check", output], cwd=job).returncode:
            sys.exit(f"{linker[0]}'s output fails the check of {job.name}")
        if Path(linker[0]).name == "ld.lld":
            check_sizes(outputs[0], output)
    return [median(kept[1:]) for kept in runs]


def input_files(job: Path) -> list[Path]:
    """The files that a job names, and those that its -l flags could find."""
    arguments = (job / "args").read_text().splitlines()
    folders = [job / argument.removeprefix("-L") for argument in arguments]
    libraries = [argument[2:] for argument in arguments if argument.startswith("-l")]
    names = [name for stem in libraries for name in (stem.removeprefix(":"), f"lib{stem}.a", f"lib{stem}.so")]
    found = [folder / name for folder in folders if folder.is_dir() for name in names]
    return [path for path in [*(job / argument for argument in arguments), *found] if path.is_file()]


def evict(files: list[Path]) -> None:
    """Unlike dropping every cache, this needs no privilege and leaves the linkers' own code warm."""
    if files:
        os.sync()  # dirty pages would stay
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def section_sizes(path: Path) -> dict[str, int]:
    table = subprocess.run(["readelf", "-SW", path], capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"\] (\.\S+) +\S+ +\w{16} \w+ (\w+) \w\w +([A-Za-z]*)", table)
    # The size of a compressed section says more about the level of compression than about its contents.
    return {name: int(size, 16) for name, size, flags in rows if "C" not in flags}


def check_sizes(output: Path, reference: Path) -> None:
    ours, theirs = section_sizes(output), section_sizes(reference)
    for name, (low, high) in SIZE_BOUNDS.items():
        if theirs.get(name, 0) > SMALLEST_COMPARED and not low <= ours.get(name, 0) / theirs[name] <= high:
            sys.exit(f"{output.stem}: {name} has {ours.get(name, 0)} bytes, and lld's has {theirs[name]}")


if __name__ == "__main__":
    sys.exit(main())
