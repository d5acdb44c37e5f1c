//! Guessing why a name is undefined, from the definitions that resemble it in all inputs, loaded or not.

use bstr::ByteSlice;

use super::raw_symbols::{definitions, unversioned};
use crate::diagnostic::{demangle, plain_name, symbol_name};
use crate::elf;
use crate::input::{FileKind, InputFile, SymbolId};
use crate::parallel;
use crate::symbols::Program;
use crate::trace::Detail;

/// Each name is compared with every definition, so only the first few get a search.
const MOST_SEARCHED: usize = 20;
/// Any short name is one letter away from another.
const SHORTEST_MISSPELLED: usize = 3;

/// How a definition relates to the undefined name, likeliest cause first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// The same name, exported by a library: only its version or the reference's visibility can be in the way.
    InLibrary,
    /// The same name, exported by a library that only the link's libraries need.
    InIndirectLibrary,
    OtherVersion,
    DefinedInC,
    DefinedInCxx,
    Unexported,
    Local,
    OtherSignature,
    OtherScope,
    Misspelled,
}

struct Wanted<'a> {
    name: &'a [u8],
    is_versioned: bool,
    is_hidden: bool,
    identifier: Option<&'a [u8]>,
    /// For a C++ function: its qualified name, and how that starts when it is mangled.
    function: Option<(String, &'a [u8])>,
    /// For any C++ name: how it reads, and its last identifier as that is mangled.
    scoped: Option<(String, String)>,
}

/// The lines to add to the messages of the first of `ids`.
pub fn find(program: &Program, ids: &[SymbolId]) -> Vec<Option<String>> {
    let wanted: Vec<Wanted> = ids.iter().take(MOST_SEARCHED).map(|&id| Wanted::new(program, id)).collect();
    let (direct, indirect) = (&program.inputs.files, program.inputs.indirect_libraries(program.config, program.files));
    let files: Vec<_> = direct.iter().chain(&indirect).collect();
    let detail = |at: usize| direct.get(at).map_or(Detail::None, InputFile::detail);
    let found = parallel::map("Search definitions", files.len(), detail, |at| {
        if at < direct.len() { search(files[at], &wanted) } else { search_indirect(files[at], &wanted) }
    });
    let best = |at: usize| {
        let candidates = found.iter().zip(&files).filter_map(|(found, file)| Some((found[at]?, file)));
        let ((likeness, name), file) = candidates.min_by_key(|((likeness, _), _)| *likeness)?;
        // Mangled names that differ by a letter are seldom slips of the hand.
        let guess = from_name(wanted[at].name).filter(|_| likeness == Likeness::Misspelled);
        Some(guess.unwrap_or_default() + &wanted[at].advice(likeness, name, file))
    };
    (0..wanted.len()).map(best).collect()
}

/// What the name alone gives away.
pub fn from_name(name: &[u8]) -> Option<String> {
    const CXX_RUNTIME: [&[u8]; 6] =
        [b"__gxx_personality_v0", b"_ZTVN10__cxxabiv1", b"__cxa_guard_", b"_Znwm", b"_ZdlPv", b"_ZSt4cout"];
    let section = name.strip_prefix(b"__start_").or_else(|| name.strip_prefix(b"__stop_"));
    let advice = match section {
        Some(section) => {
            &format!("the linker defines it only if the output has a section named {}", plain_name(section))
        }
        _ if CXX_RUNTIME.iter().any(|prefix| name.starts_with(prefix)) => {
            "it belongs to the C++ runtime: link with g++ or clang++, or add -lstdc++"
        }
        _ if name.starts_with(b"_ZTV") => {
            "the vtable symbol may be undefined because the class is missing its key function: \
             the first virtual function that is neither inline nor pure"
        }
        _ if name.starts_with(b"_ZTI") => "the class may be missing its key function, or was compiled with -fno-rtti",
        _ => return None,
    };
    Some(format!("\n>>> {advice}"))
}

