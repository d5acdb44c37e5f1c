"""The same inputs give the same bytes."""

import random

from checks import OUT, check
from linker import Linker, case, plant_old
from objects import assemble, program


def busy_link() -> list[str]:
    """Arguments for a link with strings to merge, groups to choose from and tables to order."""
    rng, names = random.Random(1), []
    for unit in range(24):
        lines = []
        for i in range(150):
            own, shared, text = f"f{unit}_{i}", f"g{(unit * 37 + i) % 400}", rng.randrange(2000)
            lines.append(f"""
                .section .text.{own},"ax"; .globl {own}; {own}: .cfi_startproc
                lea .Ls{i}(%rip),%rax; call {shared}@PLT; call ext{text}@PLT
                mov f{rng.randrange(24)}_{i}@GOTPCREL(%rip),%rax; ret; .cfi_endproc
                .section .text.{shared},"axG",@progbits,{shared},comdat
                .weak {shared}; {shared}: mov ${unit},%eax; ret
                .section .rodata.str1.1,"aMS",@progbits,1; .Ls{i}: .asciz "text {text}"
                .data; .quad {own}, .Ls{i}""")
        names.append(assemble(f"{unit}.o", "".join(lines)))
    return ["-shared", "--build-id", "--eh-frame-hdr", *names]


@case
def same_for_any_threads(ld: Linker) -> None:
    args = busy_link()
    outputs = {ld.build(f"--threads={count}", *args) for count in (1, 2, 8, 2, 8)}
    check(len(outputs) == 1, f"{len(outputs)} different outputs")


@case
def same_every_run(ld: Linker) -> None:
    """Also over an older file, whose bytes must not show through the padding."""
    for args in (busy_link(), [program("main.o", 42)]):
        OUT.unlink(missing_ok=True)
        first = ld.build(*args)
        check(all(ld.build(*args) == first for _ in range(5)), "outputs differ between runs")
        plant_old(b"\xa5" * (len(first) + 5000))
        check(ld.build(*args) == first, "output depends on the file it replaced")
