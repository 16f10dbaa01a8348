//! Names for the local functions of a stripped library, which is most of every pass.
//!
//! An install's static archives hold the same compiled functions with their names. Linking
//! changes only addresses, so a function is known by the rest of its instructions. Where two
//! names share those, neither is used.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use anyhow::Result;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};
use itertools::Itertools;
use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind, SymbolScope};
use rustc_hash::{FxHashMap, FxHasher};

use crate::{cached, elf};

/// Shorter functions are too much alike.
const MIN_CODE_SIZE: usize = 32;
/// A table is a count, then sorted entries of a key and where its name starts, then the names.
const ENTRY_SIZE: usize = 16;

static TABLES: RwLock<Vec<(PathBuf, Mmap)>> = RwLock::new(Vec::new());

/// Makes the names in `archives` known to this process. They are cached in `folder`.
pub fn learn(folder: &Path, archives: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
    let path = folder.join("local-names-1");
    let mut tables = TABLES.write().unwrap_or_else(PoisonError::into_inner);
    if tables.iter().all(|(known, _)| *known != path) {
        let table = cached::bytes(&path, || Ok(table_of(&archives())))?;
        tables.push((path, table));
    }
    Ok(())
}

/// The mangled name of the function with this code.
pub fn name_of(code: &[u8]) -> Option<String> {
    let key = key_of(code);
    let tables = TABLES.read().unwrap_or_else(PoisonError::into_inner);
    tables.iter().find_map(|(_, table)| {
        let number = |bytes: &[u8]| bytes.first_chunk().map(|word| u64::from_le_bytes(*word));
        let (entries, names) = table[8..].split_at_checked(number(table)? as usize * ENTRY_SIZE)?;
        let entries = entries.as_chunks::<ENTRY_SIZE>().0;
        let found = entries.binary_search_by_key(&Some(key), |entry| number(entry)).ok()?;
        let name = names.get(number(&entries[found][8..])? as usize..)?;
        Some(std::ffi::CStr::from_bytes_until_nul(name).ok()?.to_string_lossy().into())
    })
}

fn key_of(code: &[u8]) -> u64 {
    let (mut hasher, mut instruction) = (FxHasher::default(), Instruction::default());
    let mut decoder = Decoder::new(64, code, DecoderOptions::NONE);
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        instruction.len().hash(&mut hasher);
        // The linker may rewrite a load or call through the GOT into a direct one.
        let calls = matches!(instruction.mnemonic(), Mnemonic::Call | Mnemonic::Jmp);
        if !calls && !instruction.is_ip_rel_memory_operand() {
            (instruction.code() as u32, instruction.op0_register() as u32).hash(&mut hasher);
            instruction.memory_displacement32().min(1 << 12).hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn table_of(archives: &[PathBuf]) -> Vec<u8> {
    let mut known = FxHashMap::<u64, Option<String>>::default();
    for archive in archives.iter().flat_map(|path| elf::map(path)) {
        // Thin and bitcode archives hold no code; their functions just stay unnamed.
        let members = ArchiveFile::parse(&*archive).into_iter().flat_map(|a| a.members()).flatten();
        for file in members.flat_map(|m| m.data(&*archive)).flat_map(ElfFile64::parse) {
            for (name, code) in hidden_functions(&file) {
                let slot = known.entry(key_of(code)).or_insert_with(|| Some(name.into()));
                slot.take_if(|other| other != name);
            }
        }
    }
    let named = known.into_iter().filter_map(|(key, name)| Some((key, name?))).sorted();
    let (mut table, mut names) = ((named.len() as u64).to_le_bytes().to_vec(), Vec::new());
    for (key, name) in named {
        table.extend(key.to_le_bytes().into_iter().chain((names.len() as u64).to_le_bytes()));
        names.extend(name.bytes().chain([0]));
    }
    table.extend(names);
    table
}

fn hidden_functions<'a>(
    file: &ElfFile64<'a, Endianness>,
) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    let symbols = file.symbols().filter(|symbol| {
        symbol.kind() == SymbolKind::Text
            && symbol.scope() != SymbolScope::Dynamic
            && symbol.size() as usize >= MIN_CODE_SIZE
    });
    symbols.filter_map(|symbol| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        Some((symbol.name().ok()?, section.data_range(symbol.address(), symbol.size()).ok()??))
    })
}
