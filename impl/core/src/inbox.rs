//! The buffer for records on their way in. A body is copied once, and decrypted where it will be read.

use alloc::vec::Vec;

use kemtls_spec::record::HEADER_LENGTH;

/// `bytes` holds data that was read, data that was not, and then the body of the current record.
#[derive(Default)]
pub(crate) struct Inbox {
    bytes: Vec<u8>,
    unread: usize,
    body: usize,
    header: [u8; HEADER_LENGTH],
    header_filled: usize,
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

    pub(crate) fn reserve(&mut self, more: usize) {
        // Waiting until half is read keeps the moving linear.
        if self.unread > self.bytes.len() / 2 {
            self.bytes.drain(..self.unread);
            self.body -= self.unread;
            self.unread = 0;
        }
        self.bytes.reserve(more);
    }

    /// Takes bytes off `input` until the current record's header is whole.
    pub(crate) fn header(&mut self, input: &mut &[u8]) -> Option<[u8; HEADER_LENGTH]> {
        let part = take(input, HEADER_LENGTH - self.header_filled);
        self.header[self.header_filled..][..part.len()].copy_from_slice(part);
        self.header_filled += part.len();
        (self.header_filled == HEADER_LENGTH).then_some(self.header)
    }

    /// The same for its body. [`Self::keep`] must follow.
    pub(crate) fn body(&mut self, length: usize, input: &mut &[u8]) -> Option<&mut [u8]> {
        let missing = length - (self.bytes.len() - self.body);
        self.reserve(missing);
        let part = take(input, missing);
        self.bytes.extend_from_slice(part);
        (part.len() == missing).then(|| &mut self.bytes[self.body..])
    }

    /// Ends a record. Its first `data` bytes become readable, and the rest is dropped.
    pub(crate) fn keep(&mut self, data: usize) {
        self.body += data;
        self.bytes.truncate(self.body);
        self.header_filled = 0;
    }
}

fn take<'a>(input: &mut &'a [u8], at_most: usize) -> &'a [u8] {
    let (head, rest) = input.split_at(at_most.min(input.len()));
    *input = rest;
    head
}
