//! Poisons and holds the memory that a pass frees.
//!
//! No address is then reused during a case, so a dangling pointer cannot pass for a live one, a
//! late write shows, and a pointer read from freed memory faults. Each poison word carries the
//! number of its chunk, so the faulting register says which free was too early.

use std::cell::UnsafeCell;
use std::ffi::c_void;

use anyhow::Result;

use super::super::protocol::{FreeSite, Freed, Stack};
use super::{capi, signals};

/// Past these, memory is freed as usual: a long pass must not run out because of us.
const MAX_CHUNKS: usize = 1 << 21;
const MAX_BYTES: usize = 192 << 20;
/// IR objects are far smaller than this, and poisoning a huge buffer would touch all its pages.
const MAX_CHUNK_SIZE: usize = 1 << 20;
/// How far a free's ordinal may drift between two runs, as caches fill.
const TRACE_WINDOW: usize = 256;

/// Not a valid address. The low bytes are those of glibc's usual perturbation.
const POISON: u64 = 0xDDDD_0000_00DD_DDDD;
const CHUNK_SHIFT: u32 = 24;

unsafe extern "C" {
    fn __libc_free(memory: *mut c_void);
}

struct Chunk {
    words: *mut [u64],
    step: usize,
}

struct State {
    /// The shim's pointer to the function that stands in for `free`.
    hook: *mut Option<unsafe extern "C" fn(*mut c_void)>,
    chunks: Vec<Chunk>,
    bytes: usize,
    step: usize,
    trace: Option<FreeSite>,
    same_size: usize,
    stacks: Vec<(usize, Stack)>,
}

struct OneThread(UnsafeCell<State>);
// SAFETY: a worker has one thread, and its contexts start none.
unsafe impl Sync for OneThread {}

static STATE: OneThread = OneThread(UnsafeCell::new(State {
    hook: std::ptr::null_mut(),
    chunks: Vec::new(),
    bytes: 0,
    step: 0,
    trace: None,
    same_size: 0,
    stacks: Vec::new(),
}));

/// `access` must not free memory while the hook is set, or it would come back here.
fn with_state<T>(access: impl FnOnce(&mut State) -> T) -> T {
    // SAFETY: there is one thread, no caller nests, and a signal handler that comes here never
    // returns to the code that it interrupted.
    access(unsafe { &mut *STATE.0.get() })
}

/// Finds the shim's hook. Must come before [`holding`].
pub fn connect() -> Result<()> {
    let hook = capi::symbol(c"mlirFuzzFree")?.cast();
    with_state(|state| state.hook = hook);
    Ok(())
}

/// Runs a pass, holding what it frees until [`release`].
pub fn holding<T>(step: usize, trace: Option<FreeSite>, pass: impl FnOnce() -> T) -> T {
    let hook = with_state(|state| {
        (state.step, state.trace) = (step, trace);
        state.hook
    });
    // SAFETY: `connect` pointed it at a variable of this type.
    unsafe { hook.write(Some(hold)) };
    let result = pass();
    // SAFETY: as above.
    unsafe { hook.write(None) };
    result
}

unsafe extern "C" fn hold(memory: *mut c_void) {
    // SAFETY: this stands in for `free`, so `memory` is null or a chunk that is now ours.
    let size = unsafe { libc::malloc_usable_size(memory) };
    let held = with_state(|state| {
        let number = state.chunks.len();
        if size == 0 || size > MAX_CHUNK_SIZE || number == MAX_CHUNKS || state.bytes > MAX_BYTES {
            return false;
        }
        let words = std::ptr::slice_from_raw_parts_mut(memory.cast::<u64>(), size / 8);
        // SAFETY: the chunk is aligned, and this long.
        let contents = unsafe { &mut *words };
        if let Some(first) = state.chunk_of_poison(contents[0])
            && std::ptr::addr_eq(state.chunks[first].words, words)
        {
            signals::report_double_free(state.describe(first));
        }
        contents.fill(poison(number));
        state.chunks.push(Chunk { words, step: state.step });
        state.bytes += size;
        if let Some(site) = state.trace.filter(|site| site.size == size) {
            if state.same_size.abs_diff(site.ordinal) < TRACE_WINDOW {
                state.stacks.push((number, signals::backtrace()));
            }
            state.same_size += 1;
        }
        true
    });
    if !held {
        // SAFETY: as above.
        unsafe { __libc_free(memory) }
    }
}

fn poison(chunk: usize) -> u64 {
    POISON | (chunk as u64) << CHUNK_SHIFT
}

/// Whether a word was read from freed memory, give or take an offset or tag bits.
pub fn is_poison(word: u64) -> bool {
    word >> 48 == POISON >> 48
}

impl State {
    fn chunk_of_poison(&self, word: u64) -> Option<usize> {
        let number = (word >> CHUNK_SHIFT) as usize & 0xFF_FFFF;
        (is_poison(word) && number < self.chunks.len()).then_some(number)
    }

    fn describe(&self, number: usize) -> Freed {
        let Chunk { words, step } = self.chunks[number];
        let earlier = self.chunks[..number].iter().filter(|c| c.words.len() == words.len());
        Freed {
            site: FreeSite { size: words.len() * 8, ordinal: earlier.count() },
            step,
            stack: self.stacks.iter().find(|(traced, _)| *traced == number).map(|entry| entry.1),
        }
    }
}

/// The free behind a word that was read from freed memory.
pub fn source_of_poison(word: u64) -> Option<Freed> {
    with_state(|state| state.chunk_of_poison(word).map(|number| state.describe(number)))
}

/// The free that took this address, if one did.
pub fn free_of(address: usize) -> Option<Freed> {
    with_state(|state| {
        let holds =
            |chunk: &Chunk| address.wrapping_sub(chunk.words.addr()) < chunk.words.len() * 8;
        state.chunks.iter().position(holds).map(|number| state.describe(number))
    })
}

/// Frees all that is held. Gives the first chunk that was written to after its free.
pub fn release() -> Option<Freed> {
    with_state(|state| {
        let written = state.chunks.iter().enumerate().position(|(number, chunk)| {
            // SAFETY: the chunk is still ours.
            let words = unsafe { &*chunk.words };
            words.iter().fold(0, |damage, word| damage | (word ^ poison(number))) != 0
        });
        let written = written.map(|number| state.describe(number));
        for chunk in state.chunks.drain(..) {
            // SAFETY: the chunk is ours, and is forgotten here. Without its tag, stale poison in
            // memory that is handed out again cannot be mistaken for a second free.
            unsafe {
                chunk.words.cast::<u64>().write(0);
                __libc_free(chunk.words.cast());
            }
        }
        (state.bytes, state.same_size) = (0, 0);
        state.stacks.clear();
        written
    })
}
