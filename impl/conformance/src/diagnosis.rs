//! Finds the reading of the drafts under which a failed honest handshake works.
//!
//! The search climbs: it keeps any change that takes the handshake further, and goes on from there.
//! A reading is reported as a match only if a whole handshake with the peer completed under it.

use std::mem::{discriminant, replace};
use std::time::Instant;

use kemtls_oracle::profile::validate;
use kemtls_oracle::spec::alert::description;
use kemtls_oracle::spec::extension::Body;
use kemtls_oracle::spec::profile::Hash;
use kemtls_oracle::{Alert, Profile};

use crate::case::Flow;
use crate::conversation::{Pace, converse};
use crate::observation::{Ending, Observation};
use crate::peer::{Meeting, Playback};
use crate::reading::{Departure, Quirk, Reading};
use crate::scenario::{Credentials, Script};
use crate::traits::stored_key_type;

/// What a departure looks like at first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symptom {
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
    use self::Quirk::*;
    let mut all = Vec::new();
    let mut add = |symptom, cost, departures: &[Departure]| {
        all.extend(departures.iter().map(|&departure| Suspect { departure, symptom, cost }));
    };
    let quirks = |quirks: &[self::Quirk]| quirks.iter().map(|it| Quirk(*it)).collect::<Vec<_>>();

    add(Unclear, LIKELY, &[MessageType(48), MessageType(30)]);
    for (client, server) in LABELS {
        add(BadFinished, LIKELY, &[Labels(server, client), Labels(client, server)]);
        add(BadFinished, UNLIKELY, &[ClientLabel(client), ServerLabel(server)]);
        add(BadFinished, UNLIKELY, &[ClientLabel(server), ServerLabel(client)]);
    }
    add(BadFinished, LIKELY, &quirks(&[FinishedFromTraffic, FinishedSkipsFinished]));
    add(BadFinished, UNLIKELY, &quirks(&[FinishedFromPreviousSecret, FinishedSkipsEncapsulation]));
    add(BadFinished, LIKELY, &quirks(&[NoSSc]));

    add(BadRecord, LIKELY, &[PlainSecret, Aead(1), Aead(2), Aead(3), Aead(0xffff)]);
    add(BadRecord, LIKELY, &[Kdf(Hash::Sha384), Kdf(Hash::Sha512), Kdf(Hash::Sha256)]);
    add(BadRecord, LIKELY, &[ExportLength(48), ExportLength(64), ExportLength(32)]);
    add(BadRecord, UNLIKELY, &[Info(""), Info("auth-kem"), Info("tls13 authkem"), Info("tls13 auth-kem")]);
    add(BadRecord, LIKELY, &quirks(&[NoSSs, ContextsSwapped, TrafficEndsAtFirstFinished]));
    add(BadRecord, UNLIKELY, &quirks(&[
        NoSSe, EmptyContext, ContextInInfo, HelloNotHashed, CertificateNotHashed, RequestNotHashed,
        EncapsulationNotHashed, TrafficRolesSwapped, TrafficEndsBeforeFinished, ClientLabelsOnly,
    ]));
    if flow.retries() {
        add(BadRecord, LIKELY, &quirks(&[RetryNotHashed]));
    }
    if flow.uses_stored_key() {
        add(Unclear, LIKELY, &[Acknowledgement(b"1"), Acknowledgement(b""), Acknowledgement(&[1])]);
        add(Unclear, UNLIKELY, &[Acknowledgement(&[0]), Acknowledgement(&[1, 1])]);
        add(Unclear, LIKELY, &[EarlyDataInServerHello(true), EarlyDataInServerHello(false)]);
        add(Unclear, LIKELY, &quirks(&[FingerprintOfBareKey]));
        add(BadRecord, LIKELY, &quirks(&[EarlyCertificateUnderEarlyTraffic, EarlyCertificateNotHashed]));
    } else {
        add(BadRecord, LIKELY, &quirks(&[AuthenticatedEndsAtCertificate]));
        add(BadRecord, UNLIKELY, &quirks(&[AuthenticatedEndsAtServerHello, AuthenticatedRolesSwapped]));
    }
    all
}

/// What the peer's own messages give away.
fn clues(ours: &Credentials, seen: &Observation) -> Vec<Vec<Departure>> {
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
        (Quirk(left), Quirk(right)) => left == right,
        (PlainSecret, other) | (other, PlainSecret) => is_hpke(other),
        _ => discriminant(&left) == discriminant(&right) || is_label(left) && is_label(right),
    }
}

/// Up to three changes at once, likeliest first. One alone may not get the handshake any further.
fn candidates(flow: Flow, reading: &Reading, seen: &Observation) -> Vec<Vec<Departure>> {
    let observed = symptom(seen);
    let mut suspects = suspects(flow);
    suspects.retain(|suspect| reading.clone().with(suspect.departure) != *reading);
    // One quirk can mimic another for a flight or two, so there has to be a way back.
    let replacements = suspects
        .iter()
        .filter_map(|suspect| match suspect.departure {
            Departure::Quirk(quirk) if !reading.quirks.is_empty() => {
                Some(Departure::OnlyQuirk(quirk))
            }
            _ => None,
        });
    let replacements: Vec<_> = replacements.map(|it| (UNLIKELY, vec![it])).collect();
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
    sets.extend(replacements);
    sets.sort_by_key(|(cost, set)| (*cost, set.len()));
    sets.into_iter().skip(1).map(|(_, set)| set).collect()
}

