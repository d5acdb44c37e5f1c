"""Times one link.

Wall time ends as it does for Ninja and cargo: when the command has returned and closed its output streams. Processor
time and peak memory also cover whatever the linker leaves running, which is waited for. Peak memory never reads below
that of this script.
"""

import contextlib
import ctypes
import os
import shlex
import statistics
import sys
import time
from dataclasses import astuple, dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Run:
    wall_ms: float
    cpu_ms: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.wall_ms:.1f} ms, cpu {self.cpu_ms:.0f}, {self.peak_mib:.0f} MiB"


def median(runs: list[Run]) -> Run:
    return Run(*map(statistics.median, zip(*map(astuple, runs), strict=True)))


def command_line(text: str) -> list[str]:
    """Splits a command, and makes it independent of the current folder."""
    program, *flags = shlex.split(text)
    return [os.path.abspath(program) if "/" in program else program, *flags]


def link(linker: list[str], job: Path, output: Path) -> Run:
    # Processes that the linker abandons become ours, so that their use is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    reader, writer = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, writer, stream) for stream in (1, 2)]
    command, environment = [*linker, "@args", "-o", str(output)], dict(os.environ)
    with contextlib.chdir(job), open(reader, errors="replace") as pipe:
        start = time.perf_counter()
        process = os.posix_spawnp(command[0], command, environment, file_actions=streams)
        os.close(writer)
        said = pipe.read()
        _, status, usage = os.wait4(process, 0)
        wall = time.perf_counter() - start
    if status:
        sys.exit(f"{said}{linker[0]} failed on {job.name}")
    usages = [usage]
    with contextlib.suppress(ChildProcessError):
        while True:
            usages.append(os.wait4(-1, 0)[2])
    cpu = sum(each.ru_utime + each.ru_stime for each in usages)
    return Run(wall * 1e3, cpu * 1e3, max(each.ru_maxrss for each in usages) / 1024)


def take_turns(linkers: list[list[str]], job: Path, folder: Path, rounds: int, fresh: bool = False) -> list[list[Run]]:
    """Each linker's runs, after one to warm up. Every round starts with another, so that none gains from its place."""
    runs: list[list[Run]] = [[] for _ in linkers]
    for number in range(rounds + 1):
        for place in range(len(linkers)):
            index = (number + place) % len(linkers)
            output = folder / f"linked.{index}"
            if fresh:
                output.unlink(missing_ok=True)
            runs[index].append(link(linkers[index], job, output))
    return [own[1:] for own in runs]
