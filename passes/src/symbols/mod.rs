//! From addresses to named frames, without a symbolizer process.

pub(crate) mod stripped;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use object::{Object, ObjectSymbol, ObjectSymbolTable, SymbolIndex, SymbolKind};
use rustc_hash::FxHashMap;

use crate::Frame;
use crate::elf::Elf;

/// Each file is read once in a process. `None` marks one that cannot be read.
static OBJECTS: Mutex<BTreeMap<PathBuf, Option<Symbols>>> = Mutex::new(BTreeMap::new());

/// The frame for an address in the file `object`. A return address is passed as it is.
///
/// Only the innermost frame of a signal is no return address; pass it with `exact`.
pub fn frame(object: &Path, offset: u64, exact: bool) -> Frame {
    let name = object.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut frame = Frame { object: name, offset, ..Frame::default() };
    let mut objects = OBJECTS.lock().unwrap_or_else(PoisonError::into_inner);
    let symbols = objects.entry(object.into()).or_insert_with(|| Symbols::read(object).ok());
    // A call that never returns may be the last instruction of its function.
    let inside = offset.saturating_sub(u64::from(!exact));
    if let Some(symbols) = symbols
        && let Some(function) = symbols.elf.function_at(inside)
    {
        frame.function_start = Some(function.start);
        frame.function = symbols.name(function);
    }
    frame
}

struct Symbols {
    elf: Elf,
    /// For each named function's start: whether the symbol is a dynamic one, and its index.
    by_start: FxHashMap<u64, (bool, SymbolIndex)>,
    names: FxHashMap<u64, Option<String>>,
}

impl Symbols {
    fn read(path: &Path) -> Result<Self> {
        let elf = Elf::open(path)?;
        let file = elf.parsed()?;
        let all =
            file.dynamic_symbols().map(|s| (true, s)).chain(file.symbols().map(|s| (false, s)));
        let by_start = all
            .filter(|(_, symbol)| symbol.kind() == SymbolKind::Text && symbol.is_definition())
            .map(|(dynamic, symbol)| (symbol.address(), (dynamic, symbol.index())))
            .collect();
        Ok(Symbols { elf, by_start, names: FxHashMap::default() })
    }

    fn name(&mut self, function: std::ops::Range<u64>) -> Option<String> {
        let look_up = || {
            let Some(&(dynamic, index)) = self.by_start.get(&function.start) else {
                return stripped::name_of(self.elf.code(&function)?).map(|name| demangle(&name));
            };
            let file = self.elf.parsed().ok()?;
            let table = if dynamic { file.dynamic_symbol_table() } else { file.symbol_table() };
            Some(demangle(table?.symbol_by_index(index).ok()?.name().ok()?))
        };
        self.names.entry(function.start).or_insert_with(look_up).clone()
    }
}

fn demangle(name: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    let limit = cpp_demangle::ParseOptions::default().recursion_limit(256);
    let symbol = cpp_demangle::Symbol::new_with_options(name, &limit).ok();
    symbol.and_then(|s| s.demangle(&options.recursion_limit(256)).ok()).unwrap_or(name.into())
}
