//! The worker's side: a warm parent, and the children that it forks to run cases.
//!
//! Both have one thread. A child that ends with status 0 has answered every order that it read,
//! so the next child can take over the socket. Any other end takes the parent down too.

mod blocks;
mod capi;
mod context;
mod live;
mod quarantine;
mod rewrites;
mod session;
mod signals;
mod snapshot;
mod traps;

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Result, ensure};

use super::protocol::{self, Loaded, Order};
use session::Session;

/// Runs before `main`, so that any program that links this crate can serve, tests included.
#[used]
#[unsafe(link_section = ".init_array")]
static ENTRY: extern "C" fn() = {
    extern "C" fn serve_if_asked() {
        if let Some(folder) = std::env::var_os(protocol::FOLDER_VARIABLE) {
            if let Err(error) = serve(Path::new(&folder)) {
                eprintln!("{error:#}");
            }
            exit(1);
        }
    }
    serve_if_asked
};

/// Ends the process without running MLIR's destructors.
fn exit(status: c_int) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

fn serve(folder: &Path) -> Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // SAFETY: both descriptors are open, and nothing has buffered standard input.
    unsafe { libc::dup2(File::open("/dev/null")?.as_raw_fd(), libc::STDIN_FILENO) };
    let coverage = std::env::var_os(protocol::COVERAGE_VARIABLE).is_some();
    let scratch = tempfile::Builder::new().prefix("mlir-fuzz-").tempdir()?;
    std::env::set_current_dir(&scratch)?;
    // SAFETY: there is one thread. Programs that a pass starts must not inherit these.
    unsafe {
        std::env::remove_var("LD_PRELOAD");
        std::env::remove_var(protocol::FOLDER_VARIABLE);
        std::env::set_var("TMPDIR", scratch.path());
    }

    let mut session = Session::warm(coverage)?;
    signals::install(&socket)?;
    let loaded = loaded_objects();
    if coverage {
        traps::arm(&loaded, folder)?;
    }
    protocol::send(&socket, &postcard::to_stdvec(&loaded)?, &[])?;
    loop {
        let (watch, held_by_child) = io::pipe()?;
        // SAFETY: there is one thread, so the child may do whatever the parent could.
        let child = unsafe { libc::fork() };
        ensure!(child >= 0, "cannot fork: {}", io::Error::last_os_error());
        if child == 0 {
            // SAFETY: takes no pointers.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
            exit(take_orders(&socket, &mut session).is_err().into());
        }
        drop(held_by_child);
        if !retires_in_order(child, &watch, &socket) {
            return Ok(());
        }
    }
}

/// Waits for the child's end, and brings that about if the owner hangs up first.
fn retires_in_order(child: libc::pid_t, watch: &io::PipeReader, socket: &UnixStream) -> bool {
    let mut ends = [watch.as_raw_fd(), socket.as_raw_fd()].map(|fd| libc::pollfd {
        fd,
        events: libc::POLLRDHUP,
        revents: 0,
    });
    let mut status = 1;
    // SAFETY: the pointers are to locals, and `child` is ours until it has been waited for.
    unsafe {
        while libc::poll(ends.as_mut_ptr(), 2, -1) < 0 {}
        if ends[1].revents != 0 {
            libc::kill(child, libc::SIGKILL);
        }
        libc::waitpid(child, &mut status, 0);
    }
    status == 0 && ends[1].revents == 0
}

fn take_orders(socket: &UnixStream, session: &mut Session) -> Result<()> {
    let (mut orders, mut program) = (BufReader::with_capacity(1 << 16, socket), Vec::new());
    while let Order::Run(job) = protocol::receive(&mut orders, &mut program)? {
        program.push(0);
        let answer = session.run(&job, &program);
        protocol::send(socket, &postcard::to_stdvec(&answer)?, traps::take_hits())?;
        if answer.retiring {
            return Ok(());
        }
    }
    Ok(protocol::send(socket, &[], &[])?)
}

/// The program, then its libraries.
fn loaded_objects() -> Vec<Loaded> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and `list` is the vector below.
        let (info, list) = unsafe { (&*info, &mut *list.cast::<Vec<Loaded>>()) };
        // SAFETY: the description holds a C string, and that many program headers.
        let (name, headers) = unsafe {
            let headers = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            (CStr::from_ptr(info.dlpi_name), headers)
        };
        let code =
            headers.iter().find(|h| h.p_type == libc::PT_LOAD && h.p_flags & libc::PF_X != 0);
        list.extend(code.map(|code| {
            let start = info.dlpi_addr + code.p_vaddr;
            let path = OsStr::from_bytes(name.to_bytes()).into();
            Loaded { path, bias: info.dlpi_addr, code: start..start + code.p_memsz }
        }));
        0
    }
    let mut list = Vec::<Loaded>::new();
    // SAFETY: `add` is only called before this returns.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
    list
}
