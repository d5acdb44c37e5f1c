//! Just enough of LLVM's bitstream to learn which release wrote a file.
//!
//! ```text
//! magic | enter block 13, identification | [abbreviation] | record 1: "LLVM19.1.7" | ...
//! ```

const MAGIC: &[u8] = b"BC\xc0\xde";
/// A header that says where the bitcode starts.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const IDENTIFICATION_BLOCK: u32 = 13;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREVIATION: u32 = 2;
const UNABBREVIATED_RECORD: u32 = 3;
const SIX_BIT_CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const LONGEST_PRODUCER: u32 = 256;

/// The major version of the LLVM that wrote `code`.
pub fn release(code: &[u8]) -> Option<u32> {
    leading_number(producer(code)?.strip_prefix(b"LLVM")?)
}

pub fn leading_number(text: &[u8]) -> Option<u32> {
    let digits = text.iter().take(3).take_while(|byte| byte.is_ascii_digit());
    digits.map(|digit| u32::from(digit - b'0')).reduce(|number, digit| number * 10 + digit)
}

fn producer(code: &[u8]) -> Option<Vec<u8>> {
    let start = if code.starts_with(WRAPPER_MAGIC) { crate::elf::read_u32(code, 8)? as usize } else { 0 };
    let mut bits = Bits { bytes: code.get(start..)?.strip_prefix(MAGIC)?, position: 0 };
    if (bits.fixed(2)?, bits.variable(8)?) != (ENTER_BLOCK, IDENTIFICATION_BLOCK) {
        return None;
    }
    let id_width = bits.variable(4)?.min(32);
    // The block's length follows, in a word of its own.
    bits.position = bits.position.next_multiple_of(32) + 32;
    // LLVM always defines the abbreviation [literal 1, array of six-bit characters], and uses it if the text allows.
    if bits.fixed(id_width)? != DEFINE_ABBREVIATION {
        return None;
    }
    bits.position += 5 + (1 + 8) + (1 + 3) + (1 + 3);
    let is_abbreviated = bits.fixed(id_width)? != UNABBREVIATED_RECORD;
    if !is_abbreviated {
        bits.variable(6)?;
    }
    let length = bits.variable(6)?.min(LONGEST_PRODUCER);
    let mut character = || match is_abbreviated {
        true => Some(SIX_BIT_CHARACTERS[bits.fixed(6)? as usize]),
        false => Some(bits.variable(6)? as u8),
    };
    (0..length).map(|_| character()).collect()
}

struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |value, shift| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u32::from(bit) << shift)
        })
    }

    /// A number in chunks, whose top bits say whether another follows.
    fn variable(&mut self, width: u32) -> Option<u32> {
        let (mut value, more) = (0, 1 << (width - 1));
        for shift in (0..32).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }
}
