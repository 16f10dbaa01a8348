//! Keeps a fuzz loop and its worker on one core.
//!
//! They take turns, thousands of times a second. Waking the other on an idle core costs as much as
//! a small test, and on a busy core a whole time slice.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// A core that no other fuzz loop on this machine uses. The claim ends with the process.
pub struct CoreClaim {
    _name: UnixDatagram,
}

impl CoreClaim {
    /// Binds this thread, and what it starts from now on, to a free core if there is one.
    pub fn take() -> Option<Self> {
        let allowed = sched_getaffinity(None).ok()?;
        // The scheduler's own choice comes first, as it knows of other work.
        let cores = std::iter::once(sched_getcpu()).chain(0..CpuSet::MAX_CPU);
        cores.filter(|&core| allowed.is_set(core)).find_map(|core| {
            let address = SocketAddr::from_abstract_name(format!("mlir-fuzz-core-{core}")).ok()?;
            let claim = CoreClaim { _name: UnixDatagram::bind_addr(&address).ok()? };
            let mut only = CpuSet::new();
            only.set(core);
            sched_setaffinity(None, &only).ok().map(|()| claim)
        })
    }
}
