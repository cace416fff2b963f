//! How a subcommand ends: its exit status, its one-line error and its JSON.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub type Outcome = Result<(), Failure>;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: String,
}

impl Failure {
    /// Exit status 1: the thing checked is wrong, or the handshake failed.
    pub fn check(message: impl Display) -> Self {
        Self::new(1, message)
    }

    /// Exit status 2: bad usage or a bad input file.
    pub fn input(message: impl Display) -> Self {
        Self::new(2, message)
    }

    /// Exit status 3: a needed tool is missing.
    pub fn missing_tool(message: impl Display) -> Self {
        Self::new(3, message)
    }

    fn new(status: u8, message: impl Display) -> Self {
        // A file name or a peer's text must not break the line or drive the terminal.
        let message = message.to_string().replace(char::is_control, " ");
        Self { status, message }
    }

    pub fn report(&self) -> ExitCode {
        eprintln!("kemtls: {}", self.message);
        ExitCode::from(self.status)
    }
}

/// Writes to stdout. A reader that has gone away, such as `head`, is no error.
pub fn print(text: impl Display) -> Outcome {
    let mut stdout = io::stdout().lock();
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl serde::Serialize) -> Outcome {
    let text = serde_json::to_string_pretty(document).map_err(Failure::check)?;
    print(format_args!("{text}\n"))
}
