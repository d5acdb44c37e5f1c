//! Compressing sections that are not loaded.
//!
//! A section is built in shards, and each is compressed while it is still in the cache. Shards join into one stream:
//! zstd frames follow one another, and so do deflate blocks that end on a byte. The cuts depend on the layout alone.

use bstr::ByteSlice;
use object::{U32, U64};
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush};

use super::Writer;
use super::blocks::{self, Block};
use crate::args::{Codec, Compression, Config};
use crate::diagnostic::{Context, Error, Result, gather};
use crate::elf::{self, LE};
use crate::layout::{Layout, Made, OutputSection, Part};
use crate::sections::decode::{LEGACY_MAGIC, LEGACY_PREFIX};
use crate::synthetic::Image;
use crate::{ensure, error, parallel, trace};

/// Long enough that starting afresh costs little of the ratio.
const SHARD_SIZE: u64 = 1 << 20;
/// Level 1 is faster still, but has no Huffman codes of its own and leaves a third more.
const ZLIB_LEVEL: u32 = 2;
/// Level 1 is a tenth faster, and leaves `.debug_info` a tenth larger than other linkers do.
const ZSTD_LEVEL: u32 = 2;
/// Deflate with a 32 KiB window.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const WINDOW_BITS: u8 = 15;

pub struct Compressed {
    /// The same addresses, with new file offsets.
    pub layout: Layout,
    /// The pieces of [`Made::Compressed`].
    pub pieces: Vec<Vec<u8>>,
    pub faults: Vec<Error>,
}

struct Shard {
    section: usize,
    compression: Compression,
    block: Block,
    is_last: bool,
}

struct Packed {
    bytes: Vec<u8>,
    /// Of the contents, for zlib.
    checksum: u32,
    faults: Vec<Error>,
}

