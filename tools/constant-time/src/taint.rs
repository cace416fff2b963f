//! A provider whose secrets valgrind takes for undefined, from the KEM to the AEAD.

use std::sync::Arc;

use crabgrind::memcheck::{MemState, Memcheck};
use kemtls::provider::{
    Aead, AeadKey, AuthKem, CryptoProvider, DecapsulationKey, Group, Kem, KemSizes, NONCE_LEN,
    SharedSecret, Suite, TAG_LEN,
};
use kemtls::{Error, Identity};

const APPLICATION_DATA: u8 = 23;
const OUTSIDE: &str = "this runs only under valgrind: use `make constant-time`";

pub fn hide(bytes: &[u8]) {
    bytes.mark(MemState::Undefined).expect(OUTSIDE);
}

fn declassify(bytes: &[u8]) {
    bytes.mark(MemState::Defined).expect(OUTSIDE);
}

/// A public copy. It panics unless each byte was secret, for then a branch on it would go unseen.
pub fn reveal(what: &str, secret: &[u8]) -> Vec<u8> {
    let mut undefined_bits = vec![0; secret.len()];
    secret.vbits(&mut undefined_bits).expect(OUTSIDE);
    assert!(!undefined_bits.contains(&0), "{what} is not marked secret");
    let copy = secret.to_vec();
    declassify(&copy);
    copy
}

fn hidden(secret: Result<SharedSecret, Error>) -> Result<SharedSecret, Error> {
    secret.inspect(|secret| hide(secret.secret_bytes()))
}

struct Marked<T>(T);

fn marked<T>(inner: T) -> &'static Marked<T> {
    Box::leak(Box::new(Marked(inner)))
}

/// With one suite only.
pub fn provider(plain: &CryptoProvider, suite: fn(&'static dyn Aead) -> Suite) -> CryptoProvider {
    let name = suite(plain.suites[0].aead()).name();
    let aead = plain.suite(name).expect("every suite is enabled").aead();
    let group = |group: &Group| Group::new(group.name(), marked(group.kem()));
    let auth_kem = |kem: &AuthKem| AuthKem::new(kem.scheme(), kem.hpke_id(), marked(kem.kem()));
    CryptoProvider::new(
        vec![suite(marked(aead))],
        plain.groups.iter().map(group).collect(),
        plain.auth_kems.iter().map(auth_kem).collect(),
        plain.random.clone(),
    )
}

pub fn identity(plain: Arc<Identity>, spki: &[u8]) -> Result<Arc<Identity>, Error> {
    let (chain, kem) = (plain.chain().to_vec(), plain.kem());
    let identity = Identity::new(chain, spki, kem, Box::new(Marked(plain)))?;
    Ok(Arc::new(identity.with_names(vec!["localhost".into()])))
}

impl Kem for Marked<&'static dyn Kem> {
    fn sizes(&self) -> KemSizes {
        self.0.sizes()
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Ok(Box::new(Marked(self.0.generate(seed)?)))
    }

    fn encapsulate(
        &self,
        key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        hidden(self.0.encapsulate(key, coins, ciphertext))
    }
}

impl DecapsulationKey for Marked<Box<dyn DecapsulationKey>> {
    fn public_key(&self) -> &[u8] {
        self.0.public_key()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        hidden(self.0.decapsulate(ciphertext))
    }
}

impl DecapsulationKey for Marked<Arc<Identity>> {
    fn public_key(&self) -> &[u8] {
        self.0.key().public_key()
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        hidden(self.0.key().decapsulate(ciphertext))
    }
}

impl Aead for Marked<&'static dyn Aead> {
    fn key(&self, key: &[u8]) -> Result<Box<dyn AeadKey>, Error> {
        Ok(Box::new(Marked(self.0.key(&reveal("a record key", key))?)))
    }
}

fn reveal_nonce(nonce: &[u8; NONCE_LEN]) -> [u8; NONCE_LEN] {
    reveal("a nonce", nonce).try_into().expect("it is a copy")
}

impl AeadKey for Marked<Box<dyn AeadKey>> {
    fn seal(
        &self,
        nonce: &[u8; NONCE_LEN],
        aad: &[u8],
        data: &mut [u8],
    ) -> Result<[u8; TAG_LEN], Error> {
        declassify(data);
        self.0.seal(&reveal_nonce(nonce), aad, data)
    }

    fn open(&self, nonce: &[u8; NONCE_LEN], aad: &[u8], data: &mut [u8]) -> Result<(), Error> {
        self.0.open(&reveal_nonce(nonce), aad, data)?;
        if let [content @ .., APPLICATION_DATA] = &data[..data.len() - TAG_LEN] {
            hide(content);
        }
        Ok(())
    }
}
