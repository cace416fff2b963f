//! Message sequence charts: a prover's trace, drawn as the drafts draw a handshake.

mod cast;
mod layout;
mod rules;
mod story;
mod svg;
mod text;

use serde::Serialize;

use crate::{Message, Outcome, Prover, Status, Trace, Verdict};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Chart {
    pub lanes: Vec<Lane>,
    pub rows: Vec<Row>,
}

/// One session, or the attacker.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lane {
    pub role: Role,
    /// Such as `Server 2`.
    pub title: String,
    /// Such as `Bob`. It is empty if the trace has none.
    pub name: String,
    /// Whom the session names, if anybody.
    pub peer: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Client,
    Attacker,
    Server,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Row {
    Arrow {
        from: usize,
        to: usize,
        fate: Fate,
        messages: Vec<Message>,
    },
    Note {
        lane: usize,
        event: Event,
        text: String,
        /// The property breaks here.
        breaks: bool,
    },
}

/// What the attacker did to a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// Nothing yet: the message is as its sender wrote it.
    Sent,
    Relayed,
    Replayed,
    Altered,
    Forged,
    /// The trace tells only that no session sent it in this form.
    ForgedOrAltered,
}

/// What a note says, for a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// With the key's owner.
    RevealsLongTermKey(String),
    RevealsEphemeralSecret,
    /// With the key's label.
    RevealsStageKey(String),
    /// With the algorithm.
    Breaks(String),
    /// With the party whose public key is copied, if the trace tells.
    Registers(String),
    /// With the peer that the session names, if the trace tells.
    Finishes(String),
    /// With a key's label, or `0-RTT data`.
    Accepts(String),
    /// Each secret, with the lanes that hold it.
    Learns(Vec<(String, Vec<usize>)>),
    Distinguishes,
    Other,
}

impl Chart {
    /// The chart of a counterexample. There is none if the trace has no session, as with
    /// Tamarin's equivalences.
    pub fn of_attack(trace: &Trace) -> Option<Self> {
        story::tell(trace, true)
    }

    /// The chart of a result's trace, if it has one that can be drawn.
    pub fn of_result(result: &Outcome) -> Option<Self> {
        story::tell(result.trace.as_ref()?, result.verdict == Verdict::Attack)
    }

    /// A claim's charts, with the one that tells most first.
    pub fn of_claim(claim: &Status) -> Vec<(&Outcome, Self)> {
        let results = claim.results.iter();
        let mut charts: Vec<_> = results
            .filter_map(|it| Some((it, Self::of_result(it)?)))
            .collect();
        // ProVerif's attacks are among few parties, but in its other runs the attacker has oracles.
        charts.sort_by_key(|(it, _)| {
            let has_messages = it.trace.as_ref().is_some_and(Trace::has_messages);
            let is_small = has_messages && it.verdict == Verdict::Attack;
            (
                !(is_small && it.prover == Prover::ProVerif),
                it.prover != Prover::Tamarin,
            )
        });
        charts
    }

    /// A handshake with no attacker. Each message comes with its sender.
    pub(crate) fn of_handshake(messages: impl IntoIterator<Item = (Role, Message)>) -> Self {
        let lane = |role, title: &str| Lane {
            role,
            title: title.into(),
            name: String::new(),
            peer: String::new(),
        };
        let arrows = messages.into_iter().map(|(sender, message)| Row::Arrow {
            from: usize::from(sender == Role::Server),
            to: usize::from(sender != Role::Server),
            fate: Fate::Sent,
            messages: vec![message],
        });
        Self {
            lanes: vec![lane(Role::Client, "Client"), lane(Role::Server, "Server")],
            rows: into_flights(arrows),
        }
    }

    /// ASCII art of at most 69 columns, which fits a figure in an Internet-Draft.
    pub fn text(&self) -> String {
        text::draw(&layout::Layout::of(self))
    }

    /// An SVG element that stands alone or inside a page.
    pub fn svg(&self, title: &str) -> String {
        svg::draw(&layout::Layout::of(self), &crate::one_line(title))
    }
}

/// Joins neighbouring arrows that go the same way with the same fate.
fn into_flights(rows: impl IntoIterator<Item = Row>) -> Vec<Row> {
    let mut joined = Vec::new();
    for mut row in rows {
        match (joined.last_mut(), &mut row) {
            (
                Some(Row::Arrow {
                    from,
                    to,
                    fate,
                    messages,
                }),
                Row::Arrow {
                    from: next_from,
                    to: next_to,
                    fate: next_fate,
                    messages: more,
                },
            ) if (*from, *to, *fate) == (*next_from, *next_to, *next_fate) => messages.append(more),
            _ => joined.push(row),
        }
    }
    joined
}
