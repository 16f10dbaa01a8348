//! Answers for a child that cannot go on: fatal signals, the caps, and `exit`.
//!
//! The heap may be corrupt by then, so nothing here allocates.

use std::ffi::{c_int, c_void};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use anyhow::Result;

use super::super::protocol::{self, Answer, Freed, Stack, Stop, Verdict};
use super::{quarantine, traps};

const HANDLED: [c_int; 7] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGABRT,
    libc::SIGTRAP,
    libc::SIGPROF,
];
const HANDLER_STACK_SIZE: usize = 256 << 10;
/// Bounds what a runaway pass can print or write.
const MAX_FILE_SIZE: u64 = 256 << 20;

static SOCKET: OnceLock<UnixStream> = OnceLock::new();
/// One more than the step that is running, or 0.
static STEP: AtomicUsize = AtomicUsize::new(0);
static UNWINDING: AtomicBool = AtomicBool::new(false);
/// What is known before unwinding, which may itself fault on a smashed stack.
static FIRST_SIGHT: OnceLock<(Stop, u64, Option<Freed>)> = OnceLock::new();

pub fn install(socket: &UnixStream) -> Result<()> {
    let socket = socket.try_clone()?;
    SOCKET.get_or_init(|| socket);
    // The first call loads the unwinder, which a handler could not do.
    backtrace();
    let stack = Box::leak(vec![0u8; HANDLER_STACK_SIZE].into_boxed_slice());
    // SAFETY: the stack is leaked, an all-zero `sigaction` is valid, and the handlers fit.
    unsafe {
        let stack =
            libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        for signal in HANDLED {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::atexit(on_exit);
    }
    set_limit(libc::RLIMIT_CORE, 0);
    set_limit(libc::RLIMIT_FSIZE, MAX_FILE_SIZE);
    Ok(())
}

fn set_limit(resource: libc::__rlimit_resource_t, value: u64) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointers are to a local.
    unsafe {
        libc::getrlimit(resource, &mut limit);
        limit.rlim_cur = value.min(limit.rlim_max);
        libc::setrlimit(resource, &limit);
    }
}

pub fn cap_memory(bytes: u64) {
    set_limit(libc::RLIMIT_DATA, bytes);
}

/// Restarts the clock. It counts CPU time, so a busy machine makes no hangs.
pub fn cap_time(cap: Duration) {
    let timer = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval { tv_sec: cap.as_secs() as _, tv_usec: cap.subsec_micros().into() },
    };
    // SAFETY: the pointer is to a local.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub fn set_step(step: Option<usize>) {
    STEP.store(step.map_or(0, |step| step + 1), Relaxed);
}

pub fn step() -> Option<usize> {
    STEP.load(Relaxed).checked_sub(1)
}

pub fn backtrace() -> Stack {
    let mut stack = Stack::default();
    let slots = stack.as_flattened_mut();
    // SAFETY: the buffer has this many slots, each the size of a pointer.
    unsafe { libc::backtrace(slots.as_mut_ptr().cast(), slots.len() as c_int) };
    stack
}

extern "C" fn on_exit() {
    answer(Verdict::Stopped { stop: Stop::Exit, stack: Stack::default(), freed: None })
}

pub fn report_double_free(freed: Freed) -> ! {
    answer(Verdict::Stopped { stop: Stop::DoubleFree, stack: backtrace(), freed: Some(freed) })
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both to an `SA_SIGINFO` handler.
    let (info, registers) =
        unsafe { (&*info, &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs) };
    let (pc, sp) = (libc::REG_RIP as usize, libc::REG_RSP as usize);
    if signal == libc::SIGTRAP && traps::clear(registers[pc] as u64 - 1) {
        registers[pc] -= 1;
        return;
    }
    // SAFETY: the fields are plain numbers, whatever the signal.
    let (address, sender) = unsafe { (info.si_addr() as i64, info.si_pid()) };
    if info.si_code == libc::SI_USER && sender != std::process::id() as libc::pid_t {
        // Somebody's `kill` is no fault of MLIR's.
        super::exit(1);
    }
    cap_time(Duration::ZERO);
    let (stop, at, freed) = FIRST_SIGHT.get_or_init(|| {
        let stop = match signal {
            libc::SIGPROF => Stop::TimeCap,
            libc::SIGSEGV if address.abs_diff(registers[sp]) < 1 << 16 => Stop::StackOverflow,
            _ => Stop::Signal(signal),
        };
        // Poison is not a canonical address, so using it is a protection fault, not a page fault.
        let on_poison = info.si_code == libc::SI_KERNEL && signal != libc::SIGTRAP;
        let mut words = registers[..pc].iter().filter(|_| on_poison);
        let freed = words.find_map(|&word| quarantine::source_of_poison(word as u64));
        (stop, registers[pc] as u64, freed)
    });
    let mut stack = Stack::default();
    stack[0][0] = *at;
    if !UNWINDING.swap(true, Relaxed) {
        if signal == libc::SIGSEGV && address == registers[pc] {
            // A call through a bad pointer: unwind from the caller.
            // SAFETY: the call has just pushed its return address. A fault comes back here.
            registers[pc] = unsafe { *(registers[sp] as *const i64) };
            registers[sp] += 8;
        }
        let all = backtrace();
        let below_handler = all.as_flattened().iter().skip_while(|&&a| a != registers[pc] as u64);
        stack.as_flattened_mut().iter_mut().zip(below_handler).for_each(|(slot, a)| *slot = *a);
    }
    answer(Verdict::Stopped { stop: *stop, stack, freed: freed.clone() })
}

fn answer(verdict: Verdict) -> ! {
    let answer = Answer { verdict, step: step(), activity: Default::default(), retiring: true };
    let mut buffer = [0; 4096];
    let sent = postcard::to_slice(&answer, &mut buffer)
        .ok()
        .zip(SOCKET.get())
        .is_some_and(|(body, socket)| protocol::send(socket, body, traps::take_hits()).is_ok());
    super::exit((!sent).into())
}
