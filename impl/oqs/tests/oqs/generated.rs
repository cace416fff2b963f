use kemtls_oqs::{Error, Kem};

const ML_KEM: [Kem; 3] = [Kem::MlKem512, Kem::MlKem768, Kem::MlKem1024];

#[test]
fn every_kem_round_trips_with_fresh_randomness() {
    for &kem in Kem::ALL {
        let (public_key, secret_key) = kem.generate().unwrap();
        let (ciphertext, secret) = kem.encapsulate(&public_key).unwrap();
        assert_ne!(kem.encapsulate(&public_key).unwrap().0, ciphertext);
        assert_eq!(kem.key_pair_from_seed(&[1; 64]).is_ok(), kem.is_ml_kem());
        assert_eq!(
            kem.decapsulate(secret_key.expose(), &ciphertext),
            Ok(secret)
        );
    }
}

#[test]
fn a_damaged_ciphertext_gives_another_secret_and_no_error() {
    for &kem in Kem::ALL {
        let (public_key, secret_key) = kem.generate().unwrap();
        let (mut ciphertext, secret) = kem.encapsulate(&public_key).unwrap();
        ciphertext[0] ^= 1;
        assert_ne!(
            kem.decapsulate(secret_key.expose(), &ciphertext).unwrap(),
            secret
        );
        let short = kem.decapsulate(secret_key.expose(), &ciphertext[1..]);
        assert_eq!(short, Err(Error::InvalidCiphertext));
    }
}

#[test]
fn ml_kem_keys_get_the_fips_203_checks() {
    for kem in ML_KEM {
        let (public_key, secret_key) = kem.key_pair_from_seed(&[1; 64]).unwrap();
        let secret_key = secret_key.expose();
        assert_eq!(kem.embedded_public_key(secret_key), Ok(&public_key[..]));
        assert_eq!(kem.check_key_pair(&public_key, secret_key), Ok(()));

        let mut unreduced = public_key.clone();
        unreduced[..2].fill(0xFF);
        assert_eq!(
            kem.check_public_key(&unreduced),
            Err(Error::InvalidPublicKey)
        );
        assert_eq!(
            kem.check_public_key(&public_key[1..]),
            Err(Error::InvalidPublicKey)
        );

        let mut wrong_hash = secret_key.to_vec();
        wrong_hash[secret_key.len() - 64] ^= 1;
        assert_eq!(
            kem.check_key_pair(&public_key, &wrong_hash),
            Err(Error::InvalidSecretKey)
        );

        let mut wrong_vector = secret_key.to_vec();
        wrong_vector[0] ^= 1;
        assert_eq!(
            kem.check_key_pair(&public_key, &wrong_vector),
            Err(Error::InconsistentKeyPair)
        );
    }
}

#[cfg(feature = "seeded-encapsulation")]
#[test]
fn threads_never_draw_each_others_coins() {
    let kem = Kem::MlKem768;
    let (public_key, _) = &kem.key_pair_from_seed(&[1; 64]).unwrap();
    std::thread::scope(|scope| {
        for coin in 0..8 {
            let (expected, _) = kem.encapsulate_with_coins(public_key, &[coin; 32]).unwrap();
            scope.spawn(move || {
                for _ in 0..300 {
                    assert_eq!(
                        kem.encapsulate_with_coins(public_key, &[coin; 32])
                            .unwrap()
                            .0,
                        expected
                    );
                    assert_ne!(kem.encapsulate(public_key).unwrap().0, expected);
                }
            });
        }
    });
}

#[test]
fn debug_shows_only_the_length_of_a_secret() {
    let (_, secret_key) = Kem::MlKem512.key_pair_from_seed(&[1; 64]).unwrap();
    assert_eq!(format!("{secret_key:?}"), "Secret(1632 bytes)");
}

#[cfg(feature = "more-algorithms")]
#[test]
fn falcon_verifies_only_what_it_signed() {
    use kemtls_oqs::Falcon;
    for falcon in [Falcon::Falcon512, Falcon::Falcon1024] {
        let (public_key, secret_key) = falcon.generate().unwrap();
        let signature = falcon.sign(secret_key.expose(), b"signed").unwrap();
        assert_eq!(falcon.verify(&public_key, b"signed", &signature), Ok(()));
        assert_eq!(
            falcon.verify(&public_key, b"other", &signature),
            Err(Error::InvalidSignature)
        );
        assert_eq!(
            falcon.verify(&public_key, b"signed", &[]),
            Err(Error::InvalidSignature)
        );
    }
}
