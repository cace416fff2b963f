//! The key schedule (AuthKEM and AuthKEM-PSK, "Cryptographic computations").
//!
//! ```text
//!                full handshake                      PDK
//! Early          Extract(0, 0)                       Extract(0, SSs)
//! Handshake      next(Early, SSe)                    next(Early, SSe)
//! Authenticated  next(Handshake, SSs)
//! Main           next(Authenticated, SSc or 0)       next(Handshake, SSc or 0)
//! ```

use crate::base::bytes::Bytes;
use crate::crypto::{Crypto, Encapsulation, KemError, PublicKey, empty};
use crate::profile::{AuthSecret, Kem, Profile, TLS_AES_128_GCM_SHA256, hash_length, hash_of};

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Role {
    Client,
    Server,
}

/// Every label but those of the Finished keys, which the profile holds.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Label {
    Derived,
    ClientEarlyHandshakeTraffic,
    ClientEarlyTraffic,
    EarlyExporter,
    ClientHandshakeTraffic,
    ServerHandshakeTraffic,
    ClientAuthenticatedTraffic,
    ServerAuthenticatedTraffic,
    ClientApplicationTraffic,
    ServerApplicationTraffic,
    ExporterMain,
    ResumptionMain,
    TrafficUpdate,
    Exporter,
    Key,
    Iv,
}

pub fn label_text(label: &Label) -> Bytes {
    match label {
        Label::Derived => Bytes::of(b"derived"),
        Label::ClientEarlyHandshakeTraffic => Bytes::of(b"c e hs traffic"),
        Label::ClientEarlyTraffic => Bytes::of(b"c e traffic"),
        Label::EarlyExporter => Bytes::of(b"e exp master"),
        Label::ClientHandshakeTraffic => Bytes::of(b"c hs traffic"),
        Label::ServerHandshakeTraffic => Bytes::of(b"s hs traffic"),
        Label::ClientAuthenticatedTraffic => Bytes::of(b"c ahs traffic"),
        Label::ServerAuthenticatedTraffic => Bytes::of(b"s ahs traffic"),
        Label::ClientApplicationTraffic => Bytes::of(b"c ap traffic"),
        Label::ServerApplicationTraffic => Bytes::of(b"s ap traffic"),
        Label::ExporterMain => Bytes::of(b"exp master"),
        Label::ResumptionMain => Bytes::of(b"res master"),
        Label::TrafficUpdate => Bytes::of(b"traffic upd"),
        Label::Exporter => Bytes::of(b"exporter"),
        Label::Key => Bytes::of(b"key"),
        Label::Iv => Bytes::of(b"iv"),
    }
}

/// `0`: a hash length of zero bytes.
pub fn zero<B, C: Crypto<B>>(c: &C, suite: u16) -> B {
    c.literal(&Bytes::zeros(hash_length(&hash_of(suite)) as usize))
}

/// HKDF-Expand-Label, to the length of the suite's hash.
fn expand<B, C: Crypto<B>>(c: &C, suite: u16, secret: &B, label: &Bytes, context: &B) -> B {
    let hash = hash_of(suite);
    c.expand_label(&hash, secret, label, context, hash_length(&hash))
}

/// The running hash of a transcript that is still empty.
pub fn empty_transcript<B, C: Crypto<B>>(c: &C, suite: u16) -> B {
    c.start_hash(&hash_of(suite))
}

/// The suite's hash of one string.
pub fn hash<B, C: Crypto<B>>(c: &C, suite: u16, bytes: &B) -> B {
    c.digest(&c.absorb(empty_transcript(c, suite), bytes))
}

/// Derive-Secret (RFC 9846, section 7.1), given the hash of its messages.
pub fn derive_secret<B, C: Crypto<B>>(
    c: &C,
    suite: u16,
    secret: &B,
    label: &Label,
    transcript_hash: &B,
) -> B {
    expand(c, suite, secret, &label_text(label), transcript_hash)
}

