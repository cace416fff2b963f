use kemtls::provider::Kem;
use kemtls::{Error, KemAlgorithm, NamedGroup, crypto};

fn every_kem() -> impl Iterator<Item = &'static dyn Kem> {
    let groups = crypto::ALL_GROUPS.iter().map(|group| group.kem());
    groups.chain(KemAlgorithm::ALL.iter().map(|kem| kem.auth_kem().kem()))
}

fn encapsulate(kem: &dyn Kem, public_key: &[u8]) -> Result<(Vec<u8>, Vec<u8>), Error> {
    let mut ciphertext = vec![0; kem.sizes().ciphertext];
    let secret = kem.encapsulate(public_key, &vec![2; kem.sizes().coins], &mut ciphertext)?;
    Ok((ciphertext, secret.secret_bytes().to_vec()))
}

#[test]
fn wrong_lengths_are_refused_and_damage_only_changes_the_secret() {
    for kem in every_kem() {
        let key = kem.generate(&vec![1; kem.sizes().seed]).unwrap();
        let (mut ciphertext, secret) = encapsulate(kem, key.public_key()).unwrap();
        assert_eq!(key.decapsulate(&ciphertext).unwrap().secret_bytes(), secret);

        let resized = |bytes: &[u8]| [vec![], bytes[1..].to_vec(), [bytes, &[0]].concat()];
        for public_key in resized(key.public_key()) {
            assert_eq!(encapsulate(kem, &public_key), Err(Error::InvalidPublicKey));
        }
        for ciphertext in resized(&ciphertext) {
            assert_eq!(
                key.decapsulate(&ciphertext).unwrap_err(),
                Error::InvalidCiphertext
            );
        }
        ciphertext[0] ^= 1;
        assert_ne!(key.decapsulate(&ciphertext).unwrap().secret_bytes(), secret);
    }
}

#[test]
fn liboqs_draws_its_own_coins_and_refuses_given_ones() {
    let kem = KemAlgorithm::MlKem768.auth_kem().kem();
    let key = kem.generate(&[1; 64]).unwrap();
    assert_ne!(
        encapsulate(kem, key.public_key()),
        encapsulate(kem, key.public_key())
    );
    assert!(
        kem.encapsulate(key.public_key(), &[2; 32], &mut [0; 1088])
            .is_err()
    );
}

#[test]
fn an_all_zero_x25519_secret_is_refused() {
    let groups = [NamedGroup::X25519, NamedGroup::X25519MLKEM768]
        .map(|name| crypto::group(name).unwrap().kem());
    let hpke = [KemAlgorithm::X25519, KemAlgorithm::MlKem768X25519].map(|kem| kem.auth_kem().kem());
    // The points 0 and 1 have small order.
    for (kem, point) in groups
        .into_iter()
        .chain(hpke)
        .flat_map(|kem| [(kem, 0), (kem, 1)])
    {
        let with_point = |bytes: &[u8]| [&bytes[..bytes.len() - 32], &[point], &[0; 31]].concat();
        let key = kem.generate(&vec![1; kem.sizes().seed]).unwrap();
        let (ciphertext, _) = encapsulate(kem, key.public_key()).unwrap();
        assert_eq!(
            encapsulate(kem, &with_point(key.public_key())),
            Err(Error::InvalidPublicKey)
        );
        assert_eq!(
            key.decapsulate(&with_point(&ciphertext)).unwrap_err(),
            Error::InvalidCiphertext
        );
    }
}

#[test]
fn the_default_groups_are_post_quantum_and_start_with_the_hybrid() {
    let names: Vec<_> = crypto::default_provider()
        .groups
        .iter()
        .map(|group| group.name())
        .collect();
    assert_eq!(names[0], NamedGroup::X25519MLKEM768);
    assert!(!names.contains(&NamedGroup::X25519));
}
