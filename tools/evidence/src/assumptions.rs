//! What a model asks its prover to take on trust. Each such text must be pinned, with its reason.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::files::{self, regex};
use crate::pin::{Pin, require_reasons};
use crate::project::ASSUMPTIONS;
use crate::syntax::{squeezed, without_comments, words};
use crate::{Model, Project, Prover, Result};

/// The ProVerif declarations that only define something, or that ProVerif has to prove.
const DEFINITIONS: [&str; 19] = [
    "type",
    "free",
    "const",
    "channel",
    "fun",
    "reduc",
    "equation",
    "letfun",
    "let",
    "event",
    "table",
    "pred",
    "clauses",
    "def",
    "expand",
    "query",
    "lemma",
    "process",
    "equivalence",
];

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assumptions {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default, rename = "assumption")]
    pins: Vec<Pin>,
    /// For each attacker of the ledger, the rules or events without which a model has a weaker one.
    #[serde(default)]
    powers: BTreeMap<String, BTreeMap<Prover, Vec<String>>>,
}

impl Assumptions {
    pub fn load(project: &Project) -> Result<Self> {
        let path = project.assumptions();
        let mut loaded = Self::default();
        if path.exists() {
            loaded = files::read_toml(&path)?;
        }
        require_reasons(&loaded.pins, &path)?;
        loaded.pins.extend(project.proposed_pins.iter().cloned());
        Ok(loaded)
    }

    fn pin(&self, prover: Prover, text: &str) -> Option<&Pin> {
        let is_same = |pin: &&Pin| pin.prover == prover && squeezed(&pin.text) == text;
        self.pins.iter().find(is_same)
    }

    /// Why no verdict counts on a model that makes these assumptions.
    pub fn unpinned(&self, prover: Prover, made: &BTreeSet<String>) -> Option<String> {
        let text = made.iter().find(|text| self.pin(prover, text).is_none())?;
        Some(format!("{ASSUMPTIONS} does not pin `{text}`"))
    }

    /// Why a proof on such a model is not one for every run.
    pub fn narrowing(&self, prover: Prover, made: &BTreeSet<String>) -> Option<String> {
        let narrows = |text: &&String| self.pin(prover, text).is_some_and(|pin| pin.narrows);
        let text = made.iter().find(narrows)?;
        Some(format!("it assumes `{text}`"))
    }

    pub fn powers(&self, prover: Prover, attacker: &str) -> &[String] {
        let powers = self.powers.get(attacker).and_then(|it| it.get(&prover));
        powers.map_or(&[], Vec::as_slice)
    }
}

/// The axioms, restrictions and settings in a model's files, whether or not a condition hides them.
pub fn made_by(model: &Model) -> BTreeSet<String> {
    let scan = match model.prover {
        Prover::Tamarin => in_tamarin,
        Prover::ProVerif => in_proverif,
        Prover::Lean => return BTreeSet::new(),
    };
    let files = model.files.values();
    files
        .flat_map(|text| scan(&without_comments(model.prover, text)))
        .collect()
}

fn in_proverif(code: &str) -> Vec<String> {
    let assumes = |declaration: &&str| match words(declaration).next() {
        Some("equation") => declaration.contains('['),
        Some(keyword) => !DEFINITIONS.contains(&keyword),
        None => false,
    };
    let declarations = code.split(['.', '{', '}']).filter(assumes);
    declarations.map(|text| squeezed(text) + ".").collect()
}

fn in_tamarin(code: &str) -> Vec<String> {
    let assumption = regex!(
        r#"\b(restriction|axiom|configuration)\b[^"]*("[^"]*")?|\b_restrict\b.*|\b(options|process)\s*:.*|\bequations\s*\[[^:]*:\s*.*"#
    );
    let found = assumption.find_iter(code);
    found.map(|text| squeezed(text.as_str())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_assumption_is_found_wherever_it_stands() {
        for text in [
            "axiom x: name; event(Reveal(x)) ==> false.",
            "restriction event(A) ==> false.",
            "set attacker = passive.",
            "not attacker(key).",
            "nounif x: name; attacker(x).",
            "elimtrue p(a).",
            "equation f(a) = a [convergent].",
        ] {
            let code = format!("const a: name.{text} def M() {{\n{text} }} process 0");
            assert_eq!(in_proverif(&code), [text, text]);
        }
        for text in [
            "restriction once: \"All #i. A() @ #i ==> F\"",
            "axiom old [right]: \"F\"",
            "_restrict(F) ]-> [ ]",
            "configuration: \"--auto-sources\"",
            "equations [convergent]: f(x) = x",
        ] {
            assert_eq!(in_tamarin(&format!("rule R: [ ] --[ {text}\nend")), [text]);
        }
    }
}
