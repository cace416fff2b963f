//! Lists, lists of code points, and lists keyed by code points.

use alloc::vec::Vec;

use super::bytes::Bytes;
use super::copy;

/// Most lists never outgrow it. A microcontroller cannot spare that room.
const FIRST_CAPACITY: usize = if usize::BITS < 64 { 1 } else { 7 };

/// A list. Only callers outside the specification touch the vector.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct List<T>(pub Vec<T>);

impl<T> List<T> {
    pub fn empty() -> List<T> {
        List(Vec::new())
    }

    pub fn of(item: T) -> List<T> {
        List::empty().push(item)
    }

    /// The list with `item` at its end.
    pub fn push(mut self, item: T) -> List<T> {
        if self.0.capacity() == 0 {
            self.0 = Vec::with_capacity(FIRST_CAPACITY);
        }
        self.0.push(item);
        self
    }

    pub fn push_if(self, condition: bool, item: T) -> List<T> {
        if condition { self.push(item) } else { self }
    }

    pub fn concat(mut self, other: List<T>) -> List<T> {
        if self.is_empty() {
            return other;
        }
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

pub fn first<T>(list: &List<T>) -> Option<&T> {
    list.0.first()
}

/// The same items, each by reference.
pub fn borrow_each<T>(list: &List<T>) -> List<&T> {
    List(list.0.iter().collect())
}

pub fn all<T>(list: &List<T>, test: impl Fn(&T) -> bool) -> bool {
    list.0.iter().all(test)
}

/// The first item that passes the test.
pub fn find<T>(list: &List<T>, test: impl Fn(&T) -> bool) -> Option<&T> {
    list.0.iter().find(|item| test(item))
}

/// The items that pass the test.
pub fn keep<T>(mut list: List<T>, test: impl Fn(&T) -> bool) -> List<T> {
    list.0.retain(test);
    list
}

/// Takes `state` through the items in order, and stops at the first error.
pub fn try_fold<T, S, E>(
    list: List<T>,
    state: S,
    next: impl Fn(S, T) -> Result<S, E>,
) -> Result<S, E> {
    list.0.into_iter().try_fold(state, next)
}

pub fn contains(codes: &List<u16>, code: u16) -> bool {
    codes.0.contains(&code)
}

/// A peer chooses these lists, so neither this nor [`all_distinct`] may take quadratic time.
pub fn is_subset(codes: &List<u16>, others: &List<u16>) -> bool {
    let mut others = others.0.clone();
    others.sort_unstable();
    codes
        .0
        .iter()
        .all(|code| others.binary_search(code).is_ok())
}

pub fn all_distinct(codes: List<u16>) -> bool {
    let mut codes = codes.0;
    codes.sort_unstable();
    codes.windows(2).all(|pair| pair[0] != pair[1])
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
pub fn lookup<V>(entries: &List<Entry<V>>, code: u16) -> Option<&V> {
    let entry = entries.0.iter().find(|entry| entry.code == code)?;
    Some(&entry.value)
}

/// How one item of a list is written and read.
pub trait Item<T> {
    fn put(&self, item: &T) -> Option<Bytes>;
    /// The item at the front of `input`, and the rest.
    fn take(&self, input: &Bytes) -> Option<(T, Bytes)>;
}

/// The items' encodings, one after another.
pub fn put_all<T, I: Item<T>>(format: &I, items: &List<T>) -> Option<Bytes> {
    let mut items = items.0.iter();
    items.try_fold(Bytes::empty(), |all, item| {
        Some(all.followed_by(format.put(item)?))
    })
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
