//! The build ID: a digest of the blocks' digests, taken while its own bytes are still zero.

use sha2::Digest as _;

use crate::args::BuildId;
use crate::diagnostic::{Context, Result};
use crate::layout::Made;
use crate::synthetic::{BUILD_ID_OFFSET, Image};

/// Empty if the ID does not depend on the contents.
pub fn digest(style: &BuildId, bytes: &[u8]) -> Vec<u8> {
    match style {
        BuildId::Fast => xxhash_rust::xxh3::xxh3_128(bytes).to_le_bytes().into(),
        BuildId::Md5 => md5::Md5::digest(bytes).to_vec(),
        BuildId::Sha1 => sha1::Sha1::digest(bytes).to_vec(),
        BuildId::Sha256 => sha2::Sha256::digest(bytes).to_vec(),
        BuildId::None | BuildId::Uuid | BuildId::Bytes(_) => Vec::new(),
    }
}

/// The ID and its offset in the file, if the output has one.
pub fn finish(image: &Image, digests: &[Vec<u8>]) -> Result<Option<(u64, Vec<u8>)>> {
    let Some(note) = image.layout.made(Made::BuildId) else { return Ok(None) };
    let id = match &image.program.config.build_id {
        BuildId::Bytes(bytes) => bytes.clone(),
        BuildId::Uuid => {
            let mut id = vec![0; 16];
            rustix::rand::getrandom(&mut id[..], rustix::rand::GetRandomFlags::empty())
                .context(|| "cannot make a build ID")?;
            // The version and variant of a random UUID.
            (id[6], id[8]) = (id[6] & 0x0f | 0x40, id[8] & 0x3f | 0x80);
            id
        }
        style => digest(style, &digests.concat()),
    };
    Ok(Some((note.offset + BUILD_ID_OFFSET, id)))
}
