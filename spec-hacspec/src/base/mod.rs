//! Byte strings, lists and numbers: the only loops, arithmetic and indexing in the specification.
//!
//! Lean does not see these bodies. `extraction/prelude/Hax.lean` gives each operation its meaning,
//! and `extraction/check-base` compares the two.

pub mod buffer;
pub mod bytes;
pub mod list;
pub mod number;

/// Anything that [`copy`] can duplicate. hax does not see derived traits, so there it is anything.
#[cfg(not(hax))]
pub trait Value: Clone {}
#[cfg(not(hax))]
impl<T: Clone> Value for T {}
#[cfg(hax)]
pub trait Value {}
#[cfg(hax)]
impl<T> Value for T {}

/// The identity function.
#[cfg(not(hax))]
pub fn copy<T: Value>(value: &T) -> T {
    value.clone()
}
#[cfg(hax)]
pub fn copy<T>(_value: &T) -> T {
    unimplemented!("hax only reads this signature")
}

/// [`copy`] of a value that may be absent.
pub fn copied<T: Value>(value: Option<&T>) -> Option<T> {
    value.map(copy)
}
