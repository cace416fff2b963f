//! Immutable byte strings, for public values only: they are not wiped.

use alloc::{sync::Arc, vec::Vec};
use core::iter;

/// Randoms, labels and most names fit, and then need no allocation.
const INLINE: usize = 32;

/// A byte string. Copies and long parts share their storage.
pub struct Bytes(Storage);

enum Storage {
    /// A length, and zeros after so many bytes.
    Inline(u32, Block),
    /// A result of `concat`. Most are read once and dropped, so sharing them would not pay.
    Owned(Vec<u8>),
    /// From a start to a stop.
    Shared(Arc<[u8]>, usize, usize),
}

#[repr(align(8))]
struct Block([u8; INLINE]);

impl Bytes {
    #[inline]
    pub const fn empty() -> Bytes {
        Bytes::inline(0, Block([0; INLINE]))
    }

    #[inline]
    const fn inline(length: usize, block: Block) -> Bytes {
        Bytes(Storage::Inline(length as u32, block))
    }

    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Bytes {
        if bytes.len() > INLINE {
            return Bytes(Storage::Shared(Arc::from(bytes), 0, bytes.len()));
        }
        let mut block = [0; INLINE];
        block[..bytes.len()].copy_from_slice(bytes);
        Bytes::inline(bytes.len(), Block(block))
    }

