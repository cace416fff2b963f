//! Turns the tester's flights into records, and tampers with those.

use kemtls_oracle::record::{APPLICATION_DATA, HANDSHAKE, HEADER, plaintext};
use kemtls_oracle::spec::message::{FINISHED, KEY_UPDATE};
use kemtls_oracle::{Bytes, Endpoint, Epoch, MAX_EMPTY_RECORDS, Outgoing, SecretName, TrafficKey};

use crate::conformance::case::Target;
use crate::conformance::deviant::Deviant;
use crate::conformance::scenario::{CANARY, EARLY_DATA, Script};
use crate::conformance::tamper::{Extra, Key, Record, Tamper, Wire};

/// How many of a record's first bytes [`Wire::Dribble`] sends alone.
const DRIBBLED: usize = 7;

pub(crate) struct Sealer {
    target: Target,
    /// Until it is used.
    tamper: Option<Wire>,
    encapsulation_type: u8,
    /// How many bytes of the next handshake message have been sent ahead of it.
    sent_ahead: usize,
}

type Driver<'a> = Endpoint<Deviant<'a>>;

fn with_payload(like: &Outgoing, payload: &[u8]) -> Outgoing {
    Outgoing {
        payload: payload.to_vec(),
        ..like.clone()
    }
}

impl Sealer {
    pub fn new(script: &Script) -> Sealer {
        Sealer {
            target: script.target,
            tamper: match script.tamper {
                Tamper::Wire(wire) => Some(wire),
                _ => None,
            },
            encapsulation_type: script.reading.profile.kem_encapsulation_type,
            sent_ahead: 0,
        }
    }

    /// All that the driver has queued, in pieces that go into TCP segments of their own.
    pub fn flush(&mut self, driver: &mut Driver) -> Vec<Vec<u8>> {
        let forged = driver.crypto().forger().forged.clone().unwrap_or_default();
        let forged_whole = forged.concat();
        let mut flight = Vec::new();
        let mut target = None;
        for item in driver.take_outgoing() {
            let is_forged = item.content_type == HANDSHAKE && item.payload == forged_whole;
            let is_target = match self.target {
                Target::Data => item.payload == CANARY,
                Target::ZeroRtt => item.payload == EARLY_DATA,
                _ => is_forged,
            };
            target = target.or(is_target.then_some(flight.len()));
            match is_forged {
                true => flight.extend(forged.iter().map(|part| with_payload(&item, part))),
                false => flight.push(item),
            }
        }

        let mut segments = vec![Vec::new()];
        let mut rest = &mut flight[..];
        if let Some((at, tamper)) = target.zip(self.tamper) {
            let (before, from_target) = rest.split_at_mut(at);
            segments[0] = self.seal_all(driver, before);
            rest = from_target;
            if let Some(mut records) = self.tamper_with(driver, tamper, rest) {
                self.tamper = None;
                driver.crypto().forger().fired = true;
                if matches!(tamper, Wire::Dribble) {
                    segments.extend(records.drain(..DRIBBLED).map(|byte| vec![byte]));
                    segments.push(Vec::new());
                }
                append(&mut segments, records);
                rest = &mut rest[1..];
            }
        }
        append(&mut segments, self.seal_all(driver, rest));
        segments.retain(|segment| !segment.is_empty());
        segments
    }

    /// Leaves out the messages that a tamper has emptied.
    fn seal_all(&mut self, driver: &mut Driver, items: &mut [Outgoing]) -> Vec<u8> {
        let mut records = Vec::new();
        for item in items {
            if item.content_type == HANDSHAKE {
                let ahead = std::mem::take(&mut self.sent_ahead);
                item.payload.drain(..ahead.min(item.payload.len()));
            }
            if !item.payload.is_empty() {
                records.extend(driver.seal(item));
            }
        }
        records
    }

