//! Names what people give in place of a certificate or key, and how to convert it.

use der::Tag::{
    BitString, ContextSpecific, GeneralizedTime, Integer, ObjectIdentifier, OctetString, Sequence,
    UtcTime,
};
use der::asn1::AnyRef;
use der::{Decode, Encode, Header, Reader, SliceReader, Tag, Tagged};

pub(super) const ENCRYPTED_KEY: &str = "an encrypted private key";
const PKCS7: &str = "a PKCS#7 bundle; convert it with `openssl pkcs7 -print_certs`";
const PKCS12: &str = "a PKCS#12 (.p12, .pfx) archive; convert it with `openssl pkcs12 -nodes`";
const REQUEST: &str = "a certificate signing request (CSR)";
const SSH_KEY: &str = "an OpenSSH key, which is not for TLS; `kemtls keygen` makes one that is";
const UTF16: &str = "UTF-16 text; save it as UTF-8";

/// What a PEM block is, unless its label is that of a certificate or key that we read.
pub(super) fn pem_block(label: &[u8]) -> Option<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b" .#-".contains(byte);
    let known = match label {
        b"CERTIFICATE" | b"PUBLIC KEY" | b"PRIVATE KEY" | b"RSA PRIVATE KEY"
        | b"EC PRIVATE KEY" | b"X509 CRL" => return None,
        b"ENCRYPTED PRIVATE KEY" => ENCRYPTED_KEY,
        b"PKCS7" | b"CMS" | b"PKCS #7 SIGNED DATA" => PKCS7,
        b"PKCS12" => PKCS12,
        b"CERTIFICATE REQUEST" | b"NEW CERTIFICATE REQUEST" => REQUEST,
        b"OPENSSH PRIVATE KEY" => SSH_KEY,
        b"TRUSTED CERTIFICATE" | b"X509 CERTIFICATE" => {
            "one in a form of OpenSSL's own (TRUSTED or X509 CERTIFICATE); convert it with `openssl x509`"
        }
        // Anything longer or stranger could be part of a key.
        _ if label.len() <= 32 && label.iter().all(is_plain) => {
            return Some(format!("a PEM block of type {}", label.escape_ascii()));
        }
        _ => "a PEM block of an unknown type",
    };
    Some(known.into())
}

/// Tells other ASN.1 structures apart by the tags of their fields.
pub(super) fn structure(der: &[u8]) -> Option<&'static str> {
    match tags(der)?[..] {
        [Sequence, OctetString] => Some(ENCRYPTED_KEY),
        [ObjectIdentifier, ContextSpecific { .. }] => Some(PKCS7),
        [Integer, Sequence] | [Integer, Sequence, Sequence] => Some(PKCS12),
        _ => matches!(
            signed_tags(der)?[..],
            [Integer, Sequence, Sequence, ContextSpecific { .. }]
        )
        .then_some(REQUEST),
    }
}

pub(super) fn is_revocation_list(der: &[u8]) -> bool {
    matches!(
        signed_tags(der).as_deref(),
        Some(
            [Integer, Sequence, Sequence, UtcTime | GeneralizedTime, ..]
                | [Sequence, Sequence, UtcTime | GeneralizedTime, ..]
        )
    )
}

fn tags(der: &[u8]) -> Option<Vec<Tag>> {
    let fields = Vec::<AnyRef<'_>>::from_der(der).ok()?;
    Some(fields.iter().map(Tagged::tag).collect())
}

/// Those of what a signed structure signs.
fn signed_tags(der: &[u8]) -> Option<Vec<Tag>> {
    if tags(der)? != [Sequence, Sequence, BitString] {
        return None;
    }
    tags(&Vec::<AnyRef<'_>>::from_der(der).ok()?[0].to_der().ok()?)
}

/// Key material with nothing around it to name its algorithm.
pub(super) fn bare_key(bytes: &[u8]) -> Option<&'static str> {
    match bytes.len() {
        _ if Vec::<AnyRef<'_>>::from_der(bytes).is_ok() => None,
        32 => Some("what looks like a bare 32-byte key or seed, without PKCS#8 around it"),
        64 => Some("what looks like a bare 64-byte seed, without PKCS#8 around it"),
        800 | 1184 | 1568 => Some(
            "what looks like a bare ML-KEM public key, without a SubjectPublicKeyInfo around it",
        ),
        1632 | 2400 | 3168 => {
            Some("what looks like a bare expanded ML-KEM key, without PKCS#8 around it")
        }
        _ => None,
    }
}

/// What a file is that has no PEM block and is not DER that we read.
pub(super) fn file(bytes: &[u8]) -> Option<&'static str> {
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let (is_text, text) = (text.is_ascii(), text.trim_ascii());
    let characters = || text.iter().filter(|byte| !byte.is_ascii_whitespace());
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let starts = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    Some(match characters().count() {
        _ if starts(&[b"\xFF\xFE", b"\xFE\xFF"]) && bytes.ends_with(b"\n\0") => UTF16,
        _ if bytes.windows(10).any(|part| part == b"B\0E\0G\0I\0N\0") => UTF16,
        _ if starts(&[b"ssh-", b"ecdsa-sha2-", b"---- BEGIN SSH2", b"PuTTY-"]) => SSH_KEY,
        // BER with indefinite lengths, as Windows, Java and NSS write these.
        _ if starts(&[b"\x30\x80\x02\x01\x03"]) => PKCS12,
        _ if starts(&[b"\x30\x80\x06\x09"]) => PKCS7,
        _ if starts(&[b"\xFE\xED\xFE\xED"]) => "a Java keystore; export from it with `keytool`",
        _ if starts(&[b"PK\x03\x04", b"\x1F\x8B\x08"]) => "a compressed archive; unpack it",
        _ if is_text && starts(&[b"{"]) => "JSON, such as a JWK",
        _ if is_text && starts(&[b"<"]) => "HTML or XML",
        64 | 128 if characters().all(u8::is_ascii_hexdigit) => {
            "what looks like a bare seed in hexadecimal, without PKCS#8 around it"
        }
        88 if characters().all(is_base64) && text.ends_with(b"==") => {
            "what looks like a bare 64-byte seed in base64, without PKCS#8 around it"
        }
        44.. if characters().all(is_base64) => "base64 without PEM's BEGIN and END lines",
        _ if is_text => return None,
        _ => {
            return bare_key(bytes)
                .or_else(|| is_cut_short(bytes).then_some("DER that is cut short"));
        }
    })
}

fn is_cut_short(bytes: &[u8]) -> bool {
    SliceReader::new(bytes).is_ok_and(|mut reader| {
        Header::decode(&mut reader).is_ok_and(|header| {
            header.tag() == Tag::Sequence && header.length() > reader.remaining_len()
        })
    })
}
