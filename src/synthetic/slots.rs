//! Handing out GOT slots, PLT entries and copies to the symbols that need them.

use std::sync::atomic::Ordering::Relaxed;

use super::copies::Copies;
use super::got;
use super::relocation_format::Format;
use crate::arch::Plt;
use crate::diagnostic::{Result, symbol_name};
use crate::elf::WORD;
use crate::input::SymbolId;
use crate::layout::{Kept, Locator, Made, MadeSection, Place};
use crate::reloc::Needs;
use crate::symbols::{Anchor, Binding, Bindings, Class, Program};
use crate::{ensure, parallel};

/// The loader's own slots at the start of `.got.plt`.
pub const RESERVED_PLT_SLOTS: u64 = 3;

pub struct Slots {
    /// Row 0 is the output's thread-local block as a whole, and stands for every symbol without a row.
    pub rows: Vec<Row>,
    /// For each row; apart from it, because relocations read only these.
    pub numbers: Vec<Numbers>,
    row_of_global: Vec<u32>,
    /// For each object, the row of its first local symbol with needs. The others follow.
    pub first_local_rows: Vec<u32>,
    /// Rows in the order of their PLT entries. Ifuncs come last, since their resolvers may call through the others.
    pub plt_rows: Vec<u32>,
    pub got_words: u32,
    pub copies: Copies,
    pub plt: &'static dyn Plt,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub binding: Binding,
    /// `None` for a local symbol.
    pub id: Option<SymbolId>,
    pub needs: Needs,
}

#[derive(Clone, Copy)]
pub struct Numbers {
    /// Its first word in the GOT.
    pub got: u32,
    pub plt: u32,
    pub needs: Needs,
}

pub fn needs_of(program: &Program, id: SymbolId) -> Needs {
    Needs::from_bits_retain(program.symbols.needs(id).load(Relaxed))
}

fn global_row(program: &Program, id: SymbolId) -> Option<Row> {
    let needs = needs_of(program, id) - Needs::USED;
    (!needs.is_empty()).then(|| Row { binding: program.symbols.get(id).binding(), id: Some(id), needs })
}

pub fn rows_of_object(program: &Program, kept: &Kept, file: usize, bindings: &[Binding]) -> Vec<Row> {
    let local = |&(index, needs): &(u32, Needs)| Row { binding: bindings[index as usize], id: None, needs };
    let locals = kept.live.findings[file].local_needs.iter().map(local);
    locals.chain(program.owned_by(file).filter_map(|id| global_row(program, id))).collect()
}

impl Slots {
    pub fn assign(
        program: &Program,
        bindings: &Bindings,
        kept: &Kept,
        by_object: &[Vec<Row>],
        plt: &'static dyn Plt,
    ) -> Result<Self> {
        check_ifuncs_without_plt(program, bindings, kept)?;
        let needs_module = kept.live.findings.iter().any(|findings| findings.needs_tls_module);
        let mut rows = Vec::with_capacity(1024 + by_object.iter().map(Vec::len).sum::<usize>());
        rows.push(Row {
            binding: Binding::outside(Class::Tls),
            id: None,
            needs: if needs_module { Needs::TLS_PAIR } else { Needs::empty() },
        });
        let mut first_local_rows = Vec::with_capacity(by_object.len());
        for own in by_object {
            first_local_rows.push(rows.len() as u32);
            rows.extend_from_slice(own);
        }
        let imported = (0..program.files.libraries.len()).flat_map(|library| program.imported_from(library));
        rows.extend(
            imported
                .chain(program.symbols.linker_defined.iter().map(|symbol| symbol.id))
                .filter_map(|id| global_row(program, id)),
        );

        let (mut row_of_global, mut got_words) = (parallel::table(program.files.names.id_limit()), 0);
        let (mut numbers, mut plt_rows, mut ifunc_rows) = (Vec::with_capacity(rows.len()), Vec::new(), Vec::new());
        for (row, index) in rows.iter().zip(0..) {
            row.id.into_iter().for_each(|id| row_of_global[id.index()] = index);
            numbers.push(Numbers { got: got_words, plt: 0, needs: row.needs });
            got_words += got::word_count(row.needs);
            if row.needs.contains(Needs::PLT) {
                if row.binding.class.is_dynamic() { &mut plt_rows } else { &mut ifunc_rows }.push(index);
            }
        }
        plt_rows.append(&mut ifunc_rows);
        plt_rows.iter().zip(0..).for_each(|(&row, entry)| numbers[row as usize].plt = entry);
        let copies = Copies::plan(program, &rows)?;
        Ok(Self { rows, numbers, row_of_global, first_local_rows, plt_rows, got_words, copies, plt })
    }

