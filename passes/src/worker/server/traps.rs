//! Block coverage by one-shot breakpoints.
//!
//! MLIR's code is swapped for a shared copy with an `int3` at the start of each block. The first
//! hit puts the real byte back, for the parent and all later children too, so old blocks cost
//! nothing.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use anyhow::{Result, ensure};
use memmap2::MmapRaw;

use super::super::protocol::Loaded;
use super::blocks;
use crate::cached;
use crate::elf::Elf;

const INT3: u8 = 0xCC;
const PAGE_SIZE: u64 = 4096;
/// More new blocks than any one case reaches.
const MAX_HITS: usize = 1 << 18;

struct Armed {
    original: Elf,
    /// Where the text section is in this process.
    text_start: u64,
    /// A writable view of the copy, and where the text section starts in it.
    copy: MmapRaw,
    lead: usize,
    /// Tells this library's blocks from those of others, in every process alike.
    salt: u32,
}

static ARMED: OnceLock<Vec<Armed>> = OnceLock::new();
static HITS: [AtomicU32; MAX_HITS] = [const { AtomicU32::new(0) }; MAX_HITS];
static HIT_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Arms MLIR's libraries. Their blocks are cached in `folder`. The trap handler must be ready.
pub fn arm(loaded: &[Loaded], folder: &Path) -> Result<()> {
    let mut prepared = Vec::new();
    for library in loaded {
        let name = library.path.file_name().unwrap_or_default().to_string_lossy();
        if name.contains("MLIR") {
            let original = Elf::open(&library.path)?;
            let table = folder.join(format!("{name}.blocks-1"));
            let starts = cached::bytes(&table, || blocks::starts(&original))?;
            prepared.push(copy_with_traps(library, original, &starts, &name)?);
        }
    }
    // Even `free` runs through the shim, so the table must stand before any trap does.
    let (armed, files): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
    for (armed, file) in ARMED.get_or_init(|| armed).iter().zip(&files) {
        let at = (armed.text_start - armed.lead as u64) as *mut libc::c_void;
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_EXEC, libc::MAP_SHARED | libc::MAP_FIXED);
        // SAFETY: the copy holds what these pages held, but for traps that `clear` undoes.
        let mapped =
            unsafe { libc::mmap(at, armed.copy.len(), access, flags, file.as_raw_fd(), 0) };
        ensure!(mapped == at, "cannot arm coverage: {}", io::Error::last_os_error());
    }
    Ok(())
}

fn copy_with_traps(
    library: &Loaded,
    original: Elf,
    starts: &[u8],
    name: &str,
) -> Result<(Armed, std::fs::File)> {
    let (address, text) = original.text();
    let text_start = library.bias + address;
    let lead = (text_start % PAGE_SIZE) as usize;
    let length = (lead + text.len()).next_multiple_of(PAGE_SIZE as usize);
    let mut file = super::super::memory_file(c"mlir-text")?;
    // SAFETY: these are the pages on which the loader mapped the text section.
    let pages = unsafe { std::slice::from_raw_parts((text_start as *const u8).sub(lead), length) };
    file.write_all(pages)?;
    let copy = MmapRaw::map_raw(&file)?;
    // SAFETY: the mapping is this long, and nothing else uses it yet.
    let code = unsafe { std::slice::from_raw_parts_mut(copy.as_mut_ptr().add(lead), text.len()) };
    for &start in starts.as_chunks().0 {
        if let Some(byte) = code.get_mut(u32::from_le_bytes(start) as usize) {
            *byte = INT3;
        }
    }
    let salt = xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32;
    Ok((Armed { original, text_start, copy, lead, salt }, file))
}

/// If the trap at `address` is one of ours, records and removes it.
pub fn clear(address: u64) -> bool {
    ARMED.get().into_iter().flatten().any(|armed| {
        let offset = address.wrapping_sub(armed.text_start) as usize;
        let Some(&byte) = armed.original.text().1.get(offset).filter(|&&byte| byte != INT3) else {
            return false;
        };
        // SAFETY: the offset is within the text section, which the copy holds after `lead`.
        unsafe { armed.copy.as_mut_ptr().add(armed.lead + offset).write_volatile(byte) };
        if let Some(slot) = HITS.get(HIT_COUNT.fetch_add(1, Relaxed)) {
            slot.store(offset as u32 ^ armed.salt, Relaxed);
        }
        true
    })
}

/// How many blocks [`take_hits`] would give.
pub fn hit_count() -> usize {
    HIT_COUNT.load(Relaxed)
}

/// The blocks hit since the last call. They are good until MLIR's code runs again.
pub fn take_hits() -> &'static [u8] {
    let count = HIT_COUNT.swap(0, Relaxed).min(MAX_HITS);
    // SAFETY: the array is static, and atomics are laid out like their integers.
    unsafe { std::slice::from_raw_parts(HITS.as_ptr().cast(), count * 4) }
}
