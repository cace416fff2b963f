//! liboqs's SHA-3 callback tables, from `sha3_ops.h` and `sha3x4_ops.h`.

use std::ffi::c_void;

/// The release whose headers these follow.
pub(super) const LAYOUT_VERSION: &[u8] = b"0.13.";

/// Any of the `OQS_SHA3_*_inc_ctx` structs. Each is one pointer to a Keccak state on the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct State(pub(super) *mut c_void);

pub(super) type In = *const u8;
pub(super) type Out = *mut u8;
type OnState = unsafe extern "C" fn(*mut State);
type Untouched = Option<unsafe extern "C" fn()>;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Sha3 {
    pub(super) whole: unsafe extern "C" fn(Out, In, usize),
    pub(super) init: OnState,
    absorb_and_finalize: [Untouched; 2],
    pub(super) release: OnState,
    reset: OnState,
    clone: Untouched,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Shake<Absorb, Squeeze> {
    whole: Untouched,
    pub(super) init: OnState,
    pub(super) absorb: Absorb,
    finalize: Untouched,
    pub(super) squeeze: Squeeze,
    pub(super) release: OnState,
    clone: Untouched,
    reset: OnState,
}

/// The entries that make, clear and free one function's state.
#[derive(Clone, Copy)]
pub(super) struct Lifecycle {
    pub(super) init: OnState,
    pub(super) reset: OnState,
    pub(super) release: OnState,
}

impl Sha3 {
    pub(super) fn lifecycle(&self) -> Lifecycle {
        Lifecycle {
            init: self.init,
            reset: self.reset,
            release: self.release,
        }
    }
}

impl<Absorb, Squeeze> Shake<Absorb, Squeeze> {
    pub(super) fn lifecycle(&self) -> Lifecycle {
        Lifecycle {
            init: self.init,
            reset: self.reset,
            release: self.release,
        }
    }
}

type OneShake = Shake<
    unsafe extern "C" fn(*mut State, In, usize),
    unsafe extern "C" fn(Out, usize, *mut State),
>;

type FourShakes = Shake<
    unsafe extern "C" fn(*mut State, In, In, In, In, usize),
    unsafe extern "C" fn(Out, Out, Out, Out, usize, *mut State),
>;

/// `struct OQS_SHA3_callbacks`
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct OneWay {
    pub(super) sha3_256: Sha3,
    pub(super) sha3_384: Sha3,
    pub(super) sha3_512: Sha3,
    pub(super) shake128: OneShake,
    pub(super) shake256: OneShake,
}

/// `struct OQS_SHA3_x4_callbacks`
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct FourWay {
    pub(super) shake128: FourShakes,
    pub(super) shake256: FourShakes,
}

// The default tables are in no header. They can be named because liboqs is linked statically.
// Nothing writes to them.
unsafe extern "C" {
    #[link_name = "sha3_default_callbacks"]
    pub(super) static ONE_WAY: OneWay;
    #[link_name = "sha3_x4_default_callbacks"]
    pub(super) static FOUR_WAY: FourWay;

    pub(super) fn OQS_SHA3_set_callbacks(table: *mut OneWay);
    pub(super) fn OQS_SHA3_x4_set_callbacks(table: *mut FourWay);
}
