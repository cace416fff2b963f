//! Turns a trace's steps into arrows and notes.

use std::collections::{BTreeMap, BTreeSet};

use super::cast::Cast;
use super::{Chart, Event, Fate, Role, Row, into_flights, rules};
use crate::files::regex;
use crate::{Message, Step, Test, Trace};

const APPLICATION_KEYS: [&str; 2] = ["c ap traffic", "s ap traffic"];

struct Story<'a> {
    steps: &'a [Step],
    cast: Cast<'a>,
    /// The trace has the messages themselves, and not only its steps' names.
    has_terms: bool,
    rows: Vec<Row>,
    /// The row of each message that is sent and not yet delivered.
    in_flight: BTreeMap<(usize, usize), usize>,
    /// The notes at which an event of the query happens.
    goals: BTreeSet<usize>,
}

pub fn tell(trace: &Trace, is_attack: bool) -> Option<Chart> {
    let has_terms = trace.has_messages();
    let filled = (!has_terms).then(|| rules::with_messages(trace));
    let trace = filled.as_ref().unwrap_or(trace);
    let mut story = Story {
        steps: &trace.steps,
        cast: Cast::of(trace),
        has_terms,
        rows: Vec::new(),
        in_flight: BTreeMap::new(),
        goals: BTreeSet::new(),
    };
    if story.cast.lanes.len() < 2 {
        return None;
    }
    for (index, step) in trace.steps.iter().enumerate() {
        match story
            .cast
            .lane_of(&step.subject)
            .filter(|_| step.is_protocol())
        {
            Some(lane) => story.session_step(index, step, lane),
            None => story.attacker_step(step),
        }
    }
    if is_attack {
        story.mark_break();
    }
    Some(Chart {
        lanes: story.cast.lanes,
        rows: into_flights(story.rows),
    })
}

