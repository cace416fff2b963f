//! What a hostile network or peer does. Changes are made to the plaintext, and then encrypted
//! under the right key, so that they reach the state machine.

pub mod fields;
mod message;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use kemtls_oracle::record::{
    self, ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, MAX_CONTENT,
};
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::{Bytes, Hooks, Outgoing, Profile, TrafficKey};
use serde::{Deserialize, Serialize};

use self::message::{FieldEdit, flip_bit};
use crate::case::dice::Dice;
use crate::protocol::{Hex, Role};

/// A change to a flight, of which its sender knows nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub turn: usize,
    /// Which of the flight's messages, alerts and writes. It wraps around.
    item: u8,
    change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Field(FieldEdit),
    /// Overwrites raw bytes, lengths included.
    Overwrite {
        offset: u16,
        bytes: Hex,
    },
    Drop,
    Repeat,
    SwapWithNext,
    /// Both in one record, even across a key change.
    JoinWithNext,
    /// Ends the flight this many bytes early.
    Truncate(u16),
    Fragment(u8),
    /// Splits it after two bytes, and puts a record between the halves.
    Interrupt(Extra),
    InsertBefore(Extra),
    InsertAfter(Extra),
    /// Pads the plaintext to this size.
    PadTo(u16),
    ContentType(u8),
    /// Uses none of the sender's keys if 0, or else one of them.
    OtherKey(u8),
    /// Flips a bit of the finished record, counting from its end.
    Corrupt(u16),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Extra {
    content_type: u8,
    payload: Hex,
    protected: bool,
    copies: u8,
}

impl Extra {
    fn draw(dice: &mut Dice) -> Self {
        let (content_type, payload) = dice.pick::<(u8, &[u8])>(&[
            (CHANGE_CIPHER_SPEC, &[1]),
            (CHANGE_CIPHER_SPEC, &[1]),
            (CHANGE_CIPHER_SPEC, &[2]),
            (APPLICATION_DATA, &[]),
            (APPLICATION_DATA, b"data"),
            (APPLICATION_DATA, b"data"),
            (ALERT, &[1, 0]),
            (ALERT, &[1, 90]),
            (ALERT, &[2, 40]),
            (ALERT, &[2, 40, 0]),
            (ALERT, &[]),
            (HANDSHAKE, &[]),
            (HANDSHAKE, &[24, 0, 0, 1, 1]),
            (HANDSHAKE, &[24, 0, 0, 1, 2]),
            (HANDSHAKE, &[5, 0, 0, 0]),
            (HANDSHAKE, &[11, 0, 0, 4, 0, 0, 0, 0]),
            (
                HANDSHAKE,
                &[13, 0, 0, 11, 0, 0, 8, 0, 13, 0, 4, 0, 2, 0xfe, 0x41],
            ),
            (HANDSHAKE, &[15, 0, 0, 4, 8, 7, 0, 0]),
            (
                HANDSHAKE,
                &[4, 0, 0, 14, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 1, 7, 0, 0],
            ),
            (HANDSHAKE, &[11, 2, 0, 1]),
        ]);
        let protected = (content_type == CHANGE_CIPHER_SPEC) == dice.one_in(6);
        Self {
            content_type,
            payload: Hex::of(payload),
            protected,
            copies: dice.pick(&[1, 1, 1, 2, 32, 33]),
        }
    }

    fn records(&self, key: &Option<TrafficKey>) -> Vec<Item> {
        let key = key.clone().filter(|_| self.protected);
        let outgoing = Outgoing {
            content_type: self.content_type,
            key,
            payload: self.payload.to_vec(),
        };
        vec![outgoing.into(); self.copies.into()]
    }
}

