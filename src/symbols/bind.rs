//! A flat table for each object that says what every one of its symbols stands for, local or global.
//!
//! Relocations look nowhere else, so the cost of resolution is paid once for each symbol and not for each use.

use super::{Program, commons};
use crate::diagnostic::{Result, gather};
use crate::elf::{self, Sym, SymFields};
use crate::input::{Object, malformed};
use crate::listed::listed_enum;
use crate::sections::{ObjectSections, SectionId};
use crate::sys::cpu::{prefetch, prefetch_table};
use crate::trace;

pub struct Bindings(pub Vec<Vec<Binding>>);

#[derive(Debug, Clone, Copy)]
pub struct Binding {
    /// The offset in `section`; without one, the value, or for [`Form::Linker`] the symbol's index.
    pub offset: u64,
    pub section: SectionId,
    pub class: Class,
    pub form: Form,
}

listed_enum! {
    /// All that deciding about a relocation needs to know of its symbol.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum Class {
        /// Undefined, and therefore zero.
        Null,
        /// An address in the output.
        Address,
        /// The same, but too far from some code to be reached without the GOT.
        Distant,
        Absolute,
        /// A function that a resolver chooses at load time.
        Ifunc,
        Tls,
        /// In a section that is not part of the output.
        Discarded,
        /// Defined by this shared library, unless another module's definition comes first.
        Preemptible,
        ImportedFunction,
        ImportedData,
        ImportedUntyped,
        /// Thread-local, and imported or preemptible.
        ImportedTls,
        /// Undefined, and left to the loader.
        Unresolved,
    }
}

impl Class {
    /// Whether only the loader knows the definition.
    #[inline]
    pub fn is_dynamic(self) -> bool {
        self as u8 >= Self::Preemptible as u8
    }
}

listed_enum! {
    /// How a binding becomes an address.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum Form {
        /// The section's address plus the offset.
        Plain,
        /// The section's contents move about, and the offset must follow them.
        Reshaped,
        /// The same for a section symbol, whose relocations each choose a place with their addend.
        ReshapedSection,
        /// Layout computes it.
        Linker,
    }
}

impl Binding {
    /// For something that is in no input section.
    #[inline]
    pub fn outside(class: Class) -> Self {
        Self { offset: 0, section: SectionId::NONE, class, form: Form::Plain }
    }

    pub(super) fn of_linker(index: usize, class: Class) -> Self {
        Self { offset: index as u64, form: Form::Linker, ..Self::outside(class) }
    }

    /// For the object's own definition of the symbol at `index`.
    #[inline]
    pub fn of_definition(object: &Object, sections: &ObjectSections, index: usize, sym: &Sym) -> Self {
        let Some(header) = object.elf.section_index(index, sym) else {
            return match sym.shndx() {
                elf::SHN_ABS => Self { offset: sym.value(), ..Self::outside(Class::Absolute) },
                _ if sym.is_common() && index >= object.elf.first_global => Self {
                    section: sections.id(commons::position(object, sections, index)),
                    ..Self::outside(if sym.st_type() == elf::STT_TLS { Class::Tls } else { Class::Address })
                },
                // A relocation without a symbol stands for its addend.
                _ => Self::outside(Class::Absolute),
            };
        };
        let Some((fate, section)) = sections.by_header.get(header).and_then(|fate| Some((fate, fate.id()?))) else {
            return Self::outside(Class::Discarded);
        };
        let class = match sym.st_type() {
            _ if fate.is_tls() => Class::Tls,
            elf::STT_GNU_IFUNC => Class::Ifunc,
            // HWASan tags an address by adding to its symbol's value.
            _ if sym.value() >> 56 != 0 => Class::Distant,
            _ => Class::Address,
        };
        let form = match sym.st_type() {
            _ if !fate.is_reshaped() => Form::Plain,
            elf::STT_SECTION => Form::ReshapedSection,
            _ => Form::Reshaped,
        };
        Self { offset: sym.value(), section, class, form }
    }
}

impl Program<'_> {
    /// Also returns what `then` makes of each object's table while that is in the cache.
    pub fn bind<T: Send>(
        &self,
        then: impl Fn(&Self, usize, &[Binding]) -> Result<T> + Sync,
    ) -> Result<(Bindings, Vec<T>)> {
        let _phase = trace::phase!("Bind symbols");
        let bound = self.map_objects("Bind object", |file| {
            let both = self.bind_object(file).and_then(|bindings| Ok((then(self, file, &bindings)?, bindings)));
            both.map_err(|error| error.within(self.files.objects[file].file))
        });
        let (others, bindings) = gather(bound)?.into_iter().unzip();
        Ok((Bindings(bindings), others))
    }

    fn bind_object(&self, file: usize) -> Result<Vec<Binding>> {
        let (object, sections) = (&self.files.objects[file], &self.sections.objects[file]);
        let mut bindings = Vec::with_capacity(object.elf.symbols.len());
        let mut is_valid = true;
        prefetch_table(&sections.by_header, object.elf.first_global);
        object.ids.iter().take(2048).for_each(|&id| prefetch(self.symbols.get(id)));
        bindings.extend(object.elf.symbols[..object.elf.first_global].iter().enumerate().map(|(index, sym)| {
            is_valid &= object.elf.section_index(index, sym).is_none_or(|header| header < sections.by_header.len());
            Binding::of_definition(object, sections, index, sym)
        }));
        bindings.extend(object.ids.iter().map(|&id| self.symbols.get(id).binding()));
        if is_valid { Ok(bindings) } else { Err(malformed("a symbol lies in no valid section")) }
    }
}
