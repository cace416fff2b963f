//! A prover's trace, cut down to what a reader follows: who did what, on whose message.
//!
//! The terms themselves run to megabytes. `kemtls prove --keep DIR` saves the prover's own output.

mod lean;
mod proverif;
mod tamarin;
mod terms;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::files::regex;
use terms::{Piece, split};

pub(crate) use lean::from_films;
pub(crate) use proverif::from_proverif;
pub(crate) use tamarin::{from_tamarin_graphs, from_tamarin_proof};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Trace {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// A Tamarin rule or a ProVerif event; in Lean, `C_step` or `S_step`. If a ProVerif trace stops inside a step, this is `C_` or
    /// `S_` and the last event that the session reached.
    pub name: String,
    /// The session of a protocol step, or whom or what another step is about.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
    /// Where each message that the step read came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Origin>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sends: bool,
    /// The session's own name, as a term. Older records lack this and the later fields.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub party: String,
    /// Whom the session names, or whose public key a registration copies.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub peer: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub received: Vec<Message>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<Message>,
    /// The secrets that the step accepts, makes or learns. Equal numbers stand for equal values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub secrets: BTreeMap<String, usize>,
    /// The events of the query that happen here, each with the label of its key if it has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub goals: BTreeMap<String, String>,
    /// The attacker does nothing with what this step gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<Test>,
}

/// One handshake message, or one record of data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// As in the drafts.
    pub name: String,
    /// The traffic secret that protects it, such as `s hs`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub key: String,
    /// Extensions, weak algorithms, or a certificate's subject.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The step and the place in its `sent` that a received message is taken from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<(usize, usize)>,
    /// It differs from that message, in content or in key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub altered: bool,
}

/// What comes out differently in the two worlds of an equivalence.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    /// The attacker computes `value`, from the step's `received`, and compares it with `with`.
    Compares {
        value: String,
        with: String,
    },
    /// The session goes on according to whether it has such a value.
    Matches(String),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Unchanged output, whole or in part, of the step with this index.
    Step(usize),
    /// Anything else: the attacker made it, or put it together from other messages.
    Attacker,
}

impl Trace {
    /// Whether it has the messages themselves, and not only its steps' names.
    pub fn has_messages(&self) -> bool {
        let mut steps = self.steps.iter();
        steps.any(|step| !(step.sent.is_empty() && step.received.is_empty()))
    }
}

impl Step {
    /// The name of the last step of an attack on secrecy.
    pub const LEARNS: &str = "Learns";

    /// The step in which the oracle of ProVerif's large scenarios gives away a session's public values.
    pub const PREDICTS: &str = "Predicts";

    /// Whether a client or a server takes this step, as opposed to set-up or compromise.
    pub fn is_protocol(&self) -> bool {
        regex!(r"^[CS][\d_]").is_match(&self.name)
    }
}

/// A Tamarin rule that only says how a check can be passed is no step of any party.
pub(crate) fn is_guard(rule: &str) -> bool {
    rule.starts_with("Guard_")
}

/// Builds a trace, matching each input with the earlier flight that it is taken from.
#[derive(Default)]
struct Builder {
    steps: Vec<Step>,
    outputs: Vec<(Vec<String>, usize)>,
    /// Each message, with its step and its place there.
    sent: Vec<(Piece, (usize, usize))>,
    /// Each secret's value, with what it is called. Its number is its place here.
    secrets: Vec<(String, String)>,
}

impl Builder {
    fn origin(&self, term: &str) -> Origin {
        let read = parts(term);
        let holds = |sent: &[String]| {
            !read.is_empty() && sent.windows(read.len()).any(|window| window == read)
        };
        let sender = self.outputs.iter().find(|(sent, _)| holds(sent));
        sender.map_or(Origin::Attacker, |&(_, index)| Origin::Step(index))
    }

