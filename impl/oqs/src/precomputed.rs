//! The hashing in an ML-KEM decapsulation that depends on the public key alone, done once.
//!
//! Every decapsulation hashes the public key with SHA3-256, and expands the key's matrix with
//! SHAKE128. FIPS 203 gives neither function any other input, so what they see is public and the
//! same each time. liboqs has no expanded key to keep it in. We therefore record those calls once,
//! and answer later ones from the record after comparing their inputs.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use crate::{Error, Kem, Secret};

/// Makes decapsulation with one long-term ML-KEM key faster. It holds no secret.
///
/// ```
/// use kemtls_oqs::Kem;
///
/// let (public_key, secret_key) = Kem::MlKem768.key_pair_from_seed(&[1; 64])?;
/// let precomputed = Kem::MlKem768.precompute(secret_key.expose())?;
/// let (ciphertext, sent) = Kem::MlKem768.encapsulate(&public_key, &[2; 32])?;
/// assert_eq!(precomputed.decapsulate(secret_key.expose(), &ciphertext)?, sent);
/// # Ok::<(), kemtls_oqs::Error>(())
/// ```
#[derive(Clone)]
pub struct Precomputed {
    kem: Kem,
    calls: Arc<[Call]>,
}

impl Kem {
    /// Prepares for many decapsulations with one key. Only ML-KEM gains by it.
    pub fn precompute(self, secret_key: &[u8]) -> Result<Precomputed, Error> {
        let mut calls = Vec::new();
        if self.is_ml_kem() {
            let ciphertext = vec![0; self.ciphertext_len()];
            let (result, mode) = Mode::Recording(Vec::new())
                .during(|| self.decapsulate(secret_key, &ciphertext).map(drop));
            result?;
            if let Mode::Recording(recorded) = mode {
                calls = recorded;
            }
        }
        Ok(Precomputed {
            kem: self,
            calls: calls.into(),
        })
    }
}

impl Precomputed {
    /// Always gives what [`Kem::decapsulate`] gives. With another key it is only slower.
    pub fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Result<Secret, Error> {
        let decapsulate = || self.kem.decapsulate(secret_key, ciphertext);
        if self.calls.is_empty() {
            return decapsulate();
        }
        let replay = Mode::Replaying {
            calls: self.calls.clone(),
            next: 0,
        };
        match replay.during(decapsulate) {
            (result, Mode::Replaying { .. }) => result,
            // A SHAKE state that was answered for cannot go on, so the result is worthless.
            _ => decapsulate(),
        }
    }
}

impl fmt::Debug for Precomputed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Precomputed({:?})", self.kem)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Sha3_256,
    Shake128Absorb,
    Shake128Squeeze,
}

/// One call by liboqs. The four-way SHAKE128 has four inputs or four outputs.
#[derive(Clone)]
struct Call {
    function: Function,
    inputs: Vec<Vec<u8>>,
    outputs: Vec<Vec<u8>>,
}

impl Call {
    fn is(&self, function: Function, inputs: &[&[u8]], outputs: &[&mut [u8]]) -> bool {
        let lengths = outputs.iter().map(|output| output.len());
        self.function == function
            && self.inputs == inputs
            && self.outputs.iter().map(Vec::len).eq(lengths)
    }
}

enum Mode {
    /// liboqs hashes for itself. A replay that meets a different call ends here.
    Off,
    Recording(Vec<Call>),
    Replaying {
        calls: Arc<[Call]>,
        next: usize,
    },
}

thread_local! {
    static MODE: RefCell<Mode> = const { RefCell::new(Mode::Off) };
}

impl Mode {
    /// Runs `operation` in this mode, and returns the mode that it ended in.
    fn during<T>(self, operation: impl FnOnce() -> T) -> (T, Self) {
        MODE.set(self);
        let result = operation();
        (result, MODE.replace(Self::Off))
    }
}

/// Whether this thread's calls are being recorded or replayed.
pub(crate) fn is_active() -> bool {
    MODE.try_with(|mode| !matches!(*mode.borrow(), Mode::Off))
        .unwrap_or(false)
}

