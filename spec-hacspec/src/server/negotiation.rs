//! Checking a ClientHello, and choosing from it (RFC 9846, section 4.2.1).

use super::identity::{choose_identity, find_stored_identity};
use super::{Choice, Config};
use crate::alert::{Alert, present, require};
use crate::base::bytes::Bytes;
use crate::base::list::{
    Entry, List, all_distinct, codes, common, contains, is_subset, split_first,
};
use crate::crypto::Crypto;
use crate::extension::{
    SIGNATURE_ALGORITHMS, SUPPORTED_GROUPS, has, key_shares, listed, protocols, versions,
};
use crate::handshake::require_distinct;
use crate::message::ClientHello;
use crate::profile::{Profile, TLS_1_2, TLS_1_3, all_schemes};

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
        hello.legacy_version == TLS_1_2 && contains(&versions, TLS_1_3),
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
    let stored_identity = find_stored_identity(c, config, hello, schemes);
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
