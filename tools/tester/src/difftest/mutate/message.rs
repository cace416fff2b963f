//! Draws a change, and the field of a handshake message that it is made to.

use kemtls_oracle::Profile;
use kemtls_oracle::fields::Field;
use kemtls_oracle::spec::message::retry_random;
use serde::{Deserialize, Serialize};

use crate::difftest::dice::Dice;
use crate::difftest::protocol::Hex;
use crate::mutator::{Change, Extension};

/// Versions, groups, suites, schemes, extension types and GREASE.
const CODES: [u16; 24] = [
    0x0a0a, 0x0000, 0x0300, 0x0301, 0x0303, 0x0304, 0x001d, 0x0017, 0x0200, 0x0201, 0x0202, 0x11ec,
    0x1301, 0x1302, 0x1303, 0x1304, 0xfe01, 0xfe40, 0xfe41, 0x0807, 0x002a, 0x002c, 0x0033, 0x0029,
];
/// Handshake types and small flags.
const BYTES: [u8; 14] = [0, 1, 2, 3, 4, 5, 8, 11, 13, 15, 20, 24, 30, 254];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldEdit {
    /// Restricts the change to fields of this name.
    name: Option<String>,
    /// Counts through the fields that the change applies to, and wraps around.
    field: u16,
    change: Change<Hex>,
}

impl FieldEdit {
    pub fn draw(dice: &mut Dice) -> Self {
        let change = match dice.below(16) {
            0 | 1 => Change::Remove,
            2 => Change::Repeat,
            3 => dice.pick(&[Change::MoveToFront, Change::Repeat]),
            4 => Change::Empty,
            5 => Change::Shorten,
            6 | 7 => Change::Append(Hex::of(dice.pick(&[
                &[0][..],
                &[1],
                &[0, 0],
                &[0x0a, 0x0a],
            ]))),
            8 => Change::Fill(dice.pick(&[0, 0xff])),
            9 | 10 => Change::FlipBit(dice.word() % dice.pick(&[8, u16::MAX])),
            11 | 12 => Change::Set(match dice.below(8) {
                0..5 => Hex::of(&dice.pick(&CODES).to_be_bytes()),
                5 | 6 => Hex::of(&[dice.pick(&BYTES)]),
                _ => Hex(retry_random()),
            }),
            _ => draw_extension(dice),
        };
        Self {
            name: None,
            field: dice.word(),
            change,
        }
    }

    /// A change that one particular check must catch, and that chance would seldom find. Returns
    /// it with the first turn in which it makes sense.
    pub fn draw_aimed(dice: &mut Dice) -> (usize, Self) {
        use Change::*;
        let (either, flip) = (dice.below(2), FlipBit(dice.word()));
        let (turn, name, change) = match dice.below(16) {
            0 | 1 => (either, "verify_data", flip),
            2 | 3 => (
                either + dice.pick(&[0, 2]),
                "context",
                Append(Hex::of(&[7])),
            ),
            4 => (
                either,
                "encapsulation",
                dice.pick(&[flip, Shorten, Fill(0)]),
            ),
            5 => (either, "encapsulation", Repeat),
            6 => (
                either,
                "key_exchange",
                dice.pick(&[Shorten, Fill(0), Fill(0xff)]),
            ),
            7 => (either, "stored_auth_key", Remove),
            8 => (
                either,
                dice.pick(&["supported_versions", "key_share"]),
                dice.pick(&[Repeat, Remove]),
            ),
            9 => (either, dice.pick(&["early_auth", "early_data"]), Remove),
            10 => (
                0,
                dice.pick(&["fingerprint", "ciphertext"]),
                dice.pick(&[flip, Shorten]),
            ),
            11 => (1, "legacy_session_id_echo", Append(Hex::of(&[7]))),
            12 => (
                dice.pick(&[1, 3]),
                "cipher_suite",
                Set(Hex::of(&[0x13, dice.pick(&[1, 2, 3, 4])])),
            ),
            13 => (2, "cookie", dice.pick(&[flip, Remove])),
            _ => (
                2,
                dice.pick(&["random", "random", "legacy_session_id", "ciphertext"]),
                flip,
            ),
        };
        (
            turn,
            Self {
                name: Some(name.into()),
                field: 0,
                change,
            },
        )
    }

    pub fn apply(&self, profile: &Profile, message: &[u8]) -> Vec<u8> {
        let mut tree = Field::parse(profile, message);
        let mut routes = tree.routes();
        routes.retain(|route| {
            let field = tree.at(route);
            self.name.as_ref().is_none_or(|name| name == field.name) && suits(&self.change, field)
        });
        if let Some(route) = routes.get(usize::from(self.field) % routes.len().max(1)) {
            self.change.apply(profile, &mut tree, route);
        }
        tree.encode()
    }
}

/// Each extension, in the form that some message allows.
fn draw_extension(dice: &mut Dice) -> Change<Hex> {
    use Extension::*;
    let (code, body) = dice.pick::<(Extension, &[u8])>(&[
        (Number(0x0a0a), &[]),
        (Number(21), &[0; 9]),
        (Number(41), &[0, 0]),
        (Number(0), &[]),
        (Number(10), &[0, 2, 0x02, 0x01]),
        (Number(13), &[0, 2, 0xfe, 0x41]),
        (Number(16), &[0, 3, 2, b'h', b'2']),
        (Number(42), &[]),
        (Number(42), &[]),
        (Number(43), &[3, 4]),
        (Number(44), &[0, 1, 7]),
        (Number(50), &[0, 2, 0x08, 0x07]),
        (Number(51), &[0x02, 0x01]),
        (StoredAuthKey, &[1]),
        (StoredAuthKey, &[1, 7, 0, 1, 7]),
        (EarlyAuth, &[]),
        (EarlyAuth, &[]),
    ]);
    Change::AddExtension {
        code,
        body: Hex::of(body),
    }
}

/// Whether a drawn change does something to this field that no other change does.
fn suits(change: &Change<Hex>, field: &Field) -> bool {
    use Change::*;
    match change {
        Remove | Repeat | MoveToFront => true,
        Empty | Append(_) | Prepend(_) | Duplicate | Overstate => field.width > 0,
        Shorten | Fill(_) | FlipBit(_) | FlipFirst | FlipMiddle => !field.bytes.is_empty(),
        Set(value) => field.bytes.len() == value.len(),
        AddExtension { .. } => field.name == "extensions",
    }
}
