#!/usr/bin/env python3
"""Shows that ten times the input takes no more than about ten times the time and memory.

Each shape grows one thing. Its inputs are generated once, under $RLD_BENCH/scaling.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from jobs import ROOT
from measure import Run, command_line, link, median

GROWTH = 10


def assemble(folder: Path, name: str, lines: Iterable[str]) -> str:
    with (folder / "input.s").open("w") as source:
        source.writelines(f"{line}\n" for line in lines)
    subprocess.run(["as", "--noexecstack", "input.s", "-o", name], cwd=folder, check=True)
    (folder / "input.s").unlink()
    return name


def hop(number: int, last: int, prefix: str = "f") -> str:
    """A function in a section of its own, which jumps to the next."""
    name, body = f"{prefix}{number}", "ret" if number == last else f"jmp {prefix}{number + 1}"
    return f'.section .text.{name},"ax"; .globl {name}; {name}: {body}'


# Each of these writes the inputs of a link of the given size, and returns its arguments.


def files(folder: Path, count: int) -> list[str]:
    # Renaming in place is far quicker than running the assembler for each file.
    template = assemble(folder, "template.o", [".globl fAAAAAAA; .weak fBBBBBBB; fAAAAAAA: jmp fBBBBBBB"])
    image = (folder / template).read_bytes()
    for number in range(count):
        renamed = image.replace(b"AAAAAAA", b"%07d" % number).replace(b"BBBBBBB", b"%07d" % (number + 1))
        (folder / f"{number}.o").write_bytes(renamed)
    return ["-e", "f0000000", *(f"{number}.o" for number in range(count))]


def symbols(folder: Path, count: int) -> list[str]:
    return ["-shared", assemble(folder, "a.o", (f".globl f{number}; f{number}: ret" for number in range(count)))]


def sections(folder: Path, count: int) -> list[str]:
    return ["-e", "f0", "--gc-sections", assemble(folder, "a.o", (hop(number, count - 1) for number in range(count)))]


def relocations(folder: Path, count: int) -> list[str]:
    lines = [".globl f0; f0:", f".rept {count // 2}; lea word(%rip),%rax; .endr"]
    lines += [".data; word:", f".rept {count // 2}; .quad f0; .endr"]
    return ["-e", "f0", "-pie", assemble(folder, "a.o", lines)]


def strings(folder: Path, count: int) -> list[str]:
    """Each string is in two files."""
    section = '.section .debug_str,"MS",@progbits,1'
    name = assemble(folder, "a.o", [section, *(f'.string "name number {number}"' for number in range(count // 2))])
    return ["-shared", name, name]


def folding(folder: Path, count: int) -> list[str]:
    """Two equal chains, whose links differ only in their distance from the end."""
    half = count // 2
    chains = (hop(number, half - 1, prefix) for prefix in "fg" for number in range(half))
    return ["-e", "f0", "--icf=all", "--no-gc-sections", assemble(folder, "a.o", chains)]


# Each shape's smaller size is large enough that starting the linker does not hide the work.
SHAPES: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    "files": (files, 3_000),
    "symbols": (symbols, 100_000),
    "sections": (sections, 30_000),
    "relocations": (relocations, 400_000),
    "strings": (strings, 400_000),
    "icf": (folding, 30_000),
}


def measure(linker: list[str], shape: str, count: int, rounds: int) -> Run:
    folder = ROOT / "scaling" / f"{shape}-{count}"
    if not (folder / "args").exists():
        folder.mkdir(parents=True, exist_ok=True)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, shape, count, folder).result()
    runs = [link(linker, folder, folder / "linked") for _ in range(rounds + 1)]
    (folder / "linked").unlink()
    return median(runs[1:])


def generate(shape: str, count: int, folder: Path) -> None:
    arguments = SHAPES[shape][0](folder, count)
    (folder / "args").write_text("".join(f"{argument}\n" for argument in arguments))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", metavar="LINKER", type=command_line, help="a command; quote it to give it flags")
    parser.add_argument("shapes", metavar="SHAPE", nargs="*", help=f"default: {', '.join(SHAPES)}")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--at-most", type=float, default=15, help="fail when time or memory grows more (default: 15)")
    options = parser.parse_intermixed_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"no shape {', '.join(unknown)}")

    print(f"| shape | count | link | link of {GROWTH} times as many | time | memory |\n" + "|---" * 6 + "|")
    worst = 0.0
    for shape in options.shapes or SHAPES:
        count = SHAPES[shape][1]
        small, large = (measure(options.linker, shape, size, options.rounds) for size in (count, count * GROWTH))
        time, memory = large.wall_ms / small.wall_ms, large.peak_mib / small.peak_mib
        worst = max(worst, time, memory)
        print(f"| {shape} | {count} | {small} | {large} | x{time:.1f} | x{memory:.1f} |", flush=True)
    return int(worst > options.at_most)


if __name__ == "__main__":
    sys.exit(main())
