//! Changes to one field of a handshake message, with the lengths around it kept right.
//!
//! The differential test draws them at random, and the conformance tables name them.

use std::ops::Deref;

use kemtls_oracle::Profile;
use kemtls_oracle::fields::Field;
use kemtls_oracle::spec::extension as code;
use serde::{Deserialize, Serialize};

/// `B` is a byte string. Saved cases hold these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change<B> {
    Remove,
    Repeat,
    MoveToFront,
    Empty,
    /// Drops the last byte.
    Shorten,
    Append(B),
    Prepend(B),
    Fill(u8),
    /// Counts bytes from the end, and wraps around.
    FlipBit(u16),
    FlipFirst,
    FlipMiddle,
    Set(B),
    /// The content twice over, under one length.
    Duplicate,
    /// Adds one to the field's length, but no byte.
    Overstate,
    AddExtension {
        code: Extension,
        body: B,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extension {
    ServerName,
    SupportedGroups,
    SignatureAlgorithms,
    EarlyData,
    SupportedVersions,
    Cookie,
    KeyShare,
    StoredAuthKey,
    EarlyAuth,
    /// A GREASE value (RFC 8701).
    Unknown,
    Number(u16),
}

impl Extension {
    pub fn code(self, profile: &Profile) -> [u8; 2] {
        u16::to_be_bytes(match self {
            Self::ServerName => code::SERVER_NAME,
            Self::SupportedGroups => code::SUPPORTED_GROUPS,
            Self::SignatureAlgorithms => code::SIGNATURE_ALGORITHMS,
            Self::EarlyData => code::EARLY_DATA,
            Self::SupportedVersions => code::SUPPORTED_VERSIONS,
            Self::Cookie => code::COOKIE,
            Self::KeyShare => code::KEY_SHARE,
            Self::StoredAuthKey => profile.stored_auth_key,
            Self::EarlyAuth => profile.early_auth,
            Self::Unknown => 0x7a7a,
            Self::Number(code) => code,
        })
    }
}

impl<B: Deref<Target = [u8]>> Change<B> {
    /// `route` is one of the tree's [`Field::routes`].
    pub fn apply(&self, profile: &Profile, tree: &mut Field, route: &[usize]) {
        let Some((&position, parent)) = route.split_last() else {
            return;
        };
        let siblings = &mut tree.at(parent).parts;
        let field = &mut siblings[position];
        match self {
            Self::Remove => _ = siblings.remove(position),
            Self::Repeat => siblings.insert(position, siblings[position].clone()),
            Self::MoveToFront => siblings[..=position].rotate_right(1),
            Self::AddExtension { code, body } => field.parts.extend([
                Field::leaf("", 0, &code.code(profile)),
                Field::leaf("", 2, body),
            ]),
            Self::Overstate => {
                field.parts.push(Field::leaf("", 0, &[0]));
                let longer = field.encode();
                *field = Field::leaf("", 0, &longer[..longer.len() - 1]);
            }
            _ => {
                let content = self.applied_to(&field.encode()[field.width..]);
                *field = Field::leaf("", field.width, &content);
            }
        }
    }

    /// A change that needs the fields around these bytes leaves them as they are.
    pub fn applied_to(&self, content: &[u8]) -> Vec<u8> {
        let mut bytes = content.to_vec();
        let mut flip = |index: usize| match bytes.get_mut(index) {
            Some(byte) => *byte ^= 1,
            None => bytes.push(1),
        };
        match self {
            Self::FlipFirst => flip(0),
            Self::FlipMiddle => flip(content.len() / 2),
            Self::FlipBit(_) if content.is_empty() => flip(0),
            Self::FlipBit(bit) => flip_bit(&mut bytes, *bit),
            Self::Empty => bytes.clear(),
            Self::Shorten => _ = bytes.pop(),
            Self::Append(more) => bytes.extend_from_slice(more),
            Self::Prepend(more) => bytes = [more, content].concat(),
            Self::Fill(byte) => bytes.fill(*byte),
            Self::Set(value) => bytes = value.to_vec(),
            Self::Duplicate => bytes.extend_from_slice(content),
            Self::Remove
            | Self::Repeat
            | Self::MoveToFront
            | Self::Overstate
            | Self::AddExtension { .. } => {}
        }
        bytes
    }
}

/// Counts bits from the end, and wraps around.
pub fn flip_bit(bytes: &mut [u8], bit: u16) {
    let steps = usize::from(bit / 8) % bytes.len().max(1);
    if let Some(byte) = bytes.iter_mut().nth_back(steps) {
        *byte ^= 1 << (bit % 8);
    }
}
