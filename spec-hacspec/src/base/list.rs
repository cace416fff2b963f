//! Lists, lists of code points, and lists keyed by code points.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::bytes::Bytes;
use super::{Value, copy};

/// A list. Only callers outside the specification touch the vector.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct List<T>(pub Vec<T>);

impl<T> List<T> {
    pub fn empty() -> List<T> {
        List(Vec::new())
    }

    pub fn of(item: T) -> List<T> {
        List(alloc::vec![item])
    }

    /// The list with `item` at its end.
    pub fn push(mut self, item: T) -> List<T> {
        self.0.push(item);
        self
    }

    pub fn push_if(self, condition: bool, item: T) -> List<T> {
        if condition { self.push(item) } else { self }
    }

    pub fn concat(mut self, other: List<T>) -> List<T> {
        self.0.extend(other.0);
        self
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The first item and the others.
pub fn split_first<T: Value>(list: &List<T>) -> Option<(T, List<T>)> {
    let (first, others) = list.0.split_first()?;
    Some((copy(first), List(others.iter().map(copy).collect())))
}

pub fn contains(codes: &List<u16>, code: u16) -> bool {
    codes.0.contains(&code)
}

/// The members of `codes` that are also in `others`, in the order of `codes`.
pub fn common(codes: &List<u16>, others: &List<u16>) -> List<u16> {
    let others: BTreeSet<u16> = others.0.iter().copied().collect();
    List(
        codes
            .0
            .iter()
            .copied()
            .filter(|code| others.contains(code))
            .collect(),
    )
}

pub fn is_subset(codes: &List<u16>, others: &List<u16>) -> bool {
    common(codes, others).len() == codes.len()
}

pub fn all_distinct(codes: &List<u16>) -> bool {
    codes.0.iter().collect::<BTreeSet<_>>().len() == codes.len()
}

/// A value under a code point: an extension, or a key share.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Entry<V> {
    pub code: u16,
    pub value: V,
}

pub fn codes<V>(entries: &List<Entry<V>>) -> List<u16> {
    List(entries.0.iter().map(|entry| entry.code).collect())
}

/// The first value under `code`.
pub fn lookup<V: Value>(entries: &List<Entry<V>>, code: u16) -> Option<V> {
    let entry = entries.0.iter().find(|entry| entry.code == code)?;
    Some(copy(&entry.value))
}

/// How one item of a list is written and read.
pub trait Item<T> {
    fn put(&self, item: &T) -> Option<Bytes>;
    /// The item at the front of `input`, and the rest.
    fn take(&self, input: &Bytes) -> Option<(T, Bytes)>;
}

/// The items' encodings, one after another.
pub fn put_all<T, I: Item<T>>(format: &I, items: &List<T>) -> Option<Bytes> {
    let mut output = Vec::new();
    for item in &items.0 {
        output.extend_from_slice(format.put(item)?.as_slice());
    }
    Some(Bytes::of(&output))
}

/// Takes items until nothing is left. Fails if an item fails, or consumes nothing.
pub fn take_all<T, I: Item<T>>(format: &I, input: &Bytes) -> Option<List<T>> {
    let (mut items, mut input) = (List::empty(), copy(input));
    while !input.is_empty() {
        let (item, rest) = format
            .take(&input)
            .filter(|(_, rest)| rest.len() < input.len())?;
        (items, input) = (items.push(item), rest);
    }
    Some(items)
}
