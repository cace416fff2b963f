//! Checking a ClientHello, and choosing from what it offers.

use alloc::{sync::Arc, vec::Vec};

use crate::error::{ensure, present};
use crate::messages::{ClientHello, Codes, KeyShare, LEGACY_VERSION, List, TLS13, has_duplicates};
use crate::provider::{Group, Suite};
use crate::{Alert, CipherSuite, Error, Identity, ServerConfig};

/// The server's choices, apart from the group.
pub(super) struct Choices<'a> {
    pub(super) suite: Suite,
    /// For a full handshake. `None` if all that fit the client have no chain.
    pub(super) certified: Option<&'a Arc<Identity>>,
    /// The one whose key the client holds.
    pub(super) stored: Option<&'a Arc<Identity>>,
    pub(super) protocol: Option<&'a [u8]>,
    groups: Codes<'a>,
    shares: List<'a, KeyShare<'a>>,
}

fn illegal_unless(condition: bool, reason: &'static str) -> Result<(), Error> {
    ensure(condition, Alert::ILLEGAL_PARAMETER, reason)
}

impl<'a> Choices<'a> {
    pub(super) fn new(config: &'a ServerConfig, hello: &ClientHello<'a>) -> Result<Self, Error> {
        hello.seen.check_unique(&config.common)?;
        if !hello
            .versions
            .is_some_and(|versions| versions.contains(TLS13))
        {
            return Err(Error::PeerNotKemtls {
                alert: Some(Alert::PROTOCOL_VERSION),
                reason: "it does not offer TLS 1.3",
            });
        }
        ensure(
            hello.legacy_version == LEGACY_VERSION,
            Alert::PROTOCOL_VERSION,
            "the client's legacy_version is not 0x0303",
        )?;
        illegal_unless(hello.compression == [0], "the client offers compression")?;
        let schemes = present(
            hello.schemes,
            Alert::MISSING_EXTENSION,
            "ClientHello has no signature_algorithms",
        )?;
        let groups = present(
            hello.groups,
            Alert::MISSING_EXTENSION,
            "ClientHello has no supported_groups",
        )?;
        let shares = present(
            hello.shares,
            Alert::MISSING_EXTENSION,
            "ClientHello has no key_share",
        )?;
        check_shares(shares, groups)?;
        let paired = !hello.early_auth()
            || hello.stored_key.is_some()
            || planted!(config.common, EarlyAuthAlone);
        illegal_unless(paired, "ClientHello has early_auth without stored_auth_key")?;

        let suite = hello
            .suites
            .iter()
            .find_map(|code| config.provider.suite(CipherSuite(code)));
        let suite = present(
            suite,
            Alert::HANDSHAKE_FAILURE,
            "we have no cipher suite in common",
        )?;
        let listed = || {
            config.identities.iter().filter(|identity| {
                schemes.contains(config.common.profile.code_point(identity.scheme()))
            })
        };
        let name = hello.server_name;
        let covers_name = |identity: &Identity| name.is_none_or(|name| identity.covers(name));
        let ca_schemes = hello.ca_schemes.unwrap_or(schemes);
        // `false` sorts first, and of equals the first wins.
        let certified = listed()
            .filter(|identity| !identity.chain().is_empty())
            .min_by_key(|identity| {
                let mut signatures = identity.signature_schemes().iter();
                (
                    !covers_name(identity),
                    !signatures.all(|scheme| ca_schemes.contains(*scheme)),
                    !name.is_some_and(|name| identity.has_exact_name(name)),
                )
            });
        let offer = hello.stored_key.filter(|_| config.accept_stored_key);
        let mut held = listed().filter(|key| {
            offer.is_some_and(|offer| {
                key.fingerprint() == offer.fingerprint
                    || planted!(config.common, FingerprintWithoutKey)
            })
        });
        // P14
        let stored = held.clone().find(|identity| covers_name(identity));
        if certified.is_none() && stored.is_none() {
            ensure(
                held.next().is_none(),
                Alert::UNRECOGNIZED_NAME,
                "the client holds our key, but asks for a name that is not that key's",
            )?;
            return Err(no_identity(config, schemes));
        }
        Ok(Self {
            suite,
            certified,
            stored,
            protocol: choose_protocol(config, hello)?,
            groups,
            shares,
        })
    }

