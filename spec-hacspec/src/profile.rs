//! Algorithms, and the choices that the drafts leave open (`proofs-notes/profile.md`).

use crate::base::bytes::Bytes;
use crate::base::list::List;

pub const TLS_1_2: u16 = 0x0303;
pub const TLS_1_3: u16 = 0x0304;

pub const TLS_AES_128_GCM_SHA256: u16 = 0x1301;
pub const TLS_AES_256_GCM_SHA384: u16 = 0x1302;
pub const TLS_CHACHA20_POLY1305_SHA256: u16 = 0x1303;

pub const X25519: u16 = 0x001d;
pub const MLKEM512: u16 = 0x0200;
pub const MLKEM768: u16 = 0x0201;
pub const MLKEM1024: u16 = 0x0202;
pub const X25519MLKEM768: u16 = 0x11ec;

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Hash {
    Sha256,
    Sha384,
    Sha512,
}

pub fn hash_of(suite: u16) -> Hash {
    if suite == TLS_AES_256_GCM_SHA384 {
        Hash::Sha384
    } else {
        Hash::Sha256
    }
}

pub fn hash_length(hash: &Hash) -> u16 {
    match hash {
        Hash::Sha256 => 32,
        Hash::Sha384 => 48,
        Hash::Sha512 => 64,
    }
}

/// An authentication KEM.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Kem {
    DhKemX25519,
    MlKem512,
    MlKem768,
    MlKem1024,
    MlKem768X25519,
    /// Any other, by its value in `signature_algorithms` and its HPKE identifier.
    Other(u16, u16),
}

/// How SSs and SSc come from the KEM's shared secret.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum AuthSecret {
    Hpke(HpkeSuite),
    /// The shared secret itself, as in the KEMTLS papers.
    Plain,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct HpkeSuite {
    pub kdf: Hash,
    pub aead: u16,
    pub info: Bytes,
    pub export_length: u16,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Profile {
    pub kem_encapsulation_type: u8,
    /// P1: the two extension types and the five `signature_algorithms` values.
    pub stored_auth_key: u16,
    pub early_auth: u16,
    pub dhkem_x25519: u16,
    pub mlkem512: u16,
    pub mlkem768: u16,
    pub mlkem1024: u16,
    pub mlkem768_x25519: u16,
    /// P3: the body of `stored_auth_key` in ServerHello.
    pub stored_key_acknowledgement: Bytes,
    /// P4.
    pub auth_secret: AuthSecret,
    /// P7: the labels as given to HKDF-Expand-Label.
    pub client_finished_label: Bytes,
    pub server_finished_label: Bytes,
    /// P11: whether ServerHello, and not EncryptedExtensions, acknowledges `early_data`.
    pub early_data_in_server_hello: bool,
}

/// This project's profile.
pub fn standard() -> Profile {
    Profile {
        kem_encapsulation_type: 30,
        stored_auth_key: 0xff30,
        early_auth: 0xff31,
        dhkem_x25519: 0xfe01,
        mlkem512: 0xfe40,
        mlkem768: 0xfe41,
        mlkem1024: 0xfe42,
        mlkem768_x25519: 0xfe7a,
        stored_key_acknowledgement: Bytes::of_u8(1),
        auth_secret: AuthSecret::Hpke(standard_hpke()),
        client_finished_label: Bytes::of(b"tls13 client finished"),
        server_finished_label: Bytes::of(b"tls13 server finished"),
        early_data_in_server_hello: false,
    }
}

/// P4: HKDF-SHA256 and the export-only AEAD.
pub fn standard_hpke() -> HpkeSuite {
    HpkeSuite {
        kdf: Hash::Sha256,
        aead: 0xffff,
        info: Bytes::of(b"tls13 auth-kem"),
        export_length: 32,
    }
}

/// The profile of the drafts' authors' implementation.
pub fn rustls_authkem() -> Profile {
    let mut profile = standard();
    profile.kem_encapsulation_type = 48;
    profile.client_finished_label = Bytes::of(b"s finished");
    profile.server_finished_label = Bytes::of(b"c finished");
    profile
}

/// The KEM's value in `signature_algorithms`.
pub fn scheme_of(profile: &Profile, kem: &Kem) -> u16 {
    match kem {
        Kem::DhKemX25519 => profile.dhkem_x25519,
        Kem::MlKem512 => profile.mlkem512,
        Kem::MlKem768 => profile.mlkem768,
        Kem::MlKem1024 => profile.mlkem1024,
        Kem::MlKem768X25519 => profile.mlkem768_x25519,
        Kem::Other(scheme, _) => *scheme,
    }
}

/// Every named authentication KEM, in the default order of preference.
pub fn all_schemes(profile: &Profile) -> List<u16> {
    List::of(profile.mlkem768)
        .push(profile.mlkem1024)
        .push(profile.mlkem512)
        .push(profile.mlkem768_x25519)
        .push(profile.dhkem_x25519)
}
