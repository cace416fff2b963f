//! A shell that acts once this process has died, which it learns from the end of a pipe.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const SHELL: &str = "/bin/sh";

/// It leads a process group of its own, so whatever is sent to ours spares it.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new(SHELL);
    command.args(["-c", script, "kemtls-cleanup"]);
    command.env_clear().current_dir("/").process_group(0);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Dropping it calls the action off.
pub struct Guard(Child);

impl Guard {
    /// `action` finds `argument` in `$1`.
    pub fn start(action: &str, argument: Option<&OsStr>) -> io::Result<Self> {
        let mut command = shell(&format!("trap '' HUP INT TERM TSTP; read -r _; {action}"));
        let spawned = command.args(argument).stdin(Stdio::piped()).spawn();
        let named = |cause| io::Error::other(format!("{SHELL}: {cause}"));
        spawned.map(Self).map_err(named)
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