/// The Early secret. `input` is SSs in PDK, and `0` in the full handshake.
pub fn early_secret<B, C: Crypto<B>>(c: &C, suite: u16, input: &B) -> B {
    c.extract(&hash_of(suite), &zero(c, suite), input)
}

/// The secret of the next stage, with `input` mixed in.
pub fn next_secret<B, C: Crypto<B>>(c: &C, suite: u16, secret: &B, input: &B) -> B {
    let nothing = c.digest(&empty_transcript(c, suite));
    let salt = derive_secret(c, suite, secret, &Label::Derived, &nothing);
    c.extract(&hash_of(suite), &salt, input)
}

/// AuthKEM, "Explicit Authentication Messages"; P7.
pub fn finished_key<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    suite: u16,
    main: &B,
    sender: &Role,
) -> B {
    let label = match sender {
        Role::Client => &profile.client_finished_label,
        Role::Server => &profile.server_finished_label,
    };
    expand(c, suite, main, label, &empty(c))
}

/// `transcript` has absorbed every message before this Finished.
pub fn verify_data<B, C: Crypto<B>>(c: &C, suite: u16, finished_key: &B, transcript: &B) -> B {
    c.hmac(&hash_of(suite), finished_key, &c.digest(transcript))
}

/// RFC 9846, section 7.2.
pub fn updated_traffic_secret<B, C: Crypto<B>>(c: &C, suite: u16, secret: &B) -> B {
    expand(
        c,
        suite,
        secret,
        &label_text(&Label::TrafficUpdate),
        &empty(c),
    )
}

/// The record key and IV (RFC 9846, section 7.3).
pub fn traffic_keys<B, C: Crypto<B>>(c: &C, suite: u16, secret: &B) -> (B, B) {
    let hash = hash_of(suite);
    let key_length = if suite == TLS_AES_128_GCM_SHA256 {
        16
    } else {
        32
    };
    let key = c.expand_label(
        &hash,
        secret,
        &label_text(&Label::Key),
        &empty(c),
        key_length,
    );
    let iv = c.expand_label(&hash, secret, &label_text(&Label::Iv), &empty(c), 12);
    (key, iv)
}

/// TLS-Exporter (RFC 9846, section 7.5). `secret` is `exp master` or `e exp master`.
pub fn exported_key<B, C: Crypto<B>>(
    c: &C,
    suite: u16,
    secret: &B,
    label: &Bytes,
    context: &B,
    length: u16,
) -> B {
    let nothing = c.digest(&empty_transcript(c, suite));
    let labelled = expand(c, suite, secret, label, &nothing);
    let context = hash(c, suite, context);
    c.expand_label(
        &hash_of(suite),
        &labelled,
        &label_text(&Label::Exporter),
        &context,
        length,
    )
}

/// SSs or SSc, by the role of the key's owner (AuthKEM, "Computations of KEM shared secrets"; P4).
pub fn auth_secret<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    kem: &Kem,
    shared_secret: B,
) -> B {
    let context = match owner {
        Role::Client => Bytes::of(b"client authentication"),
        Role::Server => Bytes::of(b"server authentication"),
    };
    match &profile.auth_secret {
        AuthSecret::Hpke(suite) => c.hpke_export(suite, kem, &shared_secret, &context),
        AuthSecret::Plain => shared_secret,
    }
}

/// The drafts' `Encapsulate(pk, context_string)`.
pub fn encapsulate_to<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    key: &PublicKey<B>,
    coins: &B,
) -> Result<Encapsulation<B>, KemError> {
    let plain = c.encapsulate(key, coins)?;
    let secret = auth_secret(c, profile, owner, &key.kem, plain.secret);
    Ok(Encapsulation {
        ciphertext: plain.ciphertext,
        secret,
    })
}

/// The drafts' `Decapsulate(enc, sk, context_string)`.
pub fn decapsulate_as<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    kem: &Kem,
    private_key: &B,
    ciphertext: &B,
) -> Result<B, KemError> {
    let plain = c.decapsulate(kem, private_key, ciphertext)?;
    Ok(auth_secret(c, profile, owner, kem, plain))
}
