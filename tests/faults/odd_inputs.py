"""Cycles, deep nesting, empty files and awkward names."""

import os
from functools import partial
from pathlib import Path

from checks import MUTANT_RESIDENT, MUTANT_TIMEOUT, OUT, check
from linker import CASES, Linker, case, check_exit
from objects import (
    EXIT_WITH_EAX,
    R_32,
    Section,
    assemble,
    chain,
    overflowing,
    program,
    returns,
    start,
    tool,
    write_object,
)


@case
def response_file_cycle(ld: Linker) -> None:
    ld.works(program("main.o", 42))
    Path("loop.rsp").write_text("@loop.rsp\n")
    ld.start("main.o", "@loop.rsp").finish(MUTANT_TIMEOUT, MUTANT_RESIDENT).refused()


def script_cycle(text: str, ld: Linker) -> None:
    """Refusing is fine, and so is reading the script only once."""
    ld.works(program("main.o", 42))
    OUT.unlink()
    Path("loop.ld").write_text(text)
    result = ld.start("main.o", "loop.ld").finish(MUTANT_TIMEOUT, MUTANT_RESIDENT)
    if result.status == 0:
        check_exit(OUT, 42)
    else:
        result.refused()


CASES["script-include-cycle"] = partial(script_cycle, "INCLUDE loop.ld\n")
CASES["script-input-cycle"] = partial(script_cycle, "INPUT(loop.ld)\n")


@case
def script_deep_expression(ld: Linker) -> str:
    user = Section(".text", b"\xb8\0\0\0\0" + EXIT_WITH_EAX, "_start", [(1, R_32, "answer")])
    write_object("main.o", [user])
    Path("flat.ld").write_text("answer = ((42));\n")
    ld.works("main.o", "flat.ld")  # or the refusal below would prove nothing
    Path("deep.ld").write_text(f"answer = {'(' * 100_000}42{')' * 100_000};\n")
    result = ld.link("main.o", "deep.ld")
    if result.status == 0:
        check_exit(OUT, 42)
        return "evaluated"
    # A Bison parser calls its own depth limit "memory exhausted".
    check(not result.crash() or (result.status == 1 and "deep.ld" in result.text), str(result))
    return "refused"


@case
def non_utf8_file_names(ld: Linker) -> None:
    name, out = program(os.fsdecode(b"in\xff\xfe.o"), 42), Path(os.fsdecode(b"out\xe9"))
    ld.build(name, out=out)
    check_exit(out, 42)
    Path("list").write_bytes(os.fsencode(name))
    ld.works("@list")


@case
def non_utf8_symbols(ld: Linker) -> None:
    name = os.fsdecode(b"symbol\xff\xc3")
    ld.works(write_object("a.o", [start(name)]), write_object("b.o", [returns(name, 42)]))
    check(os.fsencode(name) in OUT.read_bytes(), "the name was altered")
    ld.link("a.o").refused("symbol", "a.o")


@case
def awkward_paths(ld: Linker) -> None:
    folder = Path("a \"b\" 'c' $d %s \\e")
    folder.mkdir()
    write_object(f"{folder}/v 1.o", [returns("value", 42)])
    tool("ar", "rcs", f"{folder}/libv.a", f"{folder}/v 1.o")
    main = write_object(f"{folder}/m ;.o", [start("value")])
    ld.build(main, "-L", str(folder), "-lv", out=folder / "o ut")
    check_exit(folder / "o ut", 42)


def response_file(contents: bytes, ld: Linker) -> None:
    write_object("main.o", [start("f0")])
    for name, section in zip(("a b.o", "c'd.o", 'e"f.o', "g h.o"), chain(4), strict=True):
        write_object(name, [section])
    program("whole.o", 42)
    Path("list").write_bytes(contents)
    ld.works("@list")


CASES["response-file-quotes"] = partial(response_file, b"""main.o 'a b.o' "c'd.o" "e\\"f.o"\tg\\ h.o""")
CASES["response-file-crlf"] = partial(response_file, b'--gc-sections\r\n\r\n"whole.o"\r\n')
CASES["response-file-bom"] = partial(response_file, b"\xef\xbb\xbfwhole.o\n")


@case
def empty_archive(ld: Linker) -> None:
    Path("empty.a").write_bytes(b"!<arch>\n")
    ld.works(program("main.o", 42), "empty.a", "--whole-archive", "empty.a")


@case
def empty_object(ld: Linker) -> None:
    ld.works(program("main.o", 42), assemble("empty.o", ""))


@case
def zero_byte_input(ld: Linker) -> str:
    """It is either an empty linker script or a mistake worth naming."""
    Path("zero.o").touch()
    result = ld.link(program("main.o", 42), "zero.o")
    if result.status == 0:
        check_exit(OUT, 42)
        return "ignored"
    result.refused("zero.o")
    return "refused"


@case
def wrong_architecture(ld: Linker) -> None:
    write_object("arm.o", [returns("value", 42)], machine=183)
    ld.link("-m", "elf_x86_64", write_object("main.o", [start("value")]), "arm.o").refused("arm.o")


@case
def relocation_overflow(ld: Linker) -> None:
    ld.link(*overflowing()).refused("far_away", "narrow.o")
