//! Record protection, bent by slips.

use kemtls_oracle::record::{self, APPLICATION_DATA, HEADER, TAG};
use kemtls_oracle::spec::key_schedule::{Label, label_text};
use kemtls_oracle::spec::profile::{TLS_AES_128_GCM_SHA256, hash_length, hash_of};
use kemtls_oracle::symmetric::digest;
use kemtls_oracle::{Bytes, TrafficKey};

use crate::conformance::schedule::Schedule;
use crate::conformance::slip::{Change, Record};
use crate::conformance::value::Value;
use crate::role::Role;

const NONCE: usize = 12;

/// One sender's records.
pub(crate) struct Direction {
    sender: Role,
    /// Each key that has protected a record, with how many it has.
    used: Vec<(TrafficKey, u64)>,
}

/// What the AEAD is given for one record.
struct Inputs {
    suite: u16,
    key: Vec<u8>,
    nonce: Vec<u8>,
    associated_data: Vec<u8>,
    tag_first: bool,
}

impl Direction {
    pub fn new(sender: Role) -> Direction {
        Direction {
            sender,
            used: Vec::new(),
        }
    }

    pub fn seal(
        &mut self,
        schedule: &mut Schedule,
        key: &TrafficKey,
        sequence: u64,
        inner: &[u8],
    ) -> Vec<u8> {
        let header = record::header(APPLICATION_DATA, inner.len() + TAG);
        let it = self.inputs(schedule, key, sequence, &header);
        let mut sealed =
            record::aead_seal(it.suite, &it.key, &it.nonce, &it.associated_data, inner);
        sealed.rotate_right(if it.tag_first { TAG } else { 0 });
        self.count(key, sequence);
        [&header[..], &sealed].concat()
    }

    pub fn decrypt(
        &mut self,
        schedule: &mut Schedule,
        key: &TrafficKey,
        sequence: u64,
        record: &[u8],
    ) -> Option<Vec<u8>> {
        let (header, body) = record
            .split_first_chunk::<HEADER>()
            .filter(|(_, body)| body.len() >= TAG)?;
        let it = self.inputs(schedule, key, sequence, header);
        let mut body = body.to_vec();
        body.rotate_left(if it.tag_first { TAG } else { 0 });
        let inner = record::aead_open(it.suite, &it.key, &it.nonce, &it.associated_data, &body)?;
        self.count(key, sequence);
        Some(inner)
    }

    fn count(&mut self, key: &TrafficKey, sequence: u64) {
        self.used.retain(|(used, _)| used != key);
        self.used.push((key.clone(), sequence + 1));
    }

    fn inputs(
        &self,
        schedule: &mut Schedule,
        key: &TrafficKey,
        sequence: u64,
        header: &[u8; HEADER],
    ) -> Inputs {
        let value = Value::Records(self.sender, key.epoch);
        let slip = schedule
            .changes(value)
            .into_iter()
            .find_map(|change| match change {
                Change::Record(slip) => Some(slip),
                _ => None,
            });
        let earlier = || self.used.iter().take_while(|(used, _)| used != key);
        let (key, sequence) = match (slip, earlier().last()) {
            (Some(Record::KeepsKey(true)), Some((before, count))) => (before, count + sequence),
            (Some(Record::KeepsKey(false)), Some((before, _))) => (before, sequence),
            (Some(Record::SequenceContinues), _) => {
                // A sender's count goes back as far as the slip does.
                let bends = |key: &TrafficKey| {
                    !schedule
                        .changes(Value::Records(self.sender, key.epoch))
                        .is_empty()
                };
                let carried = earlier().fold(0, |sum, (used, count)| {
                    count + if bends(used) { sum } else { 0 }
                });
                (key, carried + sequence)
            }
            (Some(Record::SequenceFromOne), _) => (key, sequence + 1),
            (Some(Record::SequenceStuck), _) => (key, 0),
            _ => (key, sequence),
        };

        let hash = hash_of(key.suite);
        let expand = |label, length: usize| {
            let asked = if slip == Some(Record::ExpandedLong) {
                hash_length(&hash)
            } else {
                length as u16
            };
            let context = match slip {
                Some(Record::NotExpanded(which)) if which.is_none_or(|it| it == label) => {
                    return key.secret.concat(&Bytes::zeros(length))[..length].to_vec();
                }
                Some(Record::HashedContext(which)) if which.is_none_or(|it| it == label) => {
                    digest(hash, &[])
                }
                _ => Bytes::empty(),
            };
            let (value, text) = (Value::Secret(label), label_text(&label));
            schedule.expand(value, hash, &key.secret, &text, &context, asked)[..length].to_vec()
        };
        let (suite, labels) = match slip {
            Some(Record::Cipher(suite)) => (suite, (Label::Key, Label::Iv)),
            Some(Record::Labels(key_label, iv_label)) => (key.suite, (key_label, iv_label)),
            _ => (key.suite, (Label::Key, Label::Iv)),
        };
        let inputs = Inputs {
            suite,
            key: expand(
                labels.0,
                if suite == TLS_AES_128_GCM_SHA256 {
                    16
                } else {
                    32
                },
            ),
            nonce: nonce(slip, &expand(labels.1, NONCE), sequence),
            associated_data: associated_data(slip, header, sequence),
            tag_first: slip == Some(Record::TagFirst),
        };
        let manner = vec![inputs.suite as u8, inputs.tag_first.into()];
        schedule.note(
            value,
            [
                &inputs.key[..],
                &inputs.nonce,
                &inputs.associated_data,
                &manner,
            ]
            .concat()
            .into(),
        );
        inputs
    }
}

fn nonce(slip: Option<Record>, iv: &[u8], sequence: u64) -> Vec<u8> {
    let iv = iv
        .iter()
        .fold(0, |number, byte| number << 8 | u128::from(*byte));
    let nonce = match slip {
        Some(Record::SequenceLittleEndian) => iv ^ u128::from(sequence.swap_bytes()),
        Some(Record::SequenceAtFront) => iv ^ u128::from(sequence) << 32,
        Some(Record::SequenceAdded) => iv + u128::from(sequence),
        Some(Record::NoIv) => sequence.into(),
        _ => iv ^ u128::from(sequence),
    };
    nonce.to_be_bytes()[16 - NONCE..].to_vec()
}

fn associated_data(slip: Option<Record>, header: &[u8; HEADER], sequence: u64) -> Vec<u8> {
    match slip {
        Some(Record::NoAssociatedData) => Vec::new(),
        Some(Record::SequenceInAssociatedData) => [&sequence.to_be_bytes()[..], header].concat(),
        Some(Record::Header(content_type, minor, less)) => {
            let [high, low] = u16::from_be_bytes([header[3], header[4]])
                .saturating_sub(less.into())
                .to_be_bytes();
            vec![content_type, 3, minor, high, low]
        }
        _ => header.to_vec(),
    }
}
