"""Outputs of more than 4 GiB, made from one sparse input that is named several times."""

import mmap
import struct
from pathlib import Path

from checks import MIB, OUT, check
from linker import Linker, Result, case, check_exit
from objects import R_32, Section, assemble, program, write_object

BULK = 1100 * MIB
COPIES = 4
MARK = b"the end of the bulk"


def bulk(section: str, flags: int = 0) -> list[str]:
    """Arguments that add more than 4 GiB to `section`."""
    path = Path(write_object("bulk.o", [Section(section, b"", flags=flags)]))
    with path.open("r+b") as file:
        image = file.read()
        (headers,) = struct.unpack_from("<Q", image, 40)
        file.seek(headers + 64 + 24)  # the first section's offset and size
        file.write(struct.pack("<QQ", len(image), BULK))
        file.seek(len(image) + BULK - len(MARK))
        file.write(MARK)
    return [str(path)] * COPIES


def link(ld: Linker, *args: str) -> Result:
    return ld.start(*args).finish(timeout=300, resident=8192 * MIB)


def section_end(name: str, size: int) -> tuple[int, bytes]:
    """The size of an output section, and its last `size` bytes."""
    with OUT.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        start, count, names = struct.unpack_from("<Q12xHH", image, 40)
        headers = [struct.unpack_from("<I20xQQ", image, start + 64 * index) for index in range(count)]
        wanted = name.encode() + b"\0"
        for name_offset, offset, length in headers:
            at = headers[names][1] + name_offset
            if image[at : at + len(wanted)] == wanted:
                return length, image[offset + length - size : offset + length]
    return 0, b""


def far_reference(directive: str) -> str:
    return assemble("far.o", f'.section .debug_bulk,"",@progbits\nhere: {directive} here')


@case
def huge_loaded_data(ld: Linker) -> None:
    large_data = 0x1000_0003
    link(ld, program("main.o", 42), *bulk(".ldata", large_data)).succeeded()
    check(section_end(".ldata", len(MARK)) == (COPIES * BULK, MARK), "the data is not whole")
    check_exit(OUT, 42)


@case
def huge_debug_section(ld: Linker) -> None:
    link(ld, program("main.o", 42), *bulk(".debug_bulk"), far_reference(".quad")).succeeded()
    wanted = MARK + struct.pack("<Q", COPIES * BULK)
    check(section_end(".debug_bulk", len(wanted))[1] == wanted, "a 64-bit offset is wrong")
    check_exit(OUT, 42)


@case
def huge_partial_link(ld: Linker) -> None:
    link(ld, "-r", *bulk(".debug_bulk"), far_reference(".quad")).succeeded()
    offset, _, addend = struct.unpack("<QQQ", section_end(".rela.debug_bulk", 24)[1])
    check(offset == addend == COPIES * BULK, "a relocation past 4 GiB is wrong")


@case
def debug_offsets_overflow(ld: Linker) -> None:
    user = write_object("user.o", [Section(".debug_info", bytes(4), "", [(0, R_32, "far")], flags=0)])
    target = write_object("target.o", [Section(".debug_str", b"name\0", "far", flags=0)])
    for options in ([], ["--compress-debug-sections=zstd"]):
        link(ld, *options, program("main.o", 42), user, *bulk(".debug_str"), target).refused("user.o", "-gdwarf64")
        check(not OUT.exists(), "a failed link left an output")
