//! Immutable byte strings.

use alloc::sync::Arc;

/// A byte string. Copies and parts share their storage, which is not wiped.
#[cfg_attr(not(hax), derive(Clone, Default))]
pub struct Bytes {
    storage: Arc<[u8]>,
    start: usize,
    stop: usize,
}

impl Bytes {
    pub fn empty() -> Bytes {
        Bytes::of(&[])
    }

    pub fn of(bytes: &[u8]) -> Bytes {
        Bytes {
            storage: Arc::from(bytes),
            start: 0,
            stop: bytes.len(),
        }
    }

    pub fn zeros(length: usize) -> Bytes {
        Bytes::of(&alloc::vec![0; length])
    }

    pub fn of_u8(value: u8) -> Bytes {
        Bytes::of(&[value])
    }

    /// Big-endian.
    pub fn of_u16(value: u16) -> Bytes {
        Bytes::of(&value.to_be_bytes())
    }

    /// `value` as `width` big-endian bytes, if the width is 1 to 3 and the value fits.
    pub fn of_length(width: usize, value: usize) -> Option<Bytes> {
        let fits = (1..=3).contains(&width) && value >> (8 * width) == 0;
        fits.then(|| Bytes::of(&value.to_be_bytes()[size_of::<usize>() - width..]))
    }

    pub fn len(&self) -> usize {
        self.stop - self.start
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn equal(&self, other: &Bytes) -> bool {
        self.as_slice() == other.as_slice()
    }

    pub fn concat(&self, other: &Bytes) -> Bytes {
        Bytes::of(&[self.as_slice(), other.as_slice()].concat())
    }

    /// The first `length` bytes and the rest, if there are that many.
    pub fn take(&self, length: usize) -> Option<(Bytes, Bytes)> {
        let part = |start, stop| Bytes {
            storage: self.storage.clone(),
            start,
            stop,
        };
        (length <= self.len()).then(|| {
            let middle = self.start + length;
            (part(self.start, middle), part(middle, self.stop))
        })
    }

    /// Inverts [`Bytes::of_u8`], and returns the rest.
    pub fn take_u8(&self) -> Option<(u8, Bytes)> {
        self.take_length(1).map(|(value, rest)| (value as u8, rest))
    }

    /// Inverts [`Bytes::of_u16`], and returns the rest.
    pub fn take_u16(&self) -> Option<(u16, Bytes)> {
        self.take_length(2)
            .map(|(value, rest)| (value as u16, rest))
    }

    /// Inverts [`Bytes::of_length`], and returns the rest.
    pub fn take_length(&self, width: usize) -> Option<(usize, Bytes)> {
        let (digits, rest) = self.take(width).filter(|_| (1..=3).contains(&width))?;
        let digits = digits.as_slice().iter();
        Some((
            digits.fold(0, |value, &digit| value << 8 | usize::from(digit)),
            rest,
        ))
    }

    /// For callers outside the specification.
    pub fn as_slice(&self) -> &[u8] {
        &self.storage[self.start..self.stop]
    }
}

#[cfg(not(hax))]
mod conveniences {
    use alloc::vec::Vec;
    use core::fmt;

    use super::Bytes;

    impl core::ops::Deref for Bytes {
        type Target = [u8];
        fn deref(&self) -> &[u8] {
            self.as_slice()
        }
    }

    impl AsRef<[u8]> for Bytes {
        fn as_ref(&self) -> &[u8] {
            self
        }
    }

    impl From<Vec<u8>> for Bytes {
        fn from(bytes: Vec<u8>) -> Self {
            Bytes::of(&bytes)
        }
    }

    impl From<&str> for Bytes {
        fn from(text: &str) -> Self {
            Bytes::of(text.as_bytes())
        }
    }

    impl PartialEq for Bytes {
        fn eq(&self, other: &Self) -> bool {
            self.equal(other)
        }
    }

    impl Eq for Bytes {}

    impl fmt::Debug for Bytes {
        fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
            self.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
        }
    }
}
