"""Runs the linker under limits, watches it, and judges what it leaves behind."""

import contextlib
import fcntl
import os
import resource
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from checks import CRASH_TEXT, MEMORY_TEXT, MIB, OLD_MTIME_NS, OUT, RESIDENT, TIMEOUT, Failure, check
from objects import returns, tool, write_object


@dataclass
class Result:
    status: int
    text: str
    stopped: str  # why the harness ended the link, if it did

    def crash(self) -> str:
        """Name the abnormal end, or return "" for success or an ordinary error."""
        if self.stopped:
            return self.stopped
        if MEMORY_TEXT.search(self.text):
            return "huge allocation"
        if self.status < 0:
            return signal.Signals(-self.status).name
        if CRASH_TEXT.search(self.text) or self.status == 101:
            return "panic"
        if 128 < self.status < 160:
            return signal.Signals(self.status - 128).name
        if self.status != 0 and not self.text.strip():
            return "silent failure"
        return ""

    def __str__(self) -> str:
        return f"{self.crash() or f'exit {self.status}'} {ascii(self.text.strip()[:130])}"

    def succeeded(self) -> None:
        check(self.status == 0 and not self.crash(), f"link failed: {self}")

    def refused(self, *words: str) -> None:
        check(self.status == 1 and not self.crash(), f"wanted a clean error, got {self}")
        for word in words:
            check(word in self.text, f"error does not name {word}: {self}")


class Job:
    """One linker run in a process group of its own, with any workers it forks."""

    def __init__(self, command: Sequence[str], limits: dict[int, int], umask: int, stdout: int | None) -> None:
        def prepare() -> None:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            for kind, value in {resource.RLIMIT_CORE: 0, **limits}.items():
                resource.setrlimit(kind, (value, value))

        self.log = tempfile.TemporaryFile()
        # Workers inherit the write end, so end of file means that all have gone.
        self.lifeline, held = os.pipe()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self.log if stdout is None else stdout,
            stderr=self.log,
            pass_fds=[held],
            start_new_session=True,
            preexec_fn=prepare,
            umask=umask,
            env={**os.environ, "LC_ALL": "C", "RUST_BACKTRACE": "0"},
        )
        os.close(held)

    def over(self, wait: float = 0.0) -> bool:
        return bool(select.select([self.lifeline], [], [], wait)[0])

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def returned(self, wait: float) -> bool:
        """Whether the first process has exited. Its workers may still run."""
        handle = os.pidfd_open(self.process.pid)
        try:
            return bool(select.select([handle], [], [], wait)[0])
        finally:
            os.close(handle)

    def members(self) -> list[Path]:
        """The /proc directories of the linker and its workers."""
        found = []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if os.getpgid(int(name)) == self.process.pid:
                    found.append(Path("/proc", name))
        return found

    def resident(self) -> int:
        pages = 0
        for member in self.members():
            with contextlib.suppress(OSError):
                pages += int((member / "statm").read_text().split()[1])
        return pages * resource.getpagesize()

    def finish(self, timeout: float = TIMEOUT, resident: int = RESIDENT) -> Result:
        deadline, stopped = time.monotonic() + timeout, ""
        try:
            while not stopped and not self.over(0.05):
                if time.monotonic() > deadline:
                    stopped = "time-out"
                elif self.resident() > resident:
                    stopped = "huge allocation"
        finally:
            if not self.over():
                self.send(signal.SIGKILL)
                self.over(TIMEOUT)
        status = self.process.wait(TIMEOUT)
        os.close(self.lifeline)
        with self.log:
            self.log.seek(0)
            return Result(status, self.log.read(4 * MIB).decode(errors="replace"), stopped)


