//! The file header, the program headers and the section headers.

use bstr::ByteSlice;
use object::{U32, U64};

use crate::diagnostic;
use crate::elf::{self, Ehdr, LE, Phdr, SectionFlags, Shdr};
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
        if program.mode.is_shared && program.config.entry.is_none() {
            return 0;
        }
        let code =
            image.layout.sections.iter().find(|section| section.name == b".text").map_or(0, |section| section.address);
        diagnostic::warn(format_args!("cannot find entry symbol {}; defaulting to {code:#x}", name.as_bstr()));
        code
    })
}

pub fn write_file_headers(image: &Image, entry: u64, out: &mut [u8]) {
    let (program, layout) = (image.program, image.layout);
    let (header, segments) = out.split_at_mut(size_of::<Ehdr>());

    let (section_count, names) = match layout.container {
        Container::Elf => (layout.header_count(), layout.header_index_of(Made::SectionNames)),
        Container::ElfWithoutSections | Container::Binary => (0, 0),
    };
    let mut fields =
        elf::file_header(program.files.arch.elf_machine, layout.section_headers_offset, section_count, names);
    fields.e_ident.os_abi = os_abi(image);
    if !program.config.is_relocatable() {
        fields.e_type.set(LE, if program.mode.is_pic { elf::ET_DYN } else { elf::ET_EXEC });
        fields.e_entry.set(LE, entry);
        fields.e_phoff.set(LE, size_of::<Ehdr>() as u64);
        fields.e_phentsize.set(LE, size_of::<Phdr>() as u16);
        fields.e_phnum.set(LE, layout.segments.len() as u16);
    }
    header.copy_from_slice(object::bytes_of(&fields));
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

/// From the header with the index `first` on.
pub fn write_section_headers(image: &Image, first: usize, out: &mut [u8]) {
    let (layout, tables) = (image.layout, &image.synthetic.tables);
    let (groups, relas) = (layout.appendix.group_count as usize, layout.appendix.rela_count as usize);
    let first_rela = groups + layout.appendix.relas_after as usize;
    for (out, index) in elf::records_mut::<Shdr>(out).iter_mut().zip(first..) {
        *out = match index.checked_sub(1) {
            None => null_header(layout),
            Some(at) if at < groups => section_header(layout, &tables.group_header(layout, at)),
            Some(at) if at < first_rela => section_header(layout, &layout.sections[at - groups]),
            Some(at) if at < first_rela + relas => section_header(layout, &tables.rela_header(layout, at - first_rela)),
            Some(at) => section_header(layout, &layout.sections[at - groups - relas]),
        };
    }
}

/// Numbers that are too large for the file header go here.
fn null_header(layout: &Layout) -> Shdr {
    let if_wide = |number: u32| if number < elf::SHN_LORESERVE.into() { 0 } else { number };
    let size = if_wide(layout.header_count()).into();
    let null = OutputSection { kind: elf::SHT_NULL, align: 0, size, ..OutputSection::new(b"") };
    Shdr { sh_link: U32::new(LE, if_wide(layout.header_index_of(Made::SectionNames))), ..section_header(layout, &null) }
}

fn section_header(layout: &Layout, section: &OutputSection) -> Shdr {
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
        sh_link: U32::new(LE, layout.header_index(section.link)),
        sh_info: U32::new(LE, if names_section { layout.header_index(section.info) } else { section.info }),
        sh_addralign: U64::new(LE, section.align),
        sh_entsize: U64::new(LE, section.entry_size),
    }
}
