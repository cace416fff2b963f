//! ML-KEM encapsulation from given coins, which liboqs 0.13 offers only through its process-wide
//! randomness hook.
//!
//! The hook is installed by the first such call. It reads a thread-local, so threads never see each
//! other's coins, and all other callers get the operating system's randomness.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::{Once, PoisonError, RwLock, RwLockReadGuard};

use crate::{Error, Kem, Secret};

thread_local! {
    static COINS: Cell<Option<[u8; 32]>> = const { Cell::new(None) };
}

static HOOK: RwLock<()> = RwLock::new(());

/// Keeps the hook as it is, for as long as liboqs may draw from it.
pub(crate) fn hold_hook() -> RwLockReadGuard<'static, ()> {
    HOOK.read().unwrap_or_else(PoisonError::into_inner)
}

impl Kem {
    /// [`encapsulate`](Self::encapsulate) with FIPS 203's `m`, for tests: the coins are not wiped.
    ///
    /// It replaces liboqs's random source for the whole process, so it is only for programs in which
    /// no other code uses liboqs.
    pub fn encapsulate_with_coins(
        self,
        public_key: &[u8],
        coins: &[u8; 32],
    ) -> Result<(Vec<u8>, Secret), Error> {
        static INSTALL: Once = Once::new();
        if !self.is_ml_kem() {
            return Err(Error::NoSeed);
        }
        INSTALL.call_once(|| {
            let _exclusive = HOOK.write();
            // SAFETY: `hook` has the signature that liboqs asks for, and every call of this crate
            // that makes liboqs read its pointer holds the lock.
            unsafe { oqs::ffi::rand::OQS_randombytes_custom_algorithm(Some(hook)) };
        });
        COINS.set(Some(*coins));
        let result = self.encapsulate(public_key);
        match (COINS.take(), result) {
            (Some(_), Ok(_)) => Err(Error::CoinsIgnored),
            (_, result) => result,
        }
    }
}

/// # Safety
///
/// `output` must be valid for writing `length` bytes.
unsafe extern "C" fn hook(output: *mut u8, length: usize) {
    if length == 0 {
        return;
    }
    // SAFETY: the caller lends `length` writable bytes. They may be uninitialised, so they are
    // zeroed before a slice is made of them.
    let output = unsafe {
        output.write_bytes(0, length);
        std::slice::from_raw_parts_mut(output, length)
    };
    if length == 32
        && let Some(coins) = COINS.take()
    {
        output.copy_from_slice(&coins);
    } else if getrandom::fill(output).is_err() {
        // The hook cannot report failure, and predictable bytes would be worse than stopping.
        std::process::abort();
    }
}
