//! Certificate and KEMEncapsulation, which work alike in both directions.

use crate::alert::{Alert, present, require};
use crate::base::copy;
use crate::base::list::{List, contains, split_first};
use crate::crypto::{Crypto, Encapsulation, Peer, empty, is_empty};
use crate::handshake::Identity;
use crate::key_schedule::{Role, decapsulate_as, encapsulate_to};
use crate::message::{Certificate, CertificateEntry, KemEncapsulation, Message};
use crate::profile::{Profile, scheme_of};

pub const MAX_CHAIN_LENGTH: usize = 32;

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

pub fn require_no_context<B, C: Crypto<B>>(c: &C, context: &B) -> Result<(), Alert> {
    require(is_empty(c, context), Alert::IllegalParameter)
}

/// Whether `schemes` lists the identity's KEM.
pub fn is_listed<B>(profile: &Profile, identity: &Identity<B>, schemes: &List<u16>) -> bool {
    contains(schemes, scheme_of(profile, &identity.public_key.kem))
}

fn has_no_extensions<B: Clone>(chain: &List<CertificateEntry<B>>) -> bool {
    match split_first(chain) {
        Some((entry, others)) => entry.extensions.is_empty() && has_no_extensions(&others),
        None => true,
    }
}

/// Checks a chain, and encapsulates SSs or SSc to its leaf. `schemes` are the KEMs that we listed.
pub fn encapsulate_to_chain<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    peer: &Peer<B>,
    schemes: &List<u16>,
    chain: &List<CertificateEntry<B>>,
    coins: &B,
) -> Result<Encapsulation<B>, Alert> {
    require(chain.len() <= MAX_CHAIN_LENGTH, Alert::BadCertificate)?;
    require(has_no_extensions(chain), Alert::UnsupportedExtension)?;
    let key = c.validate_chain(peer, chain)?;
    require(
        contains(schemes, scheme_of(profile, &key.kem)),
        Alert::UnsupportedCertificate,
    )?;
    let owner = match peer {
        Peer::Server(_) => Role::Server,
        Peer::Client => Role::Client,
    };
    present(
        encapsulate_to(c, profile, &owner, &key, coins),
        Alert::BadCertificate,
    )
}

/// SSs or SSc, from an encapsulation to our own key.
pub fn open_ciphertext<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    identity: &Identity<B>,
    ciphertext: &B,
) -> Result<B, Alert> {
    let kem = &identity.public_key.kem;
    present(
        decapsulate_as(c, profile, owner, kem, &identity.private_key, ciphertext),
        Alert::IllegalParameter,
    )
}

pub fn open_encapsulation<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    owner: &Role,
    identity: &Identity<B>,
    message: &KemEncapsulation<B>,
) -> Result<B, Alert> {
    require_no_context(c, &message.context)?;
    open_ciphertext(c, profile, owner, identity, &message.encapsulation)
}
