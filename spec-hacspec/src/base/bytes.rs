//! Immutable byte strings, for public values only: they are not wiped.

use alloc::sync::Arc;
use core::iter;

/// Randoms, labels and most names fit, and then need no allocation.
const INLINE: usize = 38;

/// A byte string. Copies and long parts share their storage.
#[cfg_attr(not(hax), derive(Clone))]
pub struct Bytes(Storage);

#[cfg_attr(not(hax), derive(Clone))]
enum Storage {
    Inline(u8, [u8; INLINE]),
    /// From a start to a stop.
    Shared(Arc<[u8]>, usize, usize),
}

impl Bytes {
    #[inline]
    pub const fn empty() -> Bytes {
        Bytes(Storage::Inline(0, [0; INLINE]))
    }

    /// `length` zeros that `fill` may change, in storage for `capacity` bytes.
    #[inline]
    fn build(length: usize, capacity: usize, fill: impl FnOnce(&mut [u8])) -> Bytes {
        if length <= INLINE {
            let mut bytes = [0; INLINE];
            fill(&mut bytes[..length]);
            return Bytes(Storage::Inline(length as u8, bytes));
        }
        let mut storage: Arc<[u8]> = iter::repeat_n(0, capacity).collect();
        fill(&mut Arc::make_mut(&mut storage)[..length]);
        Bytes(Storage::Shared(storage, 0, length))
    }

    #[inline]
    fn join(first: &[u8], second: &[u8], spare: usize) -> Bytes {
        let length = first.len() + second.len();
        Bytes::build(length, length + spare, |bytes| {
            let (front, back) = bytes.split_at_mut(first.len());
            front.copy_from_slice(first);
            back.copy_from_slice(second);
        })
    }

    #[inline]
    pub fn of(bytes: &[u8]) -> Bytes {
        if bytes.len() <= INLINE {
            Bytes::join(bytes, &[], 0)
        } else {
            Bytes(Storage::Shared(Arc::from(bytes), 0, bytes.len()))
        }
    }

    #[inline]
    pub fn zeros(length: usize) -> Bytes {
        Bytes::build(length, length, |_| ())
    }

    #[inline]
    pub fn of_u8(value: u8) -> Bytes {
        Bytes::of(&[value])
    }

    /// Big-endian.
    #[inline]
    pub fn of_u16(value: u16) -> Bytes {
        Bytes::of(&value.to_be_bytes())
    }

    /// `value` as `width` big-endian bytes, if the width is 1 to 3 and the value fits.
    #[inline]
    pub fn of_length(width: usize, value: usize) -> Option<Bytes> {
        let fits = (1..=3).contains(&width) && value >> (8 * width) == 0;
        fits.then(|| Bytes::of(&value.to_be_bytes()[size_of::<usize>() - width..]))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self.0 {
            Storage::Inline(length, _) => length.into(),
            Storage::Shared(_, start, stop) => stop - start,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn equal(&self, other: &Bytes) -> bool {
        self.as_slice() == other.as_slice()
    }

    #[inline]
    pub fn concat(&self, other: &Bytes) -> Bytes {
        Bytes::join(self.as_slice(), other.as_slice(), 0)
    }

    /// As [`Bytes::concat`], but many in a row take linear time.
    pub fn append(mut self, other: &Bytes) -> Bytes {
        if self.is_empty() {
            return super::copy(other);
        }
        if let Storage::Shared(storage, _, stop) = &mut self.0
            && let Some(room) =
                Arc::get_mut(storage).and_then(|all| all[*stop..].get_mut(..other.len()))
        {
            room.copy_from_slice(other.as_slice());
            *stop += other.len();
            return self;
        }
        Bytes::join(self.as_slice(), other.as_slice(), self.len() / 2)
    }

    #[inline]
    fn part(&self, from: usize, to: usize) -> Bytes {
        match &self.0 {
            Storage::Shared(storage, start, _) if to - from > INLINE => {
                Bytes(Storage::Shared(storage.clone(), start + from, start + to))
            }
            _ => Bytes::join(&self.as_slice()[from..to], &[], 0),
        }
    }

    /// The first `length` bytes and the rest, if there are that many.
    #[inline]
    pub fn take(&self, length: usize) -> Option<(Bytes, Bytes)> {
        (length <= self.len()).then(|| (self.part(0, length), self.part(length, self.len())))
    }

    /// Inverts [`Bytes::of_u8`], and returns the rest.
    #[inline]
    pub fn take_u8(&self) -> Option<(u8, Bytes)> {
        self.take_length(1).map(|(value, rest)| (value as u8, rest))
    }

    /// Inverts [`Bytes::of_u16`], and returns the rest.
    #[inline]
    pub fn take_u16(&self) -> Option<(u16, Bytes)> {
        self.take_length(2)
            .map(|(value, rest)| (value as u16, rest))
    }

    /// Inverts [`Bytes::of_length`], and returns the rest.
    #[inline]
    pub fn take_length(&self, width: usize) -> Option<(usize, Bytes)> {
        let digits = self.as_slice().get(..width);
        let digits = digits.filter(|_| (1..=3).contains(&width))?.iter();
        let value = digits.fold(0, |value, &digit| value << 8 | usize::from(digit));
        Some((value, self.part(width, self.len())))
    }

    /// For callers outside the specification.
    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        match &self.0 {
            Storage::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Storage::Shared(storage, start, stop) => &storage[*start..*stop],
        }
    }
}

#[cfg(not(hax))]
mod conveniences {
    use alloc::vec::Vec;
    use core::fmt;

    use super::Bytes;

    impl Default for Bytes {
        fn default() -> Self {
            Bytes::empty()
        }
    }

    impl core::ops::Deref for Bytes {
        type Target = [u8];
        #[inline]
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
