"""Seeded mutants of an object, an archive and a library get an error or a link, and never a crash."""

import os
import random
import resource
import shutil
import signal
import struct
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from checks import MIB, MUTANT_RESIDENT, MUTANT_TIMEOUT, OUT, check
from linker import CASES, Linker, Result
from objects import assemble, returns, start, tool, write_object

VICTIM = """
.text
.globl value
.type value,@function
value: .cfi_startproc
  push %rbx
  .cfi_def_cfa_offset 16
  lea message(%rip),%rbx
  mov table@GOTPCREL(%rip),%rbx
  call helper@PLT
  pop %rbx
  ret
  .cfi_endproc
.section .text.helper,"axG",@progbits,helper,comdat
.weak helper
.type helper,@function
helper: .cfi_startproc
  mov $42,%eax
  ret
  .cfi_endproc
.section .rodata.str1.1,"aMS",@progbits,1
message: .asciz "first"
  .asciz "second"
.data
.globl table
table: .quad value, message+6, scratch
.bss
scratch: .zero 64
"""
Region = tuple[str, int, int]  # label, offset, size


def elf_regions(image: bytes, base: int = 0) -> list[Region]:
    """The parts of an ELF file that a linker has to parse."""
    programs, table = struct.unpack_from("<QQ", image, base + 32)
    program_count, _, count, names = struct.unpack_from("<HHHH", image, base + 56)
    headers = [struct.unpack_from("<IIQQQQ", image, base + table + 64 * i) for i in range(count)]
    regions = [("header", base, 64), ("program headers", base + programs, 56 * program_count)]
    regions += [("section table", base + table, 64 * count)] * 4
    for name_offset, kind, _, _, offset, size in headers:
        at = base + headers[names][4] + name_offset
        name = image[at : image.index(0, at)].decode()
        if kind not in (1, 8) or name in (".eh_frame", ".rodata.str1.1"):
            regions.append((name, base + offset, size))
    return [region for region in regions if region[2] >= 4]


def mutate(image: bytes, regions: Sequence[Region], rng: random.Random) -> tuple[str, bytes]:
    if rng.random() < 0.1:
        size = rng.randrange(1, len(image))
        return f"cut at {size}", image[:size]
    label, offset, size = rng.choice(regions)
    mutant = bytearray(image)
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.6:
            mutant[offset + rng.randrange(size)] ^= rng.choice([1 << rng.randrange(8), 0xFF])
        else:
            word = rng.choice([0, 1, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
            struct.pack_into("<I", mutant, offset + 4 * rng.randrange(size // 4), word)
    return label, bytes(mutant)


def corrupt(name: str, count: int, ld: Linker) -> str:
    write_object("main.o", [start("value")])
    assemble("victim.o", VICTIM)
    if name.endswith(".a"):
        long_name = "member_with_a_long_name.o"
        os.rename("victim.o", long_name)
        tool("ar", "rcsD", name, write_object("x.o", [returns("x", 0)]), long_name)
    elif name.endswith(".so"):
        Path("versions").write_text("V1 { global: value; }; V2 { global: table; } V1;")
        tool(
            "gcc",
            "-shared",
            "-nostdlib",
            "-o",
            name,
            "victim.o",
            "-Wl,--version-script=versions,-soname,victim.so,-z,noseparate-code",
        )
    image = Path(name).read_bytes()
    member = image.rindex(b"\x7fELF")
    regions = elf_regions(image, member)
    if member:
        index_size = image.index(b"\x7fELF") - 8
        regions += [("index", 8, index_size), ("member header", member - 60, 60)] * 5
    limits = {resource.RLIMIT_AS: 16384 * MIB, resource.RLIMIT_FSIZE: 256 * MIB}

    def attempt(*options: str) -> Result:
        OUT.unlink(missing_ok=True)
        job = ld.start("--eh-frame-hdr", *options, "main.o", name, limits=limits)
        return job.finish(MUTANT_TIMEOUT, MUTANT_RESIDENT)

    attempt().succeeded()  # the caps alone must not break a link
    rng = random.Random(name)
    faults: Counter[str] = Counter()
    first, rejected = "", 0
    for number in range(count):
        label, mutant = mutate(image, regions, rng)
        Path(name).write_bytes(mutant)
        result = attempt("--gc-sections" if number % 2 else "--no-gc-sections")
        fault = result.crash()
        if result.status == -signal.SIGXFSZ or "File too large" in result.text:
            fault = ""  # our own cap; a huge alignment is valid input
        if result.status == 0 and not OUT.exists():
            fault = fault or "exit 0 without an output"
        rejected += result.status != 0
        if fault:
            faults[fault] += 1
            first = first or f"#{number} ({label})"
            if ld.keep:
                shutil.copy("main.o", ld.keep)
                (ld.keep / f"{number}-{name}").write_bytes(mutant)
                (ld.keep / f"{number}-{name}.txt").write_text(f"{label}: {fault}\n{result.text}")
    check(not faults, f"{sum(faults.values())}/{count} mutants: {dict(faults)}, first {first}")
    check(rejected, "accepted every mutant")
    return f"{rejected}/{count} rejected"


CASES["corrupt-object"] = partial(corrupt, "victim.o", 140)
CASES["corrupt-archive"] = partial(corrupt, "victim.a", 80)
CASES["corrupt-shared"] = partial(corrupt, "victim.so", 80)
