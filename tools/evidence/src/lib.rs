//! The KEMTLS claims ledger, the runner of the real provers, their recorded results, the [`tie`] to
//! the specification, and the [`report`].
//!
//! A verdict comes only from a result that a prover printed under the claim's name. Anything else
//! (a timeout, a warning, an unproved helper lemma, "cannot be proved") is [`Verdict::Unknown`]. So is
//! a proof with an unpinned assumption, an unreachable premise or a bounded scenario.

mod assumptions;
mod audit;
mod change;
pub mod chart;
mod check;
mod compromise;
mod conditionals;
mod error;
mod files;
mod formula;
mod job;
mod ledger;
mod model;
mod mutants;
mod pin;
mod project;
mod prover;
mod record;
pub mod report;
mod runner;
mod scenario;
mod status;
mod syntax;
mod text;
pub mod tie;
mod tool;
mod trace;
mod vetting;

pub use audit::{Support, audit};
pub use change::{Change, Effect, Proposal, WhatIf, compare};
pub use check::{Checked, check};
pub use compromise::{MinimalSet, Property, Reveal, compromise};
pub use error::{Error, Result};
pub use kemtls_process::Limits;
pub use ledger::{Check, Claim, Kind, Ledger, VARIANTS, Verdict};
pub use model::{Extraction, Model};
pub use mutants::{Edit, Kill, Mutant, Proof, recorded_kills, run_mutants};
pub use project::Project;
pub use prover::Prover;
pub use record::{Record, Recorded};
pub use runner::Options;
pub use status::{Outcome, Proved, Source, Status, prove, recorded};
pub use text::{is_unprintable, one_line, printable};
pub use tool::{Finding, Outline, Tool};
pub use trace::{Message, Origin, Step, Test, Trace};