/// One thread's working space.
#[derive(Default)]
struct Packer {
    contents: Vec<u8>,
    stream: Vec<u8>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

/// `None` if no option asks for it.
pub fn compress(writer: &Writer) -> Result<Option<Compressed>> {
    let (program, layout) = (writer.image.program, writer.image.layout);
    if program.config.compress_debug_sections.is_none() && program.config.compress_sections.is_empty() {
        return Ok(None);
    }
    let _phase = trace::phase!("Compress sections");
    let choices = gather(layout.sections.iter().map(|section| choose(program.config, section)).collect::<Vec<_>>())?;
    let chosen = choices.into_iter().enumerate().filter_map(|(index, choice)| Some((index, choice?)));
    let shards: Vec<_> =
        chosen.flat_map(|(index, compression)| cut_shards(&writer.image, index, compression)).collect();
    let detail = |index: usize| trace::text(|| layout.sections[shards[index].section].name.as_bstr().to_string());
    let packed = parallel::map_with("Compress shard", shards.len(), detail, Packer::default, |packer, index| {
        packer.pack(writer, &shards[index])
    });

    let mut compressed = Compressed { layout: layout.clone(), pieces: Vec::new(), faults: Vec::new() };
    let mut packed = gather(packed)?.into_iter();
    for shards in shards.chunk_by(|one, next| one.section == next.section) {
        compressed.replace_section(shards, packed.by_ref().take(shards.len()).collect());
    }
    compressed.layout.settle(program)?;
    Ok(Some(compressed))
}

fn choose(config: &Config, section: &OutputSection) -> Result<Option<Compression>> {
    let by_pattern = config.compress_sections.iter().rfind(|(pattern, _)| pattern.matches(section.name));
    let is_debug = section.name.starts_with(b".debug_") && !section.is_alloc();
    let choice = by_pattern.map_or(config.compress_debug_sections.filter(|_| is_debug), |&(_, choice)| choice);
    ensure!(
        choice.is_none() || !section.is_alloc(),
        "--compress-sections: section '{}' with the SHF_ALLOC flag cannot be compressed",
        section.name.as_bstr()
    );
    // Readers expect to find these as they are.
    let is_structure =
        section.holds(Made::SectionNames) || config.is_relocatable() && section.kind != elf::SHT_PROGBITS;
    Ok(choice.filter(|_| section.has_bytes() && !is_structure))
}

fn cut_shards(image: &Image, index: usize, compression: Compression) -> Vec<Shard> {
    let (section, mut shards) = (&image.layout.sections[index], Vec::new());
    let (mut rest, mut offset) = (&*blocks::items(image, None, index..index + 1, Vec::new()).leak(), section.offset);
    while !rest.is_empty() {
        let fitting = rest[1..].iter().take_while(|item| item.offset + item.size / 2 < offset + SHARD_SIZE).count();
        let items;
        (items, rest) = rest.split_at(1 + fitting);
        let end = rest.first().map_or(section.offset + section.size, |next| next.offset);
        let block = Block { offset, size: (end - offset) as usize, items };
        shards.push(Shard { section: index, compression, block, is_last: rest.is_empty() });
        offset = end;
    }
    shards
}

impl Packer {
    fn pack(&mut self, writer: &Writer, shard: &Shard) -> Result<Packed> {
        self.contents.resize(self.contents.len().max(shard.block.size), 0);
        let contents = &mut self.contents[..shard.block.size];
        let faults = writer.build(&shard.block, contents);
        // More than either format needs for bytes that do not compress.
        let room = contents.len() + contents.len() / 4 + 1024;
        if self.stream.len() < room {
            self.stream = vec![0; room.next_power_of_two()];
        }
        let (size, checksum) = match shard.compression.codec {
            Codec::Zlib => {
                let level = shard.compression.level.unwrap_or(ZLIB_LEVEL);
                (deflate(contents, level, shard.is_last, &mut self.stream)?, adler32(1, contents))
            }
            Codec::Zstd => {
                let zstd = self.zstd.get_or_insert_default();
                let size = zstd
                    .set_compression_level(shard.compression.level.unwrap_or(ZSTD_LEVEL) as i32)
                    .and_then(|()| zstd.compress_to_buffer(contents, &mut self.stream[..]));
                (size.context(|| "cannot compress with zstd")?, 0)
            }
        };
        Ok(Packed { bytes: self.stream[..size].to_vec(), checksum, faults })
    }
}

/// Returns the size of the stream.
fn deflate(contents: &[u8], level: u32, is_last: bool, stream: &mut [u8]) -> Result<usize> {
    /// The library counts in 32 bits.
    const LONGEST_CALL: usize = 1 << 30;
    let mut deflate = Deflate::new(level as i32, false, WINDOW_BITS);
    for (index, chunk) in contents.chunks(LONGEST_CALL).enumerate() {
        let is_end = is_last && index * LONGEST_CALL + chunk.len() == contents.len();
        let flush = if is_end { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
        let rest = &mut stream[deflate.total_out() as usize..];
        deflate
            .compress(chunk, rest, flush)
            .map_err(|fault| error!("cannot compress with zlib: {}", fault.as_str()))?;
    }
    Ok(deflate.total_out() as usize)
}

impl Compressed {
    /// Leaves a section alone if it would not shrink.
    fn replace_section(&mut self, shards: &[Shard], packed: Vec<Packed>) {
        let section = &mut self.layout.sections[shards[0].section];
        let (kind, opening, closing) = match shards[0].compression.codec {
            Codec::Zlib => {
                let add = |sum, (shard, packed): (&Shard, &Packed)| {
                    adler32_combine(sum, packed.checksum, shard.block.size as u64)
                };
                let checksum = shards.iter().zip(&packed).fold(1, add);
                (elf::ELFCOMPRESS_ZLIB, &ZLIB_HEADER[..], Some(checksum.to_be_bytes().to_vec()))
            }
            Codec::Zstd => (elf::ELFCOMPRESS_ZSTD, &[][..], None),
        };
        let header = elf::CompressionHeader64 {
            ch_type: U32::new(LE, kind),
            ch_reserved: U32::default(),
            ch_size: U64::new(LE, section.size),
            ch_addralign: U64::new(LE, section.align),
        };
        let (streams, faults): (Vec<_>, Vec<_>) =
            packed.into_iter().map(|packed| (packed.bytes, packed.faults)).unzip();
        let legacy_name = section.name.strip_prefix(b".debug").filter(|_| shards[0].compression.is_legacy);
        let header = match legacy_name {
            Some(_) => [LEGACY_MAGIC, &section.size.to_be_bytes(), opening].concat(),
            None => [object::bytes_of(&header), opening].concat(),
        };
        let pieces: Vec<_> = [header].into_iter().chain(streams).chain(closing).collect();
        if pieces.iter().map(|piece| piece.len() as u64).sum::<u64>() >= section.size {
            return;
        }
        let numbered = pieces.iter().zip(self.pieces.len() as u32..);
        section.parts =
            numbered.map(|(piece, index)| Part::made(Made::Compressed, index, piece.len() as u64)).collect();
        match legacy_name {
            Some(rest) => (section.name, section.align) = ([LEGACY_PREFIX, rest].concat().leak(), 1),
            None => (section.other_flags, section.align) = (section.other_flags | elf::SHF_COMPRESSED, elf::WORD),
        }
        self.pieces.extend(pieces);
        self.faults.extend(faults.into_iter().flatten());
    }
}
