//! The choices that the drafts leave open.

use alloc::borrow::Cow;

use crate::error::require;
use crate::{AuthScheme, Error};

/// How the drafts' gaps are filled. Both peers must agree on all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The handshake type of KEMEncapsulation.
    pub kem_encapsulation_type: u8,
    /// The extension type of `stored_auth_key`.
    pub stored_auth_key_extension: u16,
    /// The extension type of `early_auth`.
    pub early_auth_extension: u16,
    /// The body of `stored_auth_key` in ServerHello.
    pub stored_key_acknowledgement: Cow<'static, [u8]>,
    /// Whether ServerHello, and not EncryptedExtensions, acknowledges `early_data`.
    pub early_data_in_server_hello: bool,
    /// The `signature_algorithms` values by which a client is known to speak KEMTLS. They decide
    /// only the alert when no certificate fits.
    pub known_schemes: Cow<'static, [AuthScheme]>,
    /// KEMs that have another value in `signature_algorithms` than their own, with that value.
    pub renumbered_schemes: Cow<'static, [(AuthScheme, u16)]>,
    /// The label of the client's Finished key, before HKDF-Expand-Label adds `tls13 `.
    pub client_finished_label: Cow<'static, [u8]>,
    /// The label of the server's Finished key, likewise.
    pub server_finished_label: Cow<'static, [u8]>,
    /// How SSs and SSc come from the KEM's secret: by HPKE export, or with `None` unchanged.
    pub hpke: Option<HpkeExport>,
}

/// The HPKE suite, apart from its KEM, and the size of the export.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HpkeExport {
    /// 1, 2 or 3: HKDF with SHA-256, SHA-384 or SHA-512.
    pub kdf_id: u16,
    /// Nothing is encrypted, but this identifier enters the derivation.
    pub aead_id: u16,
    /// HPKE's `info`.
    pub info: Cow<'static, [u8]>,
    /// Bytes to export, from 1 to 255.
    pub length: usize,
}

impl Default for HpkeExport {
    fn default() -> Self {
        Self {
            kdf_id: 1,
            aead_id: 0xffff,
            info: Cow::Borrowed(b"tls13 auth-kem"),
            length: 32,
        }
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            kem_encapsulation_type: 30,
            stored_auth_key_extension: 0xff30,
            early_auth_extension: 0xff31,
            stored_key_acknowledgement: Cow::Borrowed(&[1]),
            early_data_in_server_hello: false,
            known_schemes: Cow::Borrowed(&[
                AuthScheme::DHKEM_X25519,
                AuthScheme::MLKEM512,
                AuthScheme::MLKEM768,
                AuthScheme::MLKEM1024,
                AuthScheme::MLKEM768_X25519,
            ]),
            renumbered_schemes: Cow::Borrowed(&[]),
            client_finished_label: Cow::Borrowed(b"tls13 client finished"),
            server_finished_label: Cow::Borrowed(b"tls13 server finished"),
            hpke: Some(HpkeExport::default()),
        }
    }
}

impl Profile {
    /// The two departures of `kemtls/rustls-authkem`, the drafts' authors' implementation.
    pub fn rustls_authkem() -> Self {
        Self {
            kem_encapsulation_type: 48,
            client_finished_label: Cow::Borrowed(b"s finished"),
            server_finished_label: Cow::Borrowed(b"c finished"),
            ..Self::default()
        }
    }

    /// The value of a KEM in `signature_algorithms`.
    pub fn code_point(&self, scheme: AuthScheme) -> u16 {
        let renumbered = self
            .renumbered_schemes
            .iter()
            .find(|(own, _)| *own == scheme);
        renumbered.map_or(scheme.0, |(_, code)| *code)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let longest = self
            .client_finished_label
            .len()
            .max(self.server_finished_label.len());
        require(
            longest <= 249,
            "a Finished label must have at most 249 bytes",
        )?;
        require(
            self.stored_auth_key_extension != self.early_auth_extension,
            "stored_auth_key and early_auth must be different extensions",
        )?;
        let Some(hpke) = &self.hpke else {
            return Ok(());
        };
        require(
            (1..=3).contains(&hpke.kdf_id),
            "the HPKE KDF must be 1, 2 or 3",
        )?;
        require(
            (1..=255).contains(&hpke.length),
            "the HPKE export must have 1 to 255 bytes",
        )
    }
}
