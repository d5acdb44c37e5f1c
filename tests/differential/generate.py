"""Makes up a link from a seed: objects, archives and libraries that define and use a small set of names.

Every name is a word of data whose value tells which file defined it. Each file prints, from a constructor, the value
that it sees for each of its names. A program's output thus shows which files were linked, and how all was resolved.
"""

import random
from dataclasses import dataclass, field

NAMES = [f"s{number}" for number in range(10)]
GROUPS = [f"g{number}" for number in range(3)]


@dataclass
class Unit:
    """One object. `symbols` maps a name to the way in which the object defines or uses it."""

    name: str
    number: int
    symbols: dict[str, str]
    hidden: set[str] = field(default_factory=set)

    def assembly(self) -> str:
        lines = ['.section .note.GNU-stack,"",@progbits']
        for name, kind in self.symbols.items():
            word = f".type {name},@object; .size {name},8; .balign 8; {name}: .quad {self.number}"
            lines.append(
                {
                    "strong": f'.section .data.{name},"aw"; .globl {name}; {word}',
                    "weak": f'.section .data.{name},"aw"; .weak {name}; {word}',
                    "comdat": f'.section .data.{name},"awG",@progbits,{name},comdat; .weak {name}; {word}',
                    "common": f".comm {name},8,8",
                    "use": f".globl {name}",
                    "weak use": f".weak {name}",
                }[kind]
            )
            if name in self.hidden:
                lines.append(f".hidden {name}")
        lines.append(".text; report: push %rax")
        for name in self.symbols:
            lines.append(f'.pushsection .rodata; 1: .string "{self.name} {name} %ld\\n"; .popsection')
            lines.append(f"mov {name}@GOTPCREL(%rip),%rax; mov $-1,%rsi; test %rax,%rax; jz 2f; mov (%rax),%rsi")
            lines.append("2: lea 1b(%rip),%rdi; xor %eax,%eax; call printf@PLT")
        lines.append('pop %rax; ret; .section .init_array,"aw"; .balign 8; .quad report')
        return "\n".join(lines) + "\n"


@dataclass
class Link:
    units: list[Unit] = field(default_factory=list)
    archives: dict[str, list[str]] = field(default_factory=dict)
    libraries: dict[str, list[str]] = field(default_factory=dict)  # each one's own arguments
    scripts: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.link = Link()
        self.defined: set[str] = set()

    def generate(self) -> Link:
        makers = [self.object] + self.random.choices([self.object, self.archive, self.library], [2, 3, 2], k=5)
        inputs = [make() for make in makers]
        self.random.shuffle(inputs)
        # Supplies most of what is still undefined, so that most links succeed.
        spares = [self.add(Unit(f"spare_{name}", 99, {name: "weak"})) for name in NAMES if self.chance(0.97)]
        self.link.archives["libspare.a"] = spares
        inputs.append(["libspare.a"])
        flags = [flag for flag in ("--gc-sections", "--export-dynamic", "-Bsymbolic") if self.chance(0.3)]
        self.keep_underlinked_providers(inputs)
        self.avoid_versioned_commons()
        self.link.arguments = [*flags, *(argument for group in inputs for argument in group)]
        return self.link

    def keep_underlinked_providers(self, inputs: list[list[str]]) -> None:
        """lld drops an --as-needed library that only another library uses. GNU ld and rld keep it."""
        libraries = {f"lib{unit.name}.so": unit.symbols for unit in self.link.units}
        groups = [group for group in inputs if group[-1] in self.link.libraries]
        used = {name for group in groups for name, kind in libraries[group[-1]].items() if kind == "use"}
        for group in groups:
            if any(name in used and "use" not in kind for name, kind in libraries[group[-1]].items()):
                group[0] = "--no-as-needed"

    def avoid_versioned_commons(self) -> None:
        """When a common symbol overrides a library's versioned one, lld exports it with an unrelated version."""
        versioned = [unit.symbols for unit in self.link.units if f"lib{unit.name}.so.map" in self.link.scripts]
        names = {name for symbols in versioned for name, kind in symbols.items() if "use" not in kind}
        for unit in self.link.units:
            unit.symbols |= {name: "weak" for name in names if unit.symbols.get(name) == "common"}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def add(self, unit: Unit) -> str:
        self.link.units.append(unit)
        return f"{unit.name}.o"

    def unit(self, shared: bool = False) -> Unit:
        number = len(self.link.units) + 1
        unit = Unit(f"u{number}", number, {})
        for name in self.random.sample(NAMES, self.random.randint(1, 4)):
            kinds = {"strong": 3, "weak": 2, "common": 0 if shared else 1, "use": 4, "weak use": 1}
            if not shared and name in self.defined and self.chance(0.9):
                kinds["strong"] = 0
            (kind,) = self.random.choices(list(kinds), list(kinds.values()))
            if kind == "strong" and not shared:
                self.defined.add(name)
            if not shared and self.chance(0.03):
                unit.hidden.add(name)
            unit.symbols[name] = kind
        unit.symbols |= {group: "comdat" for group in GROUPS if self.chance(0.3)}
        return unit

    def object(self) -> list[str]:
        return [self.add(self.unit())]

    def archive(self) -> list[str]:
        members = [self.add(self.unit()) for _ in range(self.random.randint(1, 4))]
        if self.chance(0.15):
            return ["--start-lib", *members, "--end-lib"]
        name = f"lib{len(self.link.units)}.a"
        self.link.archives[name] = members
        return ["--whole-archive", name, "--no-whole-archive"] if self.chance(0.1) else [name]

    def library(self) -> list[str]:
        unit = self.unit(shared=True)
        name = f"lib{unit.name}.so"
        self.link.libraries[name] = arguments = [self.add(unit), "-soname", name]
        defined = [symbol for symbol, kind in unit.symbols.items() if "use" not in kind]
        if defined and self.chance(0.5):
            first, *others = defined
            rest = f"{self.random.choice(['global', 'local'])}: {'; '.join(others)};" if others else ""
            self.link.scripts[f"{name}.map"] = f"V1 {{ global: {first}; }}; V2 {{ {rest} }} V1;\n"
            arguments.append(f"--version-script={name}.map")
        return [self.random.choice(["--as-needed", "--no-as-needed"]), name]
