//! How a subcommand ends: its exit status, its one-line error and its JSON.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub use kemtls_evidence::one_line;
use kemtls_evidence::{is_unprintable, printable};

pub type Outcome = Result<(), Failure>;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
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

/// Writes one line to stderr. If that is closed or full, the line is lost and the work goes on.
pub fn note(text: impl Display) {
    _ = io::stderr().write_all((one_line(text) + "\n").as_bytes());
}

/// Writes to stdout, with no control characters but line feeds and tabs.
pub fn print(text: impl Display) -> Outcome {
    written(io::stdout().write_all(printable(text).as_bytes()))
}

/// Flushes stdout after a write. A reader that has gone away, such as `head`, is no error.
pub fn written(result: io::Result<()>) -> Outcome {
    match result.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl serde::Serialize) -> Outcome {
    let mut text = String::new();
    let json = serde_json::to_string_pretty(document).map_err(Failure::check)?;
    for character in json.chars() {
        // JSON lets these stand in a string; escaped, they keep their value and stay harmless.
        if character != '\n' && is_unprintable(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    print(text + "\n")
}

/// Makes a signal end our child processes and remove our temporary folders.
pub fn clean_up_on_signal() -> Outcome {
    kemtls_process::on_signal()
        .map_err(|cause| Failure::input(format!("cannot handle signals: {cause}")))
}
