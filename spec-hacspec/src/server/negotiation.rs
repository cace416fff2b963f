//! Checking a ClientHello, and choosing from it (RFC 8446, section 4.1.1).

use super::{Choice, Config};
use crate::alert::{Alert, present, require};
use crate::authentication::is_listed;
use crate::base::bytes::Bytes;
use crate::base::list::{
    Entry, List, all_distinct, codes, common, contains, is_subset, split_first,
};
use crate::crypto::Crypto;
use crate::extension::{
    SIGNATURE_ALGORITHMS, SUPPORTED_GROUPS, has, host_name, key_shares, listed, protocols,
    stored_key, versions,
};
use crate::handshake::{Identity, require_distinct};
use crate::message::ClientHello;
use crate::profile::{Profile, TLS_1_3, all_schemes};

const SSL_3_0: u16 = 0x0300;

/// The extensions that every ClientHello must have.
pub struct Offered<B> {
    pub schemes: List<u16>,
    pub groups: List<u16>,
    pub shares: List<Entry<B>>,
}

pub fn check_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    hello: &ClientHello<B>,
) -> Result<Offered<B>, Alert> {
    let extensions = &hello.extensions;
    require_distinct(extensions)?;
    let versions = present(versions(extensions), Alert::ProtocolVersion)?;
    require(
        hello.legacy_version > SSL_3_0 && contains(&versions, TLS_1_3),
        Alert::ProtocolVersion,
    )?;
    require(
        c.equal(&hello.compression_methods, &c.literal(&Bytes::of_u8(0))),
        Alert::IllegalParameter,
    )?;
    let schemes = present(
        listed(extensions, SIGNATURE_ALGORITHMS),
        Alert::MissingExtension,
    )?;
    let groups = present(
        listed(extensions, SUPPORTED_GROUPS),
        Alert::MissingExtension,
    )?;
    let shares = present(key_shares(extensions), Alert::MissingExtension)?;
    require(
        all_distinct(&codes(&shares)) && is_subset(&codes(&shares), &groups),
        Alert::IllegalParameter,
    )?;
    require(
        has(extensions, profile.stored_auth_key) || !has(extensions, profile.early_auth),
        Alert::IllegalParameter,
    )?;
    Ok(Offered {
        schemes,
        groups,
        shares,
    })
}

/// The first of `preferred` that is also in `others`.
pub fn first_common(preferred: &List<u16>, others: &List<u16>) -> Option<u16> {
    let (first, _) = split_first(&common(preferred, others))?;
    Some(first)
}

pub fn choose<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Result<Choice<B>, Alert> {
    let suite = present(
        first_common(&hello.suites, &config.suites),
        Alert::HandshakeFailure,
    )?;
    let (first_suite, _) = present(split_first(&hello.suites), Alert::HandshakeFailure)?;
    let identity = present(
        choose_identity(c, config, hello, schemes),
        no_identity(&config.profile, schemes),
    )?;
    let stored_identity = match stored_key(&hello.extensions, &config.profile) {
        Some(stored) => find_identity(
            c,
            &config.profile,
            &config.identities,
            schemes,
            &Wanted::Fingerprint(stored.fingerprint),
        ),
        None => None,
    };
    let protocol = choose_protocol(c, &config.protocols, protocols(&hello.extensions))?;
    Ok(Choice {
        suite,
        is_first_suite: suite == first_suite,
        identity,
        stored_identity,
        protocol,
    })
}

/// A client that lists no authentication KEM at all does not speak KEMTLS.
fn no_identity(profile: &Profile, schemes: &List<u16>) -> Alert {
    if common(&all_schemes(profile), schemes).is_empty() {
        Alert::HandshakeFailure
    } else {
        Alert::UnsupportedCertificate
    }
}

enum Wanted<B> {
    Name(B),
    Fingerprint(B),
    Any,
}

fn choose_identity<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Option<Identity<B>> {
    let named = match host_name(&hello.extensions) {
        Some(name) => find_identity(
            c,
            &config.profile,
            &config.identities,
            schemes,
            &Wanted::Name(name),
        ),
        None => None,
    };
    match named {
        Some(identity) => Some(identity),
        None => find_identity(
            c,
            &config.profile,
            &config.identities,
            schemes,
            &Wanted::Any,
        ),
    }
}

fn is_wanted<B, C: Crypto<B>>(c: &C, identity: &Identity<B>, wanted: &Wanted<B>) -> bool {
    match wanted {
        Wanted::Name(name) => c.covers_name(&identity.chain, name),
        Wanted::Fingerprint(fingerprint) => {
            c.equal(&c.fingerprint(&identity.public_key), fingerprint)
        }
        Wanted::Any => true,
    }
}

/// The first wanted identity whose KEM the client lists.
fn find_identity<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    identities: &List<Identity<B>>,
    schemes: &List<u16>,
    wanted: &Wanted<B>,
) -> Option<Identity<B>> {
    match split_first(identities) {
        Some((identity, others)) => {
            if is_listed(profile, &identity, schemes) && is_wanted(c, &identity, wanted) {
                Some(identity)
            } else {
                find_identity(c, profile, &others, schemes, wanted)
            }
        }
        None => None,
    }
}

/// RFC 7301, section 3.2.
fn choose_protocol<B: Clone, C: Crypto<B>>(
    c: &C,
    ours: &List<B>,
    theirs: Option<List<B>>,
) -> Result<Option<B>, Alert> {
    match (ours.is_empty(), theirs) {
        (false, Some(theirs)) => common_protocol(c, ours, &theirs),
        _ => Ok(None),
    }
}

fn common_protocol<B: Clone, C: Crypto<B>>(
    c: &C,
    ours: &List<B>,
    theirs: &List<B>,
) -> Result<Option<B>, Alert> {
    match split_first(ours) {
        Some((protocol, others)) => {
            if c.is_member(&protocol, theirs) {
                Ok(Some(protocol))
            } else {
                common_protocol(c, &others, theirs)
            }
        }
        None => Err(Alert::NoApplicationProtocol),
    }
}
