//! KEMTLS test vectors: made from the specification, and checked against it.
//!
//! `vectors/README.md` describes the files.
//!
//! ```
//! use kemtls_oracle::vectors::{Coverage, Set, check_text, generate};
//!
//! let profile = kemtls_oracle::profile::standard();
//! let files = generate(&profile, Set::Basic)?;
//! assert!(check_text(&files[0].contents, &profile, Coverage::Complete)?.passed());
//! # Ok::<(), kemtls_oracle::Error>(())
//! ```

mod appendix;
mod cases;
mod check;
mod format;
mod generate;
mod given;
mod pki;
mod run;
mod setup;
mod trace;
mod wrong;

pub use check::{Coverage, Report, check, check_text};
pub use generate::{File, Set, generate, write};
pub use wrong::{Source, WrongField, WrongValue};
