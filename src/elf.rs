//! The `object` crate's ELF types, fixed to 64-bit little-endian, with accessors that need no byte-order argument.

pub use object::LittleEndian as LE;
pub use object::elf::*;
use object::{I64, U16, U32, U64};

pub type Ehdr = FileHeader64<LE>;
pub type Phdr = ProgramHeader64<LE>;
pub type Shdr = SectionHeader64<LE>;
pub type Sym = Sym64<LE>;
pub type Rela = Rela64<LE>;

pub const WORD: u64 = 8;
pub const SYM_SIZE: u64 = size_of::<Sym>() as u64;
pub const RELA_SIZE: u64 = size_of::<Rela>() as u64;

pub const SHT_LLVM_ADDRSIG: SectionType = SectionType(0x6fff_4c03);
pub const SHT_LLVM_CALL_GRAPH_PROFILE: SectionType = SectionType(0x6fff_4c09);
pub const SHT_LLVM_LTO: SectionType = SectionType(0x6fff_4c0c);
pub const SHF_AARCH64_PURECODE: SectionFlags = SectionFlags(0x2000_0000);
pub const SHF_X86_64_LARGE: SectionFlags = SectionFlags(0x1000_0000);
pub const SHN_X86_64_LCOMMON: SymbolSection = SymbolSection(0xff02);

macro_rules! accessors {
    ($name:ident for $type:ty { $($method:ident($this:ident) -> $result:ty = $value:expr;)* }) => {
        pub trait $name {
            $(fn $method(&self) -> $result;)*
        }
        impl $name for $type {
            $(#[inline(always)] fn $method(&self) -> $result { let $this = self; $value })*
        }
    };
}

accessors!(ShdrFields for Shdr {
    kind(header) -> SectionType = header.sh_type.get(LE);
    flags(header) -> SectionFlags = header.sh_flags.get(LE);
    size(header) -> u64 = header.sh_size.get(LE);
    link(header) -> u32 = header.sh_link.get(LE);
    info(header) -> u32 = header.sh_info.get(LE);
    align(header) -> u64 = header.sh_addralign.get(LE);
    entry_size(header) -> u64 = header.sh_entsize.get(LE);
});

accessors!(SymFields for Sym {
    name_offset(symbol) -> u32 = symbol.st_name.get(LE);
    shndx(symbol) -> SymbolSection = symbol.st_shndx.get(LE);
    value(symbol) -> u64 = symbol.st_value.get(LE);
    size(symbol) -> u64 = symbol.st_size.get(LE);
    is_weak(symbol) -> bool = symbol.st_bind() == STB_WEAK;
    is_undefined(symbol) -> bool = symbol.shndx() == SHN_UNDEF;
    is_common(symbol) -> bool = matches!(symbol.shndx(), SHN_COMMON | SHN_X86_64_LCOMMON);
    is_function(symbol) -> bool = matches!(symbol.st_type(), STT_FUNC | STT_GNU_IFUNC);
});

accessors!(RelaFields for Rela {
    offset(reloc) -> u64 = reloc.r_offset.get(LE);
    kind(reloc) -> RelocationType = RelocationType(reloc.r_info.get(LE) as u32);
    symbol(reloc) -> usize = (reloc.r_info.get(LE) >> 32) as usize;
    addend(reloc) -> u64 = reloc.r_addend.get(LE) as u64;
});

/// Addends are unsigned throughout, and all arithmetic on addresses wraps.
#[inline]
pub fn rela(offset: u64, kind: RelocationType, symbol: u32, addend: u64) -> Rela {
    Rela {
        r_offset: U64::new(LE, offset),
        r_info: U64::new(LE, u64::from(symbol) << 32 | u64::from(kind.0)),
        r_addend: I64::new(LE, addend as i64),
    }
}

#[inline]
pub fn sym(name: u32, info: SymbolInfo, other: SymbolOther, section: SymbolSection, value: u64, size: u64) -> Sym {
    Sym {
        st_name: U32::new(LE, name),
        st_info: info,
        st_other: other,
        st_shndx: U16::new(LE, section),
        st_value: U64::new(LE, value),
        st_size: U64::new(LE, size),
    }
}

/// The whole records at the start of `bytes`, for writing.
pub fn records_mut<T: object::Pod>(bytes: &mut [u8]) -> &mut [T] {
    object::slice_from_bytes_mut(bytes, bytes.len() / size_of::<T>()).map_or(&mut [], |(records, _)| records)
}

/// The string at `offset` in a string table.
#[inline]
pub fn string_at(table: &[u8], offset: u32) -> Option<&[u8]> {
    let rest = table.get(offset as usize..)?;
    Some(&rest[..memchr::memchr(0, rest)?])
}

/// Rounds up to a power of two. Wraps at the top of the address space; layout checks for that.
#[inline]
pub fn align_up(value: u64, align: u64) -> u64 {
    value.wrapping_add(align - 1) & !(align - 1)
}

#[inline]
pub fn read_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Whether a section's name can follow `__start_` in a C program.
pub fn is_c_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric())
}

/// The header of a relocatable file. A count or index that is too large for it belongs in the null section's header.
pub fn file_header(machine: Machine, sections_offset: u64, section_count: u32, names_index: u32) -> Ehdr {
    Ehdr {
        e_ident: Ident {
            magic: ELFMAG,
            class: ELFCLASS64,
            data: ELFDATA2LSB,
            version: EV_CURRENT,
            os_abi: ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, ET_REL),
        e_machine: U16::new(LE, machine),
        e_version: U32::new(LE, EV_CURRENT.0.into()),
        e_entry: Default::default(),
        e_phoff: Default::default(),
        e_shoff: U64::new(LE, sections_offset),
        e_flags: Default::default(),
        e_ehsize: U16::new(LE, size_of::<Ehdr>() as u16),
        e_phentsize: Default::default(),
        e_phnum: Default::default(),
        e_shentsize: U16::new(LE, size_of::<Shdr>() as u16),
        e_shnum: U16::new(LE, if section_count < SHN_LORESERVE.into() { section_count as u16 } else { 0 }),
        e_shstrndx: U16::new(LE, SymbolSection::new(names_index)),
    }
}
