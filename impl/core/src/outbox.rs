//! The buffer for records on their way out. Content is copied once, and encrypted where it lies.

use alloc::vec::Vec;

use kemtls_api::Error;
use kemtls_spec::record::writer::{Batch, Frame};
use kemtls_spec::record::{HEADER_LENGTH, TAG_LENGTH};

use crate::secret::RecordKeys;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Vec<u8>,
    sent: usize,
}

/// Room for a batch's records.
pub(crate) fn size_of_batch(batch: &Batch<Value>) -> usize {
    let size = |frame: &Frame| HEADER_LENGTH + frame.piece.length + 1 + frame.padding + TAG_LENGTH;
    batch.frames.0.iter().map(size).sum()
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

    pub(crate) fn reserve(&mut self, more: usize) {
        // Waiting until half is sent keeps the moving linear.
        if self.sent > self.pending().len() {
            self.bytes.drain(..self.sent);
            self.sent = 0;
        }
        self.bytes.reserve(more);
    }

    /// Lays one record out as its frame says.
    pub(crate) fn push(
        &mut self,
        frame: &Frame,
        content_type: u8,
        content: &[u8],
        keys: Option<&RecordKeys>,
    ) -> Result<(), Error> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&frame.header);
        self.bytes
            .extend_from_slice(&content[frame.piece.start..][..frame.piece.length]);
        let Some(keys) = keys else {
            return Ok(());
        };
        self.bytes.push(content_type);
        self.bytes.resize(self.bytes.len() + frame.padding, 0);
        let inner = &mut self.bytes[start + HEADER_LENGTH..];
        let tag = keys
            .aead
            .seal(&keys.nonce(frame.sequence), &frame.header, inner);
        // Plaintext must not stay queued if sealing failed.
        let tag = tag.inspect_err(|_| self.bytes.truncate(start))?;
        self.bytes.extend_from_slice(&tag);
        Ok(())
    }
}
