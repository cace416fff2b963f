//! A peer that itself departs from the specification.

use std::sync::atomic::{AtomicUsize, Ordering};

use kemtls_oracle::spec::message::Message;
use kemtls_oracle::{Bytes, Hooks, Profile};
use serde::{Deserialize, Serialize};

use super::message::FieldEdit;
use crate::difftest::dice::Dice;
use crate::role::Role;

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
