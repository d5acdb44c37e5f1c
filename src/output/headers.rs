//! The file header, the program headers and the section headers.

use bstr::ByteSlice;
use object::{U16, U32, U64};

use crate::diagnostic;
use crate::elf::{self, Ehdr, LE, Phdr, SectionFlags, Shdr, SymbolSection};
use crate::layout::{Container, Layout, Made, OutputSection};
use crate::synthetic::Image;

/// The entry symbol's address, or else its name read as a number, or else the start of the code.
pub fn entry_point(image: &Image) -> u64 {
    let program = image.program;
    if program.config.is_relocatable() || image.layout.container == Container::Binary {
        return 0;
    }
    let name = program.entry_name();
    let symbol = program.find_defined(name).and_then(|id| image.locator.binding(&program.symbols.get(id).binding()));
    let number = || match name.to_str().ok()? {
        text if text.starts_with("0x") || text.starts_with("0X") => u64::from_str_radix(&text[2..], 16).ok(),
        text => text.parse().ok(),
    };
    symbol.map(|place| place.address).or_else(number).unwrap_or_else(|| {
        if program.mode.is_shared && program.inputs.entry(program.config).is_none() {
            return 0;
        }
        let code =
            image.layout.sections.iter().find(|section| section.name == b".text").map_or(0, |section| section.address);
        diagnostic::warn(format_args!("cannot find entry symbol {}; defaulting to {code:#x}", name.as_bstr()));
        code
    })
}

fn names_index(layout: &Layout) -> u32 {
    layout.made(Made::SectionNames).map_or(0, |names| names.start.section)
}

pub fn write_file_headers(image: &Image, entry: u64, out: &mut [u8]) {
    let (program, layout) = (image.program, image.layout);
    let (header, segments) = out.split_at_mut(size_of::<Ehdr>());
    let size = |size: usize| U16::new(LE, size as u16);
    let (section_count, names) = match layout.container {
        Container::Elf => (layout.sections.len() + 1, names_index(layout)),
        Container::ElfWithoutSections | Container::Binary => (0, 0),
    };
    let (kind, has_segments) = match program.mode.is_pic {
        _ if program.config.is_relocatable() => (elf::ET_REL, false),
        is_pic => (if is_pic { elf::ET_DYN } else { elf::ET_EXEC }, true),
    };
    header.copy_from_slice(object::bytes_of(&Ehdr {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: os_abi(image),
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, kind),
        e_machine: U16::new(LE, program.files.arch.elf_machine),
        e_version: U32::new(LE, elf::EV_CURRENT.0.into()),
        e_entry: U64::new(LE, entry),
        e_phoff: U64::new(LE, if has_segments { size_of::<Ehdr>() as u64 } else { 0 }),
        e_shoff: U64::new(LE, layout.section_headers_offset),
        e_flags: U32::default(),
        e_ehsize: size(size_of::<Ehdr>()),
        e_phentsize: size(if has_segments { size_of::<Phdr>() } else { 0 }),
        e_phnum: size(layout.segments.len()),
        e_shentsize: size(size_of::<Shdr>()),
        e_shnum: size(if section_count < elf::SHN_LORESERVE.into() { section_count } else { 0 }),
        e_shstrndx: U16::new(LE, SymbolSection::new(names)),
    }));
    for (out, segment) in elf::records_mut(segments).iter_mut().zip(&layout.segments) {
        *out = Phdr {
            p_type: U32::new(LE, segment.kind),
            p_flags: U32::new(LE, segment.flags),
            p_offset: U64::new(LE, segment.offset),
            p_vaddr: U64::new(LE, segment.address),
            p_paddr: U64::new(LE, segment.load_address),
            p_filesz: U64::new(LE, segment.file_size),
            p_memsz: U64::new(LE, segment.memory_size),
            p_align: U64::new(LE, segment.align),
        };
    }
}

/// An object that uses GNU's kinds of symbol says so, and tools only decode those kinds if the output does too.
fn os_abi(image: &Image) -> elf::OsAbi {
    if image.program.files.objects.iter().any(|object| object.elf.uses_gnu_abi) {
        elf::ELFOSABI_GNU
    } else {
        elf::ELFOSABI_NONE
    }
}

pub fn write_section_headers(layout: &Layout, first: usize, out: &mut [u8]) {
    let write_from = |first: usize, headers: &mut [Shdr]| {
        headers.iter_mut().zip(&layout.sections[first - 1..]).for_each(|(out, section)| *out = section_header(section));
    };
    if first != 0 {
        return write_from(first, elf::records_mut(out));
    }
    out[..size_of::<Shdr>()].fill(0);
    let [null, headers @ ..] = elf::records_mut::<Shdr>(out) else { return };
    // Numbers that are too large for the file header go in the null section's.
    let if_wide = |number: u32| if number < elf::SHN_LORESERVE.into() { 0 } else { number };
    null.sh_size = U64::new(LE, if_wide(layout.sections.len() as u32 + 1).into());
    null.sh_link = U32::new(LE, if_wide(names_index(layout)));
    write_from(1, headers);
}

fn section_header(section: &OutputSection) -> Shdr {
    let names_section = section.kind == elf::SHT_RELA && section.info != 0;
    Shdr {
        sh_name: U32::new(LE, section.name_offset),
        sh_type: U32::new(LE, section.kind),
        sh_flags: U64::new(
            LE,
            section.traits.to_elf()
                | section.other_flags
                | if names_section { elf::SHF_INFO_LINK } else { SectionFlags(0) },
        ),
        sh_addr: U64::new(LE, section.address),
        sh_offset: U64::new(LE, section.offset),
        sh_size: U64::new(LE, section.size),
        sh_link: U32::new(LE, section.link),
        sh_info: U32::new(LE, section.info),
        sh_addralign: U64::new(LE, section.align),
        sh_entsize: U64::new(LE, section.entry_size),
    }
}
