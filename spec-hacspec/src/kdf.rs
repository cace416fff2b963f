//! The two labelled uses of HKDF, on real bytes: HKDF-Expand-Label and the HPKE export.

use crate::base::bytes::Bytes;
use crate::codec::vectors::{MAX_8, put_opaque};
use crate::profile::{Hash, HpkeSuite, Kem, hash_length};

/// RFC 5869, on secrets of type `S`.
pub trait Hkdf<S> {
    fn hkdf_extract(&self, hash: &Hash, salt: &S, input: &Bytes) -> S;
    /// `None` if `length` is more than 255 hashes.
    fn hkdf_expand(&self, hash: &Hash, key: &S, info: &Bytes, length: u16) -> Option<S>;
}

/// HkdfLabel (RFC 9846, section 7.1). The floor is one below the RFC's, for exporters with no label.
pub fn hkdf_label(label: &Bytes, context: &Bytes, length: u16) -> Option<Bytes> {
    let label = put_opaque(6, MAX_8, &Bytes::of(b"tls13 ").concat(label))?;
    let context = put_opaque(0, MAX_8, context)?;
    Some(Bytes::of_u16(length).concat(&label).concat(&context))
}

/// HKDF-Expand-Label (RFC 9846, section 7.1).
pub fn expand_label<S, H: Hkdf<S>>(
    h: &H,
    hash: &Hash,
    secret: &S,
    label: &Bytes,
    context: &Bytes,
    length: u16,
) -> Option<S> {
    let info = hkdf_label(label, context, length)?;
    h.hkdf_expand(hash, secret, &info, length)
}

pub fn hpke_kem_id(kem: &Kem) -> u16 {
    match kem {
        Kem::DhKemX25519 => 0x0020,
        Kem::MlKem512 => 0x0040,
        Kem::MlKem768 => 0x0041,
        Kem::MlKem1024 => 0x0042,
        Kem::MlKem768X25519 => 0x647a,
        Kem::Other(_, id) => *id,
    }
}

pub fn hpke_kdf_id(hash: &Hash) -> u16 {
    match hash {
        Hash::Sha256 => 1,
        Hash::Sha384 => 2,
        Hash::Sha512 => 3,
    }
}

/// LabeledExtract (RFC 9180, section 4).
fn labeled_extract<S, H: Hkdf<S>>(
    h: &H,
    hash: &Hash,
    suite_id: &Bytes,
    salt: &S,
    label: &Bytes,
    input: &Bytes,
) -> S {
    h.hkdf_extract(
        hash,
        salt,
        &Bytes::of(b"HPKE-v1")
            .concat(suite_id)
            .concat(label)
            .concat(input),
    )
}

/// LabeledExpand (RFC 9180, section 4).
fn labeled_expand<S, H: Hkdf<S>>(
    h: &H,
    hash: &Hash,
    suite_id: &Bytes,
    key: &S,
    label: &Bytes,
    info: &Bytes,
    length: u16,
) -> Option<S> {
    let labeled = Bytes::of_u16(length)
        .concat(&Bytes::of(b"HPKE-v1"))
        .concat(suite_id);
    h.hkdf_expand(hash, key, &labeled.concat(label).concat(info), length)
}

/// ExtractAndExpand of DHKEM(X25519, HKDF-SHA256) (RFC 9180, section 4.1).
pub fn dhkem_secret<H: Hkdf<Bytes>>(
    h: &H,
    dh: &Bytes,
    ephemeral_key: &Bytes,
    recipient_key: &Bytes,
) -> Option<Bytes> {
    let id = Bytes::of(b"KEM").concat(&Bytes::of_u16(hpke_kem_id(&Kem::DhKemX25519)));
    let key = labeled_extract(
        h,
        &Hash::Sha256,
        &id,
        &Bytes::empty(),
        &Bytes::of(b"eae_prk"),
        dh,
    );
    let context = ephemeral_key.concat(recipient_key);
    labeled_expand(
        h,
        &Hash::Sha256,
        &id,
        &key,
        &Bytes::of(b"shared_secret"),
        &context,
        32,
    )
}

fn hpke_suite_id(suite: &HpkeSuite, kem: &Kem) -> Bytes {
    Bytes::of(b"HPKE")
        .concat(&Bytes::of_u16(hpke_kem_id(kem)))
        .concat(&Bytes::of_u16(hpke_kdf_id(&suite.kdf)))
        .concat(&Bytes::of_u16(suite.aead))
}

/// `key_schedule_context` in base mode (RFC 9180, section 5.1). No secret enters it.
pub fn hpke_context<H: Hkdf<Bytes>>(h: &H, suite: &HpkeSuite, kem: &Kem) -> Bytes {
    let hash = &suite.kdf;
    let id = hpke_suite_id(suite, kem);
    let empty = Bytes::empty();
    let psk_id_hash = labeled_extract(h, hash, &id, &empty, &Bytes::of(b"psk_id_hash"), &empty);
    let info_hash = labeled_extract(h, hash, &id, &empty, &Bytes::of(b"info_hash"), &suite.info);
    Bytes::of_u8(0).concat(&psk_id_hash).concat(&info_hash)
}

/// The rest of KeySchedule, from that context, then Export (RFC 9180, section 5.3).
pub fn hpke_export<S, H: Hkdf<S>>(
    h: &H,
    suite: &HpkeSuite,
    kem: &Kem,
    schedule_context: &Bytes,
    shared_secret: &S,
    exporter_context: &Bytes,
) -> Option<S> {
    let hash = &suite.kdf;
    let id = hpke_suite_id(suite, kem);
    let secret = labeled_extract(
        h,
        hash,
        &id,
        shared_secret,
        &Bytes::of(b"secret"),
        &Bytes::empty(),
    );
    let exporter = labeled_expand(
        h,
        hash,
        &id,
        &secret,
        &Bytes::of(b"exp"),
        schedule_context,
        hash_length(hash),
    )?;
    labeled_expand(
        h,
        hash,
        &id,
        &exporter,
        &Bytes::of(b"sec"),
        exporter_context,
        suite.export_length,
    )
}