@dataclass
class Linker:
    path: str
    keep: Path | None
    launcher: list[str] = field(default_factory=list)  # a command that runs the linker
    jobs: list[Job] = field(default_factory=list)

    def start(
        self,
        *args: str,
        out: Path = OUT,
        limits: dict[int, int] | None = None,
        umask: int = 0o022,
        stdout: int | None = None,
    ) -> Job:
        self.jobs.append(Job([*self.launcher, self.path, "-o", str(out), *args], limits or {}, umask, stdout))
        return self.jobs[-1]

    def link(self, *args: str, out: Path = OUT) -> Result:
        return self.start(*args, out=out).finish()

    def build(self, *args: str, out: Path = OUT) -> bytes:
        self.link(*args, out=out).succeeded()
        check(out.is_file(), "exit 0 without an output")
        return out.read_bytes()

    def works(self, *args: str) -> None:
        """The link succeeds and its program exits with 42."""
        self.build(*args)
        check_exit(OUT, 42)

    def reap(self) -> None:
        """End whatever a failed case left running."""
        while self.jobs:
            job = self.jobs.pop()
            if not job.log.closed:
                job.finish(timeout=0)


def check_exit(path: Path, wanted: int) -> None:
    try:
        status = subprocess.run([path.absolute()], stdin=subprocess.DEVNULL, timeout=5).returncode
    except OSError as error:
        raise Failure(f"output does not start: {error.strerror}") from None
    check(status == wanted, f"output exits with {status}, not {wanted}")


@contextlib.contextmanager
def paused(ld: Linker, *args: str) -> Iterator[Job]:
    """Hold a link inside open() of its last input, by means of a file lease."""
    with open(write_object("gate.o", [returns("gate", 0)]), "rb") as gate:
        try:
            fcntl.fcntl(gate, fcntl.F_SETSIG, signal.SIGURG)  # ignored by default
            fcntl.fcntl(gate, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError as error:
            raise Failure(f"setup: no file leases here: {error.strerror}") from None
        job = ld.start(*args, "gate.o")
        deadline = time.monotonic() + TIMEOUT
        while fcntl.fcntl(gate, fcntl.F_GETLEASE) == fcntl.F_WRLCK:
            if job.over(0.002) or time.monotonic() > deadline:
                raise Failure(f"never opened its inputs: {job.finish(timeout=0)}")
        time.sleep(0.1)  # lets other threads open the earlier inputs
        yield job


@contextlib.contextmanager
def tmpfs(ld: Linker, directory: Path, size: str) -> Iterator[bool]:
    """Mount a tmpfs on `directory` if that is permitted, and say whether it was."""
    directory.mkdir(exist_ok=True)
    mounted = False
    with contextlib.suppress(Failure, OSError):
        tool("mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(directory))
        mounted = True
    try:
        yield mounted
    finally:
        if mounted:
            ld.reap()
            tool("umount", str(directory))


def plant_old(contents: bytes) -> None:
    """Leave nothing in the output directory but an old output."""
    for path in OUT.parent.iterdir():
        path.unlink()
    OUT.write_bytes(contents)
    OUT.chmod(0o755)
    os.utime(OUT, ns=(OLD_MTIME_NS, OLD_MTIME_NS))


def check_aftermath(old: bytes, new: bytes | None = None) -> str:
    """After a link that did not finish, the output is untouched or complete."""
    check(OUT.exists(), "the old output was removed")
    contents, fresh = OUT.read_bytes(), OUT.stat().st_mtime_ns != OLD_MTIME_NS
    if contents == new and os.access(OUT, os.X_OK):
        return "new output complete"
    what = "the old bytes" if contents == old else f"a broken {len(contents)}-byte file"
    age = "a new" if fresh else "the old"
    check(contents == old and not fresh, f"left {what} with {age} mtime")
    return "old output kept"


def check_no_strays() -> None:
    strays = sorted(set(os.listdir(OUT.parent)) - {OUT.name})
    check(not strays, f"left behind {strays}")


Case = Callable[[Linker], "str | None"]  # may return a remark; raises Failure
CASES: dict[str, Case] = {}


def case(function: Case) -> Case:
    CASES[function.__name__.replace("_", "-")] = function
    return function
