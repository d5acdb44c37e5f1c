"""A link that fails, is signalled or runs out of room leaves the old output or the whole new one."""

import contextlib
import os
import re
import resource
import signal
import time
from functools import partial

from checks import MIB, OLD_MTIME_NS, OUT, TESTDATA, TIMEOUT, check
from linker import CASES, Case, Job, Linker, case, check_aftermath, check_no_strays, paused, plant_old, tmpfs
from objects import overflowing, program, returns, start, tool, write_object


@case
def error_status(ld: Linker) -> None:
    ld.link(write_object("main.o", [start("absent")])).refused("absent", "main.o")
    check(not os.listdir(OUT.parent), "left a file")


def failed_link(ld: Linker, *args: str) -> str:
    old = ld.build(program("old.o", 1))
    plant_old(old)
    ld.link(*args).refused()
    check_no_strays()
    return check_aftermath(old)


@case
def failed_link_early(ld: Linker) -> str:
    return failed_link(ld, write_object("main.o", [start("absent")]))


@case
def failed_link_late(ld: Linker) -> str:
    return failed_link(ld, *overflowing())


def writing_began(job: Job) -> bool:
    """Whether the output or its directory changed, or the linker has a file open there."""
    try:
        if any(path.stat().st_mtime_ns != OLD_MTIME_NS for path in (OUT, OUT.parent)):
            return True
    except FileNotFoundError:
        return True
    prefix = f"{OUT.parent.absolute()}/"
    for member in job.members():  # an O_TMPFILE file shows nowhere else
        with contextlib.suppress(OSError):
            if any(os.readlink(fd).startswith(prefix) for fd in (member / "fd").iterdir()):
                return True
    return False


def interrupted(number: int, tidy: bool, ld: Linker) -> str:
    """Signal a 48 MiB relink at several points between its first write and its end."""
    old = ld.build(program("old.o", 1, 48 * MIB))
    program("new.o", 42, 48 * MIB)

    def begin() -> Job:
        plant_old(old)
        os.utime(OUT.parent, ns=(OLD_MTIME_NS, OLD_MTIME_NS))
        job, deadline = ld.start("new.o"), time.monotonic() + TIMEOUT
        while not (writing_began(job) or job.over(0.0005)):
            check(time.monotonic() < deadline, "time-out")
        return job

    job = begin()
    began = time.monotonic()
    job.finish().succeeded()
    window, new = time.monotonic() - began, OUT.read_bytes()
    check(len(new) > 48 * MIB, "the output lacks its data")
    outcomes: set[str] = set()
    for fraction in (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7):
        job = begin()
        time.sleep(window * fraction)
        job.send(number)
        result = job.finish()
        check(not result.stopped, str(result))
        if tidy:
            check_no_strays()
        outcome = check_aftermath(old, new)
        if result.status != 0:
            outcomes.add(outcome)
        if set(os.listdir(OUT.parent)) - {OUT.name}:
            outcomes.add("temporary file left")
    check(outcomes, "exit 0 in spite of every signal")
    return ", ".join(sorted(outcomes))


CASES["sigkill-output"] = partial(interrupted, signal.SIGKILL, False)
CASES["sigterm-output"] = partial(interrupted, signal.SIGTERM, True)
CASES["sigint-output"] = partial(interrupted, signal.SIGINT, True)


@case
def sigterm_no_orphan(ld: Linker) -> None:
    """A build tool signals only the process it started. The link must end with it."""
    with paused(ld, program("main.o", 42)) as job:
        job.process.terminate()
        job.over(0.2)
    result = job.finish()
    check(result.status != 0 and not result.stopped, f"SIGTERM had no effect: {result}")
    check(not OUT.exists() or not OUT.stat().st_size, "the link went on and wrote the output")


def no_room(ld: Linker, limits: dict[int, int]) -> str:
    old = ld.build(program("old.o", 1))
    plant_old(old)
    result = ld.start(program("new.o", 42, 8 * MIB), limits=limits).finish()
    result.refused()
    check(re.search("space|disk full|too large", result.text, re.IGNORECASE), f"no cause: {result}")
    check_no_strays()
    return check_aftermath(old)


@case
def file_size_limit(ld: Linker) -> str:
    """SIGXFSZ is ignored on entry, so writes past the limit fail with EFBIG."""
    return no_room(ld, {resource.RLIMIT_FSIZE: MIB})


@case
def disk_full(ld: Linker) -> str:
    with tmpfs(ld, OUT.parent, "1m") as mounted:
        if mounted:
            return no_room(ld, {})
        return f"{file_size_limit(ld)} (no mount: used RLIMIT_FSIZE)"


@case
def input_truncated(ld: Linker) -> str:
    inputs = [program("main.o", 42, 4 * MIB), write_object("gate.o", [returns("gate", 0)])]
    wanted = ld.build(*inputs)
    OUT.unlink()
    with paused(ld, "main.o") as job:
        os.truncate("main.o", 4096)
    result = job.finish()
    if result.status == 0:
        check(OUT.exists() and OUT.read_bytes() == wanted, "exit 0 with a wrong or missing output")
        return "had read it already"
    result.refused("main.o")
    check(not OUT.exists(), "left an output")
    return "reported"


def without_tmpfile(inner: Case, ld: Linker) -> str | None:
    """Repeat a check as on NFS and other file systems that have no unnamed files."""
    tool("gcc", "-o", "launcher", str(TESTDATA / "without-tmpfile.c"))
    ld.launcher = [os.path.abspath("launcher")]
    try:
        return inner(ld)
    finally:
        ld.launcher = []


for name in ("failed-link-late", "sigterm-output", "file-size-limit"):
    CASES[f"{name}-no-tmpfile"] = partial(without_tmpfile, CASES[name])