/// The file's closest definition for each of `wanted`.
fn search(file: &InputFile, wanted: &[Wanted]) -> Vec<Option<(Likeness, &'static [u8])>> {
    let mut best = vec![None; wanted.len()];
    let is_library = file.kind == FileKind::Shared;
    for table in [elf::SHT_DYNSYM, elf::SHT_SYMTAB] {
        for (whole, sym) in definitions(file, table) {
            let (name, is_local) = (unversioned(whole), sym.st_bind() == elf::STB_LOCAL);
            for (wanted, best) in wanted.iter().zip(&mut best) {
                let likeness = match (name == wanted.name, is_local, is_library) {
                    (true, true, true) => Some(Likeness::Unexported),
                    (true, true, false) => Some(Likeness::Local),
                    (true, false, true) => Some(Likeness::InLibrary),
                    (true, false, false) => (wanted.is_versioned || name != whole).then_some(Likeness::OtherVersion),
                    (false, true, _) => {
                        (wanted.is_mangled_static(name) || wanted.is_anonymous(name)).then_some(Likeness::Local)
                    }
                    (false, false, _) => wanted.resemblance(name),
                };
                if let Some(likeness) = likeness.filter(|&new| best.is_none_or(|(old, _)| new < old)) {
                    *best = Some((likeness, whole));
                }
            }
        }
    }
    best
}

fn search_indirect(library: &InputFile, wanted: &[Wanted]) -> Vec<Option<(Likeness, &'static [u8])>> {
    let find = |wanted: &Wanted| definitions(library, elf::SHT_DYNSYM).find(|(name, _)| *name == wanted.name);
    wanted.iter().map(|wanted| Some((Likeness::InIndirectLibrary, find(wanted)?.0))).collect()
}

impl Wanted<'_> {
    fn new(program: &Program, id: SymbolId) -> Self {
        let whole = program.files.names.get(id);
        let name = unversioned(whole);
        let function = function_name(name).and_then(|qualified| {
            let last = qualified.rsplit("::").next()?.trim_start_matches('~');
            let (mangled, last) = (after_qualifiers(name), format!("{}{last}", last.len()));
            let end = mangled.find(&last)? + last.len();
            Some((qualified, &mangled[..end]))
        });
        let is_hidden = program.symbols.get(id).flags().visibility() != elf::STV_DEFAULT;
        let identifier = name.strip_prefix(b"_Z").and_then(leading_identifier);
        let scoped = demangle(name).and_then(|text| {
            let last = text.split(['(', '[', '<']).next()?.rsplit("::").next()?;
            let last = format!("{}{last}", last.len());
            Some((text, last))
        });
        Self { name, is_versioned: name != whole, is_hidden, identifier, function, scoped }
    }

    /// C++ marks the name of a static function or variable with an `L`.
    fn is_mangled_static(&self, name: &[u8]) -> bool {
        name.strip_prefix(b"_ZL").is_some_and(|rest| {
            self.name.strip_prefix(b"_Z") == Some(rest) || leading_identifier(rest) == Some(self.name)
        })
    }

    /// How `name` reads and how the wanted name does, if they may end alike. Demangling is slow.
    fn readings(&self, name: &[u8]) -> Option<(String, &str)> {
        let (own, _) =
            self.scoped.as_ref().filter(|(_, last)| name.last() == self.name.last() && name.contains_str(last))?;
        Some((demangle(name)?, own))
    }

    fn is_anonymous(&self, name: &[u8]) -> bool {
        self.readings(name).is_some_and(|(other, own)| other.replace("(anonymous namespace)::", "") == own)
    }

    fn is_in_other_scope(&self, name: &[u8]) -> bool {
        let is_inside = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|scope| scope.ends_with("::"));
        self.readings(name).is_some_and(|(other, own)| is_inside(&other, own) || is_inside(own, &other))
    }

    /// Whether the word that differs is long enough for the difference to be a slip.
    fn differs_in_long_word(&self, name: &[u8]) -> bool {
        let Some(((own, _), other)) = self.scoped.as_ref().zip(demangle(name)) else {
            return self.name.len() >= SHORTEST_MISSPELLED;
        };
        let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
        own.split(is_gap)
            .zip(other.split(is_gap))
            .find(|(one, other)| one != other)
            .is_none_or(|(word, _)| word.len() >= SHORTEST_MISSPELLED)
    }

    fn resemblance(&self, name: &[u8]) -> Option<Likeness> {
        let is_overload = |(qualified, start): &(String, &[u8])| {
            after_qualifiers(name).starts_with(start) && function_name(name).as_ref() == Some(qualified)
        };
        Some(match () {
            _ if self.identifier == Some(name) => Likeness::DefinedInC,
            _ if name.strip_prefix(b"_Z").and_then(leading_identifier) == Some(self.name) => Likeness::DefinedInCxx,
            _ if self.function.as_ref().is_some_and(is_overload) => Likeness::OtherSignature,
            _ if self.is_in_other_scope(name) => Likeness::OtherScope,
            _ if is_slip(self.name, name) && self.differs_in_long_word(name) => Likeness::Misspelled,
            _ => return None,
        })
    }

    fn advice(&self, likeness: Likeness, name: &[u8], file: &InputFile) -> String {
        let name = symbol_name(name);
        let advice = match likeness {
            Likeness::InLibrary if self.is_hidden => "a reference with this visibility cannot bind to a shared library",
            Likeness::InLibrary if self.is_versioned => &format!("{name} exists, but not with this version"),
            Likeness::InLibrary => "it exists only in an old version, which a reference must name",
            Likeness::InIndirectLibrary => {
                "DSO missing from command line: only a library that another one needs has it"
            }
            Likeness::Unexported => "a shared library has it, but it is hidden or local there and so not exported",
            Likeness::Local => {
                "it has a local definition, which other files cannot see: \
                 is it declared static, or in an unnamed namespace?"
            }
            Likeness::DefinedInC => &format!("did you mean: extern \"C\" {name}"),
            Likeness::DefinedInCxx => &format!("did you mean to declare {name} as extern \"C\"?"),
            Likeness::OtherVersion | Likeness::OtherSignature | Likeness::OtherScope | Likeness::Misspelled => {
                &format!("did you mean: {name}")
            }
        };
        format!("\n>>> {advice}\n>>> defined in: {file}")
    }
}

