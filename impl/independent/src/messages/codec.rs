//! The TLS presentation language: integers and length-prefixed vectors.

use alloc::vec::Vec;

use crate::Error;

/// A syntax error. Whoever knows which message was being read turns it into an [`Error`].
pub(crate) struct Malformed;

pub(crate) type Parsed<T> = Result<T, Malformed>;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    /// Runs `parse`, which must use up `bytes`.
    pub(crate) fn all<T>(bytes: &'a [u8], parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut reader = Self(bytes);
        let value = parse(&mut reader)?;
        if reader.is_empty() {
            Ok(value)
        } else {
            Err(Malformed)
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Parsed<&'a [u8; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or(Malformed)?;
        self.0 = rest;
        Ok(head)
    }

    pub(crate) fn u8(&mut self) -> Parsed<u8> {
        Ok(self.array::<1>()?[0])
    }

    pub(crate) fn u16(&mut self) -> Parsed<u16> {
        Ok(u16::from_be_bytes(*self.array()?))
    }

    /// A vector whose length takes `N` bytes.
    pub(crate) fn vector<const N: usize>(&mut self) -> Parsed<&'a [u8]> {
        let length = self
            .array::<N>()?
            .iter()
            .fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let (head, rest) = self.0.split_at_checked(length).ok_or(Malformed)?;
        self.0 = rest;
        Ok(head)
    }

    pub(crate) fn non_empty<const N: usize>(&mut self) -> Parsed<&'a [u8]> {
        Some(self.vector::<N>()?)
            .filter(|bytes| !bytes.is_empty())
            .ok_or(Malformed)
    }

    pub(crate) fn codes<const N: usize>(&mut self) -> Parsed<Codes<'a>> {
        match self.non_empty::<N>()?.as_chunks() {
            (pairs, []) => Ok(Codes(pairs)),
            _ => Err(Malformed),
        }
    }
}

/// A non-empty list of 16-bit code points.
#[derive(Clone, Copy)]
pub(crate) struct Codes<'a>(&'a [[u8; 2]]);

impl Codes<'_> {
    pub(crate) fn iter(self) -> impl Iterator<Item = u16> {
        self.0.iter().copied().map(u16::from_be_bytes)
    }

    pub(crate) fn contains(self, code: u16) -> bool {
        self.0.contains(&code.to_be_bytes())
    }
}

/// A list that is known to be well-formed. It is read in place, again on each iteration.
#[derive(Clone, Copy)]
pub(crate) struct List<'a, T> {
    rest: Reader<'a>,
    item: fn(&mut Reader<'a>) -> Parsed<T>,
}

impl<'a, T> List<'a, T> {
    pub(crate) fn new(bytes: &'a [u8], item: fn(&mut Reader<'a>) -> Parsed<T>) -> Parsed<Self> {
        let mut reader = Reader(bytes);
        while !reader.is_empty() {
            item(&mut reader)?;
        }
        Ok(Self {
            rest: Reader(bytes),
            item,
        })
    }
}

impl<T> Iterator for List<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        (self.item)(&mut self.rest).ok()
    }
}

/// Writes one handshake message.
pub(crate) struct Builder {
    bytes: Vec<u8>,
    /// The size and limit of the first vector that outgrew its length field.
    overflow: Option<(usize, usize)>,
}

impl Builder {
    /// `what` names the message in the error, should a field be too large.
    pub(crate) fn message(
        what: &'static str,
        handshake_type: u8,
        capacity: usize,
        body: impl FnOnce(&mut Self),
    ) -> Result<Vec<u8>, Error> {
        let mut builder = Self {
            bytes: Vec::with_capacity(capacity),
            overflow: None,
        };
        builder.bytes(&[handshake_type]);
        builder.nested::<3>(body);
        match builder.overflow {
            None => Ok(builder.bytes),
            Some((size, limit)) => Err(Error::TooLarge { what, size, limit }),
        }
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(crate) fn u16(&mut self, value: u16) {
        self.bytes(&value.to_be_bytes());
    }

    /// Writes `content` behind a length of `N` bytes.
    pub(crate) fn nested<const N: usize>(&mut self, content: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes(&[0; N]);
        content(self);
        self.set_length(start, N);
    }

    fn set_length(&mut self, start: usize, width: usize) {
        let (size, limit) = (self.bytes.len() - start - width, (1 << (8 * width)) - 1);
        if size > limit {
            self.overflow.get_or_insert((size, limit));
        }
        self.bytes[start..start + width].copy_from_slice(&(size as u32).to_be_bytes()[4 - width..]);
    }

    pub(crate) fn vector<const N: usize>(&mut self, content: &[u8]) {
        self.nested::<N>(|out| out.bytes(content));
    }

    pub(crate) fn codes<const N: usize>(&mut self, codes: impl IntoIterator<Item = u16>) {
        self.nested::<N>(|out| codes.into_iter().for_each(|code| out.u16(code)));
    }

    pub(crate) fn extension(&mut self, extension_type: u16, body: impl FnOnce(&mut Self)) {
        self.u16(extension_type);
        self.nested::<2>(body);
    }

    /// Writes an extension with an empty body, if `present`.
    pub(crate) fn flag(&mut self, extension_type: u16, present: bool) {
        if present {
            self.extension(extension_type, |_| ());
        }
    }
}
