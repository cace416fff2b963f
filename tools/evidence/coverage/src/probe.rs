//! Notes which branches each role takes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

thread_local! {
    static ROLE: Cell<&'static str> = const { Cell::new("") };
    static TAKEN: RefCell<BTreeSet<(&'static str, usize)>> = const { RefCell::new(BTreeSet::new()) };
}

/// Each role with each branch that it took since the last call.
pub fn taken() -> impl Iterator<Item = (&'static str, &'static str)> {
    let named = |(role, number): (&'static str, usize)| (role, crate::BRANCHES[number]);
    TAKEN.take().into_iter().map(named)
}

pub(crate) fn enter(role: &'static str) {
    ROLE.set(role);
}

pub(crate) fn take(branch: usize) {
    TAKEN.with_borrow_mut(|taken| taken.insert((ROLE.get(), branch)));
}

pub(crate) fn condition(first: usize, value: bool) -> bool {
    take(first + usize::from(!value));
    value
}

pub(crate) fn fallible<T: Fallible>(first: usize, value: T) -> T {
    condition(first, value.succeeded());
    value
}

pub(crate) trait Fallible {
    fn succeeded(&self) -> bool;
}

impl<T> Fallible for Option<T> {
    fn succeeded(&self) -> bool {
        self.is_some()
    }
}

impl<T, E> Fallible for Result<T, E> {
    fn succeeded(&self) -> bool {
        self.is_ok()
    }
}
