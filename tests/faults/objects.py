"""Writes x86-64 objects byte by byte, so that a check controls every field and size."""

import os
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from checks import check

R_PC32, R_PLT32, R_32 = 2, 4, 10
TEXT, RODATA, DATA = 6, 2, 3  # section flags


@dataclass
class Section:
    """Contents, the global symbol at offset 0, and (offset, type, symbol) relocations."""

    name: str
    data: bytes
    symbol: str = ""
    relocations: Sequence[tuple[int, int, str]] = ()
    flags: int = TEXT


def write_object(path: str, sections: Sequence[Section], machine: int = 62) -> str:
    """Write a relocatable file. Much faster than `as` for the large cases."""
    sections = [*sections, Section(".note.GNU-stack", b"", flags=0)]
    homes = {s.symbol: i for i, s in enumerate(sections, 1) if s.symbol}
    for section in sections:
        for _, _, target in section.relocations:
            homes.setdefault(target, 0)
    numbers = {name: i for i, name in enumerate(homes, 1)}
    symtab_index = 1 + len(sections) + sum(1 for s in sections if s.relocations)
    image, headers, strings = bytearray(64), bytearray(64), bytearray(1)

    def intern(name: str) -> int:
        offset = len(strings)
        strings.extend(os.fsencode(name) + b"\0")
        return offset

    def add(
        name: int, kind: int, data: bytes | bytearray, flags: int = 0, link: int = 0, info: int = 0, entry: int = 0
    ) -> None:
        image.extend(bytes(-len(image) % 8))
        headers.extend(
            struct.pack(
                "<IIQQQQIIQQ", name, kind, flags, 0, len(image), len(data), link, info, 8 if entry == 24 else 1, entry
            )
        )
        image.extend(data)

    for section in sections:
        add(intern(section.name), 1, section.data, section.flags)
    for index, section in enumerate(sections, 1):
        if section.relocations:
            table = b"".join(
                struct.pack("<QIIq", offset, kind, numbers[target], 0 if kind == R_32 else -4)
                for offset, kind, target in section.relocations
            )
            add(intern(".rela" + section.name), 4, table, 0x40, symtab_index, index, 24)
    symtab, extended = bytearray(24), bytearray(4)
    for name, home in homes.items():
        small = home < 0xFF00
        symtab += struct.pack("<IBBHQQ", intern(name), 0x10, 0, home if small else 0xFFFF, 0, 0)
        extended += struct.pack("<I", 0 if small else home)
    add(intern(".symtab"), 2, symtab, link=symtab_index + 1, info=1, entry=24)
    extended_name = intern(".symtab_shndx")
    add(intern(".strtab"), 3, strings)
    count, names_index = symtab_index + 2, symtab_index + 1
    if count >= 0xFF00:
        add(extended_name, 18, extended, link=symtab_index, entry=4)
        struct.pack_into("<QI", headers, 32, count + 1, names_index)
        count, names_index = 0, 0xFFFF
    image.extend(bytes(-len(image) % 8))
    struct.pack_into(
        "<16sHHIQQQIHHHHHH",
        image,
        0,
        b"\x7fELF\2\1\1",
        1,
        machine,
        1,
        0,
        0,
        len(image),
        0,
        64,
        0,
        0,
        64,
        count,
        names_index,
    )
    Path(path).write_bytes(image + headers)
    return path


EXIT_WITH_EAX = bytes.fromhex("89c7 b83c000000 0f05")


def returns(symbol: str, value: int, section: str = ".text") -> Section:
    return Section(section, b"\xb8" + struct.pack("<I", value) + b"\xc3", symbol)


def start(callee: str) -> Section:
    """An entry point that exits with what `callee` returns."""
    return Section(".text", b"\xe8\0\0\0\0" + EXIT_WITH_EAX, "_start", [(1, R_PLT32, callee)])


def program(path: str, status: int, ballast: int = 0) -> str:
    """A whole program that exits with `status` and carries `ballast` bytes of data."""
    filler = Section(".data", bytes([status]) * ballast, "ballast", flags=DATA)
    # The `lea` keeps the ballast alive in linkers that collect sections by default.
    code = bytes.fromhex("488d15 00000000") + returns("value", status).data
    value = Section(".text.v", code, "value", [(3, R_PC32, "ballast")])
    return write_object(path, [start("value"), value, filler])


def chain(length: int) -> list[Section]:
    """Functions f0, f1, ... in a section each. Each jumps to the next; the last returns 42."""
    hops = [Section(f".text.f{i}", b"\xe9\0\0\0\0", f"f{i}", [(1, R_PLT32, f"f{i + 1}")]) for i in range(length - 1)]
    return [*hops, returns(f"f{length - 1}", 42, ".text.last")]


def overflowing() -> list[str]:
    """Arguments for a link that fails late, while relocations are applied."""
    user = Section(".text", b"\xb8\0\0\0\0" + EXIT_WITH_EAX, "_start", [(1, R_32, "far_away")])
    return [write_object("narrow.o", [user]), "--defsym=far_away=0x200000000"]


def tool(*command: str, source: str = "") -> None:
    done = subprocess.run(command, input=source, text=True, capture_output=True)
    check(done.returncode == 0, f"setup: {command[0]}: {done.stderr.strip()}")


def assemble(path: str, source: str) -> str:
    tool("as", "-o", path, source=source + '\n.section .note.GNU-stack,"",@progbits\n')
    return path
