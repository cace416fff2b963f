//! What one prover is asked about one model.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Claim, Kind, Model, Tool};

pub(crate) struct Job {
    pub tool: Tool,
    pub model: Model,
    pub mutant: Option<String>,
    /// By lemma, query or theorem.
    pub demands: BTreeMap<String, Demand>,
    /// The theorems that the ledger names as witnesses of those.
    pub witnesses: BTreeSet<String>,
    /// The attacks that only Lean has a trace of, by theorem and variant.
    pub films: BTreeSet<(String, String)>,
}

impl Job {
    pub fn names(&self) -> BTreeSet<String> {
        self.demands
            .keys()
            .chain(&self.witnesses)
            .cloned()
            .collect()
    }
}

/// What vetting needs to know of the claim behind a lemma.
pub struct Demand {
    pub kind: Kind,
    pub scripted: bool,
    pub attacker: Option<String>,
}

impl Demand {
    pub fn of(claim: &Claim) -> Self {
        Self {
            kind: claim.kind,
            scripted: claim.scripted,
            attacker: claim.attacker.clone(),
        }
    }

    pub fn is_equivalence(&self) -> bool {
        self.kind == Kind::Equivalence
    }
}
