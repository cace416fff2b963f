//! Shows liboqs's SHA3-256 and SHAKE128 calls to [`precomputed`], through its SHA-3 callbacks.
//!
//! The tables installed here are copies of liboqs's own with five entries wrapped. Outside a
//! precomputed decapsulation, a wrapper only calls the entry that it replaced.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::slice;

use crate::precomputed::{self, Function};

/// The release whose `sha3_ops.h` and `sha3x4_ops.h` the tables below follow.
const LAYOUT_VERSION: &[u8] = b"0.13.";

type Untouched = Option<unsafe extern "C" fn()>;
type State = *mut c_void;
type In = *const u8;
type Out = *mut u8;

/// `struct OQS_SHA3_callbacks`
#[derive(Clone, Copy)]
#[repr(C)]
struct OneWay {
    sha3_256: unsafe extern "C" fn(Out, In, usize),
    sha3_256_incremental: [Untouched; 6],
    sha3_384_and_512: [Untouched; 14],
    shake128_whole_and_init: [Untouched; 2],
    shake128_absorb: unsafe extern "C" fn(State, In, usize),
    shake128_finalize: Untouched,
    shake128_squeeze: unsafe extern "C" fn(Out, usize, State),
    shake128_release_clone_and_reset: [Untouched; 3],
    shake256: [Untouched; 8],
}

/// `struct OQS_SHA3_x4_callbacks`
#[derive(Clone, Copy)]
#[repr(C)]
struct FourWay {
    shake128_whole_and_init: [Untouched; 2],
    shake128_absorb: unsafe extern "C" fn(State, In, In, In, In, usize),
    shake128_finalize: Untouched,
    shake128_squeeze: unsafe extern "C" fn(Out, Out, Out, Out, usize, State),
    shake128_release_clone_and_reset: [Untouched; 3],
    shake256: [Untouched; 8],
}

// The default tables are in no header. They can be named because liboqs is linked statically.
unsafe extern "C" {
    #[link_name = "sha3_default_callbacks"]
    static ONE_WAY: OneWay;
    #[link_name = "sha3_x4_default_callbacks"]
    static FOUR_WAY: FourWay;

    fn OQS_SHA3_set_callbacks(table: *mut OneWay);
    fn OQS_SHA3_x4_set_callbacks(table: *mut FourWay);
}

/// Installs the wrappers, unless liboqs is a release whose tables we have not read.
///
/// # Safety
///
/// No other thread may be in liboqs.
pub(crate) unsafe fn install() {
    // SAFETY: liboqs returns a string literal.
    let version = unsafe { CStr::from_ptr(oqs::ffi::common::OQS_version()) };
    if !version.to_bytes().starts_with(LAYOUT_VERSION) {
        return;
    }
    // SAFETY: in this release the tables have our layout, and nothing writes to the default ones.
    // liboqs keeps the pointers, so the copies are never freed.
    unsafe {
        OQS_SHA3_set_callbacks(Box::into_raw(Box::new(OneWay {
            sha3_256,
            shake128_absorb: absorb,
            shake128_squeeze: squeeze,
            ..ONE_WAY
        })));
        OQS_SHA3_x4_set_callbacks(Box::into_raw(Box::new(FourWay {
            shake128_absorb: absorb_four,
            shake128_squeeze: squeeze_four,
            ..FOUR_WAY
        })));
    }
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
            (ONE_WAY.sha3_256)(output, input, len);
        });
    }
}

unsafe extern "C" fn absorb(state: State, input: In, len: usize) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(Function::Shake128Absorb, ([input], len), NO_OUTPUT, || {
            (ONE_WAY.shake128_absorb)(state, input, len);
        });
    }
}

unsafe extern "C" fn squeeze(output: Out, len: usize, state: State) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(Function::Shake128Squeeze, NO_INPUT, ([output], len), || {
            (ONE_WAY.shake128_squeeze)(output, len, state);
        });
    }
}

unsafe extern "C" fn absorb_four(state: State, a: In, b: In, c: In, d: In, len: usize) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(
            Function::Shake128Absorb,
            ([a, b, c, d], len),
            NO_OUTPUT,
            || {
                (FOUR_WAY.shake128_absorb)(state, a, b, c, d, len);
            },
        );
    }
}

unsafe extern "C" fn squeeze_four(a: Out, b: Out, c: Out, d: Out, len: usize, state: State) {
    // SAFETY: as in `sha3_256`.
    unsafe {
        intercept(
            Function::Shake128Squeeze,
            NO_INPUT,
            ([a, b, c, d], len),
            || {
                (FOUR_WAY.shake128_squeeze)(a, b, c, d, len, state);
            },
        );
    }
}
