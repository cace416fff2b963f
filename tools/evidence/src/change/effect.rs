//! Whether a claim is fixed, broken or unchanged, given each prover's verdict before and after.

use std::fmt;

use serde::Serialize;

use crate::tool::NO_SUCH_RUN;
use crate::{Claim, Kind, Outcome, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Fixed,
    Broken,
    Unknown,
    Unchanged,
}

impl Effect {
    pub const ALL: [Self; 4] = [Self::Fixed, Self::Broken, Self::Unknown, Self::Unchanged];
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fixed => "fixed",
            Self::Broken => "broken",
            Self::Unknown => "unknown",
            Self::Unchanged => "unchanged",
        })
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    pub id: String,
    pub before: Verdict,
    pub after: Verdict,
    pub change: Effect,
    pub statement: String,
    /// Why the change is unknown, or what else a reader must know of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The verdicts behind `after`. Only a new attack keeps its trace.
    pub results: Vec<Outcome>,
}

impl Change {
    pub(super) fn new(claim: &Claim, earlier: &[Outcome], mut results: Vec<Outcome>) -> Self {
        let (before, after) = (agreed(earlier), agreed(&results));
        let is_lost = |result: &Outcome| {
            claim.kind == Kind::Witness
                && !result.stale
                && (result.detail.as_ref()).is_some_and(|it| it.ends_with(NO_SUCH_RUN))
        };
        let (change, detail) = match (&before, &after) {
            (Err(cause), _) => (Effect::Unknown, Some(format!("before, {cause}"))),
            (_, Err(_)) if !results.is_empty() && results.iter().all(is_lost) => {
                (Effect::Broken, Some(NO_SUCH_RUN.into()))
            }
            (_, Err(cause)) => (Effect::Unknown, Some(cause.clone())),
            _ if before == after => (Effect::Unchanged, None),
            (_, Ok(Verdict::Holds)) => (Effect::Fixed, None),
            _ => (Effect::Broken, None),
        };
        let before = before.unwrap_or(Verdict::Unknown);
        for result in &mut results {
            let is_new_attack = result.is(Verdict::Attack) && before == Verdict::Holds;
            result.trace = result.trace.take().filter(|_| is_new_attack);
        }
        Self {
            id: claim.id.clone(),
            before,
            after: after.unwrap_or(Verdict::Unknown),
            change,
            statement: claim.statement.clone(),
            detail,
            results,
        }
    }

    pub fn is_problem(&self) -> bool {
        matches!(self.change, Effect::Broken | Effect::Unknown)
    }
}

/// The one definite and current verdict of all the provers, or why there is none.
fn agreed(results: &[Outcome]) -> Result<Verdict, String> {
    let first = results.first().ok_or("no prover checks it")?.verdict;
    if first != Verdict::Unknown && results.iter().all(|result| result.is(first)) {
        return Ok(first);
    }
    let says = |result: &Outcome| format!("{} gives {}", result.prover, result.describe());
    Err(Vec::from_iter(results.iter().map(says)).join("; "))
}
