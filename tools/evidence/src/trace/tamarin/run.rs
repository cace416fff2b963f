//! Reads a graph in the words of `models/tamarin/lib/protocol.spthy`.

use std::collections::BTreeSet;

use super::graph::{Graph, Node, all};
use super::terms::{pieces, tuple, unquoted};
use crate::files::regex;
use crate::syntax::words;
use crate::trace::{Builder, is_guard};
use crate::{Message, Trace};

/// The actions that a lemma can be about, with the names that ProVerif's model has for them.
const GOALS: [(&str, &str); 4] = [
    ("Finish", "Finished"),
    ("SendCertificate", "SentCertificate"),
    ("NotAsked", "StayedAnonymous"),
    ("ReadEarlyData", "ReadEarlyData"),
];

struct Reader<'a> {
    graph: &'a Graph,
    formula: &'a str,
    builder: Builder,
}

/// `formula` is the lemma's, as Tamarin prints it.
pub fn trace(graph: &Graph, formula: &str) -> Trace {
    let mut reader = Reader {
        graph,
        formula,
        builder: Builder::default(),
    };
    let mut revealed = BTreeSet::new();
    for node in graph.in_causal_order() {
        // Tamarin reveals a key anew for each use of it.
        let secret: Vec<_> = all(&node.facts.conclusions, "Out").collect();
        let is_left_out = node.is_reveal()
            && (reader.is_spare(node) || !secret.is_empty() && !revealed.insert(secret));
        if node.is_rule() && !is_guard(&node.rule) && !is_left_out {
            reader.step(node);
        }
    }
    let asked = graph.nodes.iter().filter(|node| node.is_named_by_lemma());
    for known in asked
        .flat_map(|node| all(&node.facts.actions, "K"))
        .flatten()
    {
        // The arrows show that a record is under the weak suite.
        if !known.starts_with("record_key(") {
            reader.builder.learns(known);
        }
    }
    reader.builder.finish()
}

