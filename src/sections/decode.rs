//! Sections that cannot be used as they lie in the file.

use std::io::Read;

use object::read::elf::{CrelIterator, NoteIterator};

use super::{Contents, Section};
use crate::args::Codec;
use crate::diagnostic::{Context, Result};
use crate::elf::{self, Ehdr, GnuPropertyType, LE, Rela, RelaFields, Shdr, ShdrFields};
use crate::{bail, ensure};

/// Before `SHF_COMPRESSED`, a compressed `.debug_X` was called `.zdebug_X`.
pub const LEGACY_PREFIX: &[u8] = b".zdebug";
/// Its contents start with this, and then their size.
pub const LEGACY_MAGIC: &[u8] = b"ZLIB";

/// What a section is called once it is decompressed.
#[inline]
pub fn plain_name(name: &'static [u8]) -> &'static [u8] {
    name.strip_prefix(LEGACY_PREFIX).map_or(name, |rest| [b".debug", rest].concat().leak())
}

/// The contents and alignment of a section that has `SHF_COMPRESSED`, or else a legacy name.
pub fn decompress(section: &Shdr, bytes: &[u8]) -> Result<(&'static [u8], u64)> {
    if !section.flags().contains(elf::SHF_COMPRESSED) {
        let header = bytes.strip_prefix(LEGACY_MAGIC).and_then(|rest| rest.split_first_chunk());
        let Some((size, stream)) = header else { bail!("its compression header is invalid") };
        return Ok((inflate(Codec::Zlib, stream, u64::from_be_bytes(*size))?.leak(), section.align()));
    }
    let Ok((header, stream)) = object::from_bytes::<elf::CompressionHeader64<LE>>(bytes) else {
        bail!("its compression header is cut short")
    };
    let codec = match header.ch_type.get(LE) {
        elf::ELFCOMPRESS_ZLIB => Codec::Zlib,
        elf::ELFCOMPRESS_ZSTD => Codec::Zstd,
        other => bail!("unsupported compression type {}", other.0),
    };
    Ok((inflate(codec, stream, header.ch_size.get(LE))?.leak(), header.ch_addralign.get(LE)))
}

/// Fails unless `stream` holds `size` bytes.
pub fn inflate(codec: Codec, stream: &[u8], size: u64) -> Result<Vec<u8>> {
    // The stated size is not trusted with memory until the stream bears it out.
    let mut contents = Vec::with_capacity(size.min(64 * stream.len() as u64) as usize + 1);
    let limit = size.saturating_add(1);
    match codec {
        Codec::Zlib => flate2::bufread::ZlibDecoder::new(stream).take(limit).read_to_end(&mut contents),
        Codec::Zstd => zstd::Decoder::with_buffer(stream).and_then(|z| z.take(limit).read_to_end(&mut contents)),
    }
    .context(|| "cannot decompress it")?;
    ensure!(contents.len() as u64 == size, "it does not decompress to its stated size");
    Ok(contents)
}

/// A table of compact relocations, in the usual form.
pub fn compact_relocations(bytes: &[u8]) -> Result<&'static [Rela]> {
    let entries = CrelIterator::new(bytes).context(|| "invalid CREL table")?;
    ensure!(entries.is_rela() && entries.len() <= bytes.len(), "invalid CREL table");
    let mut relocs = Vec::with_capacity(entries.len());
    for entry in entries {
        let entry = entry.context(|| "invalid CREL table")?;
        relocs.push(elf::rela(entry.r_offset, entry.r_type, entry.r_sym, entry.r_addend as u64));
    }
    Ok(relocs.leak())
}

/// `.ctors` runs from its end and `.init_array` from its start, so a list that moves between them is turned around.
pub fn reverse_pointers(section: &mut Section) -> Result<()> {
    let (pointers, rest) = section.bytes().as_chunks::<{ elf::WORD as usize }>();
    ensure!(rest.is_empty(), "its size is not a multiple of a pointer's");
    let last = section.size().wrapping_sub(elf::WORD);
    let moved = |reloc: &Rela| {
        elf::rela(last.wrapping_sub(reloc.offset()), reloc.kind(), reloc.symbol() as u32, reloc.addend())
    };
    section.contents = Contents::Bytes(pointers.iter().rev().flatten().copied().collect::<Vec<_>>().leak());
    section.relocs = section.relocs.iter().rev().map(moved).collect::<Vec<_>>().leak();
    Ok(())
}

/// Adds the words of the properties in a `.note.gnu.property` section to `found`.
pub fn properties(bytes: &[u8], found: &mut Vec<(GnuPropertyType, u32)>) -> object::Result<()> {
    let mut notes = NoteIterator::<Ehdr>::new(LE, elf::WORD, bytes)?;
    while let Some(note) = notes.next()? {
        let Some(mut properties) = note.gnu_properties(LE) else { continue };
        while let Some(property) = properties.next()? {
            if matches!(property.pr_data().len(), 4 | 16) {
                let words = property.pr_data().as_chunks().0.iter();
                found.extend(words.map(|&word| (property.pr_type(), u32::from_le_bytes(word))));
            }
        }
    }
    Ok(())
}
