//! Explicit randomness for liboqs, which only has a process-wide hook.
//!
//! The hook is installed once and reads a thread-local, so threads need no lock and never see
//! each other's coins.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::sync::Once;

use shake::{ExtendableOutput, Shake256, Shake256Reader, Update, XofReader};
use zeroize::Zeroizing;

use crate::Error;

pub(crate) enum Coins {
    /// FIPS 203's `m`: one draw of exactly these bytes.
    Exact(Zeroizing<[u8; 32]>),
    /// As many bytes as an algorithm asks for.
    Stretched(Box<Shake256Reader>),
}

impl Coins {
    pub(crate) fn stretched(seed: &[u8]) -> Self {
        Self::Stretched(Box::new(Shake256::default().chain(seed).finalize_xof()))
    }
}

struct Supply {
    coins: Coins,
    draws: usize,
    ran_out: bool,
}

impl Supply {
    fn fill(&mut self, output: &mut [u8]) -> bool {
        self.draws += 1;
        match &mut self.coins {
            Coins::Exact(bytes) if self.draws == 1 && output.len() == bytes.len() => {
                output.copy_from_slice(&bytes[..]);
            }
            Coins::Exact(_) => self.ran_out = true,
            Coins::Stretched(stream) => stream.read(output),
        }
        !self.ran_out
    }
}

thread_local! {
    static SUPPLY: RefCell<Option<Supply>> = const { RefCell::new(None) };
}

/// Prepares liboqs. Every entry point calls this before its first liboqs call.
pub(crate) fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        oqs::init();
        // SAFETY: `hook` has the signature that liboqs asks for. `Once` orders this write of
        // liboqs's function pointer before every read that this crate causes.
        unsafe { oqs::ffi::rand::OQS_randombytes_custom_algorithm(Some(hook)) };
        // SAFETY: likewise, `Once` keeps this crate's other threads out of liboqs until now.
        unsafe { crate::sha3::install() };
    });
}

/// Runs `operation` with `coins` as all the randomness that liboqs gets on this thread.
pub(crate) fn with<T>(
    coins: Coins,
    operation: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    SUPPLY.set(Some(Supply {
        coins,
        draws: 0,
        ran_out: false,
    }));
    let result = operation();
    // Dropped where it lies: moving the supply out would leave an unwiped copy behind.
    let drawn = SUPPLY.with_borrow_mut(|slot| {
        let drawn = slot.as_ref().is_some_and(|s| s.draws > 0 && !s.ran_out);
        *slot = None;
        drawn
    });
    if drawn {
        result
    } else {
        Err(Error::CoinsIgnored)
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
    let supplied = SUPPLY
        .try_with(|slot| slot.borrow_mut().as_mut().is_some_and(|s| s.fill(output)))
        .unwrap_or(false);
    if !supplied && getrandom::fill(output).is_err() {
        // The hook cannot report failure, and predictable bytes would be worse than stopping.
        std::process::abort();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coins_that_liboqs_never_drew_are_an_error() {
        let coins = Coins::Exact(Zeroizing::new([7; 32]));
        assert_eq!(with(coins, || Ok(())), Err(Error::CoinsIgnored));
    }

    #[test]
    fn exact_coins_are_not_handed_out_twice() {
        initialize();
        let kem = oqs::kem::Kem::new(oqs::kem::Algorithm::MlKem512).unwrap();
        let (public_key, _) = kem.keypair().unwrap();
        let twice = with(Coins::Exact(Zeroizing::new([7; 32])), || {
            assert_ne!(
                kem.encapsulate(&public_key).unwrap().0,
                kem.encapsulate(&public_key).unwrap().0
            );
            Ok(())
        });
        assert_eq!(twice, Err(Error::CoinsIgnored));
    }

    #[test]
    fn other_users_of_liboqs_still_get_fresh_randomness() {
        initialize();
        let kem = oqs::kem::Kem::new(oqs::kem::Algorithm::MlKem512).unwrap();
        assert_ne!(kem.keypair().unwrap().0, kem.keypair().unwrap().0);
    }
}
