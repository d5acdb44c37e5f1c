//! Archives: their members, and what the index says that each defines.
//!
//! Each member's header says where the next one is, and reading it takes a page fault. So a large archive is walked in
//! stretches, at the same time, from places that its index names. The index is not trusted with that: a stretch counts
//! only if the one before it ends where it starts.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use object::archive::{Header, MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveKind, ArchiveOffset};
use object::{BigEndian, U32};

use super::{FileKind, kind_of, search};
use crate::args::Config;
use crate::diagnostic::{Context, Result};
use crate::sys::cpu::prefetch;
use crate::sys::mapping::Contents;
use crate::{parallel, trace};

/// About how many bytes of members one task walks past.
const STRETCH_SIZE: u64 = 4 << 20;
/// A guess at how many bytes of members a byte of a thin archive stands for.
const THIN_FACTOR: u64 = 256;

pub struct Member {
    pub name: &'static [u8],
    pub bytes: &'static [u8],
    /// `None` if it cannot be linked.
    pub kind: Option<FileKind>,
    /// Empty unless the index describes it in a way that can stand in for reading it.
    pub listed: &'static [&'static [u8]],
    /// For a member of a thin archive.
    pub file: Option<&'static Contents>,
    /// Of its header.
    offset: usize,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub archive: Contents,
    pub reads_index: bool,
}

#[derive(Default)]
pub struct Listing {
    pub members: Vec<Member>,
    /// Zero unless the link is traced.
    pub time_ns: u64,
}

enum Step {
    ReadIndex,
    /// The members whose headers lie at these offsets. Zero stands for the first.
    Walk(Range<usize>),
}

enum Found {
    Index(Vec<Entry>),
    Stretch(Range<usize>, Result<Stretch>),
}

struct Stretch {
    members: Vec<Member>,
    /// Where the next header is.
    end: usize,
}

/// A member's offset, and the names that it defines.
type Entry = (usize, &'static [&'static [u8]]);

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

/// The size of a file, or a guess at that of its members if it is a thin archive.
pub fn size_of_contents(bytes: &[u8]) -> u64 {
    bytes.len() as u64 * if bytes.starts_with(&THIN_MAGIC) { THIN_FACTOR } else { 1 }
}

pub fn list(config: &Config, requests: &[Request]) -> Vec<Result<Listing>> {
    let mut steps = Vec::new();
    for (at, request) in requests.iter().enumerate() {
        // A thin archive's files may have been compiled again since its index was made.
        let reads_index = request.reads_index && request.archive.bytes.starts_with(&MAGIC);
        steps.extend(reads_index.then_some((at, Step::ReadIndex)));
        steps.extend(cuts(request.archive.bytes).windows(2).map(|pair| (at, Step::Walk(pair[0]..pair[1]))));
    }
    let archive = |step: usize| &requests[steps[step].0].archive;
    let detail = |step| trace::text(|| archive(step).path.display().to_string());
    let found = parallel::map("List archive", steps.len(), detail, |step| {
        trace::timed(|| match &steps[step].1 {
            Step::ReadIndex => Found::Index(index(archive(step).bytes).unwrap_or_default()),
            Step::Walk(offsets) => Found::Stretch(offsets.clone(), walk(config, archive(step), offsets.clone())),
        })
    });
    let mut found = found.into_iter();
    let join_next =
        |own: &[(usize, Step)]| join(config, &requests[own[0].0].archive, found.by_ref().take(own.len()).collect());
    steps.chunk_by(|one, next| one.0 == next.0).map(join_next).collect()
}