    fn push(&mut self, name: &str, subject: &str, mut inputs: Vec<Origin>) -> usize {
        inputs.dedup();
        self.steps.push(Step {
            name: name.to_owned(),
            subject: subject.to_owned(),
            inputs,
            ..Step::default()
        });
        self.steps.len() - 1
    }

    fn send(&mut self, step: usize, term: &str) {
        self.steps[step].sends = true;
        self.outputs.push((parts(term), step));
    }

    fn send_messages(&mut self, step: usize, pieces: Vec<Piece>) {
        let sent = &mut self.steps[step].sent;
        for piece in pieces {
            sent.push(piece.message.clone());
            self.sent.push((piece, (step, sent.len() - 1)));
        }
    }

    /// Each message, with the earlier one that it is or is made from.
    fn traced(&self, pieces: Vec<Piece>) -> Vec<Message> {
        let trace = |piece: Piece| {
            let earlier = || self.sent.iter().rev();
            let same = earlier().find(|(sent, _)| piece.is(sent));
            let source = same.or_else(|| earlier().find(|(sent, _)| piece.is_made_from(sent)));
            Message {
                from: source.map(|(_, place)| *place),
                altered: same.is_none() && source.is_some(),
                ..piece.message
            }
        };
        pieces.into_iter().map(trace).collect()
    }

    fn holds(&mut self, step: usize, name: &str, value: &str) {
        let known = self.secrets.iter().position(|(other, _)| other == value);
        let number = known.unwrap_or_else(|| {
            self.secrets.push((value.to_owned(), name.to_owned()));
            self.secrets.len() - 1
        });
        self.steps[step].secrets.insert(name.to_owned(), number);
    }

    /// `key` is `expand_label(SECRET, ...)`.
    fn accepts(&mut self, step: usize, label: &str, key: &str) {
        self.holds(step, label, key);
        if let (true, Some(main)) = (label.ends_with("ap traffic"), split(key).1.first()) {
            self.holds(step, "Main Secret", main);
        }
    }

    fn learns(&mut self, value: &str) {
        let name = self.secrets.iter().find(|(other, _)| other == value);
        let name = name.map_or("the secret", |(_, name)| name).to_owned();
        if self
            .steps
            .last()
            .is_none_or(|step| step.name != Step::LEARNS)
        {
            self.push(Step::LEARNS, "", Vec::new());
        }
        self.holds(self.steps.len() - 1, &name, value);
    }

    fn finish(self) -> Trace {
        Trace { steps: self.steps }
    }
}

/// The elements of nested tuples, in either prover's notation, without ProVerif's empty places.
fn parts(term: &str) -> Vec<String> {
    let tuple = term
        .strip_prefix("pair(")
        .or(term.strip_prefix('('))
        .and_then(|rest| rest.strip_suffix(')'));
    let Some(elements) = tuple else {
        // The attacker fills a place that nobody reads with a name of its own.
        let is_empty = regex!(r"^(absent|a|a_\d+)$").is_match(term);
        return if is_empty {
            Vec::new()
        } else {
            vec![term.to_owned()]
        };
    };
    let mut depth = 0;
    let top_level_comma = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    elements
        .split(top_level_comma)
        .flat_map(|element| parts(element.trim()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_comes_from_a_step_only_if_it_is_a_piece_of_its_flight() {
        let mut builder = Builder::default();
        let step = builder.push("S1_answer_hello", "s", Vec::new());
        builder.send(step, "(hello(r,k),aead(key,(x,y)),absent)");
        for forwarded in [
            "hello(r,k)",
            "(aead(key,(x,y)),a_3)",
            "pair(hello(r,k),aead(key,(x,y)))",
        ] {
            assert_eq!(builder.origin(forwarded), Origin::Step(step), "{forwarded}");
        }
        for made in ["(x,y)", "hello(r,a)", "a_1", "(aead(key,(x,y)),hello(r,k))"] {
            assert_eq!(builder.origin(made), Origin::Attacker, "{made}");
        }
    }
}
