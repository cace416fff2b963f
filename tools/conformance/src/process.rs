//! Runs a client command so that neither it nor its children outlive the case.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use kemtls_cleanup::Group;
use signal_hook::consts::SIGPIPE;

use crate::conversation::CANARY;
use crate::observation::{Exit, contains};

pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(3);
/// What a client finds on its standard input.
const INPUT: &[u8] = b"hello from kemtls conform\n";
const MAX_OUTPUT: u64 = 1 << 18;
/// A grandchild that left the process group could hold a pipe open for ever.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
const MAX_COMPLAINT: usize = 200;

pub(crate) struct Process {
    child: Child,
    group: Group,
    stdin: Option<ChildStdin>,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
}

impl Process {
    /// `command` is not empty.
    pub fn start(command: &[OsString], port: u16) -> io::Result<Process> {
        let mut words = command.iter().map(|word| match word.to_str() {
            Some(text) => text.replace("{port}", &port.to_string()).into(),
            None => word.clone(),
        });
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, group) = Group::spawn(&mut command)?;

        let mut stdin = child.stdin.take();
        // A client need not read it, and the pipe holds this much.
        stdin.take_if(|pipe| pipe.write_all(INPUT).is_err());
        Ok(Process {
            stdin,
            stdout: collect(child.stdout.take()),
            stderr: collect(child.stderr.take()),
            child,
            group,
        })
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives the client this long to exit by itself.
    pub fn finish(mut self, wait: Duration) -> Exit {
        self.close_stdin();
        let deadline = Instant::now() + wait;
        while !self.has_exited() && Instant::now() < deadline {
            thread::sleep(POLL_INTERVAL);
        }
        let status = self.child.try_wait().ok().flatten();
        self.stop();
        let output = |pipe: &Receiver<Vec<u8>>| pipe.recv_timeout(OUTPUT_WAIT).unwrap_or_default();
        Exit {
            status,
            printed_canary: contains(&output(&self.stdout), CANARY.trim_ascii_end()),
            complaint: complaint(&String::from_utf8_lossy(&output(&self.stderr))),
        }
    }

    fn stop(&mut self) {
        self.group.kill();
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Keeps the start of a pipe's output, and drains the rest so that the client never blocks.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut pipe) = pipe {
        thread::spawn(move || {
            let mut kept = Vec::new();
            let _ = (&mut pipe).take(MAX_OUTPUT).read_to_end(&mut kept);
            let _ = sender.send(kept);
            let _ = io::copy(&mut pipe, &mut io::sink());
        });
    }
    receiver
}

fn complaint(stderr: &str) -> String {
    let lines: Vec<_> = (stderr.lines().map(str::trim))
        .filter(|line| !line.is_empty())
        .collect();
    let text = match lines.iter().position(|line| line.contains("panicked at")) {
        Some(at) => lines[at..lines.len().min(at + 2)].join(" "),
        None => lines.last().copied().unwrap_or_default().into(),
    };
    text.chars().take(MAX_COMPLAINT).collect()
}

/// Death by a signal, but for SIGPIPE: that only means that we hung up first.
pub(crate) fn is_crash(status: ExitStatus) -> bool {
    status.signal().is_some_and(|signal| signal != SIGPIPE)
}
