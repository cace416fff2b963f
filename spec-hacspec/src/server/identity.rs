//! Which of its keys and chains a server uses (RFC 9846, section 4.5.1.2).

use super::Config;
use crate::authentication::is_listed;
use crate::base::copy;
use crate::base::list::{List, split_first};
use crate::crypto::Crypto;
use crate::extension::{SIGNATURE_ALGORITHMS_CERT, host_name, listed, stored_key};
use crate::handshake::Identity;
use crate::message::ClientHello;
use crate::profile::Profile;

/// For a full handshake. The client must list its KEM. The rest are preferences, the strongest first.
pub fn choose_identity<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Option<Identity<B>> {
    let profile = &config.profile;
    let usable = only(c, profile, &config.identities, &Wanted::Kem(copy(schemes)));
    let named = prefer(
        c,
        profile,
        usable,
        &Wanted::Name(host_name(&hello.extensions)),
    );
    let verifiable = prefer(
        c,
        profile,
        named,
        &Wanted::Signatures(ca_schemes(hello, schemes)),
    );
    let exact = prefer(
        c,
        profile,
        verifiable,
        &Wanted::ExactName(host_name(&hello.extensions)),
    );
    first(&exact)
}

/// P14: a stored key serves only the names in its certificate, or a client that names no server.
pub fn find_stored_identity<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Option<Identity<B>> {
    let profile = &config.profile;
    let stored = stored_key(&hello.extensions, profile)?;
    let usable = only(c, profile, &config.identities, &Wanted::Kem(copy(schemes)));
    let held = only(
        c,
        profile,
        &usable,
        &Wanted::Fingerprint(stored.fingerprint),
    );
    first(&only(
        c,
        profile,
        &held,
        &Wanted::Name(host_name(&hello.extensions)),
    ))
}

/// RFC 9846, section 4.3.3.
fn ca_schemes<B: Clone>(hello: &ClientHello<B>, schemes: &List<u16>) -> List<u16> {
    match listed(&hello.extensions, SIGNATURE_ALGORITHMS_CERT) {
        Some(ca_schemes) => ca_schemes,
        None => copy(schemes),
    }
}

enum Wanted<B> {
    Kem(List<u16>),
    Name(Option<B>),
    ExactName(Option<B>),
    Signatures(List<u16>),
    Fingerprint(B),
}

fn is_wanted<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    identity: &Identity<B>,
    wanted: &Wanted<B>,
) -> bool {
    match wanted {
        Wanted::Kem(schemes) => is_listed(profile, identity, schemes),
        Wanted::Name(Some(name)) => c.covers_name(&identity.chain, name),
        Wanted::ExactName(Some(name)) => c.has_exact_name(&identity.chain, name),
        Wanted::Name(None) => true,
        Wanted::ExactName(None) => true,
        Wanted::Signatures(schemes) => c.is_signed_with(&identity.chain, schemes),
        Wanted::Fingerprint(fingerprint) => {
            c.equal(&c.fingerprint(&identity.public_key), fingerprint)
        }
    }
}

fn only<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    identities: &List<Identity<B>>,
    wanted: &Wanted<B>,
) -> List<Identity<B>> {
    match split_first(identities) {
        Some((identity, others)) => {
            let is_kept = is_wanted(c, profile, &identity, wanted);
            let kept_others = only(c, profile, &others, wanted);
            List::empty().push_if(is_kept, identity).concat(kept_others)
        }
        None => List::empty(),
    }
}

/// The wanted identities, or all of them if none is.
fn prefer<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    identities: List<Identity<B>>,
    wanted: &Wanted<B>,
) -> List<Identity<B>> {
    let preferred = only(c, profile, &identities, wanted);
    if preferred.is_empty() {
        identities
    } else {
        preferred
    }
}

#[allow(clippy::manual_map, reason = "the specification has no closures")]
fn first<B: Clone>(identities: &List<Identity<B>>) -> Option<Identity<B>> {
    match split_first(identities) {
        Some((identity, _others)) => Some(identity),
        None => None,
    }
}
