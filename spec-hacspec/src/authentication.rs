//! Certificate and KEMEncapsulation, which work alike in both directions.

use crate::alert::{Alert, Refusal, illegal_parameter, refusal, refused_chain, require};
use crate::base::copy;
use crate::base::list::{List, all, contains};
use crate::crypto::{Crypto, Encapsulation, Identity, Peer, PublicKey, empty, is_empty, valid};
use crate::key_schedule::{Role, decapsulate_as, encapsulate_to};
use crate::message::{Certificate, CertificateEntry, KemEncapsulation, Message};
use crate::profile::{Profile, scheme_of};

pub fn certificate_message<B: Clone, C: Crypto<B>>(
    c: &C,
    chain: &List<CertificateEntry<B>>,
) -> Message<B> {
    Message::Certificate(Certificate {
        context: empty(c),
        chain: copy(chain),
    })
}

/// The context repeats that of the Certificate answered, which is empty during a handshake.
pub fn encapsulation_message<B: Clone, C: Crypto<B>>(c: &C, ciphertext: &B) -> Message<B> {
    Message::KemEncapsulation(KemEncapsulation {
        context: empty(c),
        encapsulation: copy(ciphertext),
    })
}

pub fn require_no_context<B, C: Crypto<B>>(
    c: &C,
    certificate: &Certificate<B>,
) -> Result<(), Refusal> {
    require(
        is_empty(c, &certificate.context),
        illegal_parameter("Certificate has a request context"),
    )
}

/// Whether `schemes` lists the identity's KEM.
pub fn is_listed<B>(profile: &Profile, identity: &Identity<B>, schemes: &List<u16>) -> bool {
    contains(schemes, scheme_of(profile, &identity.public_key.kem))
}

/// The key of a chain that passes every check. `schemes` are the KEMs that we listed.
pub fn certified_key<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    peer: &Peer<B>,
    schemes: &List<u16>,
    max_length: usize,
    chain: &List<CertificateEntry<B>>,
) -> Result<PublicKey<B>, Refusal> {
    require(
        chain.len() <= max_length,
        refusal(Alert::BadCertificate, "the peer's chain is too long"),
    )?;
    require(
        all(chain, |entry| entry.extensions.is_empty()),
        refusal(
            Alert::UnsupportedExtension,
            "a certificate entry has an extension that we did not offer",
        ),
    )?;
    let key = validate(c, peer, chain)?;
    require(
        contains(schemes, scheme_of(profile, &key.kem)),
        refused_chain(
            Alert::UnsupportedCertificate,
            "we did not offer the KEM of its key",
        ),
    )?;
    Ok(key)
}

fn validate<B, C: Crypto<B>>(
    c: &C,
    peer: &Peer<B>,
    chain: &List<CertificateEntry<B>>,
) -> Result<PublicKey<B>, Refusal> {
    match c.validate_chain(peer, chain) {
        Ok(key) => Ok(key),
        Err(alert) => Err(refused_chain(alert, "it fails path validation")),
    }
}

/// SSs or SSc, by the role of the certified key's owner.
pub fn challenge<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    key: &PublicKey<B>,
    coins: &B,
) -> Result<Encapsulation<B>, Refusal> {
    valid(
        encapsulate_to(c, profile, owner, key, coins),
        refused_chain(Alert::BadCertificate, "its KEM public key is invalid"),
    )
}

/// SSs or SSc, from an encapsulation to our own key.
pub fn open_ciphertext<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    identity: &Identity<B>,
    ciphertext: &B,
) -> Result<B, Refusal> {
    let kem = &identity.public_key.kem;
    valid(
        decapsulate_as(c, profile, owner, kem, &identity.private_key, ciphertext),
        illegal_parameter("the encapsulation to our key is invalid"),
    )
}

pub fn open_encapsulation<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    identity: &Identity<B>,
    message: &KemEncapsulation<B>,
) -> Result<B, Refusal> {
    require(
        is_empty(c, &message.context),
        illegal_parameter("KEMEncapsulation has the wrong request context"),
    )?;
    open_ciphertext(c, profile, owner, identity, &message.encapsulation)
}
