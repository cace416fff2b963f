//! Gives each captured record to the specification in its receiver's place, until one is refused.

use kemtls_oracle::fields::{Field, Mismatch, message_name};
use kemtls_oracle::record::ALERT;
use kemtls_oracle::spec::codec::messages::decode;
use kemtls_oracle::{Alert, Endpoint, Epoch, Event, Failure, Profile, names};
use serde::Serialize;

use crate::explain::cast::Cast;
use crate::explain::describe;
use crate::explain::key_log::{PURPOSES, Purpose};
use crate::explain::opening::{Exchange, Record};
use crate::role::Role;

/// The verdict on a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Both Finished messages are there, and the specification accepts every record.
    Conforms,
    /// The specification refuses a record.
    Departs,
    /// A side sent a fatal alert, for a cause that the capture does not show.
    Failed,
    /// Bytes, secrets or an algorithm are missing, so there is no verdict.
    Incomplete,
    /// It is TLS, and not KEMTLS.
    Other,
}

pub struct Verdict {
    pub outcome: Outcome,
    pub detail: String,
    /// The record that it is about, by its place in the exchange.
    pub record: Option<usize>,
    pub variant: Option<&'static str>,
}

fn verdict(outcome: Outcome, detail: impl Into<String>) -> Verdict {
    Verdict {
        outcome,
        detail: detail.into(),
        record: None,
        variant: None,
    }
}

pub fn judge(exchange: &Exchange, profile: &Profile) -> Verdict {
    let cast = Cast::new(exchange, profile);
    if let Some(reason) = cast.other_protocol() {
        return verdict(Outcome::Other, reason);
    }
    if let Some(algorithm) = cast.unknown_algorithm() {
        return verdict(
            Outcome::Incomplete,
            format!("the specification does not have {algorithm}"),
        );
    }
    // By the side whose records each receives.
    let mut receivers = [cast.server(), cast.client()];
    let mut variant = None;
    for (index, record) in exchange.records.iter().enumerate() {
        let [server, client] = &mut receivers;
        let (Some(receiver), sender) = (match record.from {
            Role::Client => (server, client),
            Role::Server => (client, server),
        }) else {
            continue;
        };
        let hearing = Hearing {
            exchange,
            profile,
            record,
            sender: sender.as_ref(),
            state: receiver.state_name(),
            due: receiver.read_key().map(|key| key.epoch),
            events: receiver.events().len(),
        };
        if let Some(fault) = hearing.hold(receiver) {
            return Verdict {
                record: Some(index),
                variant,
                ..fault
            };
        }
        if let Some(session) = receiver.session().filter(|_| receiver.is_connected()) {
            variant = Some(names::variant(session));
        }
    }
    let unfinished = Role::BOTH.into_iter().zip(&receivers);
    let mut unfinished =
        unfinished.filter(|(_, it)| !it.as_ref().is_some_and(Endpoint::is_connected));
    let ending = match (exchange.cut, unfinished.next()) {
        (Some(side), _) => verdict(
            Outcome::Incomplete,
            format!("the capture lacks some of the {side}'s bytes"),
        ),
        (None, Some((side, _))) => verdict(
            Outcome::Incomplete,
            format!("the capture ends before the {side}'s Finished"),
        ),
        // Each side's records open under its own value, whatever the other side derived.
        (None, None) => match disputed_secret(exchange) {
            Some(dispute) => verdict(Outcome::Incomplete, dispute),
            None => verdict(Outcome::Conforms, "the specification accepts every record"),
        },
    };
    Verdict { variant, ..ending }
}

fn disputed_secret(exchange: &Exchange) -> Option<String> {
    let values = |purpose: &Purpose| exchange.secrets.iter().filter(|it| it.0 == purpose).count();
    let disputed = PURPOSES.iter().find(|purpose| values(purpose) > 1)?;
    Some(format!(
        "the key log has two values for {}, so the two sides differ or the hello was replayed",
        disputed.name()
    ))
}

/// One record, and its receiver just before it.
struct Hearing<'a> {
    exchange: &'a Exchange,
    profile: &'a Profile,
    record: &'a Record,
    /// The specification in the sender's place.
    sender: Option<&'a Endpoint>,
    state: &'static str,
    due: Option<Epoch>,
    events: usize,
}

