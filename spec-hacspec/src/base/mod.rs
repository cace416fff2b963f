//! Byte strings and lists: the only loops, arithmetic and indexing in the specification.
//!
//! Lean does not see these bodies. It gives each operation its meaning on lists, so every one is
//! total and stays small enough to compare with that meaning by eye.

pub mod bytes;
pub mod list;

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
