//! A prover's trace, cut down to what a reader follows: who did what, on whose message.
//!
//! The terms themselves run to megabytes. `kemtls prove --keep DIR` saves the prover's own output.

mod proverif;
mod tamarin;

use serde::{Deserialize, Serialize};

use crate::files::regex;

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
    /// A Tamarin rule or a ProVerif event. If a ProVerif trace stops inside a step, this is `C_` or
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Unchanged output, whole or in part, of the step with this index.
    Step(usize),
    /// Anything else: the attacker made it, or put it together from other messages.
    Attacker,
}

impl Step {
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
            sends: false,
        });
        self.steps.len() - 1
    }

    fn send(&mut self, step: usize, term: &str) {
        self.steps[step].sends = true;
        self.outputs.push((parts(term), step));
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
