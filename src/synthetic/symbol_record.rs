//! A symbol's entry in `.symtab` or `.dynsym`.

use super::Image;
use crate::elf::{self, Sym, SymFields, SymbolBind, SymbolInfo, SymbolOther, SymbolSection, SymbolType};
use crate::input::SymbolId;
use crate::layout::Place;
use crate::reloc::Needs;
use crate::symbols::{Binding, Class, Flags, Owner};

pub struct Record {
    bind: SymbolBind,
    kind: SymbolType,
    other: SymbolOther,
    /// A header index; `None` if it is undefined.
    section: Option<u32>,
    value: u64,
    size: u64,
}

impl Record {
    #[inline]
    pub fn of_local(image: &Image, file: usize, index: usize) -> Self {
        let object = &image.program.files.objects[file];
        let sym = &object.elf.symbols[index];
        let binding = Binding::of_definition(object, &image.program.sections.objects[file], index, sym);
        Self::copied(sym).at(image, image.locator.binding(&binding))
    }

    /// A local symbol that only marks a place.
    pub fn of_place(image: &Image, kind: SymbolType, place: Place) -> Self {
        Self { kind, ..Self::of_header(0) }.at(image, Some(place))
    }

    /// A local symbol at the start of the section with this header index.
    pub fn of_header(index: u32) -> Self {
        Self {
            bind: elf::STB_LOCAL,
            kind: elf::STT_NOTYPE,
            other: SymbolOther(0),
            section: Some(index),
            value: 0,
            size: 0,
        }
    }

    #[inline]
    pub fn of_global(image: &Image, id: SymbolId) -> Self {
        let (global, slots) = (image.program.symbols.get(id), &image.synthetic.slots);
        let (owner, flags, binding) = (global.owner(), global.flags(), global.binding());
        let mut record = match owner.sym(image.program.files) {
            Some(sym) if sym.is_common() && binding.section.is_some() => {
                Self { size: image.program.sections.get(binding.section).size(), ..Self::copied(sym) }
            }
            Some(sym) => Self::copied(sym),
            None => {
                let alias =
                    if let Owner::Linker(at) = owner { image.program.symbols.linker_defined[at].alias } else { None };
                let kind = if binding.class == Class::Tls { elf::STT_TLS } else { elf::STT_NOTYPE };
                let (kind, size) = alias.map(Self::copied).map_or((kind, 0), |target| (target.kind, target.size));
                Self { bind: elf::STB_GLOBAL, kind, other: SymbolOther(0), section: None, value: 0, size }
            }
        };
        record.other = record.other.with_visibility(flags.visibility());
        let is_canonical =
            binding.class != Class::Address && super::slots::needs_of(image.program, id).contains(Needs::CANONICAL);
        let canonical = is_canonical.then(|| slots.plt_place(image.locator, slots.row_of(id)));

        if let Owner::Object(..) | Owner::Linker(_) = owner {
            if flags.is_local() && !image.program.config.is_relocatable() {
                record.bind = elf::STB_LOCAL;
            } else if record.bind == elf::STB_GNU_UNIQUE && image.program.config.no_gnu_unique {
                record.bind = elf::STB_GLOBAL;
            }
            // Other modules must see the address that this one has handed out, not call the resolver for another.
            if canonical.is_some() && flags.contains(Flags::EXPORTED) {
                return Self { kind: elf::STT_FUNC, size: 0, ..record }.at(image, canonical);
            }
            return record.at(image, image.locator.binding(&binding));
        }
        if let Some(copy) = slots.copies.place(image.layout, id) {
            return record.at(image, Some(copy));
        }
        let is_strong = flags.contains(Flags::STRONGLY_REFERENCED) || owner == Owner::Nobody;
        let is_local =
            flags.is_local() && matches!(owner, Owner::Undefined(..)) && !image.program.config.is_relocatable();
        let bind = if is_strong { elf::STB_GLOBAL } else { elf::STB_WEAK };
        Self {
            bind: if is_local { elf::STB_LOCAL } else { bind },
            kind: if record.kind == elf::STT_GNU_IFUNC { elf::STT_FUNC } else { record.kind },
            value: canonical.map_or(0, |place| place.address),
            size: 0,
            ..record
        }
    }

    #[inline]
    fn copied(sym: &Sym) -> Self {
        let kind = if sym.st_type() == elf::STT_COMMON { elf::STT_OBJECT } else { sym.st_type() };
        Self { bind: sym.st_bind(), kind, other: sym.st_other, section: None, value: 0, size: sym.size() }
    }

    #[inline]
    fn at(self, image: &Image, place: Option<Place>) -> Self {
        let Some(place) = place else { return self };
        let base = if self.kind == elf::STT_TLS { image.layout.tls.start } else { 0 };
        Self {
            section: Some(image.layout.header_index(place.section)),
            value: place.address.wrapping_sub(base),
            ..self
        }
    }

    /// What `.symtab_shndx` holds for it.
    pub fn wide_index(&self) -> u32 {
        self.section.filter(|&index| index >= elf::SHN_LORESERVE.into()).unwrap_or(0)
    }

    #[inline]
    pub fn encode(&self, name: u32) -> Sym {
        let section = match self.section {
            None => elf::SHN_UNDEF,
            Some(0) => elf::SHN_ABS,
            Some(index) => SymbolSection::new(index),
        };
        elf::sym(name, SymbolInfo::new(self.bind, self.kind), self.other, section, self.value, self.size)
    }
}