fn symptom(seen: &Observation) -> Symptom {
    match seen.ending {
        Ending::MessageRefused(Alert::DecryptError) => Symptom::BadFinished,
        Ending::Alert(code) if code == description(&Alert::DecryptError) => Symptom::BadFinished,
        Ending::Alert(code) if code == description(&Alert::BadRecordMac) => Symptom::BadRecord,
        Ending::Unreadable(_) => Symptom::BadRecord,
        _ => Symptom::Unclear,
    }
}

/// Whether a change took the handshake further. The checks on one flight fail in the order of
/// [`Symptom`].
fn is_further(flow: Flow, change: &[Departure], before: &Observation, after: &Observation) -> bool {
    let progress = |seen: &Observation| {
        let refused = usize::from(matches!(seen.ending, Ending::MessageRefused(_)));
        let session = seen.session.as_ref();
        let on_track = session.is_some_and(|it| it.stored_key_accepted == flow.uses_stored_key());
        (on_track, 2 * seen.messages.len() - refused)
    };
    // Any wrong key gives a bad record, so that is no gain if the change was to a key.
    let changes_no_key = change.iter().all(|departure| {
        use Departure::*;
        matches!(
            departure,
            MessageType(_)
                | StoredKeyType(_)
                | EarlyAuthType(_)
                | Acknowledgement(_)
                | EarlyDataInServerHello(_)
        )
    });
    let is_telling = changes_no_key || symptom(before) == Symptom::BadRecord;
    progress(after) > progress(before)
        || progress(after) == progress(before) && symptom(after) > symptom(before) && is_telling
}

pub(crate) struct Diagnosis {
    pub reading: Reading,
    /// The handshake completed under the reading. Otherwise it only got further.
    pub is_complete: bool,
}

impl Diagnosis {
    pub fn describe(&self, base: &Profile) -> String {
        let differences = self.reading.differences(base).join("; ");
        match self.is_complete {
            true => format!("The handshake completes if {differences}"),
            false => format!("The handshake gets further, but not through, if {differences}"),
        }
    }
}

pub(crate) struct Search<'a> {
    pub ours: &'a Credentials,
    pub flow: Flow,
    pub script: &'a Script,
    pub pace: Pace,
    pub deadline: Instant,
    /// Several changes at once, and not only one after another.
    pub tries_combinations: bool,
    pub meet: &'a dyn Fn(&Script) -> Meeting,
    pub works: &'a dyn Fn(&Script, &Observation) -> bool,
}

impl Search<'_> {
    pub fn run(&self, failed: Meeting) -> Option<Diagnosis> {
        let mut best = failed;
        let mut path: Vec<Departure> = Vec::new();
        let is_complete = loop {
            match self.step(&path, &best) {
                Some((departures, meeting, works)) => {
                    path.extend(departures);
                    best = meeting;
                    if works {
                        break true;
                    }
                }
                None => break false,
            }
        };
        if is_complete {
            self.drop_needless(&mut path);
        }
        let reading = self.reading(&path);
        (reading != self.script.reading).then_some(Diagnosis {
            reading,
            is_complete,
        })
    }

    fn reading(&self, path: &[Departure]) -> Reading {
        let base = self.script.reading.clone();
        path.iter().copied().fold(base, Reading::with)
    }

    /// The first change that gets further than `best`, and whether it gets through.
    fn step(&self, path: &[Departure], best: &Meeting) -> Option<(Vec<Departure>, Meeting, bool)> {
        let seen = &best.seen;
        let mut changes = candidates(self.flow, &self.reading(path), seen);
        changes.retain(|change| self.tries_combinations || change.len() == 1);
        for change in clues(self.ours, seen).into_iter().chain(changes) {
            let reading = self.reading(&[path, &change].concat());
            if validate(&reading.profile).is_err() {
                continue;
            }
            if Instant::now() > self.deadline {
                return None;
            }
            let mut script = self.script.under(reading);
            let is_further = |after: &Observation| is_further(self.flow, &change, seen, after);

            // The peer need not be asked again about bytes that it has answered.
            let mut playback = Playback::new(&best.record);
            let fresh_coins = replace(&mut script.coins, best.coins);
            let replayed = converse(&script, &mut playback, self.pace);
            script.coins = fresh_coins;
            if !playback.ran_out && !is_further(&replayed) {
                continue;
            }
            let meeting = (self.meet)(&script);
            if matches!(meeting.seen.ending, Ending::Unreachable(_)) {
                return None;
            }
            let works = (self.works)(&script, &meeting.seen);
            if works || is_further(&meeting.seen) {
                return Some((change, meeting, works));
            }
        }
        None
    }

    /// A peer that fails now and then must not be blamed for whatever was being tried at the time.
    fn drop_needless(&self, path: &mut Vec<Departure>) {
        for index in (0..path.len()).rev() {
            let without = [&path[..index], &path[index + 1..]].concat();
            let script = self.script.under(self.reading(&without));
            if (self.works)(&script, &(self.meet)(&script).seen) {
                *path = without;
            }
        }
    }
}
