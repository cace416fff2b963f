//! ClientHello.

use alloc::vec::Vec;

use super::codec::{Builder, Codes, List, Malformed, Parsed, Reader};
use super::extensions::{self as code, Extension, ExtensionSet, Seen};
use super::{CLIENT_HELLO, KeyShare, LEGACY_VERSION, TLS13, hello_extensions, session_id};
use crate::{Error, Profile};

/// The body of `stored_auth_key` in ClientHello.
#[derive(Clone, Copy)]
pub(crate) struct StoredKeyOffer<'a> {
    pub(crate) fingerprint: &'a [u8],
    pub(crate) ciphertext: &'a [u8],
}

/// A ClientHello as a server reads it.
pub(crate) struct ClientHello<'a> {
    pub(crate) legacy_version: u16,
    pub(crate) random: &'a [u8; 32],
    pub(crate) session_id: &'a [u8],
    pub(crate) suites: Codes<'a>,
    pub(crate) compression: &'a [u8],
    pub(crate) server_name: Option<&'a [u8]>,
    pub(crate) groups: Option<Codes<'a>>,
    pub(crate) schemes: Option<Codes<'a>>,
    pub(crate) ca_schemes: Option<Codes<'a>>,
    pub(crate) protocols: Option<List<'a, &'a [u8]>>,
    pub(crate) versions: Option<Codes<'a>>,
    pub(crate) cookie: Option<&'a [u8]>,
    pub(crate) shares: Option<List<'a, KeyShare<'a>>>,
    pub(crate) stored_key: Option<StoredKeyOffer<'a>>,
    pub(crate) seen: Seen,
}

impl<'a> ClientHello<'a> {
    pub(crate) fn parse(body: &mut Reader<'a>, profile: &Profile) -> Parsed<Self> {
        let mut hello = Self {
            legacy_version: body.u16()?,
            random: body.array()?,
            session_id: session_id(body)?,
            suites: body.codes::<2>()?,
            compression: body.non_empty::<1>()?,
            server_name: None,
            groups: None,
            schemes: None,
            ca_schemes: None,
            protocols: None,
            versions: None,
            cookie: None,
            shares: None,
            stored_key: None,
            seen: Seen::default(),
        };
        hello.seen = Seen::parse(hello_extensions(body)?, profile, |extension, body| {
            hello.read(extension, body)
        })?;
        Ok(hello)
    }

    fn read(&mut self, extension: Extension, body: &mut Reader<'a>) -> Parsed<bool> {
        match extension {
            Extension::ServerName => {
                self.server_name = Some(Reader::all(body.vector::<2>()?, host_name)?)
            }
            Extension::SupportedGroups => self.groups = Some(body.codes::<2>()?),
            Extension::SignatureAlgorithms => self.schemes = Some(body.codes::<2>()?),
            Extension::SignatureAlgorithmsCert => self.ca_schemes = Some(body.codes::<2>()?),
            Extension::Alpn => {
                self.protocols = Some(List::new(body.non_empty::<2>()?, Reader::non_empty::<1>)?)
            }
            Extension::SupportedVersions => self.versions = Some(body.codes::<1>()?),
            Extension::Cookie => self.cookie = Some(body.non_empty::<2>()?),
            Extension::KeyShare => {
                self.shares = Some(List::new(body.vector::<2>()?, KeyShare::parse)?)
            }
            Extension::StoredAuthKey => {
                self.stored_key = Some(StoredKeyOffer {
                    fingerprint: body.non_empty::<1>()?,
                    ciphertext: body.non_empty::<2>()?,
                });
            }
            Extension::EarlyAuth | Extension::EarlyData => {}
            Extension::Unknown => return Ok(false),
        }
        Ok(true)
    }

    pub(crate) fn early_auth(&self) -> bool {
        self.seen.contains(Extension::EarlyAuth)
    }

    pub(crate) fn early_data(&self) -> bool {
        self.seen.contains(Extension::EarlyData)
    }
}

