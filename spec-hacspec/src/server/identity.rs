//! Which of its keys and chains a server uses (RFC 9846, section 4.5.1.2).

use super::Config;
use crate::alert::{Alert, Refusal, not_kemtls, refusal};
use crate::authentication::is_listed;
use crate::base::copied;
use crate::base::list::{List, all, borrow_each, contains, find, first, keep};
use crate::crypto::{Crypto, Identity};
use crate::extension::{SIGNATURE_ALGORITHMS_CERT, host_name, listed, stored_key};
use crate::message::ClientHello;

/// For a full handshake. It needs a chain, and a KEM that the client lists. The rest are
/// preferences, the strongest first.
pub fn choose_identity<'a, B, C: Crypto<B>>(
    c: &C,
    config: &'a Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Option<&'a Identity<B>> {
    let name = host_name(&hello.extensions);
    let usable = keep(borrow_each(&config.identities), |identity| {
        !identity.chain.is_empty() && is_listed(&config.profile, identity, schemes)
    });
    let named = prefer(c, usable, &Wanted::Name(name));
    let verifiable = prefer(c, named, &Wanted::Signatures(ca_schemes(hello, schemes)));
    let exact = prefer(c, verifiable, &Wanted::ExactName(name));
    copied(first(&exact))
}

/// P14: a stored key serves only the names in its certificate, or a client that names no server.
pub fn find_stored_identity<'a, B, C: Crypto<B>>(
    c: &C,
    config: &'a Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Option<&'a Identity<B>> {
    let name = Wanted::Name(host_name(&hello.extensions));
    find(&config.identities, |identity| {
        is_stored(c, config, hello, schemes, identity) && is_wanted(c, identity, &name)
    })
}

/// Whether the client has stored this key, and we take it up on that.
fn is_stored<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
    identity: &Identity<B>,
) -> bool {
    match stored_key(&hello.extensions, &config.profile) {
        Some(stored) => {
            config.accept_stored_key
                && is_listed(&config.profile, identity, schemes)
                && c.equal(&c.fingerprint(&identity.public_key), &stored.fingerprint)
        }
        None => false,
    }
}

/// For a client that no identity fits.
pub fn no_identity<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Refusal {
    if !all(&config.identities, |identity| {
        !is_stored(c, config, hello, schemes, identity)
    }) {
        refusal(
            Alert::UnrecognizedName,
            "the client holds our key, but asks for a name that is not that key's",
        )
    } else if all(&config.known_schemes, |scheme| !contains(schemes, *scheme)) {
        not_kemtls(
            Alert::HandshakeFailure,
            "its signature_algorithms lists no authentication KEM",
        )
    } else {
        no_certificate()
    }
}

pub fn no_certificate() -> Refusal {
    refusal(
        Alert::UnsupportedCertificate,
        "we have no certificate for the KEMs that the client lists",
    )
}

/// RFC 9846, section 4.3.3.
fn ca_schemes<'a, B>(hello: &'a ClientHello<B>, schemes: &'a List<u16>) -> &'a List<u16> {
    match listed(&hello.extensions, SIGNATURE_ALGORITHMS_CERT) {
        Some(ca_schemes) => ca_schemes,
        None => schemes,
    }
}

enum Wanted<'a, B> {
    Name(Option<&'a B>),
    ExactName(Option<&'a B>),
    Signatures(&'a List<u16>),
}

fn is_wanted<B, C: Crypto<B>>(c: &C, identity: &Identity<B>, wanted: &Wanted<B>) -> bool {
    match wanted {
        Wanted::Name(Some(name)) => c.covers_name(identity, name),
        Wanted::ExactName(Some(name)) => c.has_exact_name(identity, name),
        Wanted::Name(None) => true,
        Wanted::ExactName(None) => true,
        Wanted::Signatures(schemes) => c.is_signed_with(identity, schemes),
    }
}

/// The wanted identities, or all of them if none is.
fn prefer<'a, B, C: Crypto<B>>(
    c: &C,
    identities: List<&'a Identity<B>>,
    wanted: &Wanted<B>,
) -> List<&'a Identity<B>> {
    if all(&identities, |identity| !is_wanted(c, identity, wanted)) {
        identities
    } else {
        keep(identities, |identity| is_wanted(c, identity, wanted))
    }
}
