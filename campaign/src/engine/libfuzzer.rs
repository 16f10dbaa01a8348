//! The hooks through which libFuzzer drives a front end, and its table of extra counters.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char, c_int};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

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
    #[link_name = "_ZN6fuzzer6Fuzzer19StaticDeathCallbackEv"]
    fn write_artifact();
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

/// Must come before libFuzzer starts, on its thread.
pub fn install(front_end: impl FrontEnd + 'static) {
    FRONT_END.set(Some(Box::leak(Box::new(front_end))));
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

/// A command line for libFuzzer, with our flags before `rest`. It is leaked, as `argv` must be.
pub fn command_line(program: CString, rest: Vec<CString>) -> (c_int, *mut *mut c_char) {
    let max_len = format!("-max_len={MAX_CASE_SIZE}");
    // Minimizing sets the length itself, and insists on being the first to.
    let sets_length = rest.iter().any(|word| word.as_bytes().starts_with(b"-minimize_crash"));
    let ours = FLAGS.into_iter().chain((!sets_length).then_some(&*max_len)).flat_map(CString::new);
    let words = std::iter::once(program).chain(ours).chain(rest).map(CString::into_raw);
    let argv = Vec::leak(words.chain([std::ptr::null_mut()]).collect());
    (argv.len() as c_int - 1, argv.as_mut_ptr())
}

/// Runs libFuzzer's loop in a program that has its own `main`.
pub fn drive(flags: &[&str]) {
    unsafe extern "C" fn test(data: *const u8, size: usize) -> c_int {
        // SAFETY: libFuzzer passes a buffer of that size.
        unsafe { libfuzzer_sys::test_input_wrap(data, size) }
    }
    let flags = flags.iter().copied().flat_map(CString::new).collect();
    let (mut argc, mut argv) = command_line(c"mlir-fuzz".into(), flags);
    // Until its loop starts, libFuzzer only says that there is no sanitizer and no corpus.
    SILENCE.set(gag::Gag::stderr().ok());
    // SAFETY: the command line is well formed and lives for ever.
    unsafe { LLVMFuzzerRunDriver(&mut argc, &mut argv, test) };
}

/// Saves the input under test as an artifact and exits as libFuzzer does on a crash, but without
/// a stack trace of our own code, which would only mislead.
pub fn die_with_artifact() -> ! {
    // SAFETY: only a front end calls this, so libFuzzer is running.
    unsafe { write_artifact() };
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
