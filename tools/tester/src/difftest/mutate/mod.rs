//! What a hostile network or peer does. Changes are made to the plaintext, and then encrypted
//! under the right key, so that they reach the state machine.

mod forgery;
mod framing;
mod message;

use kemtls_oracle::record::{ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, MAX_CONTENT};
use kemtls_oracle::{Outgoing, Profile, TrafficKey};
use serde::{Deserialize, Serialize};

pub use self::forgery::Forgery;
use self::framing::Damage;
pub use self::framing::{Item, Sealer};
use self::message::FieldEdit;
use crate::difftest::dice::Dice;
use crate::difftest::protocol::Hex;
use crate::role::Role;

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
    /// In every message that has the field, in this turn and in the sender's later ones.
    Everywhere(FieldEdit),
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

impl Change {
    /// Just inside or just outside a rule of the record layer.
    fn near_a_record_rule(dice: &mut Dice) -> Self {
        let data = |payload: &[u8], copies| {
            Self::InsertBefore(Extra {
                content_type: APPLICATION_DATA,
                payload: Hex::of(payload),
                protected: true,
                copies,
            })
        };
        dice.pick(&[
            Self::PadTo(16_385),
            Self::PadTo(16_386),
            data(b"data", 1),
            data(&[], 32),
            data(&[], 33),
        ])
    }
}

impl Edit {
    pub fn draw(dice: &mut Dice) -> Self {
        if dice.one_in(4) {
            let (turn, edit) = FieldEdit::draw_aimed(dice);
            return Self {
                turn,
                item: 0,
                change: Change::Everywhere(edit),
            };
        }
        if dice.one_in(12) {
            return Self {
                turn: dice.pick(&[1, 2, 8]),
                item: dice.pick(&[2, 3]),
                change: Change::near_a_record_rule(dice),
            };
        }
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

    pub fn acts_in(&self, turn: usize) -> bool {
        match self.change {
            Change::Everywhere(_) => {
                turn >= self.turn && Role::of_turn(turn) == Role::of_turn(self.turn)
            }
            _ => turn == self.turn,
        }
    }

    /// For the coverage report.
    pub fn kind(&self) -> &'static str {
        match self.change {
            Change::Field(_)
            | Change::Everywhere(_)
            | Change::Overwrite { .. }
            | Change::ContentType(_) => "mutated plaintext",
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
            Change::Everywhere(edit) => {
                let messages = flight
                    .iter_mut()
                    .map(|item| &mut item.outgoing)
                    .filter(|sent| sent.content_type == HANDSHAKE);
                messages
                    .for_each(|message| message.payload = edit.apply(profile, &message.payload));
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
