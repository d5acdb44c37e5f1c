"""Very many sections and files, and very long names and chains."""

import resource
from pathlib import Path

from checks import MIB, OUT, check
from linker import Linker, case, check_exit, tmpfs
from objects import Section, chain, returns, start, write_object


@case
def many_sections(ld: Linker) -> None:
    ld.works(write_object("main.o", [start("f0"), *chain(70_000)]))


@case
def many_files(ld: Linker) -> None:
    with tmpfs(ld, Path("in"), "128m"):  # a disk can take a minute over this many files
        sections = [start("f0"), *chain(19_999)]
        names = [write_object(f"in/{i}.o", [section]) for i, section in enumerate(sections)]
        Path("list").write_text("\n".join(names))
        ld.start("@list", limits={resource.RLIMIT_NOFILE: 256}).finish().succeeded()
    check_exit(OUT, 42)


@case
def long_symbol(ld: Linker) -> None:
    name = "s" * MIB
    ld.works(write_object("a.o", [start(name)]), write_object("b.o", [returns(name, 42)]))
    check(name.encode() in OUT.read_bytes(), "the name was cut short")


@case
def chain_gc(ld: Linker) -> None:
    dead = Section(".text.dead", b"nobody refers to this", "dead")
    ld.works("--gc-sections", write_object("main.o", [start("f0"), dead, *chain(200_000)]))
    check(dead.data not in OUT.read_bytes(), "nothing was collected")


@case
def chain_icf(ld: Linker) -> None:
    """The hops differ only in their distance from the end, which makes naive ICF quadratic."""
    twins = [Section(f".text.twin{i}", b"two of a kind", f"twin{i}") for i in range(2)]
    ld.works("--icf=all", "--no-gc-sections", write_object("main.o", [start("f0"), *twins, *chain(200_000)]))
    check(OUT.read_bytes().count(twins[0].data) == 1, "nothing was folded")