impl Reader<'_> {
    fn actions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
        let nodes = self.graph.nodes.iter();
        nodes.flat_map(move |node| all(&node.facts.actions, name))
    }

    /// A name as ProVerif's model writes it. It is the attacker's if all its keys are.
    fn party(&self, name: &str) -> String {
        let has = |action: &str| self.actions(action).any(|it| it.first() == Some(&name));
        let plain = regex!(r"\W").replace_all(name, "_");
        match name.chars().next() {
            Some('$' | '\'') if has("RevealName") && !has("Register") => {
                format!("registered({plain})")
            }
            Some('$' | '\'') => format!("honest({plain})"),
            _ => String::new(),
        }
    }

    /// A helper lemma adds a reveal of some key of a name or algorithm, beside the one that is used.
    fn is_spare(&self, node: &Node) -> bool {
        let whose = |node: &Node| {
            let mut reveals = all(&node.facts.actions, "Reveal");
            reveals
                .next()
                .and_then(|it| it.last().map(|what| (*what).to_owned()))
        };
        let what = whose(node);
        let replaces = |other: &Node| self.graph.uses(other) && whose(other) == what;
        what.is_some() && !self.graph.uses(node) && self.graph.nodes.iter().any(replaces)
    }

    /// The session, or what is revealed.
    fn subject(&self, node: &Node) -> String {
        let facts = &node.facts;
        let revealed = all(&facts.actions, "Reveal").next().unwrap_or_default();
        let every = [&facts.actions, &facts.conclusions, &facts.premises];
        let mut atoms = every
            .into_iter()
            .flatten()
            .filter(|fact| fact.name != "Reveal")
            .filter_map(|fact| fact.arguments().first().copied())
            .filter(|term| !term.contains('('));
        match revealed[..] {
            ["'long-term key'" | "'certified key'", name] => self.party(name),
            ["'stage key'", what] => unquoted(tuple::<2>(what)[0]).to_owned(),
            _ => atoms.next().unwrap_or_default().to_owned(),
        }
    }

    fn step(&mut self, node: &Node) {
        let facts = &node.facts;
        let read: Vec<_> = all(&facts.premises, "In").flatten().collect();
        let written: Vec<_> = all(&facts.conclusions, "Out").flatten().collect();
        let inputs = read.iter().map(|term| self.builder.origin(term)).collect();
        let index = self.builder.push(&node.rule, &self.subject(node), inputs);
        written
            .iter()
            .for_each(|term| self.builder.send(index, term));
        if node.is_reveal() {
            let is_copied = |it: &Vec<&str>| it.len() == 2 && read == [it[1]];
            let copied = self.actions("Register").find(is_copied);
            let owner = copied.map(|it| self.party(it[0])).unwrap_or_default();
            let step = &mut self.builder.steps[index];
            step.peer = owner;
            step.unused = !self.graph.uses(node);
        }
        if !self.builder.steps[index].is_protocol() {
            return;
        }
        let [read, written] = [read, written].map(|terms| {
            let each = terms
                .iter()
                .map(|term| pieces(term, &|name| self.party(name)));
            each.flatten().collect::<Vec<_>>()
        });
        let mut received = self.builder.traced(read);
        received.extend(self.stored_certificate(node));
        self.builder.steps[index].received = received;
        self.builder.send_messages(index, written);
        self.read_actions(node, index);
        if node.is_named_by_lemma() {
            self.mark_goals(node, index);
        }
    }

    /// It is worth a note only if it is the attacker's.
    fn stored_certificate(&self, node: &Node) -> Option<Message> {
        let owner = self.party(all(&node.facts.actions, "StoreKey").next()?.get(1)?);
        owner.starts_with("registered").then(|| Message {
            name: "Certificate".into(),
            detail: owner,
            ..Message::default()
        })
    }

    fn read_actions(&mut self, node: &Node, index: usize) {
        let is_client = node.rule.starts_with('C');
        for action in &node.facts.actions {
            match (action.name.as_str(), &action.arguments()[..]) {
                ("Serve" | "SendCertificate", [_, name]) => {
                    self.builder.steps[index].party = self.party(name);
                }
                ("Parties", [_, client, server]) => {
                    let own = if is_client { client } else { server };
                    self.builder.steps[index].party = self.party(own);
                }
                ("Peer", [_, name]) => self.builder.steps[index].peer = self.party(name),
                ("Accept", [_, _, label, key]) => self.builder.accepts(index, unquoted(label), key),
                ("SendData", [_, data]) => self.builder.holds(index, "first data", data),
                ("SendEarlyData" | "ReadEarlyData", [_, data]) => {
                    self.builder.holds(index, "0-RTT data", data);
                }
                _ => {}
            }
        }
    }

    fn mark_goals(&mut self, node: &Node, index: usize) {
        let has = |action: &str| all(&node.facts.actions, action).next().is_some();
        let is_asked = |action: &str| words(self.formula).any(|word| word == action);
        let asked = GOALS
            .iter()
            .filter(|(action, _)| has(action) && is_asked(action));
        let mut goals: Vec<_> = asked.map(|(_, event)| (*event, "")).collect();
        // The note of a session that finishes tells of its keys and its Finished already.
        let finishes = is_asked("Finish") && self.actions("Finish").next().is_some();
        if !finishes {
            let labels = all(&node.facts.actions, "Accept").filter_map(|it| it.get(2).copied());
            let any_will_do =
                is_asked("Accept") && !self.formula.contains("traffic'") && !is_asked("K");
            let asked = labels.filter(|label| any_will_do || self.formula.contains(label));
            goals.extend(asked.take(1).map(|label| ("Accept", unquoted(label))));
            if has("SendFinished") && is_asked("SendFinished") {
                goals.push(("SentFinished", ""));
            }
            if node.rule.starts_with('S') && has("Encapsulate") && is_asked("Peer") {
                goals.push(("NamedClient", ""));
            }
        }
        let owned = goals
            .into_iter()
            .map(|(event, label)| (event.into(), label.into()));
        self.builder.steps[index].goals = owned.collect();
    }
}
