//! Records on their way out. Content is copied once, and encrypted where it lies.

use alloc::vec::Vec;

use super::{APPLICATION_DATA, HEADER_LEN, Header, MAX_FRAGMENT, Protection};
use crate::provider::TAG_LEN;
use crate::{CommonConfig, Error};

const OVERHEAD: usize = HEADER_LEN + 1 + TAG_LEN;

#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Vec<u8>,
    sent: usize,
}

impl Outbox {
    pub(crate) fn pending(&self) -> &[u8] {
        &self.bytes[self.sent..]
    }

    pub(crate) fn consume(&mut self, count: usize) {
        self.sent += count.min(self.pending().len());
        if self.pending().is_empty() {
            *self = Self::default();
        }
    }

    /// Makes room for `content` bytes in a few records.
    pub(crate) fn reserve(&mut self, content: usize) {
        // Waiting until half is sent keeps the moving linear.
        if self.sent > self.pending().len() {
            self.bytes.drain(..self.sent);
            self.sent = 0;
        }
        self.bytes
            .reserve(content + content.div_ceil(MAX_FRAGMENT) * OVERHEAD);
    }

    pub(crate) fn push(
        &mut self,
        config: &CommonConfig,
        mut protection: Option<&mut Protection>,
        content_type: u8,
        content: &[u8],
    ) -> Result<(), Error> {
        self.reserve(content.len());
        // An alert may not be split.
        let fragment_len = if content_type == super::ALERT {
            MAX_FRAGMENT
        } else {
            config.max_fragment
        };
        for fragment in content.chunks(fragment_len) {
            match protection.as_deref_mut() {
                Some(protection) => {
                    self.push_protected(config, protection, content_type, fragment)?
                }
                None => {
                    self.bytes
                        .extend_from_slice(&header(content_type, fragment.len()));
                    self.bytes.extend_from_slice(fragment);
                }
            }
        }
        Ok(())
    }

    fn push_protected(
        &mut self,
        config: &CommonConfig,
        protection: &mut Protection,
        content_type: u8,
        fragment: &[u8],
    ) -> Result<(), Error> {
        let padded = (fragment.len() + 1)
            .next_multiple_of(config.record_padding.max(1))
            .min(MAX_FRAGMENT + 1);
        let header = header(APPLICATION_DATA, padded + TAG_LEN);
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&header);
        self.bytes.extend_from_slice(fragment);
        self.bytes.push(content_type);
        self.bytes.resize(start + HEADER_LEN + padded, 0);
        let tag = protection.seal(config, &header, &mut self.bytes[start + HEADER_LEN..]);
        // Plaintext must not stay queued if sealing failed.
        let tag = tag.inspect_err(|_| self.bytes.truncate(start))?;
        self.bytes.extend_from_slice(&tag);
        Ok(())
    }
}

fn header(content_type: u8, length: usize) -> Header {
    let [high, low] = (length as u16).to_be_bytes();
    [content_type, 3, 3, high, low]
}