/// A C++ function's name without its parameters, and without the tags of its return type.
fn function_name(mangled: &[u8]) -> Option<String> {
    let text = demangle(mangled)?;
    Some(text[..text.find(['(', '['])?].to_owned())
}

/// A mangled name from its first identifier on, past the marks for `const` and the like.
fn after_qualifiers(mangled: &[u8]) -> &[u8] {
    &mangled[mangled.iter().take_while(|byte| b"_ZNKVRO".contains(byte)).count()..]
}

/// `6helperi` starts with `helper`.
fn leading_identifier(mangled: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = mangled.split_at(mangled.iter().take_while(|byte| byte.is_ascii_digit()).count());
    rest.get(..digits.to_str().ok()?.parse().ok()?)
}

/// Whether two different names differ only by case, or by one letter that is wrong, missing or swapped with the next.
fn is_slip(one: &[u8], other: &[u8]) -> bool {
    if one.len().abs_diff(other.len()) > 1 {
        return false;
    }
    let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    match (&one[shared..], &other[shared..]) {
        ([a, b, rest @ ..], [c, d, other_rest @ ..]) if (a, b) == (d, c) && rest == other_rest => true,
        ([_, rest @ ..], [_, other_rest @ ..]) if rest == other_rest => true,
        ([_, rest @ ..], whole) | (whole, [_, rest @ ..]) if rest == whole => true,
        _ => one.eq_ignore_ascii_case(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slip_is_near_and_two_are_not() {
        for near in ["otal", "tota", "ttal", "_total", "totals", "tatal", "ottal", "totla", "TOTal"] {
            assert!(is_slip(b"total", near.as_bytes()) && is_slip(near.as_bytes(), b"total"), "{near}");
        }
        for far in ["tot", "tatol", "otals", "Totals", "ottla", ""] {
            assert!(!is_slip(b"total", far.as_bytes()), "{far}");
        }
    }
}
