//! What a change to the protocol, or the way from another commit to this one, does to the claims.

mod commit;
mod effect;
mod proposal;
mod records;
mod what_if;

pub use commit::compare;
pub use effect::{Change, Effect};
pub use proposal::Proposal;
pub use what_if::WhatIf;
