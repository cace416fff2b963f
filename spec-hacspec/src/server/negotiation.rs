//! Checking a ClientHello, and choosing from it (RFC 9846, section 4.2.1).

use super::identity::{choose_identity, find_stored_identity, no_identity};
use super::{Choice, Config};
use crate::alert::{
    Alert, Refusal, illegal_parameter, is_present, missing_extension, not_kemtls, present, refusal,
    require,
};
use crate::base::bytes::Bytes;
use crate::base::list::{Entry, List, all_distinct, codes, contains, find, first, is_subset};
use crate::base::{copied, copy};
use crate::crypto::{Crypto, is_member};
use crate::extension::{
    SIGNATURE_ALGORITHMS, SUPPORTED_GROUPS, has, key_shares, listed, protocols, versions,
};
use crate::handshake::require_distinct;
use crate::message::ClientHello;
use crate::profile::{Profile, TLS_1_2, TLS_1_3};

/// The extensions that every ClientHello must have.
pub struct Offered<'a, B> {
    pub schemes: &'a List<u16>,
    pub groups: &'a List<u16>,
    pub shares: &'a List<Entry<B>>,
}

pub fn check_hello<'a, B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    hello: &'a ClientHello<B>,
) -> Result<Offered<'a, B>, Refusal> {
    let extensions = &hello.extensions;
    require_distinct(extensions)?;
    let too_old = not_kemtls(Alert::ProtocolVersion, "it does not offer TLS 1.3");
    let versions = present(versions(extensions), copy(&too_old))?;
    require(contains(versions, TLS_1_3), too_old)?;
    require(
        hello.legacy_version == TLS_1_2,
        refusal(
            Alert::ProtocolVersion,
            "the client's legacy_version is not 0x0303",
        ),
    )?;
    require(
        c.equal(&hello.compression_methods, &c.literal(&Bytes::of_u8(0))),
        illegal_parameter("the client offers compression"),
    )?;
    let schemes = present(
        listed(extensions, SIGNATURE_ALGORITHMS),
        missing_extension("ClientHello has no signature_algorithms"),
    )?;
    let groups = present(
        listed(extensions, SUPPORTED_GROUPS),
        missing_extension("ClientHello has no supported_groups"),
    )?;
    let shares = present(
        key_shares(extensions),
        missing_extension("ClientHello has no key_share"),
    )?;
    require(
        all_distinct(codes(shares)),
        illegal_parameter("ClientHello has two key shares for one group"),
    )?;
    require(
        is_subset(&codes(shares), groups),
        illegal_parameter("ClientHello has a key share for a group that it does not list"),
    )?;
    require(
        has(extensions, profile.stored_auth_key) || !has(extensions, profile.early_auth),
        illegal_parameter("ClientHello has early_auth without stored_auth_key"),
    )?;
    Ok(Offered {
        schemes,
        groups,
        shares,
    })
}

/// The first of `preferred` that is also in `others`.
pub fn first_common(preferred: &List<u16>, others: &List<u16>) -> Option<u16> {
    copied(find(preferred, |code| contains(others, *code)))
}

pub fn choose<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    hello: &ClientHello<B>,
    schemes: &List<u16>,
) -> Result<Choice<B>, Refusal> {
    let no_suite = refusal(Alert::HandshakeFailure, "we have no cipher suite in common");
    let suite = present(first_common(&hello.suites, &config.suites), copy(&no_suite))?;
    let first_suite = present(first(&hello.suites), no_suite)?;
    let identity = choose_identity(c, config, hello, schemes);
    let stored_identity = find_stored_identity(c, config, hello, schemes);
    require(
        is_present(&identity) || is_present(&stored_identity),
        no_identity(c, config, hello, schemes),
    )?;
    let protocol = choose_protocol(c, &config.protocols, protocols(&hello.extensions))?;
    Ok(Choice {
        suite,
        is_first_suite: suite == *first_suite,
        identity: copied(identity),
        stored_identity: copied(stored_identity),
        protocol,
    })
}

/// RFC 7301, section 3.2.
fn choose_protocol<B: Clone, C: Crypto<B>>(
    c: &C,
    ours: &List<B>,
    theirs: Option<&List<B>>,
) -> Result<Option<B>, Refusal> {
    match (ours.is_empty(), theirs) {
        (false, Some(theirs)) => common_protocol(c, ours, theirs),
        _ => Ok(None),
    }
}

fn common_protocol<B: Clone, C: Crypto<B>>(
    c: &C,
    ours: &List<B>,
    theirs: &List<B>,
) -> Result<Option<B>, Refusal> {
    let protocol = present(
        find(ours, |protocol| is_member(c, protocol, theirs)),
        refusal(
            Alert::NoApplicationProtocol,
            "we have no application protocol in common",
        ),
    )?;
    Ok(Some(copy(protocol)))
}