/// Fills `outputs` from the record, if this is the call that comes next in it.
pub(crate) fn replay(function: Function, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> bool {
    MODE.with_borrow_mut(|mode| {
        let Mode::Replaying { calls, next } = mode else {
            return false;
        };
        let expected = calls.get(*next);
        let Some(call) = expected.filter(|call| call.is(function, inputs, outputs)) else {
            *mode = Mode::Off;
            return false;
        };
        for (output, recorded) in outputs.iter_mut().zip(&call.outputs) {
            output.copy_from_slice(recorded);
        }
        *next += 1;
        true
    })
}

/// Adds a call that liboqs has just computed to the record, if one is being made.
pub(crate) fn record(function: Function, inputs: &[&[u8]], outputs: &[&mut [u8]]) {
    MODE.with_borrow_mut(|mode| {
        if let Mode::Recording(calls) = mode {
            calls.push(Call {
                function,
                inputs: inputs.iter().map(|input| input.to_vec()).collect(),
                outputs: outputs.iter().map(|output| output.to_vec()).collect(),
            });
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const ML_KEM: [(Kem, usize); 3] = [(Kem::MlKem512, 2), (Kem::MlKem768, 3), (Kem::MlKem1024, 4)];

    /// Whether decapsulation still works after `damage` to each call that it applies to.
    fn verdicts(kem: Kem, damage: impl Fn(&mut Call) -> bool) -> Vec<bool> {
        let (public_key, secret_key) = kem.key_pair_from_seed(&[1; 64]).unwrap();
        let (ciphertext, sent) = kem.encapsulate(&public_key, &[2; 32]).unwrap();
        let sound = kem.precompute(secret_key.expose()).unwrap();
        let verdict = |index: usize| {
            let mut calls = sound.calls.to_vec();
            damage(&mut calls[index]).then(|| {
                let calls = calls.into();
                let received =
                    Precomputed { kem, calls }.decapsulate(secret_key.expose(), &ciphertext);
                received.as_ref() == Ok(&sent)
            })
        };
        (0..sound.calls.len()).filter_map(verdict).collect()
    }

    #[test]
    fn only_the_public_key_and_its_matrix_seeds_are_recorded() {
        for (kem, rank) in ML_KEM {
            let (public_key, secret_key) = kem.key_pair_from_seed(&[1; 64]).unwrap();
            let rho = &public_key[public_key.len() - 32..];
            let seeds =
                (0..rank * rank).map(|n| [rho, &[(n / rank) as u8, (n % rank) as u8]].concat());
            let expected: Vec<_> = [public_key.clone()].into_iter().chain(seeds).collect();
            let calls = kem.precompute(secret_key.expose()).unwrap().calls;
            let inputs: Vec<_> = calls.iter().flat_map(|call| call.inputs.clone()).collect();
            assert_eq!(inputs, expected);
        }
    }

    #[test]
    fn liboqs_takes_its_answers_from_the_record() {
        for (kem, rank) in ML_KEM {
            // Not a later block: its lane may already have all the samples that it needs.
            let verdicts = verdicts(kem, |call| match call.outputs.last_mut() {
                Some(output) if output.len() != 168 => {
                    output[..32].fill(0);
                    true
                }
                _ => false,
            });
            assert_eq!(verdicts, vec![false; 1 + (rank * rank).div_ceil(4)]);
        }
    }

    #[test]
    fn a_record_that_differs_at_any_call_is_not_believed() {
        for (kem, _) in ML_KEM {
            let verdicts = verdicts(kem, |call| {
                match (call.inputs.last_mut(), call.outputs.last_mut()) {
                    (Some(input), _) => input[0] ^= 1,
                    (None, output) => output.unwrap().push(0),
                }
                call.outputs.iter_mut().for_each(|output| output.fill(0));
                true
            });
            assert!(verdicts.len() >= 3 && !verdicts.contains(&false));
        }
    }
}