impl Edit {
    pub fn draw(dice: &mut Dice) -> Self {
        let turn = dice.pick(&[0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 8, 9]);
        let change = match dice.below(28) {
            0..11 => Change::Field(FieldEdit::draw(dice)),
            11 => {
                let length = dice.pick(&[1, 1, 2, 4, 16, 64]);
                Change::Overwrite {
                    offset: dice.word() % dice.pick(&[8, 128, u16::MAX]),
                    bytes: Hex::of(&dice.bytes(length)),
                }
            }
            12 => Change::Drop,
            13 => Change::Repeat,
            14 => Change::SwapWithNext,
            15 | 16 => Change::JoinWithNext,
            17 => Change::Truncate(dice.word()),
            18 => Change::Fragment(dice.pick(&[1, 3, 200])),
            19 => Change::Interrupt(Extra::draw(dice)),
            20 | 21 => Change::InsertBefore(Extra::draw(dice)),
            22 | 23 => Change::InsertAfter(Extra::draw(dice)),
            24 => Change::PadTo(dice.pick(&[2048, 16_385, 16_386, 16_625])),
            25 => Change::ContentType(dice.pick(&[0, 20, 21, 22, 23, 24])),
            26 => Change::OtherKey(dice.pick(&[0, 0, 1, 2, 3])),
            _ => Change::Corrupt(dice.word()),
        };
        Self {
            turn,
            item: dice.byte(),
            change,
        }
    }

    /// For the coverage report.
    pub fn kind(&self) -> &'static str {
        match self.change {
            Change::Field(_) | Change::Overwrite { .. } | Change::ContentType(_) => {
                "mutated plaintext"
            }
            Change::Corrupt(_) | Change::OtherKey(_) => "mutated record",
            Change::Drop | Change::Repeat | Change::SwapWithNext => "reordered",
            Change::Interrupt(_) | Change::InsertBefore(_) | Change::InsertAfter(_) => "inserted",
            Change::JoinWithNext | Change::Fragment(_) | Change::PadTo(_) => "reframed",
            Change::Truncate(_) => "truncated",
        }
    }

    /// `keys` are all that the sender has written with.
    pub fn apply(&self, profile: &Profile, keys: &[TrafficKey], flight: &mut Vec<Item>) {
        let at = usize::from(self.item) % flight.len().max(1);
        let has_next = at + 1 < flight.len();
        let Some(item) = flight.get_mut(at) else {
            if let Change::InsertBefore(extra) | Change::InsertAfter(extra) = &self.change {
                *flight = extra.records(&keys.last().cloned());
            }
            return;
        };
        let Outgoing {
            content_type,
            key,
            payload,
        } = &mut item.outgoing;
        match &self.change {
            Change::Field(edit) if *content_type == HANDSHAKE => {
                *payload = edit.apply(profile, payload)
            }
            Change::Overwrite { offset, bytes } => {
                let start = usize::from(*offset) % payload.len().max(1);
                payload[start..]
                    .iter_mut()
                    .zip(bytes.iter())
                    .for_each(|(old, new)| *old = *new);
            }
            Change::Drop => _ = flight.remove(at),
            Change::Repeat => flight.insert(at, flight[at].clone()),
            Change::SwapWithNext if has_next => flight.swap(at, at + 1),
            Change::JoinWithNext if has_next => {
                let next = flight.remove(at + 1);
                flight[at].outgoing.payload.extend(next.outgoing.payload);
            }
            Change::Truncate(count) => {
                item.damage = Some(Damage::Cut(*count));
                flight.truncate(at + 1);
            }
            // Only the start is shredded: the rest would cost time and show nothing new.
            Change::Fragment(size) => {
                let pieces = item.split((1..=40).map(|count| count * usize::from(*size).max(1)));
                flight.splice(at..=at, pieces);
            }
            Change::Interrupt(extra) => {
                let (between, mut pieces) = (extra.records(key), item.split([2]));
                pieces.splice(1..1, between);
                flight.splice(at..=at, pieces);
            }
            Change::InsertBefore(extra) => {
                let records = extra.records(key);
                flight.splice(at..at, records);
            }
            Change::InsertAfter(extra) => {
                let records = extra.records(key);
                flight.splice(at + 1..at + 1, records);
            }
            Change::PadTo(size) => item.pad_to = usize::from(*size).min(2 * MAX_CONTENT),
            Change::ContentType(other) => *content_type = *other,
            Change::OtherKey(0) => *key = None,
            Change::OtherKey(which) => {
                *key = keys.get(usize::from(*which) % keys.len().max(1)).cloned()
            }
            Change::Corrupt(bit) => item.damage = Some(Damage::Flip(*bit)),
            Change::Field(_) | Change::SwapWithNext | Change::JoinWithNext => {}
        }
    }
}

