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
        let message = message.to_string();
        Self { status, message }
    }

    pub fn report(&self) -> ExitCode {
        note(format_args!("kemtls: {}", self.message));
        ExitCode::from(self.status)
    }
}

/// Text that cannot break its line, drive a terminal or reorder what a reader sees.
pub fn one_line(text: impl Display) -> String {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.to_string().replace(is_unsafe, " ")
}

/// Writes one line to stderr. If that is closed or full, the line is lost and the work goes on.
pub fn note(text: impl Display) {
    _ = io::stderr().write_all((one_line(text) + "\n").as_bytes());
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
