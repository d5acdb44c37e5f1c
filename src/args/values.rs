//! Reads the values of options.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::option::Opt;
use super::{BuildId, Codec, Compression, Name, Report};
use crate::diagnostic::{Error, Result};
use crate::script::pattern::Pattern;
use crate::text::hex_bytes;
use crate::{ensure, error};

/// An option's value, or a part of it.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub bytes: &'a [u8],
    /// False for an optional value that was left out.
    pub is_given: bool,
    /// The form that the table promises.
    form: &'static str,
}

impl<'a> Value<'a> {
    pub fn new(bytes: Option<&'a [u8]>, option: &Opt) -> Self {
        Self { bytes: bytes.unwrap_or_default(), is_given: bytes.is_some(), form: option.value_name }
    }

    pub fn part(self, bytes: &'a [u8]) -> Self {
        Self { bytes, ..self }
    }

    /// `default` stands in for a value that was left out.
    pub fn or(self, default: &'a str) -> Self {
        if self.is_given { self } else { self.part(default.as_bytes()) }
    }

    #[cold]
    pub fn invalid(self) -> Error {
        error!("expected {}, but got '{}'", self.form, self.bytes.as_bstr())
    }

    pub fn name(self) -> Name {
        self.bytes.to_vec()
    }

    pub fn os_string(self) -> OsString {
        OsStr::from_bytes(self.bytes).into()
    }

    pub fn path(self) -> PathBuf {
        self.os_string().into()
    }

    pub fn pattern(self) -> Pattern {
        Pattern::new(self.bytes)
    }

    /// The meaning that stands where the value does in the form `a|b|c`.
    pub fn choose<T: Copy>(self, meanings: &[T]) -> Result<T> {
        let found = self.form.split('|').zip(meanings).find(|(word, _)| word.as_bytes() == self.bytes);
        found.map(|(_, meaning)| *meaning).ok_or_else(|| self.invalid())
    }

    /// `none|warning|error`
    pub fn report(self) -> Result<Report> {
        self.choose(&[Report::Ignore, Report::Warn, Report::Error])
    }

    /// The parts between any of `separators`, without the empty ones.
    pub fn list(self, separators: &'a [u8]) -> impl Iterator<Item = Self> {
        self.bytes.split(|byte| separators.contains(byte)).filter(|part| !part.is_empty()).map(move |p| self.part(p))
    }

    /// `left=right`
    pub fn pair(self) -> Result<(Self, Self)> {
        let (left, right) =
            self.bytes.split_once_str("=").filter(|pair| !pair.0.is_empty()).ok_or_else(|| self.invalid())?;
        Ok((self.part(left), self.part(right)))
    }

    /// In C's notation.
    pub fn number<T: TryFrom<i128>>(self) -> Result<T> {
        self.in_radix(if self.bytes.starts_with(b"0") { 8 } else { 10 })
    }

    /// Of `-O`. Builds pass the compiler's levels on, and those with names count as 1.
    pub fn level(self) -> Result<u32> {
        if matches!(self.bytes, b"s" | b"z" | b"g" | b"fast") { Ok(1) } else { self.number() }
    }

    /// Hexadecimal even without `0x`.
    pub fn address(self) -> Result<u64> {
        self.in_radix(16)
    }

    fn in_radix<T: TryFrom<i128>>(self, radix: u32) -> Result<T> {
        let (digits, radix) = self.hex_digits().map_or((self.bytes, radix), |digits| (digits, 16));
        let number = digits.to_str().ok().and_then(|digits| i128::from_str_radix(digits, radix).ok());
        let number = number.ok_or_else(|| error!("expected a number, but got '{}'", self.bytes.as_bstr()))?;
        number.try_into().map_err(|_| error!("{} is out of range", self.bytes.as_bstr()))
    }

    fn hex_digits(self) -> Option<&'a [u8]> {
        self.bytes.strip_prefix(b"0x").or(self.bytes.strip_prefix(b"0X"))
    }

    pub fn page_size(self) -> Result<u64> {
        let size: u64 = self.number()?;
        ensure!(size.is_power_of_two(), "value isn't a power of 2");
        ensure!(size <= 1 << 32, "a page cannot be larger than 4 GiB");
        Ok(size)
    }

    pub fn build_id(self) -> Result<BuildId> {
        Ok(match self.bytes {
            b"none" => BuildId::None,
            b"fast" => BuildId::Fast,
            b"md5" => BuildId::Md5,
            b"sha1" | b"tree" => BuildId::Sha1,
            b"sha256" => BuildId::Sha256,
            b"uuid" => BuildId::Uuid,
            _ => {
                let digits = self.hex_digits().unwrap_or_default().iter().filter(|byte| !b"-:".contains(byte));
                BuildId::Bytes(hex_bytes(&digits.copied().collect::<Vec<_>>()).ok_or_else(|| self.invalid())?)
            }
        })
    }

    /// `none`, `zlib`, `zlib-gnu` or `zstd`, perhaps with `:LEVEL`.
    pub fn compression(self) -> Result<Option<Compression>> {
        let (codec, level) = self.bytes.split_once_str(":").map_or((self.bytes, None), |(a, b)| (a, Some(b)));
        let is_legacy = codec == b"zlib-gnu";
        let (codec, highest) = match codec {
            b"none" => return Ok(None),
            b"zlib" | b"zlib-gabi" | b"zlib-gnu" => (Codec::Zlib, 9),
            b"zstd" => (Codec::Zstd, 22),
            _ => return Err(self.invalid()),
        };
        let level = level.map(|level| self.part(level).number()).transpose()?;
        ensure!(level <= Some(highest), "the highest level is {highest}");
        Ok(Some(Compression { codec, level, is_legacy }))
    }

    /// With each `%XX` replaced by its byte.
    pub fn percent_decoded(self) -> Result<Vec<u8>> {
        let mut pieces = self.bytes.split(|&byte| byte == b'%');
        let mut decoded = pieces.next().unwrap_or_default().to_vec();
        for piece in pieces {
            decoded
                .extend(piece.get(..2).and_then(hex_bytes).ok_or_else(|| error!("invalid % escape; write % as %25"))?);
            decoded.extend_from_slice(&piece[2..]);
        }
        Ok(decoded)
    }
}
