//! A look into the caller's buffer, where records are decrypted and data stays.

use super::bytes::Bytes;

#[inline]
pub fn length(buffer: &[u8]) -> usize {
    buffer.len()
}

/// A copy of the first `length` bytes, or of all if there are fewer.
#[inline]
pub fn prefix(buffer: &[u8], length: usize) -> Bytes {
    Bytes::of(buffer.get(..length).unwrap_or(buffer))
}

/// The position and value of the last byte that is not zero.
#[inline]
pub fn last_nonzero(buffer: &[u8]) -> Option<(usize, u8)> {
    let position = buffer.iter().rposition(|&byte| byte != 0)?;
    Some((position, buffer[position]))
}