    /// The records that stand for the first of `items`. `None` if the tamper cannot apply.
    fn tamper_with(
        &mut self,
        driver: &mut Driver,
        tamper: Wire,
        items: &mut [Outgoing],
    ) -> Option<Vec<u8>> {
        let (item, later) = items.split_first_mut()?;
        let mut messages = (later.iter_mut()).filter(|next| next.content_type == HANDSHAKE);
        let records = match tamper {
            Wire::Repeat => vec![driver.seal(item), driver.seal(item)],
            Wire::RepeatUnderNextKey => {
                let again = with_payload(messages.next()?, &item.payload);
                vec![driver.seal(item), driver.seal(&again)]
            }
            Wire::Swap => {
                std::mem::swap(&mut item.payload, &mut messages.next()?.payload);
                vec![driver.seal(item)]
            }
            Wire::Under(key) => {
                item.key = other_key(driver, key, item.key.as_ref()?)?;
                vec![driver.seal(item)]
            }
            Wire::Fragments(first, others) => {
                let (head, tail) = item.payload.split_at_checked(first)?;
                let parts = std::iter::once(head).chain(tail.chunks(others));
                (parts.map(|part| driver.seal(&with_payload(item, part)))).collect()
            }
            Wire::Coalesce => {
                for next in messages.take_while(|next| next.key == item.key) {
                    item.payload.append(&mut next.payload);
                }
                vec![driver.seal(item)]
            }
            Wire::Behind(record) => vec![made_up(driver, record, item), driver.seal(item)],
            Wire::BehindEmptyRecords => {
                let empty = with_payload(item, &[]);
                let flood = std::iter::repeat_n(&empty, MAX_EMPTY_RECORDS + 1);
                flood.chain([&*item]).map(|it| driver.seal(it)).collect()
            }
            Wire::Around(record) => {
                let (head, tail) = item.payload.split_at(item.payload.len() / 2);
                vec![
                    driver.seal(&with_payload(item, head)),
                    made_up(driver, record, item),
                    driver.seal(&with_payload(item, tail)),
                ]
            }
            Wire::SpanKeyChange(length) => {
                let next = match messages.next() {
                    Some(next) => next.payload.clone(),
                    None => self.start_of_next_flight(driver),
                };
                self.sent_ahead = length.min(next.len());
                item.payload.extend(&next[..self.sent_ahead]);
                vec![driver.seal(item)]
            }
            Wire::Padding(padding) => vec![driver.seal_padded(item, padding)],
            Wire::PadTo(length) => {
                vec![driver.seal_padded(item, length.checked_sub(item.payload.len() + 1)?)]
            }
            Wire::Ciphertext(change) => {
                let body = change.applied_to(&driver.seal_padded(item, 0)[HEADER..]);
                vec![plaintext(APPLICATION_DATA, &body)]
            }
            Wire::RecordVersion(version) => {
                let mut record = driver.seal(item);
                record[1..3].copy_from_slice(&version.to_be_bytes());
                vec![record]
            }
            Wire::SkipSequenceNumber => {
                driver.seal(item);
                vec![driver.seal(item)]
            }
            Wire::ReplayRecord => {
                let record = made_up(driver, Record::Filler(1), item);
                vec![record.clone(), record, driver.seal(item)]
            }
            Wire::Dribble => vec![driver.seal(item)],
        };
        Some(records.concat())
    }

    /// As much of our next message as is known before the peer has answered.
    fn start_of_next_flight(&self, driver: &Driver) -> Vec<u8> {
        match self.target {
            Target::ClientHello => vec![self.encapsulation_type],
            Target::Finished => driver.crypto().forger().extra(Extra::KeyUpdate),
            Target::KeyUpdate => vec![KEY_UPDATE],
            _ => vec![FINISHED],
        }
    }
}

fn append(segments: &mut [Vec<u8>], records: Vec<u8>) {
    if let Some(last) = segments.last_mut() {
        last.extend(records);
    }
}

/// `None` if the driver has no such key.
fn other_key(driver: &Driver, key: Key, own: &TrafficKey) -> Option<Option<TrafficKey>> {
    let secret = match key {
        Key::Plaintext => return Some(None),
        Key::Traffic(label) => driver.secret(SecretName::Derived(label))?.clone(),
        Key::Unknown => Bytes::zeros(own.secret.len()),
    };
    Some(Some(TrafficKey {
        epoch: Epoch::Handshake,
        suite: own.suite,
        secret,
    }))
}

fn made_up(driver: &mut Driver, record: Record, beside: &Outgoing) -> Vec<u8> {
    let (content_type, payload) = match record {
        Record::Plain(content_type, content) => return plaintext(content_type, content),
        Record::Noise(length) => return plaintext(APPLICATION_DATA, &vec![0xa5; length]),
        Record::Message(extra) => (HANDSHAKE, driver.crypto().forger().extra(extra)),
        Record::Canary => (APPLICATION_DATA, CANARY.to_vec()),

        Record::Filler(length) => (APPLICATION_DATA, vec![b'.'; length]),
        Record::Protected(content_type, content) => (content_type, content.to_vec()),
    };
    let key = beside.key.clone();
    let record = Outgoing {
        content_type,
        key,
        payload,
    };
    driver.seal_padded(&record, 0)
}
