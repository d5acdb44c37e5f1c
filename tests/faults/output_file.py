"""Publishing the output harms no running program, other name or device."""

import fcntl
import os
import stat
import subprocess
import sys
from pathlib import Path

from checks import MIB, OUT, TIMEOUT, check
from linker import Linker, case, check_exit, plant_old
from objects import EXIT_WITH_EAX, Section, overflowing, program, returns, write_object


@case
def relink_running(ld: Linker) -> None:
    read_then_1 = bytes.fromhex("31c0 31ff 4889e6 ba01000000 0f05 b801000000")
    ld.build(write_object("old.o", [Section(".text", read_then_1 + EXIT_WITH_EAX, "_start")]))
    with subprocess.Popen([OUT], stdin=subprocess.PIPE) as old:
        ld.works(program("new.o", 42))
    check(old.returncode == 1, f"the running program ended with {old.returncode}")


@case
def relink_mapped_library(ld: Linker) -> None:
    host = (
        "import ctypes, sys; f = ctypes.CDLL(sys.argv[1]).value;print(f(), flush=True); sys.stdin.read(); sys.exit(f())"
    )
    out = OUT.with_suffix(".so")
    old = ld.build("-shared", write_object("old.o", [returns("value", 7)]), out=out)
    with subprocess.Popen([sys.executable, "-c", host, out], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        check(process.stdout and process.stdout.readline() == b"7\n", "library does not load")
        new = ld.build("-shared", write_object("new.o", [returns("value", 42)]), out=out)
    check(new != old, "library was not replaced")
    check(process.returncode == 7, f"code changed under the process: exit {process.returncode}")


@case
def output_hard_link(ld: Linker) -> None:
    old = ld.build(program("old.o", 1))
    os.link(OUT, "other")
    ld.works(program("new.o", 42))
    check(Path("other").read_bytes() == old, "the other name was overwritten too")


@case
def output_symlink(ld: Linker) -> None:
    """GNU ld and lld replace the link and leave its target alone."""
    old = ld.build(program("old.o", 1), out=Path("target"))
    OUT.symlink_to("../target")
    ld.works(program("new.o", 42))
    check(Path("target").exists() and Path("target").read_bytes() == old, "target overwritten")


@case
def output_fifo(ld: Linker) -> None:
    wanted = ld.build(program("main.o", 42), out=Path(OUT.name))
    os.mkfifo(OUT)
    with open(os.open(OUT, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, MIB)
        result = ld.start("main.o").finish(timeout=5)
        check(OUT.is_fifo(), "the FIFO was removed or replaced")
        result.succeeded()
        check(reader.read() == wanted, "the reader did not get the output")


@case
def output_null_device(ld: Linker) -> str | None:
    """Uses a private null device: a linker running as root could replace the real one."""
    try:
        os.mknod(OUT, stat.S_IFCHR | 0o600, os.makedev(1, 3))
        OUT.write_bytes(b"probe")
    except PermissionError:
        OUT.unlink(missing_ok=True)
        output_fifo(ld)
        return "no mknod: used a FIFO"
    mode = OUT.stat().st_mode
    ld.link(program("main.o", 42)).succeeded()
    check(OUT.is_char_device(), "the device was removed or replaced")
    check(OUT.stat().st_mode == mode, "the device's permissions were changed")
    ld.link(*overflowing()).refused()
    check(OUT.is_char_device(), "a failed link removed the device")
    return None


@case
def output_missing_directory(ld: Linker) -> None:
    ld.link(program("main.o", 42), out=Path("nowhere/prog")).refused("nowhere/")


@case
def output_long_name(ld: Linker) -> None:
    """The longest legal name leaves no room for a temporary file's suffix."""
    out = OUT.with_name("n" * 255)
    ld.build(program("main.o", 42), out=out)
    check_exit(out, 42)


@case
def output_is_input(ld: Linker) -> str:
    """Either refuse and keep the input, or link as if the two were distinct."""
    path = Path(program("main.o", 42, MIB))
    source, wanted = path.read_bytes(), ld.build("main.o")
    result = ld.link("main.o", out=path)
    if result.status == 0:
        check(path.read_bytes() == wanted, "exit 0 with a wrong output")
        return "input replaced by a correct output"
    check(path.exists() and path.read_bytes() == source, f"input destroyed: {result}")
    result.refused("main.o")
    return "refused"


@case
def output_umask(ld: Linker) -> None:
    program("main.o", 42)
    for umask, before in ((0o027, 0), (0o002, 0), (0o022, 0o644), (0o077, 0o777)):
        OUT.unlink(missing_ok=True)
        if before:
            plant_old(b"old")
            OUT.chmod(before)
        ld.start("main.o", umask=umask).finish().succeeded()
        mode = stat.S_IMODE(OUT.stat().st_mode)
        check(mode == 0o777 & ~umask, f"umask {umask:03o}, old mode {before:03o}: got {mode:03o}")


@case
def ready_on_return(ld: Linker) -> None:
    """Run the output the moment the linker returns, without waiting for its workers."""
    inputs = {status: program(f"{status}.o", status, MIB // 4) for status in (41, 42)}
    for number in range(200):
        status = 41 + number % 2
        job = ld.start(inputs[status])
        check(job.returned(TIMEOUT), "time-out")
        check_exit(OUT, status)
        job.finish().succeeded()
