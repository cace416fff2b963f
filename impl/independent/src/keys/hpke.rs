//! SSs and SSc: the HPKE base-mode export (RFC 9180) of an authentication KEM's secret.

use alloc::{vec, vec::Vec};

use hkdf::{Hkdf, HkdfExtract};
use hmac::{EagerHash, digest::Output};
use sha2::{Sha256, Sha384, Sha512};
use zeroize::{Zeroize, Zeroizing};

use super::Side;
use crate::provider::{AuthKem, CryptoProvider, Purpose, SharedSecret};
use crate::{CommonConfig, Error, HpkeExport};

const VERSION: &[u8] = b"HPKE-v1";

/// An encapsulation to the peer's long-term key, with the secret that it carries.
pub(crate) struct Encapsulated {
    pub(crate) ciphertext: Vec<u8>,
    pub(crate) secret: SharedSecret,
}

/// Encapsulates to the key with which `holder` authenticates.
pub(crate) fn encapsulate(
    config: &CommonConfig,
    provider: &CryptoProvider,
    purpose: Purpose,
    (kem, public_key): (AuthKem, &[u8]),
    holder: Side,
) -> Result<Encapsulated, Error> {
    let sizes = kem.kem().sizes();
    let coins = provider.secret_random(purpose, sizes.coins)?;
    let mut ciphertext = vec![0; sizes.ciphertext];
    let secret = kem.kem().encapsulate(public_key, &coins, &mut ciphertext)?;
    Ok(Encapsulated {
        ciphertext,
        secret: authentication_secret(config, kem, None, secret, holder),
    })
}

/// Recovers the secret with which we, as `holder`, authenticate.
pub(crate) fn decapsulate(
    config: &CommonConfig,
    (identity, ready): (&kemtls_api::Identity, &Schedule),
    ciphertext: &[u8],
    holder: Side,
) -> Result<SharedSecret, Error> {
    let secret = identity.key().decapsulate(ciphertext)?;
    Ok(authentication_secret(
        config,
        identity.kem(),
        Some(ready),
        secret,
        holder,
    ))
}

fn authentication_secret(
    config: &CommonConfig,
    kem: AuthKem,
    ready: Option<&Schedule>,
    secret: SharedSecret,
    holder: Side,
) -> SharedSecret {
    let Some(suite) = &config.profile.hpke else {
        return secret;
    };
    let context = match holder {
        Side::Server if planted!(config, SwappedHpkeContexts) => b"client authentication",
        Side::Client if planted!(config, SwappedHpkeContexts) => b"server authentication",
        Side::Server => b"server authentication",
        Side::Client => b"client authentication",
    };
    match ready {
        Some(schedule) if schedule.suite == *suite => {
            schedule.export(secret.secret_bytes(), context)
        }
        _ => Schedule::new(kem.hpke_id(), suite.clone()).export(secret.secret_bytes(), context),
    }
}

/// The half of KeySchedule (section 5.1) that no secret enters, so that a key computes it once.
pub(crate) struct Schedule {
    suite: HpkeExport,
    id: SuiteId,
    /// `key_schedule_context`
    context: Vec<u8>,
}

impl Schedule {
    pub(crate) fn new(kem_id: u16, suite: HpkeExport) -> Self {
        let ([k0, k1], [d0, d1]) = (kem_id.to_be_bytes(), suite.kdf_id.to_be_bytes());
        let [a0, a1] = suite.aead_id.to_be_bytes();
        let id = SuiteId([b'H', b'P', b'K', b'E', k0, k1, d0, d1, a0, a1]);
        let context = match suite.kdf_id {
            1 => id.base_mode_context::<Sha256>(&suite.info),
            2 => id.base_mode_context::<Sha384>(&suite.info),
            _ => id.base_mode_context::<Sha512>(&suite.info),
        };
        Self { suite, id, context }
    }

    pub(super) fn export(&self, secret: &[u8], exporter_context: &[u8]) -> SharedSecret {
        let export = match self.suite.kdf_id {
            1 => SuiteId::export::<Sha256>,
            2 => SuiteId::export::<Sha384>,
            _ => SuiteId::export::<Sha512>,
        };
        let mut output = Zeroizing::new(vec![0; self.suite.length]);
        export(
            &self.id,
            secret,
            &self.context,
            exporter_context,
            &mut output,
        );
        output.into()
    }
}

struct SuiteId([u8; 10]);

impl SuiteId {
    fn base_mode_context<H: EagerHash>(&self, info: &[u8]) -> Vec<u8> {
        let (psk_id_hash, _) = self.labeled_extract::<H>(&[], b"psk_id_hash", &[]);
        let (info_hash, _) = self.labeled_extract::<H>(&[], b"info_hash", info);
        [&[0], &psk_id_hash[..], &info_hash[..]].concat()
    }

    /// The rest of KeySchedule with no PSK, then Export (section 5.3).
    fn export<H: EagerHash>(
        &self,
        shared_secret: &[u8],
        schedule_context: &[u8],
        exporter_context: &[u8],
        output: &mut [u8],
    ) {
        let (mut buffer, secret) = self.labeled_extract::<H>(shared_secret, b"secret", &[]);
        self.labeled_expand(&secret, b"exp", schedule_context, &mut buffer);
        let exporter =
            Hkdf::<H>::from_prk(&buffer).expect("the exporter secret has the hash's length");
        buffer.as_mut_slice().zeroize();
        self.labeled_expand(&exporter, b"sec", exporter_context, output);
    }

    fn labeled_extract<H: EagerHash>(
        &self,
        salt: &[u8],
        label: &[u8],
        ikm: &[u8],
    ) -> (Output<H::Core>, Hkdf<H>) {
        let mut extract = HkdfExtract::<H>::new(Some(salt));
        for part in [VERSION, &self.0, label, ikm] {
            extract.input_ikm(part);
        }
        extract.finalize()
    }

    fn labeled_expand<H: EagerHash>(
        &self,
        key: &Hkdf<H>,
        label: &[u8],
        info: &[u8],
        output: &mut [u8],
    ) {
        let length = (output.len() as u16).to_be_bytes();
        key.expand_multi_info(&[&length, VERSION, &self.0, label, info], output)
            .expect("the profile bounds the export");
    }
}
