//! ServerHello and HelloRetryRequest, which share a handshake type.

use alloc::vec::Vec;

use super::codec::{Builder, Malformed, Parsed, Reader};
use super::extensions::{self as code, Extension, ExtensionSet, Seen};
use super::{KeyShare, LEGACY_VERSION, SERVER_HELLO, TLS13, hello_extensions, session_id};
use crate::{CipherSuite, Error, NamedGroup, Profile};

/// The SHA-256 of "HelloRetryRequest".
pub(super) const RETRY_RANDOM: &[u8; 32] = b"\xcf\x21\xad\x74\xe5\x9a\x61\x11\xbe\x1d\x8c\x02\x1e\x65\xb8\x91\
                                             \xc2\xa2\x11\x16\x7a\xbb\x8c\x5e\x07\x9e\x09\xe2\xc8\xa8\x33\x9c";

/// Either message, as a client reads it.
pub(crate) struct ServerHello<'a> {
    pub(crate) legacy_version: u16,
    pub(crate) is_retry: bool,
    pub(crate) session_id: &'a [u8],
    pub(crate) suite: CipherSuite,
    pub(crate) compression: u8,
    pub(crate) version: Option<u16>,
    pub(crate) share: Option<KeyShare<'a>>,
    pub(crate) retry_group: Option<NamedGroup>,
    pub(crate) cookie: Option<&'a [u8]>,
    pub(crate) seen: Seen,
}

impl<'a> ServerHello<'a> {
    pub(crate) fn parse(body: &mut Reader<'a>, profile: &Profile) -> Parsed<Self> {
        let mut hello = Self {
            legacy_version: body.u16()?,
            is_retry: body.array()? == RETRY_RANDOM,
            session_id: session_id(body)?,
            suite: CipherSuite(body.u16()?),
            compression: body.u8()?,
            version: None,
            share: None,
            retry_group: None,
            cookie: None,
            seen: Seen::default(),
        };
        hello.seen = Seen::parse(hello_extensions(body)?, profile, |extension, body| {
            match (extension, hello.is_retry) {
                (Extension::SupportedVersions, _) => hello.version = Some(body.u16()?),
                (Extension::KeyShare, true) => hello.retry_group = Some(NamedGroup(body.u16()?)),
                (Extension::Cookie, true) => hello.cookie = Some(body.non_empty::<2>()?),
                (Extension::KeyShare, false) => hello.share = Some(KeyShare::parse(body)?),
                (Extension::StoredAuthKey, false) => {
                    body.0 = body
                        .0
                        .strip_prefix(&*profile.stored_key_acknowledgement)
                        .ok_or(Malformed)?;
                }
                (Extension::EarlyAuth, false) => {}
                (Extension::EarlyData, false) if profile.early_data_in_server_hello => {}
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(hello)
    }
}

/// What both messages repeat or choose from ClientHello.
pub(crate) struct Answer<'a> {
    pub(crate) session_id: &'a [u8],
    pub(crate) suite: CipherSuite,
}

impl Answer<'_> {
    pub(crate) fn server_hello(
        &self,
        profile: &Profile,
        random: &[u8; 32],
        share: KeyShare<'_>,
        accepted: ExtensionSet,
    ) -> Result<Vec<u8>, Error> {
        self.encode(random, share.bytes.len(), |out| {
            out.extension(code::KEY_SHARE, |out| share.encode(out));
            if accepted.contains(Extension::StoredAuthKey) {
                out.extension(profile.stored_auth_key_extension, |out| {
                    out.bytes(&profile.stored_key_acknowledgement)
                });
            }
            out.flag(
                profile.early_auth_extension,
                accepted.contains(Extension::EarlyAuth),
            );
            out.flag(
                code::EARLY_DATA,
                accepted.contains(Extension::EarlyData) && profile.early_data_in_server_hello,
            );
        })
    }

    pub(crate) fn retry_request(
        &self,
        group: NamedGroup,
        cookie: Option<&[u8; 32]>,
    ) -> Result<Vec<u8>, Error> {
        self.encode(RETRY_RANDOM, 0, |out| {
            out.extension(code::KEY_SHARE, |out| out.u16(group.0));
            if let Some(cookie) = cookie {
                out.extension(code::COOKIE, |out| out.vector::<2>(cookie));
            }
        })
    }

    fn encode(
        &self,
        random: &[u8; 32],
        share_len: usize,
        extensions: impl FnOnce(&mut Builder),
    ) -> Result<Vec<u8>, Error> {
        Builder::message(
            "a field of ServerHello",
            SERVER_HELLO,
            128 + share_len,
            |out| {
                out.u16(LEGACY_VERSION);
                out.bytes(random);
                out.vector::<1>(self.session_id);
                out.u16(self.suite.0);
                out.bytes(&[0]);
                out.nested::<2>(|out| {
                    out.extension(code::SUPPORTED_VERSIONS, |out| out.u16(TLS13));
                    extensions(out);
                });
            },
        )
    }
}
