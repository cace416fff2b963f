//! The presentation language of RFC 9846, section 3.

use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::{Entry, Item, List, put_all, take_all};

pub const MAX_8: usize = 0xff;
pub const MAX_16: usize = 0xffff;
pub const MAX_24: usize = 0xff_ffff;

pub fn check(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}

/// A value that was read, provided that nothing follows it.
pub fn whole<T>(taken: Option<(T, Bytes)>) -> Option<T> {
    let (value, rest) = taken?;
    check(rest.is_empty())?;
    Some(value)
}

/// How many bytes the length of a vector takes.
pub fn width(ceiling: usize) -> usize {
    if ceiling <= MAX_8 {
        1
    } else if ceiling <= MAX_16 {
        2
    } else {
        3
    }
}

/// `opaque body[length]`, which [`Bytes::take`] reads.
pub fn put_fixed(length: usize, body: &Bytes) -> Option<Bytes> {
    check(body.len() == length)?;
    Some(copy(body))
}

/// `opaque body<floor..ceiling>`
pub fn put_opaque(floor: usize, ceiling: usize, body: &Bytes) -> Option<Bytes> {
    check(floor <= body.len() && body.len() <= ceiling)?;
    let length = Bytes::of_length(width(ceiling), body.len())?;
    Some(length.concat(body))
}

pub fn take_opaque(floor: usize, ceiling: usize, input: &Bytes) -> Option<(Bytes, Bytes)> {
    let (length, rest) = input.take_length(width(ceiling))?;
    check(floor <= length && length <= ceiling)?;
    rest.take(length)
}

/// `T items<floor..ceiling>`, where the bounds count bytes.
pub fn put_list<T, I: Item<T>>(
    format: &I,
    floor: usize,
    ceiling: usize,
    items: &List<T>,
) -> Option<Bytes> {
    let body = put_all(format, items)?;
    put_opaque(floor, ceiling, &body)
}

pub fn take_list<T, I: Item<T>>(
    format: &I,
    floor: usize,
    ceiling: usize,
    input: &Bytes,
) -> Option<(List<T>, Bytes)> {
    let (body, rest) = take_opaque(floor, ceiling, input)?;
    let items = take_all(format, &body)?;
    Some((items, rest))
}

/// `uint16`
pub struct CodePoint {}

impl Item<u16> for CodePoint {
    fn put(&self, item: &u16) -> Option<Bytes> {
        Some(Bytes::of_u16(*item))
    }

    fn take(&self, input: &Bytes) -> Option<(u16, Bytes)> {
        input.take_u16()
    }
}

/// `opaque ProtocolName<1..2^8-1>`
pub struct ProtocolName {}

impl Item<Bytes> for ProtocolName {
    fn put(&self, item: &Bytes) -> Option<Bytes> {
        put_opaque(1, MAX_8, item)
    }

    fn take(&self, input: &Bytes) -> Option<(Bytes, Bytes)> {
        take_opaque(1, MAX_8, input)
    }
}

/// `struct { NamedGroup group; opaque key_exchange<1..2^16-1>; }`
pub struct KeyShareEntry {}

impl Item<Entry<Bytes>> for KeyShareEntry {
    fn put(&self, item: &Entry<Bytes>) -> Option<Bytes> {
        put_entry(1, item.code, &item.value)
    }

    fn take(&self, input: &Bytes) -> Option<(Entry<Bytes>, Bytes)> {
        take_entry(1, input)
    }
}

/// `struct { uint16 code; opaque value<floor..2^16-1>; }`
pub fn put_entry(floor: usize, code: u16, value: &Bytes) -> Option<Bytes> {
    let value = put_opaque(floor, MAX_16, value)?;
    Some(Bytes::of_u16(code).concat(&value))
}

pub fn take_entry(floor: usize, input: &Bytes) -> Option<(Entry<Bytes>, Bytes)> {
    let (code, rest) = input.take_u16()?;
    let (value, rest) = take_opaque(floor, MAX_16, &rest)?;
    Some((Entry { code, value }, rest))
}
