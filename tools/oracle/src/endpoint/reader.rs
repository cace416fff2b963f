//! Received records, checked in the order of "Records" in `proofs-notes/profile.md`.

use std::mem::take;

use kemtls_spec::alert::{Alert, require};
use kemtls_spec::crypto::Crypto;
use kemtls_spec::output::Epoch;

use super::{CLOSE_NOTIFY, Endpoint, Event, Failure};
use crate::record::{
    self, ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, HEADER, MAX_CONTENT, Protection,
};
use crate::{Bytes, TrafficKey};

/// The largest body of a handshake message.
pub const MAX_MESSAGE: usize = 1 << 17;
/// How many bytes of unread early records a server skips, headers included.
pub const MAX_SKIPPED: usize = 3 << 16;
/// How many records in a row may carry nothing.
pub const MAX_EMPTY_RECORDS: usize = 32;

const USER_CANCELED: u8 = 90;

#[derive(Clone, Default)]
pub struct Reader {
    /// An incomplete record.
    wire: Vec<u8>,
    /// An incomplete handshake message.
    fragments: Vec<u8>,
    key: Option<TrafficKey>,
    sequence: u64,
    /// While early records are being skipped, how many bytes have been.
    pub skipped: Option<usize>,
    /// A record has decrypted under a key that is not an early one, so the peer has left plaintext.
    peer_has_keys: bool,
    empty_records: usize,
    early_data: usize,
    /// Records of data that the application may not have yet.
    held: Vec<(Epoch, Bytes)>,
}

impl Reader {
    pub fn set_key(&mut self, key: TrafficKey) {
        (self.key, self.sequence) = (Some(key), 0);
    }

    pub fn key(&self) -> Option<&TrafficKey> {
        self.key.as_ref()
    }

    fn epoch(&self) -> Epoch {
        self.key.as_ref().map_or(Epoch::Plaintext, |key| key.epoch)
    }

    /// The TLSInnerPlaintext, or `None` for a record that is skipped.
    fn decrypt(
        &mut self,
        protection: &impl Protection,
        record: &[u8],
    ) -> Result<Option<Vec<u8>>, Alert> {
        let inner = self
            .key
            .as_ref()
            .and_then(|key| protection.decrypt(key, self.sequence, record));
        match (&inner, &mut self.skipped) {
            (Some(_), _) => {
                self.sequence += 1;
                self.skipped = None;
                self.peer_has_keys |=
                    !matches!(self.epoch(), Epoch::EarlyHandshake | Epoch::EarlyData);
            }
            (None, Some(skipped)) => {
                *skipped += record.len();
                require(*skipped <= MAX_SKIPPED, Alert::UnexpectedMessage)?;
            }
            (None, None) if self.key.is_none() => return Err(Alert::UnexpectedMessage),
            (None, None) => return Err(Alert::BadRecordMac),
        }
        Ok(inner)
    }

    fn count_empty_record(&mut self) -> Result<(), Alert> {
        self.empty_records += 1;
        require(
            self.empty_records <= MAX_EMPTY_RECORDS,
            Alert::UnexpectedMessage,
        )
    }
}

/// The length of the record at the front of `wire`, once all of it is there.
fn record_length(wire: &[u8]) -> Result<Option<usize>, Alert> {
    let Some(&[content_type, _, _, high, low]) = wire.first_chunk() else {
        return Ok(None);
    };
    let length = usize::from(u16::from_be_bytes([high, low]));
    require(
        (CHANGE_CIPHER_SPEC..=APPLICATION_DATA).contains(&content_type),
        Alert::UnexpectedMessage,
    )?;
    let expansion = if content_type == APPLICATION_DATA {
        256
    } else {
        0
    };
    require(length <= MAX_CONTENT + expansion, Alert::RecordOverflow)?;
    Ok(Some(HEADER + length).filter(|&length| length <= wire.len()))
}

impl<C: Crypto<Bytes> + Protection> Endpoint<C> {
    /// Takes bytes from the peer, split anywhere. After a failure or close_notify they are ignored.
    pub fn receive(&mut self, bytes: &[u8]) {
        let mut wire = take(&mut self.reader.wire);
        wire.extend_from_slice(bytes);
        let mut unread = wire.as_slice();
        while self.failure.is_none() && !self.peer_closed {
            let outcome = match record_length(unread) {
                Ok(None) => {
                    self.reader.wire = unread.to_vec();
                    return;
                }
                Ok(Some(length)) => {
                    let record;
                    (record, unread) = unread.split_at(length);
                    self.read_record(record)
                }
                Err(alert) => Err(alert),
            };
            if let Err(alert) = outcome {
                self.fail(alert);
            }
        }
    }

