//! Child processes and temporary folders that do not outlive this process, however it ends.
//!
//! A [`Process`], a [`run`] or a [`Folder`] goes when its owner is done. After [`on_signal`], it also
//! goes before a signal ends this process. After any other death, such as SIGKILL, a waiting shell
//! removes it.

mod child;
mod folder;
mod group;
mod guard;
mod limits;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub use child::Process;
pub use folder::Folder;
pub use limits::{Error, Finished, Limits, run};

struct Live {
    groups: Vec<Arc<group::Members>>,
    folders: Vec<PathBuf>,
}

fn live() -> MutexGuard<'static, Live> {
    static LIVE: Mutex<Live> = Mutex::new(Live {
        groups: Vec::new(),
        folders: Vec::new(),
    });
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes SIGINT, SIGTERM and SIGHUP clean up before they end this process, and passes on Ctrl-Z,
/// which the terminal does not send to another process group.
pub fn on_signal() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGTSTP])?;
    if !hangup_is_ignored() {
        signals.add_signal(SIGHUP)?;
    }
    thread::Builder::new().spawn(move || signals.forever().for_each(handle))?;
    Ok(())
}

fn handle(signal: i32) {
    // Held throughout, so that nothing new starts and no caller reports a death that we caused.
    let live = live();
    if signal == SIGTSTP {
        live.groups
            .iter()
            .for_each(|it| it.leader.signal_group(SIGTSTP));
        _ = emulate_default_handler(signal);
        live.groups
            .iter()
            .for_each(|it| it.leader.signal_group(SIGCONT));
    } else {
        live.groups.iter().for_each(|it| it.kill());
        for folder in &live.folders {
            _ = fs::remove_dir_all(folder);
        }
        _ = emulate_default_handler(signal);
    }
}

/// As it is under `nohup`. A child inherits that, so asking one needs no `unsafe`.
fn hangup_is_ignored() -> bool {
    let status = guard::shell("kill -s HUP $$")
        .spawn()
        .and_then(|mut shell| shell.wait());
    status.is_ok_and(|status| status.success())
}