    /// Our first group that has a share; or else our first in common, for HelloRetryRequest.
    pub(super) fn group(&self, config: &ServerConfig) -> Result<(Group, Option<&'a [u8]>), Error> {
        let ours = || config.provider.groups.iter().copied();
        let share = |group: Group| {
            Some((
                group,
                Some(
                    { self.shares }
                        .find(|share| share.group == group.name())?
                        .bytes,
                ),
            ))
        };
        let common = || {
            ours()
                .find(|group| self.groups.contains(group.name().0))
                .map(|group| (group, None))
        };
        present(
            ours().find_map(share).or_else(common),
            Alert::HANDSHAKE_FAILURE,
            "we have no key-exchange group in common",
        )
    }
}

fn check_shares<'a>(shares: List<'a, KeyShare<'a>>, groups: Codes<'_>) -> Result<(), Error> {
    let mut shared: Vec<u16> = shares.map(|share| share.group.0).collect();
    illegal_unless(
        !has_duplicates(&mut shared),
        "ClientHello has two key shares for one group",
    )?;
    let mut listed: Vec<u16> = groups.iter().collect();
    listed.sort_unstable();
    let all_listed = shared
        .iter()
        .all(|group| listed.binary_search(group).is_ok());
    illegal_unless(
        all_listed,
        "ClientHello has a key share for a group that it does not list",
    )
}

fn no_identity(config: &ServerConfig, schemes: Codes<'_>) -> Error {
    if config
        .common
        .profile
        .known_schemes
        .iter()
        .any(|scheme| schemes.contains(config.common.profile.code_point(*scheme)))
    {
        return no_certificate();
    }
    Error::PeerNotKemtls {
        alert: Some(Alert::HANDSHAKE_FAILURE),
        reason: "its signature_algorithms lists no authentication KEM",
    }
}

pub(super) fn no_certificate() -> Error {
    Error::Protocol {
        alert: Alert::UNSUPPORTED_CERTIFICATE,
        reason: "we have no certificate for the KEMs that the client lists",
    }
}

fn choose_protocol<'a>(
    config: &'a ServerConfig,
    hello: &ClientHello<'_>,
) -> Result<Option<&'a [u8]>, Error> {
    let Some(offered) = hello
        .protocols
        .filter(|_| !config.alpn_protocols.is_empty())
    else {
        return Ok(None);
    };
    let chosen = config
        .alpn_protocols
        .iter()
        .map(Vec::as_slice)
        .find(|ours| { offered }.any(|theirs| theirs == *ours));
    present(
        chosen,
        Alert::NO_APPLICATION_PROTOCOL,
        "we have no application protocol in common",
    )
    .map(Some)
}

/// What a second ClientHello must repeat or supply.
pub(super) struct Retry {
    random: [u8; 32],
    session_id: Vec<u8>,
    suite: CipherSuite,
    stored_key: Option<(Vec<u8>, Vec<u8>)>,
    group: Group,
    cookie: Option<[u8; 32]>,
}

impl Retry {
    pub(super) fn new(
        first: &ClientHello<'_>,
        suite: Suite,
        group: Group,
        cookie: Option<[u8; 32]>,
    ) -> Self {
        Self {
            random: *first.random,
            session_id: first.session_id.to_vec(),
            suite: suite.name(),
            stored_key: first
                .stored_key
                .map(|offer| (offer.fingerprint.to_vec(), offer.ciphertext.to_vec())),
            group,
            cookie,
        }
    }

    /// Returns the key share that we asked for.
    pub(super) fn check<'a>(
        &self,
        config: &ServerConfig,
        second: &ClientHello<'a>,
        choices: &Choices<'a>,
    ) -> Result<(Group, Option<&'a [u8]>), Error> {
        let stored_key = self
            .stored_key
            .as_ref()
            .map(|(fingerprint, ciphertext)| (&fingerprint[..], &ciphertext[..]));
        let same = *second.random == self.random
            && second.session_id == self.session_id
            && choices.suite.name() == self.suite
            && second
                .stored_key
                .map(|offer| (offer.fingerprint, offer.ciphertext))
                == stored_key;
        illegal_unless(
            same || planted!(config.common, ChangedSecondHello),
            "the second ClientHello differs from the first",
        )?;
        illegal_unless(
            !second.early_auth() && !second.early_data(),
            "the second ClientHello announces early records",
        )?;
        let mut shares = choices.shares;
        let share = shares
            .next()
            .filter(|share| share.group == self.group.name() && shares.next().is_none());
        let share = present(
            share,
            Alert::ILLEGAL_PARAMETER,
            "the second ClientHello does not have just the share that we asked for",
        )?;
        if let Some(cookie) = self.cookie {
            let echo = present(
                second.cookie,
                Alert::MISSING_EXTENSION,
                "the second ClientHello has no cookie",
            )?;
            illegal_unless(
                echo == cookie,
                "the second ClientHello has the wrong cookie",
            )?;
        }
        Ok((self.group, Some(share.bytes)))
    }
}