impl Hearing<'_> {
    /// `None` if the receiver accepts the record.
    fn hold(&self, receiver: &mut Endpoint) -> Option<Verdict> {
        // It would ignore the record, which is not to accept it.
        if receiver.peer_closed() {
            let (from, what) = (
                self.record.from,
                describe::record(self.record, self.profile),
            );
            return Some(match self.fatal_alert() {
                Some(code) => self.abort(code),
                None => verdict(
                    Outcome::Departs,
                    format!("the {from}'s {what} follows its close_notify"),
                ),
            });
        }
        receiver.receive(&self.record.wire);
        receiver.take_data();
        Some(self.explain(receiver, receiver.failure()?))
    }

    fn fatal_alert(&self) -> Option<u8> {
        match self.record.content.as_ref()? {
            (ALERT, content) if matches!(content[..], [2, _]) => Some(content[1]),
            _ => None,
        }
    }

    fn explain(&self, receiver: &Endpoint, failure: Failure) -> Verdict {
        let (from, to) = (self.record.from, self.record.from.peer());
        let alert = match (failure, self.fatal_alert()) {
            // A side that stops early sends its alert under a key that the other has left behind.
            (Failure::Received(code), _) | (_, Some(code)) => return self.abort(code),
            (Failure::Sent(alert), None) => alert,
        };
        let refusal = format!("the specification's {to} sends {}", names::alert(alert));
        let fault = match receiver.events()[self.events..].last() {
            Some(Event::Received { message, .. }) => self.fault_in_message(message, alert),
            _ if alert == Alert::BadRecordMac => match self.fault_in_protection() {
                Ok(fault) => fault,
                Err(lack) => return verdict(Outcome::Incomplete, lack),
            },
            _ => format!(
                "{} is not allowed here",
                describe::record(self.record, self.profile)
            ),
        };
        verdict(Outcome::Departs, format!("the {from}'s {fault}; {refusal}"))
    }

    fn abort(&self, code: u8) -> Verdict {
        let mut detail = format!(
            "the {} sent {}, and the specification accepts all that the key log shows before it",
            self.record.from,
            describe::alert(code)
        );
        if let Some(dispute) = disputed_secret(self.exchange) {
            detail += &format!("; {dispute}");
        }
        verdict(Outcome::Failed, detail)
    }

    fn fault_in_message(&self, message: &kemtls_oracle::Bytes, alert: Alert) -> String {
        let name = describe::message_title(self.profile, message);
        let is_unknown = message_name(self.profile, message) == "unknown message";
        match alert {
            Alert::UnexpectedMessage if is_unknown && self.state == "WaitKemEncapsulation" => {
                format!(
                    "{name} stands for KEMEncapsulation, which has type {}: see --profile and --compat",
                    self.profile.kem_encapsulation_type
                )
            }
            Alert::UnexpectedMessage => {
                format!("{name} is out of order in the state {}", self.state)
            }
            Alert::DecodeError if decode(self.profile, message).is_none() => {
                format!("{name} is malformed")
            }
            _ => match self.unusual_fields(message).join(", ") {
                fields if fields.is_empty() => format!("{name} has a value that is not allowed"),
                fields => format!(
                    "{name} is not allowed, and differs from the specification's in {fields}"
                ),
            },
        }
    }

    /// Where a message differs from the one that the specification sends, other than by chance.
    fn unusual_fields(&self, message: &[u8]) -> Vec<String> {
        const DRAWN: [&str; 6] = [
            "random",
            "key_exchange",
            "ciphertext",
            "fingerprint",
            "encapsulation",
            "verify_data",
        ];
        let sent = self.sender.into_iter().flat_map(Endpoint::events);
        let own = sent.rev().find_map(|event| match event {
            Event::Sent { message: own, .. } if own[0] == message[0] => Some(own),
            _ => None,
        });
        let parse = |it: &[u8]| Field::parse(self.profile, it);
        let mismatches = own.map_or(Vec::new(), |own| parse(own).mismatches(&parse(message)));
        let is_free = |it: &Mismatch| {
            let is_drawn = DRAWN.iter().any(|name| it.path.ends_with(name));
            is_drawn && it.expected.len() == it.found.len()
                || it.path.ends_with("cert_data")
                || it.path.contains("order")
        };
        let unusual = mismatches.into_iter().filter(|it| !is_free(it));
        unusual
            .filter_map(|it| Some(it.path.split_once('.')?.1.into()))
            .take(4)
            .collect()
    }

    /// An error if it is only that the key log lacks the secret.
    fn fault_in_protection(&self) -> Result<String, String> {
        let is_due = |it: &&Purpose| it.sender == self.record.from && Some(it.epoch) == self.due;
        let due = PURPOSES.iter().find(is_due).ok_or("no key is due")?;
        let what = describe::record(self.record, self.profile);
        match &self.record.protection {
            Some(found) if found.purpose != due => Ok(format!(
                "{what} is under {}, where {} is due",
                found.key_name(),
                due.name()
            )),
            Some(found) if found.sequence != found.due_sequence => Ok(format!(
                "{what} has the sequence number {} under {}, where {} is due",
                found.sequence,
                found.key_name(),
                found.due_sequence
            )),
            Some(found) => Ok(format!(
                "{what} is under {} with the cipher suite {:#06x}, which is not the key that is due",
                found.key_name(),
                found.suite
            )),
            None if self.exchange.secrets.is_empty() => {
                Err("the key log has no line for this connection's client random".into())
            }
            None if self.exchange.secrets.iter().all(|it| it.0 != due) => Err(format!(
                "the key log has no {} for this connection",
                due.logged_as
            )),
            None => Ok(format!(
                "record does not open under the logged {}: unless the key log is wrong, the two sides' \
                 secrets or records differ, and `kemtls conform` can say how",
                due.name()
            )),
        }
    }
}
