//! `--cref`: for each global name, the file that defines it and then the objects that mention it.

use super::report::Text;
use crate::input::{InputFile, SymbolId};
use crate::live::Live;
use crate::symbols::{Owner, Program};
use crate::{parallel, trace};

const FILE_COLUMN: usize = 50;

pub fn table(program: &Program, live: &Live) -> Vec<Text> {
    let _phase = trace::phase!("Cross references");
    let (files, users) = (program.files, Users::list(program));
    let add_entry = |text: &mut Text, id: SymbolId, definer: &InputFile| {
        let start = text.0.len();
        text.symbol(files.names.get(id)).add(" ");
        text.0.resize(text.0.len().max(start + FILE_COLUMN), b' ');
        text.file(definer).add("\n");
        for user in users.of(id).map(|user| &files.objects[user].file).filter(|user| user.id != definer.id) {
            text.0.extend_from_slice(&[b' '; FILE_COLUMN]);
            text.file(user).add("\n");
        }
    };
    let mut pieces = vec![Text(format!("\nCross Reference Table\n\n{:FILE_COLUMN$}File\n", "Symbol").into())];
    pieces.extend(program.map_objects("List users", |file| {
        let mut text = Text::default();
        for id in program.owned_by(file) {
            let (global, section) = (program.symbols.get(id), program.symbols.get(id).binding().section);
            if matches!(global.owner(), Owner::Object(..)) && (!section.is_some() || live.has(section)) {
                add_entry(&mut text, id, &files.objects[file].file);
            }
        }
        text
    }));
    let detail = |index: usize| files.libraries[index].file.detail();
    pieces.extend(parallel::map("List users", files.libraries.len(), detail, |index| {
        let mut text = Text::default();
        program.imported_from(index).for_each(|id| add_entry(&mut text, id, &files.libraries[index].file));
        text
    }));
    pieces
}

/// The objects that mention each name, in input order, as linked lists.
struct Users {
    /// By name, an index of `links`; zero ends a list.
    first: Vec<u32>,
    /// An object, and the next link.
    links: Vec<(u32, u32)>,
}

impl Users {
    fn list(program: &Program) -> Self {
        let objects = &program.files.objects;
        let mut first = vec![0; program.files.names.id_limit()];
        let mut links = Vec::with_capacity(1 + objects.iter().map(|object| object.ids.len()).sum::<usize>());
        links.push((0, 0));
        for (file, object) in objects.iter().enumerate().rev() {
            for id in &object.ids {
                let next = std::mem::replace(&mut first[id.index()], links.len() as u32);
                links.push((file as u32, next));
            }
        }
        Self { first, links }
    }

    fn of(&self, id: SymbolId) -> impl Iterator<Item = usize> {
        let link = |at: u32| (at != 0).then(|| self.links[at as usize]);
        std::iter::successors(link(self.first[id.index()]), move |&(_, next)| link(next)).map(|(file, _)| file as usize)
    }
}