fn host_name<'a>(list: &mut Reader<'a>) -> Parsed<&'a [u8]> {
    if list.u8()? == 0 {
        list.non_empty::<2>()
    } else {
        Err(Malformed)
    }
}

/// A ClientHello as a client writes it.
pub(crate) struct Offer<'a> {
    pub(crate) config: &'a kemtls_api::ClientConfig,
    pub(crate) random: &'a [u8; 32],
    pub(crate) session_id: &'a [u8],
    pub(crate) server_name: Option<&'a str>,
    pub(crate) cookie: Option<&'a [u8]>,
    pub(crate) share: KeyShare<'a>,
    pub(crate) stored_key: Option<StoredKeyOffer<'a>>,
    pub(crate) early_auth: bool,
    pub(crate) early_data: bool,
}

impl Offer<'_> {
    pub(crate) fn encode(&self) -> Result<Vec<u8>, Error> {
        let capacity =
            320 + self.share.bytes.len() + self.stored_key.map_or(0, |key| key.ciphertext.len());
        Builder::message("a field of ClientHello", CLIENT_HELLO, capacity, |out| {
            out.u16(LEGACY_VERSION);
            out.bytes(self.random);
            out.vector::<1>(self.session_id);
            out.codes::<2>(
                self.config
                    .provider
                    .suites
                    .iter()
                    .map(|suite| suite.name().0),
            );
            out.vector::<1>(&[0]);
            out.nested::<2>(|out| self.encode_extensions(out));
        })
    }

    fn encode_extensions(&self, out: &mut Builder) {
        let kemtls_api::ClientConfig {
            provider,
            verifier,
            alpn_protocols,
            common,
            ..
        } = self.config;
        if let Some(name) = self.server_name {
            out.extension(code::SERVER_NAME, |out| {
                out.nested::<2>(|out| {
                    out.bytes(&[0]);
                    out.vector::<2>(name.as_bytes());
                });
            });
        }
        out.extension(code::SUPPORTED_GROUPS, |out| {
            out.codes::<2>(provider.groups.iter().map(|group| group.name().0))
        });
        out.authentication_extensions(
            &common.profile,
            &provider.auth_kems,
            verifier.signature_schemes(),
        );
        if !alpn_protocols.is_empty() {
            out.alpn_extension(alpn_protocols.iter().map(Vec::as_slice));
        }
        out.extension(code::SUPPORTED_VERSIONS, |out| out.codes::<1>([TLS13]));
        if let Some(cookie) = self.cookie {
            out.extension(code::COOKIE, |out| out.vector::<2>(cookie));
        }
        out.extension(code::KEY_SHARE, |out| {
            out.nested::<2>(|out| self.share.encode(out))
        });
        if let Some(key) = self.stored_key {
            out.extension(common.profile.stored_auth_key_extension, |out| {
                out.vector::<1>(key.fingerprint);
                out.vector::<2>(key.ciphertext);
            });
        }
        out.flag(common.profile.early_auth_extension, self.early_auth);
        out.flag(code::EARLY_DATA, self.early_data);
    }

    pub(crate) fn extensions(&self) -> ExtensionSet {
        ExtensionSet::default()
            .with(Extension::ServerName, self.server_name.is_some())
            .with(Extension::SupportedGroups, true)
            .with(Extension::SignatureAlgorithms, true)
            .with(
                Extension::SignatureAlgorithmsCert,
                !self.config.verifier.signature_schemes().is_empty(),
            )
            .with(Extension::Alpn, !self.config.alpn_protocols.is_empty())
            .with(Extension::SupportedVersions, true)
            .with(Extension::Cookie, self.cookie.is_some())
            .with(Extension::KeyShare, true)
            .with(Extension::StoredAuthKey, self.stored_key.is_some())
            .with(Extension::EarlyAuth, self.early_auth)
            .with(Extension::EarlyData, self.early_data)
    }
}
