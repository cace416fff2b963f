//! A shell that acts once this process has died, which it learns from the end of a pipe.

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;

use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};

const SHELL: &str = "/bin/sh";

/// It leads a process group of its own, so whatever is sent to ours spares it.
pub fn shell(script: &str) -> CommandWrap {
    let mut shell = CommandWrap::with_new(SHELL, |command| {
        command.args(["-c", script, "kemtls-cleanup"]);
        command.env_clear().current_dir("/");
        command.stdout(Stdio::null()).stderr(Stdio::null());
    });
    shell.wrap(ProcessGroup::leader());
    shell
}

/// Dropping it calls the action off.
pub struct Guard(Box<dyn ChildWrapper>);

impl Guard {
    /// `action` finds `argument` in `$1`.
    pub fn start(action: &str, argument: Option<&OsStr>) -> io::Result<Self> {
        let mut command = shell(&format!("trap '' HUP INT TERM TSTP; read -r _; {action}"));
        command.command_mut().args(argument).stdin(Stdio::piped());
        let named = |cause| io::Error::other(format!("{SHELL}: {cause}"));
        command.spawn().map(Self).map_err(named)
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn signal_group(&self, signal: i32) {
        // It fails if all have gone already.
        _ = self.0.signal(signal);
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // The shell alone: waiting for its group would take a member's status from its owner.
        _ = self.0.inner_mut().kill();
    }
}