    fn read_record(&mut self, record: &[u8]) -> Result<(), Alert> {
        let payload = &record[HEADER..];
        match record[0] {
            CHANGE_CIPHER_SPEC => {
                let in_handshake = !matches!(self.state_name(), "WaitClientHello" | "Connected");
                require(
                    payload == [1] && in_handshake && self.reader.fragments.is_empty(),
                    Alert::UnexpectedMessage,
                )?;
                self.reader.count_empty_record()
            }
            HANDSHAKE => {
                require(self.reader.key.is_none(), Alert::UnexpectedMessage)?;
                self.reader.skipped = None;
                self.read_content(HANDSHAKE, payload)
            }
            ALERT => {
                require(!self.reader.peer_has_keys, Alert::UnexpectedMessage)?;
                self.read_content(ALERT, payload)
            }
            _ => {
                let Some(inner) = self.reader.decrypt(&self.crypto, record)? else {
                    return Ok(());
                };
                require(inner.len() <= MAX_CONTENT + 1, Alert::RecordOverflow)?;
                let (content_type, content) =
                    record::unpad(&inner).ok_or(Alert::UnexpectedMessage)?;
                self.read_content(content_type, content)
            }
        }
    }

    fn read_content(&mut self, content_type: u8, content: &[u8]) -> Result<(), Alert> {
        require(
            content_type == HANDSHAKE || self.reader.fragments.is_empty(),
            Alert::UnexpectedMessage,
        )?;
        match content_type {
            HANDSHAKE if !content.is_empty() => self.read_handshake(content),
            ALERT if !content.is_empty() => self.read_alert(content),
            APPLICATION_DATA => self.read_data(content),
            _ => Err(Alert::UnexpectedMessage),
        }
    }

    fn read_handshake(&mut self, content: &[u8]) -> Result<(), Alert> {
        self.reader.empty_records = 0;
        self.reader.fragments.extend_from_slice(content);
        while let Some(&[message_type, high, middle, low]) = self.reader.fragments.first_chunk() {
            let length = u32::from_be_bytes([0, high, middle, low]) as usize;
            require(length <= MAX_MESSAGE, Alert::DecodeError)?;
            if self.reader.fragments.len() < 4 + length {
                break;
            }
            let message = Bytes::of(self.reader.fragments.drain(..4 + length).as_slice());
            require(
                self.reader.fragments.is_empty() || !self.machine.ends_epoch(message_type),
                Alert::UnexpectedMessage,
            )?;
            self.events.push(Event::Received {
                epoch: self.reader.epoch(),
                message: message.clone(),
            });
            let outputs = self.machine.step(&self.crypto, &message)?;
            self.apply(outputs);
            self.deliver_data();
        }
        Ok(())
    }

    fn read_alert(&mut self, content: &[u8]) -> Result<(), Alert> {
        match *content {
            [_, USER_CANCELED] => return self.reader.count_empty_record(),
            [_, CLOSE_NOTIFY] if self.is_connected() => self.peer_closed = true,
            [_, description] => self.failure = Some(Failure::Received(description)),
            _ => return Err(Alert::DecodeError),
        }
        Ok(())
    }

    fn read_data(&mut self, data: &[u8]) -> Result<(), Alert> {
        let epoch = self.reader.epoch();
        require(
            matches!(epoch, Epoch::EarlyData | Epoch::Application),
            Alert::UnexpectedMessage,
        )?;
        if data.is_empty() {
            return self.reader.count_empty_record();
        }
        if epoch == Epoch::EarlyData {
            self.reader.early_data += data.len();
            require(
                self.reader.early_data <= self.max_early_data,
                Alert::UnexpectedMessage,
            )?;
        }
        self.reader.empty_records = 0;
        self.reader.held.push((epoch, Bytes::of(data)));
        self.deliver_data();
        Ok(())
    }

    fn deliver_data(&mut self) {
        if self.machine.may_deliver_data() {
            for (epoch, data) in take(&mut self.reader.held) {
                self.data.extend_from_slice(&data);
                self.events.push(Event::Data { epoch, data });
            }
        }
    }
}
