//! The hooks through which libFuzzer drives a front end, and its table of extra counters.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use anyhow::Result;

/// The longest case. Longer ones are slow to parse and no better at finding bugs.
pub const MAX_CASE_SIZE: usize = 1 << 16;
/// With what libFuzzer exits on a crash.
pub const CRASH_STATUS: c_int = 77;
/// What libFuzzer starts from without a corpus, and what stands in where no case could be made.
const NO_CASE: &[u8] = b"\n";
/// What the loop needs of libFuzzer. Flags that come later win, so a user can override these.
const FLAGS: [&str; 5] = [
    "-len_control=0",
    // Its energies cost a pass over the corpus for each new feature, and ours come in thousands.
    "-entropic=0",
    // It would run an input twice when it thinks that it sees a leak.
    "-detect_leaks=0",
    // A feature is reported only once, so a smaller input cannot show that it has the same.
    "-reduce_inputs=0",
    "-mutate_depth=1",
];

/// libFuzzer clears and scans this for each test, so it is small. Each byte has 8 ranges.
#[repr(align(64))]
struct Counters([AtomicU8; 1 << 16]);
#[used]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: Counters = Counters([const { AtomicU8::new(0) }; 1 << 16]);
/// A count in each of the ranges that libFuzzer tells apart.
const RANGES: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 128];

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        argc: *mut c_int,
        argv: *mut *mut *mut c_char,
        test: unsafe extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
}

/// What libFuzzer calls.
pub trait FrontEnd {
    /// The next case. `base` is libFuzzer's pick from its corpus.
    fn propose(&mut self, base: &[u8]) -> Result<&[u8]>;
    /// Runs a case. With any features, it joins the corpus.
    fn test(&mut self, input: &[u8]) -> Result<Vec<u32>>;
}

thread_local! {
    // Never dropped: libFuzzer may call `exit` while it is borrowed.
    static FRONT_END: RefCell<Option<&'static mut dyn FrontEnd>> = const { RefCell::new(None) };
    static SILENCE: Cell<Option<gag::Gag>> = const { Cell::new(None) };
}

fn with_front_end<T: Default>(call: impl FnOnce(&mut dyn FrontEnd) -> Result<T>) -> T {
    FRONT_END.with_borrow_mut(|front_end| match front_end {
        Some(front_end) => call(*front_end).unwrap_or_else(|error| fail(&error)),
        None => T::default(),
    })
}

/// Tells libFuzzer of a feature of the input under test.
fn count(feature: u32) {
    let mixed = (u64::from(feature).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize;
    COUNTERS.0[(mixed >> 3) % COUNTERS.0.len()].store(RANGES[mixed % RANGES.len()], Relaxed);
}

/// Runs libFuzzer, which starts `program` for its subtasks. Gives its status, unless it exits.
pub fn drive(
    front_end: impl FrontEnd + 'static,
    program: &OsStr,
    arguments: &[OsString],
) -> Result<c_int> {
    unsafe extern "C" fn test(data: *const u8, size: usize) -> c_int {
        // SAFETY: libFuzzer passes a buffer of that size.
        unsafe { libfuzzer_sys::test_input_wrap(data, size) }
    }
    FRONT_END.set(Some(Box::leak(Box::new(front_end))));
    let max_len = format!("-max_len={MAX_CASE_SIZE}");
    let ours = FLAGS.into_iter().chain([&*max_len]).map(OsStr::new);
    let words = std::iter::once(program).chain(ours).chain(arguments.iter().map(|it| &**it));
    let words = words.map(|word| CString::new(word.as_bytes()).map(CString::into_raw));
    let argv = Vec::leak(words.chain([Ok(std::ptr::null_mut())]).collect::<Result<_, _>>()?);
    let (mut argc, mut argv) = (argv.len() as c_int - 1, argv.as_mut_ptr());
    // SAFETY: the command line is well formed and lives for ever.
    Ok(unsafe { LLVMFuzzerRunDriver(&mut argc, &mut argv, test) })
}

/// Drops what libFuzzer prints until its loop starts.
pub fn silence_start() {
    SILENCE.set(gag::Gag::stderr().ok());
}

/// Saves the input under test as an artifact and exits as libFuzzer does on a crash, but without
/// a stack trace of our own code, which would only mislead.
pub fn die_with_artifact() -> ! {
    WRITE_ARTIFACT.get().inspect(|write| write());
    exit(CRASH_STATUS)
}

/// Ends the process on an error of ours, or of the user's.
pub fn fail(error: &anyhow::Error) -> ! {
    SILENCE.take();
    eprintln!("error: {error:#}");
    exit(2)
}

/// Exits without libFuzzer taking it for a crash.
pub fn exit(status: c_int) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

static WRITE_ARTIFACT: OnceLock<extern "C" fn()> = OnceLock::new();

// The oracles stand where libFuzzer expects a sanitizer, so they give it a sanitizer's interface.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_set_death_callback(write_artifact: extern "C" fn()) {
    WRITE_ARTIFACT.get_or_init(|| write_artifact);
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_acquire_crash_state() -> c_int {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    c_int::from(!IS_TAKEN.swap(true, Relaxed))
}

/// Called only if mlir-fuzz itself crashes.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_print_stack_trace() {
    eprintln!("{}", std::backtrace::Backtrace::force_capture());
}

/// The function that `libfuzzer_sys::fuzz_target!` would define.
#[unsafe(no_mangle)]
#[allow(improper_ctypes_definitions, reason = "libfuzzer-sys declares it so")]
extern "C" fn rust_fuzzer_test_input(input: &[u8]) -> c_int {
    let mut features = with_front_end(|front_end| front_end.test(input));
    // libFuzzer wants at least one input in its corpus.
    features.extend((input == NO_CASE).then_some(0));
    features.iter().copied().for_each(count);
    // Rejecting spares a scan of the counters, and keeps our own code's coverage from counting.
    if features.is_empty() { -1 } else { 0 }
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
    SILENCE.take();
    with_front_end(|front_end| {
        let case = front_end.propose(&data[..size])?;
        let case = if (1..=max_size).contains(&case.len()) { case } else { NO_CASE };
        data[..case.len()].copy_from_slice(case);
        Ok(case.len())
    })
});
