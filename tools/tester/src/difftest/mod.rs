//! Differential testing against the KEMTLS specification.
//!
//! A case is two configurations, a few application calls, and changes to some flights. The
//! specification plays both roles, and an implementation must then do exactly what it did in each.
//!
//! ```
//! let report = kemtls_tester::difftest::Tester::builtin().run(10, 1);
//! assert!(report.passed());
//! ```

mod adapter;
mod case;
mod check;
mod compare;
mod conversation;
mod coverage;
mod dice;
mod error;
mod mutate;
mod protocol;
mod report;
mod specification;
mod tester;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

pub use adapter::serve;
pub use error::Error;
pub use report::{Disagreement, Replay, Report};
pub use tester::Tester;

/// A profile of the specification, as the library takes it.
pub fn library_profile(profile: &kemtls_oracle::Profile) -> kemtls::Profile {
    adapter::configure::profile(&profile.into())
}

/// For a fuzzer: reads any bytes as a case, and runs it on this project's two implementations.
///
/// The first hundred bytes or so choose the configurations, and the rest the mutations, which are
/// made inside the encryption. The result depends on nothing else.
pub fn fuzz(bytes: &[u8]) -> Result<(), Box<Disagreement>> {
    thread_local! {
        static TESTER: RefCell<Tester> = RefCell::new(Tester::builtin());
    }
    let checks = crate::role::Role::BOTH.map(check::Check::SameRandomness);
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
