//! Record protection (RFC 9846, section 5).

use aes_gcm::aead::{Aead, KeyInit, Payload};
use aes_gcm::{Aes128Gcm, Aes256Gcm};
use chacha20poly1305::ChaCha20Poly1305;
use kemtls_spec::key_schedule::traffic_keys;
use kemtls_spec::profile::{TLS_AES_128_GCM_SHA256, TLS_AES_256_GCM_SHA384};

pub use kemtls_spec::record::{
    ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, HEADER_LENGTH as HEADER,
    MAX_FRAGMENT as MAX_CONTENT, TAG_LENGTH as TAG,
};

use crate::real::Real;
use crate::{Bytes, TrafficKey};

/// A record's first bytes. Panics if the length does not fit in 16 bits.
pub fn header(content_type: u8, length: usize) -> [u8; HEADER] {
    let [high, low] = u16::try_from(length)
        .expect("a record's length field has 16 bits")
        .to_be_bytes();
    [content_type, 3, 3, high, low]
}

/// An unprotected record. Panics if the payload has more than 65,535 bytes.
pub fn plaintext(content_type: u8, payload: &[u8]) -> Vec<u8> {
    [&header(content_type, payload.len()), payload].concat()
}

/// How an endpoint protects its records. A tester can depart from the defaults.
pub trait Protection {
    /// A whole record, even one above the limit. Panics if its length does not fit in 16 bits.
    fn seal(&self, key: &TrafficKey, sequence: u64, inner: &[u8]) -> Vec<u8> {
        let (header, (aead_key, nonce)) = (
            header(APPLICATION_DATA, inner.len() + TAG),
            key_and_nonce(key, sequence),
        );
        [
            &header[..],
            &aead_seal(key.suite, &aead_key, &nonce, &header, inner),
        ]
        .concat()
    }

    /// The TLSInnerPlaintext of a whole record, if it decrypts.
    fn decrypt(&self, key: &TrafficKey, sequence: u64, record: &[u8]) -> Option<Vec<u8>> {
        let ((header, body), (aead_key, nonce)) = (
            record.split_at_checked(HEADER)?,
            key_and_nonce(key, sequence),
        );
        aead_open(key.suite, &aead_key, &nonce, header, body)
    }
}

impl Protection for Real {}

/// A TLSInnerPlaintext.
pub fn pad(content_type: u8, payload: &[u8], padding: usize) -> Vec<u8> {
    [payload, &[content_type], &vec![0; padding]].concat()
}

/// A protected record, even one above the limit. Panics if its length does not fit in 16 bits.
pub fn seal(
    key: &TrafficKey,
    sequence: u64,
    content_type: u8,
    payload: &[u8],
    padding: usize,
) -> Vec<u8> {
    Real::default().seal(key, sequence, &pad(content_type, payload, padding))
}

/// The content type and content of a TLSInnerPlaintext, unless it is all padding.
pub fn unpad(inner: &[u8]) -> Option<(u8, &[u8])> {
    let end = inner.iter().rposition(|&byte| byte != 0)?;
    Some((inner[end], &inner[..end]))
}

/// The content type and content of a whole record, if it decrypts and has them.
pub fn open(key: &TrafficKey, sequence: u64, record: &[u8]) -> Option<(u8, Vec<u8>)> {
    unpad(&Real::default().decrypt(key, sequence, record)?)
        .map(|(content_type, content)| (content_type, content.to_vec()))
}

enum Direction {
    Seal,
    Open,
}

fn key_and_nonce(key: &TrafficKey, sequence: u64) -> (Bytes, Vec<u8>) {
    let (aead_key, iv) = traffic_keys(&Real::default(), key.suite, &key.secret);
    let mut nonce = iv.to_vec();
    nonce
        .iter_mut()
        .rev()
        .zip(sequence.to_le_bytes())
        .for_each(|(byte, mask)| *byte ^= mask);
    (aead_key, nonce)
}

/// The ciphertext and tag under a suite's AEAD. Panics if the key or nonce has the wrong length.
pub fn aead_seal(suite: u16, key: &[u8], nonce: &[u8], aad: &[u8], msg: &[u8]) -> Vec<u8> {
    crypt(suite, key, nonce, Direction::Seal, Payload { msg, aad })
        .expect("the lengths fit the AEAD")
}

/// The plaintext, if the tag is right.
pub fn aead_open(suite: u16, key: &[u8], nonce: &[u8], aad: &[u8], msg: &[u8]) -> Option<Vec<u8>> {
    crypt(suite, key, nonce, Direction::Open, Payload { msg, aad })
}

fn crypt(
    suite: u16,
    key: &[u8],
    nonce: &[u8],
    direction: Direction,
    payload: Payload,
) -> Option<Vec<u8>> {
    match suite {
        TLS_AES_128_GCM_SHA256 => run::<Aes128Gcm>(key, nonce, direction, payload),
        TLS_AES_256_GCM_SHA384 => run::<Aes256Gcm>(key, nonce, direction, payload),
        _ => run::<ChaCha20Poly1305>(key, nonce, direction, payload),
    }
}

fn run<A: Aead + KeyInit>(
    key: &[u8],
    nonce: &[u8],
    direction: Direction,
    payload: Payload,
) -> Option<Vec<u8>> {
    let (cipher, nonce) = (A::new_from_slice(key).ok()?, nonce.try_into().ok()?);
    match direction {
        Direction::Seal => cipher.encrypt(nonce, payload).ok(),
        Direction::Open => cipher.decrypt(nonce, payload).ok(),
    }
}
