//! The implementations that can be tested, and the JSON-lines transport.

mod builtin;
pub mod configure;
mod external;

use std::io::{BufRead, Write};

pub use self::builtin::Builtin;
pub use self::external::{External, NO_ANSWER};
use crate::difftest::error::Error;
use crate::difftest::protocol::{Request, Subject, json_line, read_line};
use crate::implementation::Implementation;

/// Serves the adapter protocol for the library, until `input` ends.
///
/// Without `fixed_randomness` it acts as an implementation whose randomness cannot be set.
pub fn serve(
    mut input: impl BufRead,
    mut output: impl Write,
    fixed_randomness: bool,
) -> Result<(), Error> {
    let mut subject = Builtin::new(Implementation::Library, fixed_randomness);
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
