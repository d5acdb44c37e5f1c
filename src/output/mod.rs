//! Writing the output.
//!
//! The file is cut into blocks. A thread builds one in a buffer that stays in its cache, hashes it for the build ID,
//! and hands it to the kernel. The output is never read back.

mod blocks;
mod build_id;
mod compress;
mod headers;
mod islands;
mod relocate;
mod section;
mod stream;

use std::io;

use blocks::{Block, Item, Source};
use bstr::ByteSlice;
use stream::Stream;

use crate::diagnostic::{self, Context, Error, Result, gather};
use crate::layout::{Content, Filler};
use crate::reloc::Decisions;
use crate::synthetic::{Image, SlotAddresses};
use crate::sys::mapping;
use crate::sys::output_file::OutputFile;
use crate::trace::{self, Detail};
use crate::{parallel, with_relocator};

/// With more threads, taking turns to write costs more than the faults of a mapping.
const MOST_TAKING_TURNS: usize = 12;

pub fn write(image: &Image, decisions: &Decisions) -> Result<()> {
    let _phase = trace::phase!("Write output file");
    let config = image.program.config;
    let path = image.program.inputs.output_path(config);
    let cannot_write = || format!("cannot write {}", path.display());
    let mut writer = Writer {
        image: *image,
        decisions,
        slots: image.slot_addresses(),
        got_base: image.layout.got_base(image.program),
        entry: headers::entry_point(image),
    };
    let mut compressed = compress::compress(&writer)?;
    let early_faults = compressed.as_mut().map_or_else(Vec::new, |compressed| std::mem::take(&mut compressed.faults));
    if let Some(compressed) = &compressed {
        (writer.image.layout, writer.image.compressed) = (&compressed.layout, &compressed.pieces);
    }
    let (image, layout) = (&writer.image, writer.image.layout);
    let blocks = blocks::cut(image);
    let file = {
        let _phase = trace::phase!("Create output file");
        let maps = config.mmap_output.unwrap_or(parallel::threads_used() > MOST_TAKING_TURNS && blocks.len() > 64);
        OutputFile::create(path, layout.file_size, if config.is_relocatable() { 0o666 } else { 0o777 }, maps)
            .context(cannot_write)?
    };

    let spans = stream::spans(&blocks);
    let detail = |span: usize| {
        let section = spans[span][0].items.last().and_then(|item| layout.sections.get(item.section));
        section.map_or(Detail::None, |section| trace::text(|| section.name.as_bstr().to_string()))
    };
    let written = parallel::map_with(
        "Write block",
        spans.len(),
        detail,
        || Stream::new(&file),
        |stream, span| {
            let mut write = |block: &Block| {
                let bytes = stream.next_block(block.offset, block.size)?;
                let faults = writer.build(block, bytes);
                Ok((build_id::digest(&config.build_id, bytes), faults))
            };
            let written = spans[span].iter().map(&mut write).collect::<io::Result<Vec<_>>>()?;
            stream.flush().map(|()| written)
        },
    );
    let written = written.into_iter().collect::<io::Result<Vec<_>>>().context(cannot_write)?;
    let mut written: Vec<_> = spans.iter().map(|span| span[0].offset).zip(written).collect();
    written.sort_unstable_by_key(|span| span.0);
    let (digests, faults): (Vec<_>, Vec<_>) = written.into_iter().flat_map(|span| span.1).unzip();
    check_inputs_unshrunk()?;
    diagnostic::forgivable(config.noinhibit_exec, Error::all(faults.into_iter().flatten().chain(early_faults)))?;
    diagnostic::check_warnings()?;

    let _phase = trace::phase!("Publish output file");
    if let Some((offset, id)) = build_id::finish(image, &digests)? {
        file.write_at(&id, offset).context(cannot_write)?;
    }
    file.publish().context(cannot_write)
}

fn check_inputs_unshrunk() -> Result<()> {
    const FILES_IN_A_TASK: usize = 32;
    let files = mapping::mapped_files();
    let tasks = files.chunks(FILES_IN_A_TASK).collect();
    gather(parallel::map_items(
        "Check inputs",
        tasks,
        |_| Detail::None,
        |_, files| files.iter().try_for_each(mapping::check_unshrunk),
    ))?;
    Ok(())
}

struct Writer<'a> {
    image: Image<'a>,
    decisions: &'a Decisions,
    slots: SlotAddresses<'a>,
    got_base: u64,
    entry: u64,
}

impl Writer<'_> {
    /// Writes all of `bytes`, and returns the errors in them.
    fn build(&self, block: &Block, bytes: &mut [u8]) -> Vec<Error> {
        let (mut faults, mut end) = (Vec::new(), 0);
        for item in block.items {
            let start = (item.offset - block.offset) as usize;
            let continues_section =
                item.offset > self.image.layout.sections.get(item.section).map_or(u64::MAX, |section| section.offset);
            (if continues_section { self.filler(item.section) } else { Filler::ZEROS }).fill(&mut bytes[end..start]);
            end = start + item.size as usize;
            self.write_item(item, &mut bytes[start..end], &mut faults);
        }
        bytes[end..].fill(0);
        self.image.synthetic.thunks.write_detours(block.offset, bytes);
        faults
    }

    fn write_item(&self, item: &Item, out: &mut [u8], faults: &mut Vec<Error>) {
        let image = &self.image;
        let object = match &item.source {
            Source::FileHeaders => return headers::write_file_headers(image, self.entry, out),
            &Source::SectionHeaders(first) => return headers::write_section_headers(image, first, out),
            &Source::Part(Content::Made { made, piece }) => {
                faults.extend(image.write_made(made, piece as usize, out).err());
                image.object_of(made, piece as usize)
            }
            &Source::Part(Content::Run { file, index }) => {
                with_relocator!(image.program.files.arch, R => self.write_run::<R>(file, index, item, out, faults));
                Some(file as usize)
            }
            &Source::Part(Content::Pattern(index)) => {
                let pattern = &image.layout.patterns[index as usize];
                return out.chunks_mut(pattern.len()).for_each(|copy| copy.copy_from_slice(&pattern[..copy.len()]));
            }
            &Source::Part(Content::Island(index)) => return self.write_island(index, out, faults),
            Source::Part(Content::Padding) => return self.filler(item.section).fill(out),
            Source::Slice(slice) => {
                with_relocator!(image.program.files.arch, R => self.write_slice::<R>(slice, out, faults));
                Some(image.program.sections.owner(slice.section))
            }
        };
        if let Some(object) = object {
            trace::share(image.program.files.objects[object].file.id, item.size);
        }
    }

    /// What fills the gaps in the output section with this index.
    fn filler(&self, section: usize) -> Filler {
        self.image.layout.sections[section].filler
    }
}
