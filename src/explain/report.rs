//! Reports are built in pieces by many threads, and written whole.

use std::io;
use std::path::Path;

use crate::diagnostic::{Result, push_name, push_symbol_name};
use crate::input::InputFile;
use crate::parallel;
use crate::sections::SectionId;
use crate::symbols::Program;
use crate::sys::sink::write_report;
use crate::trace::Detail;

/// A piece of a report. Every name that enters it is safe to show on a terminal.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn add(&mut self, words: &str) -> &mut Self {
        self.0.extend_from_slice(words.as_bytes());
        self
    }

    #[inline]
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        push_name(&mut self.0, name);
        self
    }

    #[inline]
    pub fn symbol(&mut self, name: &[u8]) -> &mut Self {
        push_symbol_name(&mut self.0, name);
        self
    }

    pub fn file(&mut self, file: &InputFile) -> &mut Self {
        match file.archive_and_name() {
            (Some(archive), member) => self.name(archive).add("(").name(member).add(")"),
            (None, path) => self.name(path),
        }
    }

    /// `file.o:(.section)`
    pub fn section(&mut self, program: &Program, id: SectionId) -> &mut Self {
        let object = &program.files.objects[program.sections.owner(id)];
        self.file(&object.file).add(":(").name(program.sections.get(id).name(object)).add(")")
    }
}

/// Takes the next pieces of a report.
pub type Emit<'a> = &'a mut dyn FnMut(&[Text]) -> io::Result<()>;

/// Writes a report that may be too large to hold at once. `-` is standard output.
pub fn stream(path: &Path, produce: impl FnOnce(Emit) -> io::Result<()>) -> Result<()> {
    write_report(path, &[], |out| produce(&mut |pieces| pieces.iter().try_for_each(|piece| out.write_all(&piece.0))))
}

pub fn write(path: &Path, pieces: &[Text]) -> Result<()> {
    stream(path, |emit| emit(pieces))
}

pub fn print(pieces: &[Text]) -> Result<()> {
    write(Path::new("-"), pieces)
}

/// The results of `describe` for each of `items`, in order.
pub fn describe_each<I: Sync, T: Send>(items: &[I], describe: impl Fn(&I) -> T + Sync) -> Vec<T> {
    const ITEMS_IN_A_TASK: usize = 256;
    if items.is_empty() {
        return Vec::new();
    }
    let describe_all = |_, items: &[I]| items.iter().map(&describe).collect::<Vec<_>>();
    let described =
        parallel::map_items("Describe", items.chunks(ITEMS_IN_A_TASK).collect(), |_| Detail::None, describe_all);
    described.into_iter().flatten().collect()
}
