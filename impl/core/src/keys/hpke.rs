//! SSs and SSc: the HPKE base-mode export (RFC 9180) of an authentication KEM's secret.

use alloc::{vec, vec::Vec};

use hkdf::{Hkdf, HkdfExtract};
use hmac::{EagerHash, digest::Output};
use sha2::{Sha256, Sha384, Sha512};
use zeroize::{Zeroize, Zeroizing};

use super::Side;
use crate::provider::{AuthKem, CryptoProvider, Purpose, SharedSecret};
use crate::{CommonConfig, Error, HpkeExport, Identity};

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
    let sizes = kem.kem.sizes();
    let coins = provider.secret_random(purpose, sizes.coins)?;
    let mut ciphertext = vec![0; sizes.ciphertext];
    let secret = kem.kem.encapsulate(public_key, &coins, &mut ciphertext)?;
    Ok(Encapsulated {
        ciphertext,
        secret: authentication_secret(config, kem, secret, holder),
    })
}

/// Recovers the secret with which we, as `holder`, authenticate.
pub(crate) fn decapsulate(
    config: &CommonConfig,
    identity: &Identity,
    ciphertext: &[u8],
    holder: Side,
) -> Result<SharedSecret, Error> {
    let secret = identity.key.decapsulate(ciphertext)?;
    Ok(authentication_secret(config, identity.kem, secret, holder))
}

fn authentication_secret(
    config: &CommonConfig,
    kem: AuthKem,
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
    export(kem.hpke_id, suite, secret.secret_bytes(), context)
}

pub(super) fn export(
    kem_id: u16,
    suite: &HpkeExport,
    secret: &[u8],
    context: &[u8],
) -> SharedSecret {
    let ([k0, k1], [d0, d1]) = (kem_id.to_be_bytes(), suite.kdf_id.to_be_bytes());
    let [a0, a1] = suite.aead_id.to_be_bytes();
    let id = SuiteId([b'H', b'P', b'K', b'E', k0, k1, d0, d1, a0, a1]);
    let mut output = Zeroizing::new(vec![0; suite.length]);
    let info = &suite.info;
    match suite.kdf_id {
        1 => id.export::<Sha256>(secret, info, context, &mut output),
        2 => id.export::<Sha384>(secret, info, context, &mut output),
        _ => id.export::<Sha512>(secret, info, context, &mut output),
    }
    SharedSecret(output)
}

struct SuiteId([u8; 10]);

impl SuiteId {
    /// KeySchedule with no PSK (section 5.1), then Export (section 5.3).
    fn export<H: EagerHash>(
        &self,
        shared_secret: &[u8],
        info: &[u8],
        context: &[u8],
        output: &mut [u8],
    ) {
        let (psk_id_hash, _) = self.labeled_extract::<H>(&[], b"psk_id_hash", &[]);
        let (info_hash, _) = self.labeled_extract::<H>(&[], b"info_hash", info);
        let (mut buffer, secret) = self.labeled_extract::<H>(shared_secret, b"secret", &[]);
        self.labeled_expand(
            &secret,
            b"exp",
            [&[0], &psk_id_hash, &info_hash],
            &mut buffer,
        );
        let exporter =
            Hkdf::<H>::from_prk(&buffer).expect("the exporter secret has the hash's length");
        buffer.as_mut_slice().zeroize();
        self.labeled_expand(&exporter, b"sec", [context, &[], &[]], output);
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
        info: [&[u8]; 3],
        output: &mut [u8],
    ) {
        let length = (output.len() as u16).to_be_bytes();
        key.expand_multi_info(
            &[&length, VERSION, &self.0, label, info[0], info[1], info[2]],
            output,
        )
        .expect("the profile bounds the export");
    }
}
