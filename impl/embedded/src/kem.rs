//! libcrux's portable ML-KEM behind the core's interface.

use alloc::{boxed::Box, vec::Vec};

use kemtls_core::provider::{AuthKem, DecapsulationKey, Group, Kem, KemSizes, SharedSecret};
use kemtls_core::{AuthScheme, Error, NamedGroup};
use zeroize::Zeroizing;

use crate::meter::Work;

const WRONG_SIZE: Error = Error::Provider("a seed, coins or a key has the wrong size");

macro_rules! ml_kem {
    ($module:ident, $group:ident, $hpke_id:literal, $public_key:literal, $ciphertext:literal) => {
        pub mod $module {
            use libcrux_ml_kem::$module::portable as libcrux;

            use super::*;

            /// The KEM as a key-exchange group, and for authentication.
            pub const ROLES: (Group, AuthKem) = (
                Group::new(NamedGroup::$group, &MlKem),
                AuthKem::new(AuthScheme(0xFE00 + $hpke_id), $hpke_id, &MlKem),
            );

            struct MlKem;

            impl Kem for MlKem {
                fn sizes(&self) -> KemSizes {
                    KemSizes {
                        public_key: $public_key,
                        ciphertext: $ciphertext,
                        seed: 64,
                        coins: 32,
                    }
                }

                fn generate(&self, seed: &[u8]) -> Result<Box<dyn DecapsulationKey>, Error> {
                    let seed = seed.try_into().map_err(|_| WRONG_SIZE)?;
                    let pair = Work::KeyGeneration.count(|| libcrux::generate_key_pair(seed));
                    Ok(Box::new(Key(Zeroizing::new(pair.sk().to_vec()))))
                }

                fn encapsulate(
                    &self,
                    public_key: &[u8],
                    coins: &[u8],
                    ciphertext: &mut [u8],
                ) -> Result<SharedSecret, Error> {
                    let public_key = public_key.try_into().map_err(|_| Error::InvalidPublicKey)?;
                    let coins = coins.try_into().map_err(|_| WRONG_SIZE)?;
                    let checked = || {
                        libcrux::validate_public_key(&public_key)
                            .then(|| libcrux::encapsulate(&public_key, coins))
                    };
                    let (bytes, secret) = Work::Encapsulation
                        .count(checked)
                        .ok_or(Error::InvalidPublicKey)?;
                    ciphertext.copy_from_slice(bytes.as_slice());
                    Ok(SharedSecret::new(&secret))
                }
            }

            /// FIPS 203's `dk_PKE || ek || H(ek) || z`.
            struct Key(Zeroizing<Vec<u8>>);

            impl DecapsulationKey for Key {
                fn public_key(&self) -> &[u8] {
                    &self.0[self.0.len() - 64 - $public_key..][..$public_key]
                }

                fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
                    let ciphertext = ciphertext
                        .try_into()
                        .map_err(|_| Error::InvalidCiphertext)?;
                    let key = self.0[..].try_into().map_err(|_| WRONG_SIZE)?;
                    Ok(SharedSecret::new(
                        &Work::Decapsulation.count(|| libcrux::decapsulate(&key, &ciphertext)),
                    ))
                }
            }
        }
    };
}

ml_kem!(mlkem512, MLKEM512, 0x40, 800, 768);
ml_kem!(mlkem768, MLKEM768, 0x41, 1184, 1088);
