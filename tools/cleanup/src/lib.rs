//! Child processes and temporary folders that do not outlive this process, however it ends.
//!
//! A [`Group`] or a [`Folder`] goes when it is dropped. After [`on_signal`], it also goes before a
//! signal ends this process. After any other death, such as SIGKILL, a waiting shell removes it.

mod folder;
mod group;
mod guard;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub use folder::Folder;
pub use group::Group;

struct Live {
    groups: Vec<group::Members>,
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
/// which the terminal does not send to a [`Group`].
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
        live.groups.iter().for_each(|it| it.signal(Signal::TSTP));
        _ = emulate_default_handler(signal);
        live.groups.iter().for_each(|it| it.signal(Signal::CONT));
    } else {
        live.groups.iter().for_each(group::Members::kill);
        for folder in &live.folders {
            _ = fs::remove_dir_all(folder);
        }
        _ = emulate_default_handler(signal);
    }
}

/// As it is under `nohup`. A child inherits that, so asking one needs no `unsafe`.
fn hangup_is_ignored() -> bool {
    let status = guard::shell("kill -s HUP $$").status();
    status.is_ok_and(|status| status.success())
}