    #[inline]
    pub fn zeros(length: usize) -> Bytes {
        if length <= INLINE {
            Bytes::inline(length, Block([0; INLINE]))
        } else {
            Bytes(Storage::Owned(alloc::vec![0; length]))
        }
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
        fits.then(|| {
            let digits = ((value as u32) << (32 - 8 * width)).swap_bytes();
            Bytes::inline(width, Block::of_halves(digits.into(), 0))
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Inline(length, _) => *length as usize,
            Storage::Owned(bytes) => bytes.len(),
            Storage::Shared(_, start, stop) => stop - start,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn equal(&self, other: &Bytes) -> bool {
        self.as_slice() == other.as_slice()
    }

    /// Both, if they fit one block.
    #[inline(always)]
    fn concat_inline(&self, other: &Bytes) -> Option<Bytes> {
        let (Storage::Inline(split, front), Storage::Inline(more, back)) = (&self.0, &other.0)
        else {
            return None;
        };
        let (split, length) = (*split as usize, *split as usize + *more as usize);
        (length <= INLINE).then(|| Bytes::inline(length, front.joined(split, back)))
    }

    pub fn concat(&self, other: &Bytes) -> Bytes {
        self.concat_inline(other)
            .unwrap_or_else(|| self.concat_long(other))
    }

    fn concat_long(&self, other: &Bytes) -> Bytes {
        let mut both = Vec::with_capacity(self.len() + other.len());
        both.extend_from_slice(self.as_slice());
        both.extend_from_slice(other.as_slice());
        Bytes(Storage::Owned(both))
    }

    /// As [`Bytes::concat`], but many in a row take linear time.
    pub fn append(mut self, other: &Bytes) -> Bytes {
        if self.is_empty() {
            return super::copy(other);
        }
        if let Some(both) = self.concat_inline(other) {
            return both;
        }
        if let Storage::Shared(storage, _, stop) = &mut self.0
            && let Some(room) =
                Arc::get_mut(storage).and_then(|all| all[*stop..].get_mut(..other.len()))
        {
            room.copy_from_slice(other.as_slice());
            *stop += other.len();
            return self;
        }
        // Not `Owned`, or each look at the front of a growing string would copy the rest.
        let (split, length) = (self.len(), self.len() + other.len());
        let mut storage: Arc<[u8]> = iter::repeat_n(0, length + split / 2).collect();
        let bytes = Arc::make_mut(&mut storage);
        bytes[..split].copy_from_slice(self.as_slice());
        bytes[split..length].copy_from_slice(other.as_slice());
        Bytes(Storage::Shared(storage, 0, length))
    }

    /// For `put_all`. It writes to a vector, which grows in place.
    pub(super) fn followed_by(self, other: Bytes) -> Bytes {
        if self.is_empty() {
            return other;
        }
        if let Some(both) = self.concat_inline(&other) {
            return both;
        }
        let Storage::Owned(mut bytes) = self.0 else {
            return self.concat_long(&other);
        };
        bytes.extend_from_slice(other.as_slice());
        Bytes(Storage::Owned(bytes))
    }

    #[inline]
    fn part(&self, from: usize, to: usize) -> Bytes {
        let length = to - from;
        match &self.0 {
            _ if length == 0 => Bytes::empty(),
            Storage::Inline(_, block) => Bytes::inline(length, block.after(from).before(length)),
            Storage::Shared(storage, start, _) if length > INLINE => {
                Bytes(Storage::Shared(storage.clone(), start + from, start + to))
            }
            _ => Bytes::front_of(&self.as_slice()[from..], length),
        }
    }

    fn front_of(bytes: &[u8], length: usize) -> Bytes {
        match bytes.first_chunk() {
            Some(block) if length <= INLINE => Bytes::inline(length, Block(*block).before(length)),
            _ => Bytes::of(&bytes[..length]),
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
            Storage::Inline(length, block) => &block.0[..*length as usize],
            Storage::Owned(bytes) => bytes,
            Storage::Shared(storage, start, stop) => &storage[*start..*stop],
        }
    }
}

// After `impl Bytes`: hax numbers a file's blocks, and the prelude has that one as the first.
/// Short strings are cut and joined as numbers. In memory, each step would wait for the last one's stores.
impl Block {
    #[inline(always)]
    fn halves(&self) -> (u128, u128) {
        let half = |at: usize| u128::from_le_bytes(core::array::from_fn(|i| self.0[at + i]));
        (half(0), half(16))
    }

    #[inline(always)]
    fn of_halves(low: u128, high: u128) -> Block {
        let mut block = [0; INLINE];
        block[..16].copy_from_slice(&low.to_le_bytes());
        block[16..].copy_from_slice(&high.to_le_bytes());
        Block(block)
    }

    /// With `other` after the first `length` bytes. Both must fit.
    #[inline(always)]
    fn joined(&self, length: usize, other: &Block) -> Block {
        let ((low, high), (first, second)) = (self.halves(), other.halves());
        let shift = 8 * (length % 16);
        if length < 16 {
            Block::of_halves(
                low | first << shift,
                second << shift | first >> 1 >> (127 - shift),
            )
        } else {
            Block::of_halves(low, high | first << shift)
        }
    }

    /// Without the first `length` bytes, which are not all.
    #[inline(always)]
    fn after(&self, length: usize) -> Block {
        let (low, high) = self.halves();
        let shift = 8 * (length % 16);
        if length < 16 {
            Block::of_halves(low >> shift | high << 1 << (127 - shift), high >> shift)
        } else {
            Block::of_halves(high >> shift, 0)
        }
    }

    #[inline(always)]
    fn before(&self, length: usize) -> Block {
        static MASKS: [[u8; INLINE]; 2] = [[0xff; INLINE], [0; INLINE]];
        let mask = &MASKS.as_flattened()[INLINE - length..][..INLINE];
        let (mask, own) = (
            Block(core::array::from_fn(|at| mask[at])).halves(),
            self.halves(),
        );
        Block::of_halves(own.0 & mask.0, own.1 & mask.1)
    }
}

#[cfg(not(hax))]
mod conveniences {
    use alloc::vec::Vec;
    use core::fmt;

    use super::{Block, Bytes, Storage};

    impl Clone for Bytes {
        #[inline]
        fn clone(&self) -> Self {
            Bytes(match &self.0 {
                Storage::Inline(length, block) => Storage::Inline(*length, Block(block.0)),
                Storage::Owned(bytes) => Storage::Shared(bytes[..].into(), 0, bytes.len()),
                Storage::Shared(all, start, stop) => Storage::Shared(all.clone(), *start, *stop),
            })
        }
    }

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
        #[inline]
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
