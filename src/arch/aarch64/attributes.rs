//! `.ARM.attributes`, in which newer compilers say what older ones put in GNU properties.
//!
//! After the version `A` come subsections: a length that counts itself, a name, whether it is optional, the type of
//! its values, and then pairs of tag and value.

use gimli::{EndianSlice, LittleEndian, Reader};

use crate::diagnostic::{Context, Result};
use crate::elf::{self, GNU_PROPERTY_AARCH64_FEATURE_1_AND, GNU_PROPERTY_AARCH64_FEATURE_PAUTH, GnuPropertyType};
use crate::{bail, ensure};

/// Adds the properties that the attributes stand for to `found`.
pub fn read(bytes: &[u8], found: &mut Vec<(GnuPropertyType, u32)>) -> Result<()> {
    ensure!(bytes.first().is_none_or(|&version| version == b'A'), "its version is unknown");
    let mut rest = bytes.get(1..).unwrap_or_default();
    while !rest.is_empty() {
        let length = elf::read_u32(rest, 0).filter(|&length| length > 4);
        let Some((subsection, after)) = length.and_then(|length| rest.split_at_checked(length as usize)) else {
            bail!("a subsection has an invalid length")
        };
        read_subsection(&subsection[4..], found).context(|| "a subsection is cut short")?;
        rest = after;
    }
    Ok(())
}

fn read_subsection(bytes: &[u8], found: &mut Vec<(GnuPropertyType, u32)>) -> gimli::Result<()> {
    let mut reader = EndianSlice::new(bytes, LittleEndian);
    let name = reader.read_null_terminated_slice()?.slice();
    let is_features = name == b"aeabi_feature_and_bits";
    if !is_features && name != b"aeabi_pauthabi" {
        return Ok(());
    }
    reader.skip(2)?;
    let mut values = [0; 3];
    while !reader.is_empty() {
        let (tag, value) = (reader.read_uleb128()?, reader.read_uleb128()?);
        values.get_mut(tag as usize).into_iter().for_each(|known| *known = value);
    }
    if is_features {
        // The tags of BTI, PAC and GCS are the numbers of their bits.
        let bits = values.iter().zip(0..).map(|(&value, bit)| u32::from(value != 0) << bit).sum();
        found.push((GNU_PROPERTY_AARCH64_FEATURE_1_AND, bits));
    } else if let [_, platform @ (1..), schema] = values {
        let halves = [platform, platform >> 32, schema, schema >> 32];
        found.extend(halves.map(|half| (GNU_PROPERTY_AARCH64_FEATURE_PAUTH, half as u32)));
    }
    Ok(())
}
