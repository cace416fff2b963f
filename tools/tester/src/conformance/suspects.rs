//! The other choices that a profile can express, likeliest first.

use std::mem::discriminant;

use kemtls_oracle::Alert;
use kemtls_oracle::spec::alert::description;
use kemtls_oracle::spec::extension::Body;
use kemtls_oracle::spec::profile::Hash;

use crate::conformance::case::Flow;
use crate::conformance::credentials::Credentials;
use crate::conformance::observation::{Ending, Observation};
use crate::conformance::reading::{Departure, Reading};
use crate::conformance::traits::stored_key_type;

/// What a departure looks like at first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Symptom {
    /// Any other alert, or none.
    Unclear,
    BadRecord,
    BadFinished,
}

#[derive(Clone, Copy)]
struct Suspect {
    departure: Departure,
    symptom: Symptom,
    /// Lower is tried sooner.
    cost: usize,
}

const LIKELY: usize = 1;
const UNLIKELY: usize = 3;
const FAR_FETCHED: usize = 9;

/// The client's label and the server's.
const LABELS: [(&str, &str); 5] = [
    ("c finished", "s finished"),
    ("client finished", "server finished"),
    ("tls13 client finished", "tls13 server finished"),
    ("finished", "finished"),
    ("tls13 c finished", "tls13 s finished"),
];

#[rustfmt::skip]
fn suspects(flow: Flow) -> Vec<Suspect> {
    use Departure::*;
    use Symptom::*;
    let mut all = Vec::new();
    let mut add = |symptom, cost, departures: &[Departure]| {
        all.extend(departures.iter().map(|&departure| Suspect { departure, symptom, cost }));
    };

    add(Unclear, LIKELY, &[MessageType(48), MessageType(30)]);
    for (client, server) in LABELS {
        add(BadFinished, LIKELY, &[Labels(server, client), Labels(client, server)]);
        add(BadFinished, UNLIKELY, &[ClientLabel(client), ServerLabel(server)]);
        add(BadFinished, UNLIKELY, &[ClientLabel(server), ServerLabel(client)]);
    }

    add(BadRecord, LIKELY, &[PlainSecret, Aead(1), Aead(2), Aead(3), Aead(0xffff)]);
    add(BadRecord, LIKELY, &[Kdf(Hash::Sha384), Kdf(Hash::Sha512), Kdf(Hash::Sha256)]);
    add(BadRecord, LIKELY, &[ExportLength(48), ExportLength(64), ExportLength(32)]);
    add(BadRecord, UNLIKELY, &[Info(""), Info("auth-kem"), Info("tls13 authkem"), Info("tls13 auth-kem")]);
    if flow.uses_stored_key() {
        add(Unclear, LIKELY, &[Acknowledgement(b"1"), Acknowledgement(b""), Acknowledgement(&[1])]);
        add(Unclear, UNLIKELY, &[Acknowledgement(&[0]), Acknowledgement(&[1, 1])]);
        add(Unclear, LIKELY, &[EarlyDataInServerHello(true), EarlyDataInServerHello(false)]);
    }
    all
}

/// What the peer's own messages give away.
pub(crate) fn clues(ours: &Credentials, seen: &Observation) -> Vec<Vec<Departure>> {
    let mut clues = Vec::new();
    if let (Some((message, _)), Ending::MessageRefused(_)) = (seen.messages.last(), &seen.ending) {
        clues.push(vec![Departure::MessageType(message[0])]);
    }
    if let Some(hello) = seen.client_hello()
        && let Some(code) = stored_key_type(ours, hello)
    {
        let stored_key = Departure::StoredKeyType(code);
        let neighbours = hello.extensions.0.iter().filter(|other| {
            other.code.abs_diff(code) == 1
                && matches!(&other.value, Body::Opaque(body) if body.is_empty())
        });
        clues.extend(neighbours.map(|it| vec![stored_key, Departure::EarlyAuthType(it.code)]));
        clues.push(vec![stored_key]);
    }
    clues
}

/// Whether two departures set the same thing, so that trying both at once says nothing new.
fn overlap(left: Departure, right: Departure) -> bool {
    use Departure::*;
    let is_label = |it| matches!(it, Labels(..) | ClientLabel(_) | ServerLabel(_));
    let is_hpke = |it| matches!(it, Kdf(_) | Aead(_) | Info(_) | ExportLength(_));
    match (left, right) {
        (PlainSecret, other) | (other, PlainSecret) => is_hpke(other),
        _ => discriminant(&left) == discriminant(&right) || is_label(left) && is_label(right),
    }
}

/// Up to three changes at once, likeliest first. One alone may not get the handshake any further.
pub(crate) fn profile_changes(
    flow: Flow,
    reading: &Reading,
    seen: &Observation,
) -> Vec<Vec<Departure>> {
    let observed = symptom(seen);
    let mut suspects = suspects(flow);
    suspects.retain(|suspect| reading.clone().with(suspect.departure) != *reading);
    for suspect in &mut suspects {
        if observed != Symptom::Unclear && suspect.symptom != observed {
            suspect.cost += UNLIKELY;
        }
    }

    let mut sets: Vec<(usize, Vec<Departure>)> = vec![(0, Vec::new())];
    for suspect in suspects {
        let fits = |set: &[Departure]| {
            set.len() < 3 && !set.iter().any(|it| overlap(*it, suspect.departure))
        };
        let larger = sets.iter().filter(|(_, set)| fits(set)).map(|(cost, set)| {
            let cost = cost + suspect.cost + set.len();
            (cost, [set.as_slice(), &[suspect.departure]].concat())
        });
        sets.extend(
            larger
                .filter(|set| set.0 <= FAR_FETCHED)
                .collect::<Vec<_>>(),
        );
    }
    if seen.ending == Ending::Alert(description(&Alert::UnexpectedMessage)) {
        let cost = |code| if code < 64 { LIKELY + 1 } else { UNLIKELY };
        sets.extend((25..=253).map(|code| (cost(code), vec![Departure::MessageType(code)])));
    }
    sets.sort_by_key(|(cost, set)| (*cost, set.len()));
    sets.into_iter().skip(1).map(|(_, set)| set).collect()
}

pub(crate) fn symptom(seen: &Observation) -> Symptom {
    match seen.ending {
        Ending::MessageRefused(Alert::DecryptError) => Symptom::BadFinished,
        Ending::Alert(code) if code == description(&Alert::DecryptError) => Symptom::BadFinished,
        Ending::Alert(code) if code == description(&Alert::BadRecordMac) => Symptom::BadRecord,
        Ending::Unreadable(_) => Symptom::BadRecord,
        _ => Symptom::Unclear,
    }
}
