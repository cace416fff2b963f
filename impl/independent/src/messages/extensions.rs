//! Extension blocks, and the rules that hold for all of them.

use alloc::vec::Vec;

use super::codec::{Builder, List, Parsed, Reader};
use crate::error::ensure;
use crate::provider::AuthKem;
use crate::{Alert, CommonConfig, Error, Profile};

pub(super) const SERVER_NAME: u16 = 0;
pub(super) const SUPPORTED_GROUPS: u16 = 10;
pub(super) const SIGNATURE_ALGORITHMS: u16 = 13;
pub(super) const ALPN: u16 = 16;
pub(super) const EARLY_DATA: u16 = 42;
pub(super) const SUPPORTED_VERSIONS: u16 = 43;
pub(super) const COOKIE: u16 = 44;
pub(super) const SIGNATURE_ALGORITHMS_CERT: u16 = 50;
pub(super) const KEY_SHARE: u16 = 51;

/// The extensions that we know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extension {
    ServerName,
    SupportedGroups,
    SignatureAlgorithms,
    SignatureAlgorithmsCert,
    Alpn,
    SupportedVersions,
    Cookie,
    KeyShare,
    StoredAuthKey,
    EarlyAuth,
    EarlyData,
    Unknown,
}

impl Extension {
    fn of(code: u16, profile: &Profile) -> Self {
        match code {
            _ if code == profile.stored_auth_key_extension => Self::StoredAuthKey,
            _ if code == profile.early_auth_extension => Self::EarlyAuth,
            SERVER_NAME => Self::ServerName,
            SUPPORTED_GROUPS => Self::SupportedGroups,
            SIGNATURE_ALGORITHMS => Self::SignatureAlgorithms,
            SIGNATURE_ALGORITHMS_CERT => Self::SignatureAlgorithmsCert,
            ALPN => Self::Alpn,
            SUPPORTED_VERSIONS => Self::SupportedVersions,
            COOKIE => Self::Cookie,
            KEY_SHARE => Self::KeyShare,
            EARLY_DATA => Self::EarlyData,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ExtensionSet(u16);

impl ExtensionSet {
    pub(crate) fn with(self, extension: Extension, present: bool) -> Self {
        Self(self.0 | u16::from(present) << extension as u16)
    }

    pub(crate) fn contains(self, extension: Extension) -> bool {
        self.0 >> extension as u16 & 1 == 1
    }
}

/// Which extensions a message had.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seen {
    all: ExtensionSet,
    /// A known extension that this message may not carry.
    misplaced: bool,
    repeated: bool,
}

impl Seen {
    /// Walks a block. `read` parses the body of an extension that the message may carry and
    /// returns true; the body of any other is opaque.
    pub(super) fn parse<'a>(
        block: &'a [u8],
        profile: &Profile,
        mut read: impl FnMut(Extension, &mut Reader<'a>) -> Parsed<bool>,
    ) -> Parsed<Self> {
        let mut seen = Self::default();
        let mut unknown = Vec::new();
        for (code, body) in opaque_extensions(block)? {
            let extension = Extension::of(code, profile);
            if extension == Extension::Unknown {
                unknown.push(code);
            } else {
                seen.repeated |= seen.all.contains(extension);
                Reader::all(body, |body| {
                    if !read(extension, body)? {
                        seen.misplaced = true;
                        body.0 = &[];
                    }
                    Ok(())
                })?;
            }
            seen.all = seen.all.with(extension, true);
        }
        seen.repeated |= has_duplicates(&mut unknown);
        Ok(seen)
    }

    pub(crate) fn contains(self, extension: Extension) -> bool {
        self.all.contains(extension)
    }

    pub(crate) fn check_unique(self, config: &CommonConfig) -> Result<(), Error> {
        let unique = !self.repeated || planted!(config, DuplicateExtension);
        ensure(
            unique,
            Alert::ILLEGAL_PARAMETER,
            "an extension occurs twice",
        )
    }

    pub(crate) fn check_placement(self) -> Result<(), Error> {
        ensure(
            !self.misplaced,
            Alert::ILLEGAL_PARAMETER,
            "an extension is in the wrong message",
        )
    }

    /// A server may answer only what was `offered`, and only in the right message.
    pub(crate) fn check_answers(
        self,
        config: &CommonConfig,
        offered: ExtensionSet,
    ) -> Result<(), Error> {
        let solicited = self.all.0 & !offered.0 == 0 || planted!(config, UnsolicitedExtension);
        ensure(
            solicited,
            Alert::UNSUPPORTED_EXTENSION,
            "the server sent an extension that we did not offer",
        )?;
        self.check_placement()
    }
}

/// Sorts, so that a long list from the peer does not cost quadratic time.
pub(crate) fn has_duplicates(codes: &mut [u16]) -> bool {
    codes.sort_unstable();
    codes.windows(2).any(|pair| pair[0] == pair[1])
}

pub(super) fn opaque_extensions(block: &[u8]) -> Parsed<List<'_, (u16, &[u8])>> {
    List::new(block, |entry| Ok((entry.u16()?, entry.vector::<2>()?)))
}

impl Builder {
    /// How the peer may authenticate: the KEM of its leaf, and the signatures of its CAs.
    pub(super) fn authentication_extensions(
        &mut self,
        profile: &Profile,
        kems: &[AuthKem],
        ca_signatures: &[u16],
    ) {
        self.extension(SIGNATURE_ALGORITHMS, |out| {
            out.codes::<2>(kems.iter().map(|kem| profile.code_point(kem.scheme())))
        });
        if !ca_signatures.is_empty() {
            self.extension(SIGNATURE_ALGORITHMS_CERT, |out| {
                out.codes::<2>(ca_signatures.iter().copied())
            });
        }
    }

    pub(super) fn alpn_extension<'p>(&mut self, protocols: impl IntoIterator<Item = &'p [u8]>) {
        self.extension(ALPN, |out| {
            out.nested::<2>(|out| protocols.into_iter().for_each(|name| out.vector::<1>(name)));
        });
    }
}
