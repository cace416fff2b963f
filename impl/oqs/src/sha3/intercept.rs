//! Shows liboqs's SHA3-256 and SHAKE128 calls to [`precomputed`].
//!
//! Outside a precomputed decapsulation, a wrapper only calls the entry that it replaced.

use std::slice;

use super::tables::{FOUR_WAY, FourWay, In, ONE_WAY, OneWay, Out, State};
use crate::precomputed::{self, Function};

pub(super) fn wrap(one_way: &mut OneWay, four_way: &mut FourWay) {
    one_way.sha3_256.whole = sha3_256;
    one_way.shake128.absorb = absorb;
    one_way.shake128.squeeze = squeeze;
    four_way.shake128.absorb = absorb_four;
    four_way.shake128.squeeze = squeeze_four;
}

/// Answers one call from the record, or else with `compute`, which is liboqs's own function.
///
/// # Safety
///
/// Each pointer must be valid for the length beside its array. In an ML-KEM decapsulation, no
/// output may overlap another buffer.
unsafe fn intercept<const INPUTS: usize, const OUTPUTS: usize>(
    function: Function,
    (inputs, input_len): ([In; INPUTS], usize),
    (outputs, output_len): ([Out; OUTPUTS], usize),
    compute: impl FnOnce(),
) {
    if !precomputed::is_active() {
        return compute();
    }
    // SAFETY: the caller lends these bytes. The outputs may be uninitialised, so they are zeroed
    // before slices are made of them.
    let inputs = unsafe {
        outputs
            .iter()
            .for_each(|output| output.write_bytes(0, output_len));
        inputs.map(|input| slice::from_raw_parts(input, input_len))
    };
    // SAFETY: the outputs are apart, and each borrow of them ends before `compute` or starts after.
    let borrow = || outputs.map(|output| unsafe { slice::from_raw_parts_mut(output, output_len) });
    if !precomputed::replay(function, &inputs, &mut borrow()) {
        compute();
        precomputed::record(function, &inputs, &borrow());
    }
}

const NO_INPUT: ([In; 0], usize) = ([], 0);
const NO_OUTPUT: ([Out; 0], usize) = ([], 0);

unsafe extern "C" fn sha3_256(output: Out, input: In, len: usize) {
    // SAFETY: these are liboqs's arguments to the function that this one stands for.
    unsafe {
        intercept(Function::Sha3_256, ([input], len), ([output], 32), || {
            (ONE_WAY.sha3_256.whole)(output, input, len);
        });
    }
}

unsafe extern "C" fn absorb(state: *mut State, input: In, len: usize) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(Function::Shake128Absorb, ([input], len), NO_OUTPUT, || {
            (ONE_WAY.shake128.absorb)(state, input, len);
        });
    }
}

unsafe extern "C" fn squeeze(output: Out, len: usize, state: *mut State) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(Function::Shake128Squeeze, NO_INPUT, ([output], len), || {
            (ONE_WAY.shake128.squeeze)(output, len, state);
        });
    }
}

unsafe extern "C" fn absorb_four(state: *mut State, a: In, b: In, c: In, d: In, len: usize) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(
            Function::Shake128Absorb,
            ([a, b, c, d], len),
            NO_OUTPUT,
            || {
                (FOUR_WAY.shake128.absorb)(state, a, b, c, d, len);
            },
        );
    }
}

unsafe extern "C" fn squeeze_four(a: Out, b: Out, c: Out, d: Out, len: usize, state: *mut State) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(
            Function::Shake128Squeeze,
            NO_INPUT,
            ([a, b, c, d], len),
            || {
                (FOUR_WAY.shake128.squeeze)(a, b, c, d, len, state);
            },
        );
    }
}
