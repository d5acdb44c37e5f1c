//! The parts of the GNU linker plugin interface that the linker uses. The numbers and layouts are `plugin-api.h`'s.

use std::ffi::{c_char, c_int, c_void};

pub const VERSION: usize = 1;

pub type Status = c_int;
pub const OK: Status = 0;
/// The file is an archive member that was not extracted.
pub const NO_SYMBOLS: Status = 1;
pub const BAD_HANDLE: Status = 2;
pub const FAILED: Status = 3;

pub const LEVEL_INFO: c_int = 0;
pub const LEVEL_WARNING: c_int = 1;
pub const LEVEL_ERROR: c_int = 2;

pub const OUTPUT_RELOCATABLE: usize = 0;
pub const OUTPUT_EXECUTABLE: usize = 1;
pub const OUTPUT_SHARED: usize = 2;
pub const OUTPUT_PIE: usize = 3;

pub const DEFINED: u8 = 0;
pub const WEAKLY_DEFINED: u8 = 1;
pub const UNDEFINED: u8 = 2;
pub const WEAKLY_UNDEFINED: u8 = 3;
pub const COMMON: u8 = 4;

pub type Handle = *const c_void;
pub type OnLoad = unsafe extern "C" fn(*const Entry) -> Status;
pub type ClaimHook = unsafe extern "C" fn(*const File, *mut c_int) -> Status;
pub type Hook = unsafe extern "C" fn() -> Status;

/// One entry of the *transfer vector*, in which the linker offers its facts and functions.
#[repr(C)]
pub struct Entry {
    pub tag: Tag,
    /// A pointer, or an `int` in the low bytes.
    pub value: usize,
}

#[repr(C)]
pub enum Tag {
    End = 0,
    ApiVersion = 1,
    OutputKind = 3,
    Option = 4,
    RegisterClaimHook = 5,
    RegisterAllSymbolsReadHook = 6,
    RegisterCleanupHook = 7,
    AddSymbols = 8,
    GetSymbols = 9,
    AddInputFile = 10,
    Message = 11,
    GetInputFile = 12,
    ReleaseInputFile = 13,
    AddInputLibrary = 14,
    OutputName = 15,
    SetExtraLibraryPath = 16,
    GetView = 18,
    GetSymbolsV2 = 25,
    GetSymbolsV3 = 28,
    GetWrapSymbols = 32,
    AddSymbolsV2 = 33,
}

#[repr(C)]
pub struct File {
    pub name: *const c_char,
    pub descriptor: c_int,
    pub offset: i64,
    pub size: i64,
    pub handle: Handle,
}

#[repr(C)]
pub struct Symbol {
    pub name: *const c_char,
    pub version: *const c_char,
    /// [`DEFINED`] and so on.
    pub kind: u8,
    pub type_and_section_kind: [u8; 3],
    /// Default, protected, internal or hidden: not in ELF's order.
    pub visibility: c_int,
    pub size: u64,
    pub comdat_key: *const c_char,
    pub resolution: c_int,
}

/// What became of one symbol of one module.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Undefined = 1,
    /// This definition is the one, and something besides modules needs it.
    Prevailing = 2,
    /// This definition is the one, and the compiler may do as it likes with it.
    PrevailingForModules = 3,
    PreemptedByObject = 4,
    PreemptedByModule = 5,
    FoundInModule = 6,
    FoundInObject = 7,
    FoundInLibrary = 8,
    /// This definition is the one. Only modules are known to use it, but the output exports it.
    PrevailingForExport = 9,
}
