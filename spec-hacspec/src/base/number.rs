//! Arithmetic that cannot overflow.

use super::list::List;

/// At most the greatest `usize`.
pub fn plus(left: usize, right: usize) -> usize {
    left.saturating_add(right)
}

/// At least 0.
pub fn minus(left: usize, right: usize) -> usize {
    left.saturating_sub(right)
}

pub fn least(left: usize, right: usize) -> usize {
    left.min(right)
}

/// What `value` lacks of a multiple of `step`, or 0 if that is 0.
pub fn short_of_multiple(value: usize, step: usize) -> usize {
    value
        .checked_rem(step)
        .map_or(0, |over| (step - over) % step)
}

pub fn successor(count: u64) -> Option<u64> {
    count.checked_add(1)
}

/// How far `count` is below `limit`, if it is.
pub fn below(count: u64, limit: u64) -> u64 {
    limit.saturating_sub(count)
}

/// A part of a buffer.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub struct Piece {
    pub start: usize,
    pub length: usize,
}

/// Up to `count` pieces of `size` bytes from the front of `length` bytes. The last may be shorter.
pub fn cut(length: usize, size: usize, count: u64) -> List<Piece> {
    let size = size.max(1);
    let starts = (0..length).step_by(size);
    let starts = starts.take(usize::try_from(count).unwrap_or(usize::MAX));
    let piece = |start| Piece {
        start,
        length: size.min(length - start),
    };
    List(starts.map(piece).collect())
}
