//! Differential testing against the KEMTLS specification.
//!
//! A case is two configurations, a few application calls, and changes to some flights. The
//! specification plays both roles, and an implementation must then do exactly what it did in each.
//!
//! ```
//! let report = kemtls_difftest::Tester::builtin().run(10, 1);
//! assert!(report.passed());
//! ```

#![warn(missing_docs)]

mod adapter;
mod case;
mod check;
mod compare;
mod conversation;
mod coverage;
mod mutate;
mod protocol;
mod report;
mod specification;
mod tester;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::fmt;

pub use adapter::serve;
pub use report::{Disagreement, Replay, Report};
pub use tester::Tester;

/// A profile of the specification, as the library takes it.
pub fn library_profile(profile: &kemtls_oracle::Profile) -> kemtls::Profile {
    adapter::configure::profile(&profile.into())
}

/// Why a test could not be run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file, a command or a request is not usable.
    Input(String),
    /// The adapter's program does not exist.
    MissingAdapter(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Input(text) | Self::MissingAdapter(text)) = self;
        out.write_str(text)
    }
}

impl std::error::Error for Error {}

impl From<kemtls_oracle::Error> for Error {
    fn from(error: kemtls_oracle::Error) -> Self {
        Self::Input(error.to_string())
    }
}

/// For a fuzzer: reads any bytes as a case, and runs it on this project's implementation.
///
/// The first hundred bytes or so choose the configurations, and the rest the mutations, which are
/// made inside the encryption. The result depends on nothing else.
pub fn fuzz(bytes: &[u8]) -> Result<(), Box<Disagreement>> {
    thread_local! {
        static TESTER: RefCell<Tester> = RefCell::new(Tester::builtin());
    }
    let checks = protocol::Role::BOTH.map(check::Check::SameRandomness);
    let mut report = Report::new(0);
    TESTER.with_borrow_mut(|tester| {
        tester.run_case(
            &mut report,
            0,
            &case::Case::from_bytes(bytes),
            &checks,
            false,
        )
    });
    report
        .disagreements
        .pop()
        .map_or(Ok(()), |found| Err(Box::new(found)))
}
