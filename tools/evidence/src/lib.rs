//! The KEMTLS claims ledger, the runner of the real provers, and their recorded results.
//!
//! A verdict comes only from a result that a prover printed under the claim's name. Anything else
//! (a timeout, a warning, an unproved helper lemma, "cannot be proved") is [`Verdict::Unknown`]. So is
//! a proof with an unpinned assumption, an unreachable premise or a bounded scenario.

mod assumptions;
mod audit;
mod error;
mod files;
mod formula;
mod ledger;
mod model;
mod mutants;
mod process;
mod project;
mod prover;
mod record;
mod runner;
mod scenario;
mod status;
mod syntax;
mod text;
mod trace;
mod vetting;

pub use audit::{Support, audit};
pub use error::{Error, Result};
pub use ledger::{Check, Claim, Kind, Ledger, VARIANTS, Verdict};
pub use model::{Extraction, Model};
pub use mutants::{Edit, Kill, Mutant, recorded_kills, run_mutants};
pub use process::Limits;
pub use project::Project;
pub use prover::{Finding, Outline, Prover, Tool};
pub use record::{Record, Recorded};
pub use runner::Options;
pub use status::{Outcome, Proved, Source, Status, prove, recorded};
pub use text::{is_unprintable, one_line, printable};
pub use trace::{Origin, Step, Trace};