    #[inline]
    pub fn row_of(&self, id: SymbolId) -> u32 {
        self.row_of_global[id.index()]
    }

    /// Where calls through a row's PLT entry go.
    #[inline]
    pub fn plt_place(&self, locator: &Locator, row: u32) -> Place {
        let (table, skipped) =
            if self.plt.has_second_table() { (Made::SecondPlt, 0) } else { (Made::Plt, self.plt.header_size()) };
        let start = locator.layout.made(table).unwrap_or_default().start;
        Place {
            address: start.address + skipped + u64::from(self.numbers[row as usize].plt) * self.plt.entry_size(),
            ..start
        }
    }

    /// The PLT entry of the symbol with this index in an object, if it has one.
    pub fn plt_entry_of(&self, locator: &Locator, file: usize, symbol: usize) -> Option<Place> {
        let row = match locator.program.files.objects[file].id(symbol) {
            Some(id) => self.row_of(id),
            None => {
                let locals = &locator.kept.live.findings[file].local_needs;
                self.first_local_rows[file]
                    + locals.binary_search_by_key(&(symbol as u32), |local| local.0).ok()? as u32
            }
        };
        self.numbers[row as usize].needs.contains(Needs::PLT).then(|| self.plt_place(locator, row))
    }

    /// The address that the program sees for a row's symbol.
    #[inline]
    pub fn address(&self, locator: &Locator, index: u32) -> u64 {
        let row = &self.rows[index as usize];
        let place = match row.id {
            _ if index == 0 => return locator.layout.tls.module_base,
            _ if row.needs.contains(Needs::CANONICAL) => Some(self.plt_place(locator, index)),
            Some(id) if row.needs.contains(Needs::COPY) => self.copies.place(locator.layout, id),
            _ => locator.binding(&row.binding),
        };
        place.map_or(0, |place| place.address)
    }

    pub fn sections(&self, program: &Program) -> Vec<MadeSection> {
        let entries = self.plt_rows.len() as u64;
        let is_base_used = program.symbols.linker_defined.iter().any(|symbol| symbol.anchor == Anchor::GotBase);
        let base_is_got_plt = program.files.arch.got_base_is_got_plt;
        let mut sections = self.copies.sections();
        let mut add =
            |made, pieces, is_wanted: bool| sections.extend(is_wanted.then(|| MadeSection::new(made, pieces)));
        add(Made::Got, got::piece_sizes(self), self.got_words != 0 || is_base_used && !base_is_got_plt);
        add(Made::GotPlt, vec![(RESERVED_PLT_SLOTS + entries) * WORD], entries != 0 || is_base_used && base_is_got_plt);
        add(Made::Plt, vec![self.plt.header_size() + entries * self.plt.entry_size()], entries != 0);
        add(Made::SecondPlt, vec![entries * self.plt.entry_size()], entries != 0 && self.plt.has_second_table());
        let relocations = || Format::of(program).section(Made::PltRelocations, std::iter::once(entries as usize));
        sections.extend((entries != 0).then(relocations));
        sections
    }
}

/// `-z ifunc-noplt` leaves each reference to an ifunc for the loader, which finds the function by its name.
fn check_ifuncs_without_plt(program: &Program, bindings: &Bindings, kept: &Kept) -> Result<()> {
    let z = &program.config.z;
    if !z.ifunc_noplt {
        return Ok(());
    }
    ensure!(!z.rel, "-z rel and -z ifunc-noplt may not be used together");
    for ((object, findings), bindings) in program.files.objects.iter().zip(&kept.live.findings).zip(&bindings.0) {
        for symbol in findings.lookups.iter().map(|reloc| reloc.symbol as usize) {
            let is_global = object.id(symbol).is_some_and(|id| !program.symbols.get(id).flags().is_local());
            ensure!(
                is_global || bindings[symbol].class != Class::Ifunc,
                "{}: -z ifunc-noplt cannot be used with the local or hidden function {}",
                object.file,
                symbol_name(object.elf.symbol_name(symbol))
            );
        }
    }
    Ok(())
}
