//! A precomputed decapsulation must be indistinguishable from a plain one.

use kemtls_oqs::{Error, Kem};

const ML_KEM: [Kem; 3] = [Kem::MlKem512, Kem::MlKem768, Kem::MlKem1024];

#[test]
fn sound_damaged_and_short_ciphertexts_give_the_plain_results() {
    for &kem in Kem::ALL {
        // About one matrix entry in a hundred needs a fourth block of SHAKE128, so many keys.
        for seed in 0..if kem.is_ml_kem() { 200 } else { 1 } {
            let (public_key, secret_key) = kem.key_pair_from_seed(&[seed; 64]).unwrap();
            let secret_key = secret_key.expose();
            let precomputed = kem.precompute(secret_key).unwrap();
            let (mut ciphertext, sent) = kem.encapsulate(&public_key, &[seed; 32]).unwrap();
            assert_eq!(precomputed.decapsulate(secret_key, &ciphertext), Ok(sent));

            let place = usize::from(seed) * 7 % ciphertext.len();
            ciphertext[place] ^= 1;
            for bad in [&ciphertext[..], &ciphertext[1..]] {
                assert_eq!(
                    precomputed.decapsulate(secret_key, bad),
                    kem.decapsulate(secret_key, bad)
                );
            }
        }
    }
}

#[test]
fn another_key_still_decapsulates() {
    for kem in ML_KEM {
        let (_, first) = kem.key_pair_from_seed(&[1; 64]).unwrap();
        let (public_key, second) = kem.key_pair_from_seed(&[2; 64]).unwrap();
        let (ciphertext, sent) = kem.encapsulate(&public_key, &[3; 32]).unwrap();
        let precomputed = kem.precompute(first.expose()).unwrap();
        assert_eq!(
            precomputed.decapsulate(second.expose(), &ciphertext),
            Ok(sent)
        );
    }
}

#[test]
fn a_key_damaged_afterwards_still_fails_its_hash_check() {
    for kem in ML_KEM {
        let (public_key, secret_key) = kem.key_pair_from_seed(&[1; 64]).unwrap();
        let (ciphertext, _) = kem.encapsulate(&public_key, &[2; 32]).unwrap();
        let precomputed = kem.precompute(secret_key.expose()).unwrap();
        let stored_hash = kem.secret_key_len() - 64;
        for place in [stored_hash - public_key.len(), stored_hash - 1, stored_hash] {
            let mut damaged = secret_key.expose().to_vec();
            damaged[place] ^= 1;
            assert_eq!(
                precomputed.decapsulate(&damaged, &ciphertext),
                Err(Error::InvalidSecretKey)
            );
            assert_eq!(
                kem.precompute(&damaged).unwrap_err(),
                Error::InvalidSecretKey
            );
        }
    }
}

#[test]
fn threads_never_get_each_others_answers() {
    let kem = Kem::MlKem768;
    std::thread::scope(|scope| {
        for seed in 0..8 {
            scope.spawn(move || {
                let (public_key, secret_key) = kem.key_pair_from_seed(&[seed; 64]).unwrap();
                let precomputed = kem.precompute(secret_key.expose()).unwrap();
                for coin in 0..200 {
                    let (ciphertext, sent) = kem.encapsulate(&public_key, &[coin; 32]).unwrap();
                    assert_eq!(
                        precomputed.decapsulate(secret_key.expose(), &ciphertext),
                        Ok(sent)
                    );
                }
            });
        }
    });
}