/// Something to send, and how to frame it.
#[derive(Clone)]
pub struct Item {
    outgoing: Outgoing,
    pad_to: usize,
    damage: Option<Damage>,
}

#[derive(Clone, Copy)]
enum Damage {
    Flip(u16),
    Cut(u16),
}

impl From<Outgoing> for Item {
    fn from(outgoing: Outgoing) -> Self {
        Self {
            outgoing,
            pad_to: 0,
            damage: None,
        }
    }
}

impl Item {
    fn split(&self, cuts: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let Outgoing {
            content_type,
            key,
            payload,
        } = &self.outgoing;
        let ends = cuts
            .into_iter()
            .take_while(|&cut| cut < payload.len())
            .chain([payload.len()]);
        let mut start = 0;
        ends.map(|end| payload[std::mem::replace(&mut start, end)..end].to_vec())
            .map(|payload| {
                Outgoing {
                    content_type: *content_type,
                    key: key.clone(),
                    payload,
                }
                .into()
            })
            .collect()
    }
}

/// Turns items into records, with the next sequence number of each key.
#[derive(Clone, Default)]
pub struct Sealer(HashMap<Vec<u8>, u64>);

impl Sealer {
    pub fn seal(&mut self, item: &Item) -> Vec<u8> {
        let Outgoing {
            content_type,
            key,
            payload,
        } = &item.outgoing;
        let mut wire = Vec::new();
        for content in payload
            .chunks(MAX_CONTENT)
            .chain(payload.is_empty().then_some(&[][..]))
        {
            wire.extend(match key {
                None => record::plaintext(*content_type, content),
                Some(key) => {
                    let next = self.0.entry(key.secret.to_vec()).or_default();
                    *next += 1;
                    record::seal(
                        key,
                        *next - 1,
                        *content_type,
                        content,
                        item.pad_to.saturating_sub(content.len() + 1),
                    )
                }
            });
        }
        match item.damage {
            Some(Damage::Flip(bit)) => flip_bit(&mut wire, bit),
            Some(Damage::Cut(count)) => {
                wire.truncate(wire.len() - 1 - usize::from(count) % wire.len())
            }
            None => {}
        }
        wire
    }
}

/// A change that the sender makes itself. It enters the sender's transcript too, so the handshake
/// can go on to its end if the receiver tolerates it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forgery {
    pub by: Role,
    /// Which of the sender's handshake messages, from 0.
    message: usize,
    edit: FieldEdit,
}

impl Forgery {
    pub fn draw(dice: &mut Dice) -> Self {
        Self {
            by: dice.pick(&Role::BOTH),
            message: dice.pick(&[0, 0, 0, 1, 1, 2, 3]),
            edit: FieldEdit::draw(dice),
        }
    }

    pub fn hooks(&self, profile: &Profile) -> impl Hooks + use<> {
        Forger {
            forgery: self.clone(),
            profile: profile.clone(),
            sent: AtomicUsize::new(0),
        }
    }
}

struct Forger {
    forgery: Forgery,
    profile: Profile,
    sent: AtomicUsize,
}

impl Hooks for Forger {
    fn message(&self, message: &Message<Bytes>, encoded: Bytes) -> Bytes {
        if matches!(message, Message::MessageHash(_))
            || self.sent.fetch_add(1, Ordering::Relaxed) != self.forgery.message
        {
            return encoded;
        }
        self.forgery.edit.apply(&self.profile, &encoded).into()
    }
}
