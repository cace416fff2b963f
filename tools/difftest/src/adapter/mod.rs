//! The implementations that can be tested, and the JSON-lines transport.

mod builtin;
pub mod configure;
mod process;

use std::io::{self, BufRead, Read, Write};

use kemtls::CommonConfig;
use serde::Serialize;

pub use self::builtin::Builtin;
pub use self::process::{NO_ANSWER, Process};
use crate::Error;
use crate::protocol::{Request, Subject};

const MAX_LINE: u64 = 16 << 20;

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the protocol is plain data") + "\n"
}

/// The next line that is not blank, without a byte-order mark.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut input = input.take(MAX_LINE);
    let mut line = String::new();
    while line.trim().is_empty() {
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        if input.limit() == 0 {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "a line is longer than 16 MiB",
            ));
        }
    }
    Ok(Some(line.trim_start_matches('\u{feff}').to_owned()))
}

/// Serves the adapter protocol for this project's implementation, until `input` ends.
///
/// Without `fixed_randomness` it acts as an implementation whose randomness cannot be set.
pub fn serve(
    mut input: impl BufRead,
    mut output: impl Write,
    fixed_randomness: bool,
) -> Result<(), Error> {
    let mut subject = Builtin::new(fixed_randomness, CommonConfig::default());
    let mut number = 0;
    while let Some(line) = read_line(&mut input)
        .map_err(|error| Error::Input(format!("cannot read a request: {error}")))?
    {
        number += 1;
        let bad = |problem: String| Error::Input(format!("request {number}: {problem}"));
        let answer = match serde_json::from_str(&line).map_err(|error| bad(error.to_string()))? {
            Request::Hello { .. } => json_line(subject.greeting()),
            request => json_line(&subject.ask(&request).map_err(bad)?),
        };
        let sent = output
            .write_all(answer.as_bytes())
            .and_then(|()| output.flush());
        sent.map_err(|error| Error::Input(format!("cannot answer: {error}")))?;
    }
    Ok(())
}
