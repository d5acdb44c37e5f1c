"""Every ending of a link leaves a trace that parses."""

import json
import os
import signal
from functools import partial
from pathlib import Path

from checks import OUT, Failure, check
from linker import CASES, Linker, case, check_exit, paused
from objects import overflowing, program, start, write_object

TRACE = Path("trace.json")
TRACING = (f"--time-trace={TRACE}", "--time-trace-granularity=0")


def check_trace() -> str:
    """Take the trace file, require strict JSON with a timed event, and return it decoded."""
    check(TRACE.exists(), "no trace was written")
    try:
        events = json.loads(TRACE.read_bytes().decode())["traceEvents"]
        check(any(event["ph"] in ("X", "B") for event in events), "trace has no timed events")
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"trace is malformed: {error}") from None
    TRACE.unlink()
    return json.dumps(events)


def require_tracing(ld: Linker) -> None:
    result = ld.link(*TRACING, program("main.o", 42))
    check(result.status == 0 and TRACE.exists(), f"no --time-trace: {result}")
    check_trace()
    OUT.unlink()


@case
def trace_odd_names(ld: Linker) -> None:
    require_tracing(ld)
    ld.works(*TRACING, program(os.fsdecode(b'say"hi"\\\t\n\x01\xff\xc3.o'), 42))
    check(json.dumps('say"hi"\\')[1:-1] in check_trace(), "trace does not name the input")


@case
def trace_failed_link(ld: Linker) -> None:
    require_tracing(ld)
    Path("cut.o").write_bytes(Path("main.o").read_bytes()[:200])
    undefined = write_object("undefined.o", [start("absent")])
    for args in ([undefined], overflowing(), ["missing.o"], ["cut.o"]):
        ld.link(*TRACING, *args).refused()
        check(TRACE.exists(), f"no trace after failing on {args[0]}")
        check_trace()


def trace_signal(number: int, ld: Linker) -> None:
    require_tracing(ld)
    with paused(ld, *TRACING, "main.o") as job:
        job.send(number)
        job.over(0.5)
    result = job.finish()
    check(result.status in (-number, 128 + number), f"status hides the signal: {result}")
    check_trace()


CASES["trace-sigint"] = partial(trace_signal, signal.SIGINT)
CASES["trace-sigterm"] = partial(trace_signal, signal.SIGTERM)


@case
def trace_closed_stdout(ld: Linker) -> str:
    """As in `| head`: any quiet end will do, but no crash report and no broken output."""
    require_tracing(ld)
    args = ("--time-trace=-", "--time-trace-granularity=0", "main.o")
    with TRACE.open("wb") as file:
        ld.start(*args, stdout=file.fileno()).finish().succeeded()
    check_trace()
    OUT.unlink()
    reader, writer = os.pipe()
    os.close(reader)
    result = ld.start(*args, stdout=writer).finish()
    os.close(writer)
    check(result.crash() in ("", "SIGPIPE", "silent failure"), str(result))
    if result.status == 0 or OUT.exists():
        check_exit(OUT, 42)
    return f"status {result.status}"


@case
def trace_unwritable(ld: Linker) -> None:
    require_tracing(ld)
    ld.link("--time-trace=nowhere/trace.json", "main.o").refused("nowhere/trace.json")
