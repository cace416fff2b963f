//! Finds a claim's formula in its model, and derives the run that shows it not to be vacuous.
//!
//! That witness is the claim's own premise, less what the attacker knows, in a run where none of the
//! claim's exceptions applies.

pub mod proverif;
pub mod tamarin;

use crate::{Model, Prover};

/// What the names of generated lemmas and queries start with.
pub const PREMISE: &str = "premise_of_";

/// Whether a name in the ledger stands for this lemma or query. `takes_*` is a family of them.
pub fn covers(name: &str, lemma: &str) -> bool {
    name.strip_suffix('*')
        .map_or(name == lemma, |prefix| lemma.starts_with(prefix))
}

/// The text of every formula with this name.
pub fn stated(model: &Model, name: &str) -> Vec<String> {
    let named = match model.prover {
        Prover::Tamarin => tamarin::lemmas(model),
        Prover::ProVerif => proverif::named_queries(model),
        Prover::Lean => Vec::new(),
    };
    let wanted = named.into_iter().filter(|(lemma, _)| covers(name, lemma));
    wanted.map(|(_, formula)| formula).collect()
}

/// The alternatives of a conclusion that excuse a run, as opposed to what the claim is about.
///
/// A secrecy claim is about its premise, and an agreement claim about the alternative that names a
/// step of the protocol. A claim with neither compares terms, and has no exceptions.
fn exceptions<'a>(
    alternatives: &[&'a str],
    is_about_secrecy: bool,
    names_a_step: impl Fn(&str) -> bool,
) -> Vec<&'a str> {
    let (goals, others): (Vec<&str>, Vec<&str>) =
        alternatives.iter().partition(|text| names_a_step(text));
    if is_about_secrecy || !goals.is_empty() {
        others
    } else {
        Vec::new()
    }
}
