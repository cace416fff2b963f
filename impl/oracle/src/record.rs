//! Record protection (RFC 9846, section 5).

use aes_gcm::aead::{Aead, KeyInit, Payload};
use aes_gcm::{Aes128Gcm, Aes256Gcm};
use chacha20poly1305::ChaCha20Poly1305;
use kemtls_spec::key_schedule::traffic_keys;
use kemtls_spec::profile::{TLS_AES_128_GCM_SHA256, TLS_AES_256_GCM_SHA384};

use crate::{Real, TrafficKey};

/// The content type change_cipher_spec.
pub const CHANGE_CIPHER_SPEC: u8 = 20;
/// The content type alert.
pub const ALERT: u8 = 21;
/// The content type handshake.
pub const HANDSHAKE: u8 = 22;
/// The content type application_data, which every protected record shows.
pub const APPLICATION_DATA: u8 = 23;

/// Type, version and length.
pub const HEADER: usize = 5;
/// The most content that a record may hold.
pub const MAX_CONTENT: usize = 1 << 14;
const TAG: usize = 16;

fn header(content_type: u8, length: usize) -> [u8; HEADER] {
    let [high, low] = u16::try_from(length)
        .expect("a record's length field has 16 bits")
        .to_be_bytes();
    [content_type, 3, 3, high, low]
}

/// An unprotected record. Panics if the payload has more than 65,535 bytes.
pub fn plaintext(content_type: u8, payload: &[u8]) -> Vec<u8> {
    [&header(content_type, payload.len()), payload].concat()
}

/// A protected record, even one above the limit. Panics if its length does not fit in 16 bits.
pub fn seal(
    key: &TrafficKey,
    sequence: u64,
    content_type: u8,
    payload: &[u8],
    padding: usize,
) -> Vec<u8> {
    let inner = [payload, &[content_type], &vec![0; padding]].concat();
    let header = header(APPLICATION_DATA, inner.len() + TAG);
    let sealed = crypt(
        key,
        sequence,
        Direction::Seal,
        Payload {
            msg: &inner,
            aad: &header,
        },
    );
    [
        &header[..],
        &sealed.expect("the AEADs take far longer messages"),
    ]
    .concat()
}

/// The TLSInnerPlaintext of a whole record, if it decrypts.
pub fn decrypt(key: &TrafficKey, sequence: u64, record: &[u8]) -> Option<Vec<u8>> {
    let (aad, msg) = record.split_at_checked(HEADER)?;
    crypt(key, sequence, Direction::Open, Payload { msg, aad })
}

/// The content type and content of a TLSInnerPlaintext, unless it is all padding.
pub fn unpad(inner: &[u8]) -> Option<(u8, &[u8])> {
    let end = inner.iter().rposition(|&byte| byte != 0)?;
    Some((inner[end], &inner[..end]))
}

/// The content type and content of a whole record, if it decrypts and has them.
pub fn open(key: &TrafficKey, sequence: u64, record: &[u8]) -> Option<(u8, Vec<u8>)> {
    unpad(&decrypt(key, sequence, record)?)
        .map(|(content_type, content)| (content_type, content.to_vec()))
}

enum Direction {
    Seal,
    Open,
}

fn crypt(
    key: &TrafficKey,
    sequence: u64,
    direction: Direction,
    payload: Payload,
) -> Option<Vec<u8>> {
    let (aead_key, iv) = traffic_keys(&Real::default(), key.suite, &key.secret);
    let mut nonce = iv.to_vec();
    nonce
        .iter_mut()
        .rev()
        .zip(sequence.to_le_bytes())
        .for_each(|(byte, mask)| *byte ^= mask);
    match key.suite {
        TLS_AES_128_GCM_SHA256 => run::<Aes128Gcm>(&aead_key, &nonce, direction, payload),
        TLS_AES_256_GCM_SHA384 => run::<Aes256Gcm>(&aead_key, &nonce, direction, payload),
        _ => run::<ChaCha20Poly1305>(&aead_key, &nonce, direction, payload),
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
