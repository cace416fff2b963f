//! ML-KEM that takes its coins from the provider's `random`.

use kemtls_core::provider::{
    AuthKem, CryptoProvider, DecapsulationKey, Group, Kem, KemSizes, SharedSecret,
};
use kemtls_core::{AuthScheme, Error, NamedGroup};
use kemtls_oqs::Kem::{MlKem512, MlKem768, MlKem1024};

use super::hybrid::{X25519MlKem768, XWing};
use super::liboqs::{Liboqs, deliver};
use super::sized;

/// Makes ML-KEM and its hybrids take their coins from `provider.random`, so that a test can repeat
/// a handshake byte for byte. It changes the groups and KEMs that the provider has now, so call it last.
///
/// The first such encapsulation replaces liboqs's random source for the whole process. No other code
/// in the program may use liboqs.
pub fn seed_encapsulation(provider: &mut CryptoProvider) {
    const HYBRID: X25519MlKem768 = X25519MlKem768(&Seeded(MlKem768));
    for group in &mut provider.groups {
        let kem: &dyn Kem = match group.name() {
            NamedGroup::MLKEM512 => &Seeded(MlKem512),
            NamedGroup::MLKEM768 => &Seeded(MlKem768),
            NamedGroup::MLKEM1024 => &Seeded(MlKem1024),
            NamedGroup::X25519MLKEM768 => &HYBRID,
            _ => continue,
        };
        *group = Group::new(group.name(), kem);
    }
    for auth in &mut provider.auth_kems {
        let kem: &dyn Kem = match auth.scheme() {
            AuthScheme::MLKEM512 => &Seeded(MlKem512),
            AuthScheme::MLKEM768 => &Seeded(MlKem768),
            AuthScheme::MLKEM1024 => &Seeded(MlKem1024),
            AuthScheme::MLKEM768_X25519 => &XWing(HYBRID),
            _ => continue,
        };
        *auth = AuthKem::new(auth.scheme(), auth.hpke_id(), kem);
    }
}

struct Seeded(kemtls_oqs::Kem);

impl Kem for Seeded {
    fn sizes(&self) -> KemSizes {
        KemSizes {
            coins: 32,
            ..Liboqs(self.0).sizes()
        }
    }

    fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
        Liboqs(self.0).generate(seed)
    }

    fn encapsulate(
        &self,
        public_key: &[u8],
        coins: &[u8],
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        deliver(
            self.0.encapsulate_with_coins(public_key, sized(coins)?),
            ciphertext,
        )
    }
}
