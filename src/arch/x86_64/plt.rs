//! The two PLTs of the psABI, which debuggers and disassemblers recognise by their bytes, and one of
//! retpolines.

use crate::arch::{Plt, PltEntry};
use crate::args::Config;
use crate::elf::{GNU_PROPERTY_X86_FEATURE_1_IBT, WORD};

pub fn choose(config: &Config, features: u32) -> &'static dyn Plt {
    if config.z.retpolineplt {
        return &Retpolines;
    }
    let tracks_branches = config.z.ibtplt || features & GNU_PROPERTY_X86_FEATURE_1_IBT != 0;
    if tracks_branches { &Lazy { tracks_branches: true } } else { &Lazy { tracks_branches: false } }
}

struct Lazy {
    /// Under indirect branch tracking every entry starts with `endbr64`, which leaves no room for both of its jobs.
    tracks_branches: bool,
}

const ENDBR: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
const JUMP_THROUGH: [u8; 2] = [0xff, 0x25];

/// Appends instructions to an entry.
struct Code<'a> {
    out: &'a mut [u8],
    address: u64,
    length: usize,
}

impl<'a> Code<'a> {
    fn at(address: u64, out: &'a mut [u8]) -> Self {
        Self { out, address, length: 0 }
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.out[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
        self
    }

    fn reaching(self, opcode: &[u8], target: u64) -> Self {
        let end = self.address.wrapping_add((self.length + opcode.len() + 4) as u64);
        self.bytes(opcode).bytes(&(target.wrapping_sub(end) as u32).to_le_bytes())
    }

    /// `push $index; jmp header`
    fn bind(self, entry: &PltEntry) -> Self {
        self.bytes(&[0x68]).bytes(&entry.index.to_le_bytes()).reaching(&[0xe9], entry.header)
    }
}

impl Plt for Lazy {
    fn header_size(&self) -> u64 {
        16
    }

    fn entry_size(&self) -> u64 {
        16
    }

    fn has_second_table(&self) -> bool {
        self.tracks_branches
    }

    fn write_header(&self, out: &mut [u8], plt: u64, got_plt: u64) {
        // Push the loader's handle for this module, and jump to its resolver.
        Code::at(plt, out)
            .reaching(&[0xff, 0x35], got_plt + WORD)
            .reaching(&JUMP_THROUGH, got_plt + 2 * WORD)
            .bytes(&[0x0f, 0x1f, 0x40, 0x00]);
    }

    fn write_entry(&self, out: &mut [u8], entry: &PltEntry) {
        let code = Code::at(entry.address, out);
        if self.tracks_branches {
            code.bytes(&ENDBR).bind(entry).bytes(&[0x66, 0x90]);
        } else {
            code.reaching(&JUMP_THROUGH, entry.slot).bind(entry);
        }
    }

    fn write_second_entry(&self, out: &mut [u8], entry: &PltEntry) {
        let code = Code::at(entry.second_address, out).bytes(&ENDBR);
        code.reaching(&JUMP_THROUGH, entry.slot).bytes(&[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00]);
    }

    fn unbound_slot(&self, entry: &PltEntry) -> u64 {
        entry.address + if self.tracks_branches { 0 } else { 6 }
    }
}

/// Jumps by returning, so that a poisoned branch predictor can only lead into an idle loop. Targets go in `%r11`.
struct Retpolines;

impl Retpolines {
    const LOAD_TARGET: [u8; 3] = [0x4c, 0x8b, 0x1d];
    /// Where the jump through `%r11` starts in the header, and where binding starts in an entry.
    const JUMP: u64 = 13;
    const BIND: u64 = 12;
}

impl Plt for Retpolines {
    fn header_size(&self) -> u64 {
        32
    }

    fn entry_size(&self) -> u64 {
        32
    }

    fn write_header(&self, out: &mut [u8], plt: u64, got_plt: u64) {
        Code::at(plt, out)
            .reaching(&[0xff, 0x35], got_plt + WORD)
            .reaching(&Self::LOAD_TARGET, got_plt + 2 * WORD)
            .bytes(&[0xe8, 7, 0, 0, 0]) // call 2f
            .bytes(&[0xf3, 0x90, 0x0f, 0xae, 0xe8, 0xeb, 0xf9]) // 1: pause; lfence; jmp 1b
            .bytes(&[0x4c, 0x89, 0x1c, 0x24, 0xc3]) // 2: mov %r11, (%rsp); ret
            .bytes(&[0xcc; 2]);
    }

    fn write_entry(&self, out: &mut [u8], entry: &PltEntry) {
        let code = Code::at(entry.address, out).reaching(&Self::LOAD_TARGET, entry.slot);
        code.reaching(&[0xe9], entry.header + Self::JUMP).bind(entry).bytes(&[0xcc; 10]);
    }

    fn unbound_slot(&self, entry: &PltEntry) -> u64 {
        entry.address + Self::BIND
    }
}