/// Rising offsets at which members seem to start, between zero and the archive's size.
fn cuts(bytes: &[u8]) -> Vec<usize> {
    // GNU's index comes first, and starts with a count and an offset for each name.
    let offsets = || {
        let index = bytes.get(MAGIC.len()..).filter(|rest| rest.starts_with(b"/ "))?.get(size_of::<Header>()..)?;
        let (count, rest) = object::from_bytes::<U32<BigEndian>>(index).ok()?;
        Some(object::slice_from_bytes::<U32<BigEndian>>(rest, count.get(BigEndian) as usize).ok()?.0)
    };
    let (count, mut cuts) = ((size_of_contents(bytes) / STRETCH_SIZE) as usize, vec![0, bytes.len()]);
    if let Some(offsets) = (count > 1).then(offsets).flatten() {
        let samples = offsets.iter().step_by(offsets.len() / count + 1).skip(1);
        cuts.extend(samples.map(|offset| bytes.len().min(offset.get(BigEndian) as usize)));
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

fn walk(config: &Config, archive: &Contents, offsets: Range<usize>) -> Result<Stretch> {
    let malformed = || format!("{}: malformed archive", archive.path.display());
    let parsed = ArchiveFile::parse(archive.bytes).context(malformed)?;
    let (mut offset, mut members) = (offsets.start, Vec::new());
    if offset == 0 {
        let first = parsed.members().next().transpose().context(malformed)?.and_then(|member| member.header());
        let distance = |header: &Header| std::ptr::from_ref(header).addr() - archive.bytes.as_ptr().addr();
        offset = first.map_or(archive.bytes.len(), distance);
    }
    while offset < offsets.end {
        let member = parsed.member(ArchiveOffset(offset as u64)).context(malformed)?;
        let name = member.name();
        let (bytes, file, next) = if member.is_thin() {
            let path = archive.path.with_file_name(OsStr::from_bytes(name));
            let file = search::open(config, &path).map_err(|error| error.within(archive.path.display()))?;
            (file.bytes, Some(&*Box::leak(Box::new(file))), offset + size_of::<Header>())
        } else {
            let bytes = member.data(archive.bytes).context(malformed)?;
            (bytes, None, (member.file_range().0 as usize + bytes.len()).next_multiple_of(2))
        };
        let kind = kind_of(bytes).filter(|&kind| kind != FileKind::Shared);
        members.push(Member { name, bytes, kind, listed: &[], file, offset });
        offset = next;
    }
    Ok(Stretch { members, end: offset })
}

fn join(config: &Config, archive: &Contents, found: Vec<(Found, u64)>) -> Result<Listing> {
    let (mut listing, mut index, mut end) = (Listing::default(), Vec::new(), 0);
    for (found, time_ns) in found {
        listing.time_ns += time_ns;
        match found {
            Found::Index(entries) => index = entries,
            Found::Stretch(offsets, stretch) => {
                let stretch = if offsets.start == end { stretch } else { walk(config, archive, end..offsets.end) }?;
                listing.members.extend(stretch.members);
                end = stretch.end;
            }
        }
    }
    let mut index = index.into_iter().peekable();
    for member in &mut listing.members {
        member.listed = index.next_if(|entry| entry.0 == member.offset).map_or(&[], |entry| entry.1);
    }
    // An index that names a member where there is none may be wrong about the others too.
    if index.peek().is_some() {
        listing.members.iter_mut().for_each(|member| member.listed = &[]);
    }
    Ok(listing)
}

/// `None` if the index is absent, damaged or not in the members' order.
fn index(bytes: &'static [u8]) -> Option<Vec<Entry>> {
    let archive = ArchiveFile::parse(bytes).ok()?;
    let symbols = archive.symbols().ok()??;
    let (mut names, mut counts) = (Vec::with_capacity(symbols.size_hint().0), Vec::<(usize, usize)>::new());
    for symbol in symbols {
        let symbol = symbol.ok()?;
        match (counts.last_mut(), symbol.offset().0 as usize) {
            (Some(last), offset) if last.0 == offset => last.1 += 1,
            (Some(last), offset) if last.0 > offset => return None,
            (_, offset) => counts.push((offset, 1)),
        }
        prefetch(symbol.name().as_ptr().wrapping_add(2048));
        names.push(symbol.name());
    }
    let mut names = &*names.leak();
    // One search of all the names, which lie side by side, is much quicker than one for each.
    let offset = |pointer: *const u8| pointer.addr() - bytes.as_ptr().addr();
    let all = bytes.get(offset(names.first()?.as_ptr())..offset(names.last()?.as_ptr_range().end));
    let has_versions = archive.kind() != ArchiveKind::Gnu || all.is_none_or(|all| memchr::memchr(b'@', all).is_some());
    let entries = counts.into_iter().filter_map(|(offset, count)| Some((offset, names.split_off(..count)?)));
    Some(entries.filter(|(_, names)| !needs_reading(names, has_versions)).collect())
}

/// A versioned name also defines the plain one, and without the compiler's plugin `ar` sees nothing of an LTO object.
fn needs_reading(names: &[&[u8]], has_versions: bool) -> bool {
    names.iter().any(|name| has_versions && name.contains(&b'@') || *name == b"__gnu_lto_slim")
}
