//! One run of the client under test, and what it prints.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use kemtls_process::Process;

use crate::conformance::observation::{Exit, contains};
use crate::conformance::scenario::CANARY;

/// What a client finds on its standard input.
const INPUT: &[u8] = b"hello from kemtls conform\n";
const MAX_OUTPUT: u64 = 1 << 18;
/// A grandchild that left the process group could hold a pipe open for ever.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
const MAX_COMPLAINT: usize = 200;

pub(crate) struct Client {
    process: Process,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
}

impl Client {
    /// `command` is not empty.
    pub fn start(command: &[OsString], port: u16) -> io::Result<Client> {
        let mut words = command.iter().map(|word| match word.to_str() {
            Some(text) => text.replace("{port}", &port.to_string()).into(),
            None => word.clone(),
        });
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process::spawn(&mut command)?;

        // A client need not read it, and the pipe holds this much.
        process.stdin.take_if(|pipe| pipe.write_all(INPUT).is_err());
        Ok(Client {
            stdout: collect(process.stdout.take()),
            stderr: collect(process.stderr.take()),
            process,
        })
    }

    pub fn close_stdin(&mut self) {
        self.process.stdin = None;
    }

    pub fn has_exited(&mut self) -> bool {
        self.process.has_exited()
    }

    /// Gives the client this long to exit by itself.
    pub fn finish(self, wait: Duration) -> Exit {
        let status = self.process.finish(wait);
        let output = |pipe: &Receiver<Vec<u8>>| pipe.recv_timeout(OUTPUT_WAIT).unwrap_or_default();
        Exit {
            status,
            printed_canary: contains(&output(&self.stdout), CANARY.trim_ascii_end()),
            complaint: complaint(&String::from_utf8_lossy(&output(&self.stderr))),
        }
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
