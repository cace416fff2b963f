//! Records on their way in. A body is copied once, and decrypted where it will be read.

use alloc::vec::Vec;

use super::{
    APPLICATION_DATA, CHANGE_CIPHER_SPEC, HEADER_LEN, Header, MAX_CIPHERTEXT, MAX_FRAGMENT,
};
use crate::error::ensure;
use crate::{Alert, CommonConfig, Error};

/// `bytes` holds data that was read, data that was not, and then the body of the current record.
#[derive(Default)]
pub(crate) struct Inbox {
    bytes: Vec<u8>,
    unread: usize,
    body: usize,
    header: Header,
    header_len: u8,
}

impl Inbox {
    pub(crate) fn data(&self) -> &[u8] {
        &self.bytes[self.unread..self.body]
    }

    pub(crate) fn consume(&mut self, count: usize) {
        self.unread += count.min(self.data().len());
        self.release();
    }

    /// Frees the buffer if it holds nothing, so that an idle connection is small.
    pub(crate) fn release(&mut self) {
        if self.unread == self.bytes.len() {
            (self.bytes, self.unread, self.body) = (Vec::new(), 0, 0);
        }
    }

    /// Makes room for `more` bytes.
    pub(crate) fn reserve(&mut self, more: usize) {
        // Waiting until half is read keeps the moving linear.
        if self.unread > self.bytes.len() / 2 {
            self.bytes.drain(..self.unread);
            self.body -= self.unread;
            self.unread = 0;
        }
        self.bytes.reserve(more);
    }

    /// Takes bytes off `input` until a record is whole. [`Self::keep`] must follow each record.
    pub(crate) fn next_record(
        &mut self,
        config: &CommonConfig,
        input: &mut &[u8],
    ) -> Result<Option<(Header, &mut [u8])>, Error> {
        let filled = usize::from(self.header_len);
        let part = take(input, HEADER_LEN - filled);
        self.header[filled..][..part.len()].copy_from_slice(part);
        self.header_len += part.len() as u8;
        if usize::from(self.header_len) < HEADER_LEN {
            return Ok(None);
        }
        let missing = body_len(config, self.header)? - (self.bytes.len() - self.body);
        self.reserve(missing);
        let part = take(input, missing);
        self.bytes.extend_from_slice(part);
        if part.len() < missing {
            return Ok(None);
        }
        self.header_len = 0;
        Ok(Some((self.header, &mut self.bytes[self.body..])))
    }

    /// Ends a record. Its first `data_len` bytes become readable, and the rest is dropped.
    pub(crate) fn keep(&mut self, data_len: usize) {
        self.body += data_len;
        self.bytes.truncate(self.body);
    }
}

fn take<'a>(input: &mut &'a [u8], at_most: usize) -> &'a [u8] {
    let (head, rest) = input.split_at(at_most.min(input.len()));
    *input = rest;
    head
}

fn body_len(
    config: &CommonConfig,
    [content_type, _, _, high, low]: Header,
) -> Result<usize, Error> {
    let known = (CHANGE_CIPHER_SPEC..=APPLICATION_DATA).contains(&content_type);
    ensure(
        known,
        Alert::UNEXPECTED_MESSAGE,
        "the peer sent something that is not a TLS record",
    )?;
    let length = usize::from(u16::from_be_bytes([high, low]));
    let limit = if content_type == APPLICATION_DATA {
        MAX_CIPHERTEXT
    } else {
        MAX_FRAGMENT
    };
    ensure(
        length <= limit || planted!(config, OversizedRecord),
        Alert::RECORD_OVERFLOW,
        "a record is too long",
    )?;
    Ok(length)
}