impl Story<'_> {
    fn note(&mut self, lane: usize, event: Event, text: &str) {
        let text = self.cast.readable(text);
        self.rows.push(Row::Note {
            lane,
            event,
            text,
            breaks: false,
        });
    }

    fn arrow(&mut self, from: usize, to: usize, fate: Fate, message: &Message) {
        let detail = self.cast.readable(&message.detail);
        let messages = vec![Message {
            detail,
            from: None,
            altered: false,
            ..message.clone()
        }];
        self.rows.push(Row::Arrow {
            from,
            to,
            fate,
            messages,
        });
    }

    fn session_step(&mut self, index: usize, step: &Step, lane: usize) {
        for message in &step.received {
            // What a client reads before its hello is the certificate that it stores.
            if step.name.starts_with("C1_send_hello") && message.name == "Certificate" {
                let text = format!("has stored the certificate of {}", message.detail);
                self.note(lane, Event::Other, &text);
            } else {
                self.deliver(message, lane);
            }
            if message.name == "0-RTT data" {
                let is_goal = step.goals.contains_key("ReadEarlyData");
                self.goals.extend(is_goal.then_some(self.rows.len()));
                self.note(
                    lane,
                    Event::Accepts(message.name.clone()),
                    "accepts the 0-RTT data",
                );
            }
        }
        // What a client does on its way to Finished is recorded with its KEMEncapsulation.
        let sends_first = step.name.starts_with("C2_");
        if sends_first {
            self.send(index, lane);
        }
        for (event, text, is_goal) in self.remarks(step, lane) {
            self.goals.extend(is_goal.then_some(self.rows.len()));
            self.note(lane, event, &text);
        }
        if !sends_first {
            self.send(index, lane);
        }
        if let Some(test) = &step.test {
            self.distinguish(step, test, lane);
        }
    }

    fn send(&mut self, step: usize, lane: usize) {
        for (place, message) in self.steps[step].sent.iter().enumerate() {
            self.in_flight.insert((step, place), self.rows.len());
            self.arrow(lane, self.cast.attacker, Fate::Sent, message);
        }
    }

    fn deliver(&mut self, message: &Message, lane: usize) {
        // A likeness says nothing here: the weak suite has one key, and the extensions no fresh value.
        let is_common = message.key == "weak" || message.name == "EncryptedExtensions";
        let fate = match message.from {
            None if self.has_terms => Fate::Forged,
            None => Fate::ForgedOrAltered,
            Some(_) if message.altered && is_common => Fate::Forged,
            Some(_) if message.altered => Fate::Altered,
            Some(source) => match self.in_flight.remove(&source) {
                Some(row) if self.goes_through(row, lane) => return,
                Some(_) => Fate::Relayed,
                None => Fate::Replayed,
            },
        };
        self.arrow(self.cast.attacker, lane, fate, message);
    }

    /// Draws a message on to its receiver, if only the rest of its flight has happened since.
    fn goes_through(&mut self, row: usize, lane: usize) -> bool {
        let (
            Row::Arrow {
                from: sender,
                to,
                fate,
                ..
            },
            later,
        ) = self.rows[row..]
            .split_first_mut()
            .expect("the row was drawn")
        else {
            return false;
        };
        let is_next = later
            .iter()
            .all(|row| matches!(row, Row::Arrow { from, .. } if from == sender));
        if is_next && *sender != lane {
            (*to, *fate) = (lane, Fate::Relayed);
        }
        *fate == Fate::Relayed
    }

    /// What a step means for its session, and whether the query is about that.
    fn remarks(&self, step: &Step, lane: usize) -> Vec<(Event, String, bool)> {
        let goal = |prefix: &str| step.goals.keys().any(|goal| goal.starts_with(prefix));
        let peer = self.cast.readable(&step.peer);
        let mut remarks = Vec::new();
        let is_goal = goal("Finished") || goal("VerifiedFinished");
        if is_goal || regex!(r"^[CS](4|2P)_confirm").is_match(&step.name) {
            let mut text = "finishes".to_owned();
            text += &match self.cast.lanes[lane].role {
                _ if !self.has_terms => String::new(),
                Role::Server if peer.is_empty() => " with an anonymous client".into(),
                Role::Server => format!(", naming {peer} as its client"),
                _ if peer.is_empty() => String::new(),
                _ => format!(", naming {peer} as its server"),
            };
            if is_goal {
                text += &self.company(lane, &APPLICATION_KEYS);
            }
            remarks.push((Event::Finishes(peer.clone()), text, is_goal));
        }
        for (event, label) in &step.goals {
            let (event, text) = match event.as_str() {
                "Accept" | "AcceptApplicationKey" => {
                    let text = format!("accepts \"{label}\"{}", self.company(lane, &[label]));
                    (Event::Accepts(label.clone()), text)
                }
                "NamedClient" => {
                    let company = self.company(lane, &["c ahs traffic"]);
                    (
                        Event::Other,
                        format!("encapsulates to the certificate of {peer}{company}"),
                    )
                }
                "SentCertificate" => (
                    Event::Other,
                    format!("sends its certificate, meant for {peer}"),
                ),
                "TrustedServer" => (Event::Other, format!("goes on as if {peer} had answered")),
                "StayedAnonymous" => (Event::Other, "goes on without a certificate".into()),
                // An arrow or an earlier remark shows these.
                other if regex!(r"^(Sent|Finished|Verified|ReadEarly|[CS]\d)").is_match(other) => {
                    continue;
                }
                other => (Event::Other, format!("reaches the event {other}")),
            };
            remarks.push((event, text, true));
        }
        if remarks.is_empty() && goal("SentFinished") {
            remarks.push((Event::Other, "sends Finished".into(), true));
        }
        remarks
    }

    fn steps_of(&self, lane: usize) -> impl DoubleEndedIterator<Item = &Step> {
        let is_own = move |step: &&Step| {
            step.is_protocol() && self.cast.lane_of(&step.subject) == Some(lane)
        };
        self.steps.iter().filter(is_own)
    }

    fn secret(&self, lane: usize, name: &str) -> Option<usize> {
        self.steps_of(lane)
            .find_map(|step| step.secrets.get(name).copied())
    }

    fn holders(&self, name: &str, value: usize) -> Vec<usize> {
        let lanes = 0..self.cast.lanes.len();
        lanes
            .filter(|&lane| self.secret(lane, name) == Some(value))
            .collect()
    }

    /// Which other session has these keys of a lane. An attack on secrecy does not turn on that.
    fn company(&self, lane: usize, labels: &[&str]) -> String {
        let other = |label: &str| {
            let holders = self.holders(label, self.secret(lane, label)?);
            Some(holders.into_iter().find(|&other| other != lane))
        };
        if self.steps.iter().any(|step| step.name == Step::LEARNS) {
            return String::new();
        }
        let alone = labels.iter().filter(|label| other(label) == Some(None));
        let alone: Vec<_> = alone.map(|label| format!("\"{label}\"")).collect();
        match (other(labels[0]), other("Main Secret")) {
            (Some(Some(other)), _) if alone.is_empty() => {
                let text = format!(", with the same keys as {}", self.cast.mention(other));
                match &self.cast.lanes[other].peer {
                    named if !named.is_empty() && *named != self.cast.lanes[lane].name => {
                        format!("{text}, which names {named} instead")
                    }
                    _ => text,
                }
            }
            _ if alone.is_empty() => String::new(),
            (_, Some(Some(other))) if alone.len() == APPLICATION_KEYS.len() => format!(
                ", with the Main Secret of {} but other application keys",
                self.cast.mention(other)
            ),
            _ => format!("; no other session accepts its {}", alone.join(" or ")),
        }
    }

    fn attacker_step(&mut self, step: &Step) {
        let attacker = self.cast.attacker;
        if let Some(test) = &step.test {
            return self.distinguish(step, test, attacker);
        }
        let Some((event, mut text)) = self.gain(step) else {
            return;
        };
        // Tamarin breaks an algorithm once for each use, and a name may have several keys.
        let is_drawn = |row: &Row| matches!(row, Row::Note { text: drawn, .. } if *drawn == text);
        if !matches!(event, Event::RevealsStageKey(_)) && self.rows.iter().any(is_drawn) {
            return;
        }
        if step.unused {
            text += " (not used)";
        }
        self.note(attacker, event, &text);
    }

    /// What the attacker gains by a step that is no session's. Key generation is left out.
    fn gain(&self, step: &Step) -> Option<(Event, String)> {
        let subject = self.cast.readable(&step.subject);
        let breaks = |what: &str| (Event::Breaks(what.into()), format!("breaks {what}"));
        Some(match (step.name.as_str(), step.subject.as_str()) {
            (Step::LEARNS, _) => self.learns(step),
            (Step::PREDICTS, _) if !step.unused => {
                let text =
                    "knows the sessions' public values in advance, which only this scenario allows";
                (Event::Other, text.into())
            }
            ("RevealLongTerm" | "Reveal_by_certifying", name) if name.starts_with("registered") => {
                let owner = self.cast.readable(&step.peer);
                let key = if owner.is_empty() {
                    "a".into()
                } else {
                    format!("{owner}'s")
                };
                let text = format!("has {key} public key certified under its own name, {subject}");
                (Event::Registers(owner), text)
            }
            ("Reveal_by_certifying", _) => {
                let text = format!("has a public key certified under the name {subject}");
                (Event::Registers(String::new()), text)
            }
            ("RevealLongTerm" | "Reveal_long_term_key", _) => {
                let text = format!("REVEAL: the long-term private key of {subject}");
                (Event::RevealsLongTermKey(subject), text)
            }
            ("RevealEphemeral" | "Reveal_key_share", session) => {
                let lane = self.cast.lane_of(session);
                let owner = lane.map_or("a client".into(), |lane| self.cast.mention(lane));
                (
                    Event::RevealsEphemeralSecret,
                    format!("REVEAL: the ephemeral private key of {owner}"),
                )
            }
            ("Reveal_ephemeral_secret", _) => (
                Event::RevealsEphemeralSecret,
                "REVEAL: a server's ephemeral secret SSe".into(),
            ),
            ("Reveal_stage_key", "") => (
                Event::RevealsStageKey(String::new()),
                "REVEAL: a stage key".into(),
            ),
            ("RevealStageKey" | "Reveal_stage_key", label) => {
                let label = label.replace('_', " ");
                (
                    Event::RevealsStageKey(label.clone()),
                    format!("REVEAL: the stage key \"{label}\""),
                )
            }
            ("Broke", "ml_kem") | ("Reveal_mlkem", _) => breaks("ML-KEM"),
            ("Broke", "x25519") | ("Reveal_x25519", _) => breaks("X25519"),
            ("BrokeWeakGroup" | "Reveal_weak_group", _) => breaks("the weak group"),
            ("Reveal_weak_suite", _) => breaks("the weak suite"),
            (name, _) if name.starts_with("Reveal") || name.starts_with("Broke") => {
                (Event::Other, format!("REVEAL: {name} {subject}"))
            }
            _ => return None,
        })
    }

    fn learns(&self, step: &Step) -> (Event, String) {
        let mut in_order: Vec<_> = step.secrets.iter().collect();
        in_order.sort_by_key(|(_, value)| **value);
        let secrets: Vec<_> = (in_order.into_iter())
            .map(|(name, &value)| (name.clone(), self.holders(name, value)))
            .collect();
        let names = secrets.iter().map(|(name, _)| match name.as_str() {
            "first data" | "0-RTT data" => format!("the {name}"),
            "the secret" => name.clone(),
            _ => format!("\"{name}\""),
        });
        let mut text = format!("learns {}", names.collect::<Vec<_>>().join(", "));
        let holds_all = |lane: &usize| secrets.iter().all(|(_, holders)| holders.contains(lane));
        let victims = (0..self.cast.lanes.len()).filter(holds_all);
        let victims: Vec<_> = victims.map(|lane| self.cast.mention(lane)).collect();
        if !victims.is_empty() {
            text += &format!(" of {}", victims.join(" and "));
        }
        (Event::Learns(secrets), text)
    }

    fn distinguish(&mut self, step: &Step, test: &Test, lane: usize) {
        let text = match test {
            Test::Compares { value, with } => {
                let opened = step
                    .received
                    .iter()
                    .map(|it| format!("decrypts {}, ", it.name));
                format!(
                    "{}gets {value} and compares it with {with}: they are equal in one world only",
                    opened.collect::<String>()
                )
            }
            Test::Matches(what) => {
                format!("has a {what} to send in one world only, and its next move depends on that")
            }
            Test::Other => "makes a test that succeeds in one world only".into(),
        };
        self.note(lane, Event::Distinguishes, &text);
    }

    /// A property breaks when the last thing that its query asks for has happened.
    fn mark_break(&mut self) {
        let is_verdict = |row: &Row| {
            matches!(
                row,
                Row::Note {
                    event: Event::Learns(_) | Event::Distinguishes,
                    ..
                }
            )
        };
        let row = self
            .rows
            .iter()
            .rposition(is_verdict)
            .or(self.goals.last().copied());
        let row = row.unwrap_or_else(|| {
            let text = "has won by this point; the trace does not say at which step";
            self.note(self.cast.attacker, Event::Other, text);
            self.rows.len() - 1
        });
        if let Row::Note {
            breaks, lane, text, ..
        } = &mut self.rows[row]
        {
            // The box is too wide for its place to tell whom it is about.
            *text = format!("{} {text}", self.cast.mention(*lane));
            *breaks = true;
        }
    }
}
