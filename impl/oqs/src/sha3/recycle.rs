//! Wipes each Keccak state that liboqs releases, and keeps it for the thread's next hash.
//!
//! liboqs would free it as it is, and one such state holds ML-KEM's shared secret. It would also
//! make an aligned allocation for every hash.

use std::cell::Cell;

use super::tables::{FOUR_WAY, FourWay, Lifecycle, ONE_WAY, OneWay, State};

/// A state can be reused only for the same function. This is how many functions there are.
const KINDS: usize = 7;

pub(super) fn wrap(one_way: &mut OneWay, four_way: &mut FourWay) {
    (one_way.sha3_256.init, one_way.sha3_256.release) = (init::<0>, release::<0>);
    (one_way.sha3_384.init, one_way.sha3_384.release) = (init::<1>, release::<1>);
    (one_way.sha3_512.init, one_way.sha3_512.release) = (init::<2>, release::<2>);
    (one_way.shake128.init, one_way.shake128.release) = (init::<3>, release::<3>);
    (one_way.shake256.init, one_way.shake256.release) = (init::<4>, release::<4>);
    (four_way.shake128.init, four_way.shake128.release) = (init::<5>, release::<5>);
    (four_way.shake256.init, four_way.shake256.release) = (init::<6>, release::<6>);
}

/// liboqs's own functions, in the order of [`wrap`].
fn originals() -> [Lifecycle; KINDS] {
    // SAFETY: only the wrappers lead here, and they are installed only if the layout is ours.
    let (one_way, four_way) = unsafe { (&ONE_WAY, &FOUR_WAY) };
    [
        one_way.sha3_256.lifecycle(),
        one_way.sha3_384.lifecycle(),
        one_way.sha3_512.lifecycle(),
        one_way.shake128.lifecycle(),
        one_way.shake256.lifecycle(),
        four_way.shake128.lifecycle(),
        four_way.shake256.lifecycle(),
    ]
}

/// At most one state of each kind, just reset and in use nowhere.
struct Spares([Cell<Option<State>>; KINDS]);

thread_local! {
    static SPARES: Spares = const { Spares([const { Cell::new(None) }; KINDS]) };
}

impl Drop for Spares {
    fn drop(&mut self) {
        for (kind, spare) in self.0.iter().enumerate() {
            if let Some(mut state) = spare.take() {
                // SAFETY: the state is of this kind, and we hold the only pointer to it.
                unsafe { (originals()[kind].release)(&mut state) };
            }
        }
    }
}

unsafe extern "C" fn init<const KIND: usize>(state: *mut State) {
    let spare = SPARES.try_with(|spares| spares.0[KIND].take());
    // SAFETY: liboqs lends `state` for writing, and a state that was reset is as good as a new one.
    unsafe {
        match spare {
            Ok(Some(spare)) => state.write(spare),
            _ => (originals()[KIND].init)(state),
        }
    }
}

unsafe extern "C" fn release<const KIND: usize>(state: *mut State) {
    // SAFETY: liboqs lends `state` for reading.
    let released = unsafe { state.read() };
    // liboqs lets a caller release a zeroed context that it never used.
    if released.0.is_null() {
        return;
    }
    let original = originals()[KIND];
    // SAFETY: the state is live and of this kind. A reset overwrites all of it.
    unsafe { (original.reset)(state) };
    let surplus = SPARES.try_with(|spares| spares.0[KIND].replace(Some(released)));
    if let Some(mut surplus) = surplus.unwrap_or(Some(released)) {
        // SAFETY: liboqs has given this state up, and it is not among the spares.
        unsafe { (original.release)(&mut surplus) };
    }
}

#[cfg(test)]
mod tests {
    use std::{ptr, slice};

    use super::*;
    use crate::Kem;

    /// The first 200 bytes of a live state: all of a one-way one.
    fn lanes(state: State) -> Vec<u8> {
        // SAFETY: every kind of state is an allocation of at least that size.
        unsafe { slice::from_raw_parts(state.0.cast::<u8>(), 200) }.to_vec()
    }

    /// The lanes of a new state. They need not be zero: portable Keccak complements six.
    fn unused(kind: usize) -> Vec<u8> {
        let mut state = State(ptr::null_mut());
        // SAFETY: liboqs makes the state, and frees it once we have read it.
        unsafe {
            (originals()[kind].init)(&mut state);
            let bytes = lanes(state);
            (originals()[kind].release)(&mut state);
            bytes
        }
    }

    fn spares() -> Vec<Option<(State, Vec<u8>)>> {
        let read = |state| (state, lanes(state));
        SPARES.with(|spares| spares.0.iter().map(|spare| spare.get().map(read)).collect())
    }

    #[test]
    fn ml_kem_leaves_only_wiped_states_and_reuses_them() {
        let (public_key, secret_key) = Kem::MlKem768.key_pair_from_seed(&[1; 64]).unwrap();
        let run = || {
            Kem::MlKem768
                .check_key_pair(&public_key, secret_key.expose())
                .unwrap();
            spares()
        };
        let first = run();
        // SHA3-384 is the one function that ML-KEM does not use.
        let kept: Vec<_> = first.iter().map(Option::is_some).collect();
        assert_eq!(kept, [true, false, true, true, true, true, true]);
        for (kind, spare) in first.iter().enumerate() {
            assert!(spare.iter().all(|(_, bytes)| *bytes == unused(kind)));
        }
        assert_eq!(run(), first);
    }

    #[test]
    fn states_in_use_together_are_distinct() {
        crate::coins::initialize();
        let mut states = [State(ptr::null_mut()); 3];
        // SAFETY: a state is released once, after it was made or while it is still null.
        unsafe {
            release::<4>(&mut states[0]);
            assert_eq!(spares()[4], None);
            for _ in 0..2 {
                states.iter_mut().for_each(|state| init::<4>(state));
                assert_eq!(spares()[4], None);
                assert!((0..3).all(|index| states[index] != states[(index + 1) % 3]));
                states.iter_mut().for_each(|state| release::<4>(state));
                assert_eq!(spares()[4], Some((states[2], unused(4))));
            }
        }
    }
}
