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
    /// A Tamarin rule or a ProVerif event.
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
    /// The unchanged output of the step with this index.
    Step(usize),
    /// Anything else: the attacker made it, or put it together from other messages.
    Attacker,
}

impl Step {
    /// Whether a client or a server takes this step, as opposed to set-up or compromise.
    pub fn is_protocol(&self) -> bool {
        regex!(r"^[CS]\d").is_match(&self.name)
    }
}

/// Builds a trace, matching each input with the earlier output that it equals.
#[derive(Default)]
struct Builder {
    steps: Vec<Step>,
    outputs: Vec<(String, usize)>,
}

impl Builder {
    fn origin(&self, term: &str) -> Origin {
        let sender = self.outputs.iter().find(|(sent, _)| sent == term);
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

    fn send(&mut self, step: usize, term: String) {
        self.steps[step].sends = true;
        self.outputs.push((term, step));
    }

    fn finish(self) -> Trace {
        Trace { steps: self.steps }
    }
}
