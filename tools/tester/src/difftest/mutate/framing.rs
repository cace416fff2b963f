//! From a flight's items to records.

use std::collections::HashMap;

use kemtls_oracle::Outgoing;
use kemtls_oracle::record::{self, MAX_CONTENT};

use crate::mutator::flip_bit;

/// Something to send, and how to frame it.
#[derive(Clone, PartialEq)]
pub struct Item {
    pub(super) outgoing: Outgoing,
    pub(super) pad_to: usize,
    pub(super) damage: Option<Damage>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Damage {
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
    pub(super) fn split(&self, cuts: impl IntoIterator<Item = usize>) -> Vec<Self> {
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
