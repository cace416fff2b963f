//! The messages that follow the hellos.

use alloc::vec::Vec;

use rustls_pki_types::CertificateDer;

use super::codec::{Builder, Codes, List, Parsed, Reader};
use super::extensions::{self as code, Extension, Seen, opaque_extensions};
use super::{CERTIFICATE, CERTIFICATE_REQUEST, ENCRYPTED_EXTENSIONS, FINISHED, Message};
use crate::error::ensure;
use crate::provider::AuthKem;
use crate::{Alert, CommonConfig, Error, Profile};

pub(crate) struct EncryptedExtensions<'a> {
    pub(crate) protocol: Option<&'a [u8]>,
    pub(crate) seen: Seen,
}

impl<'a> EncryptedExtensions<'a> {
    pub(crate) fn parse(body: &mut Reader<'a>, profile: &Profile) -> Parsed<Self> {
        let mut protocol = None;
        let seen = Seen::parse(body.vector::<2>()?, profile, |extension, body| {
            match extension {
                Extension::Alpn => {
                    protocol = Some(Reader::all(body.vector::<2>()?, Reader::non_empty::<1>)?)
                }
                Extension::SupportedGroups => _ = body.codes::<2>()?,
                Extension::ServerName => {}
                Extension::EarlyData if !profile.early_data_in_server_hello => {}
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(Self { protocol, seen })
    }

    pub(crate) fn encode(
        server_name: bool,
        protocol: Option<&[u8]>,
        early_data: bool,
    ) -> Result<Vec<u8>, Error> {
        Builder::message("EncryptedExtensions", ENCRYPTED_EXTENSIONS, 48, |out| {
            out.nested::<2>(|out| {
                out.flag(code::SERVER_NAME, server_name);
                if protocol.is_some() {
                    out.alpn_extension(protocol);
                }
                out.flag(code::EARLY_DATA, early_data);
            });
        })
    }
}

pub(crate) struct CertificateRequest<'a> {
    pub(crate) context: &'a [u8],
    pub(crate) schemes: Option<Codes<'a>>,
    pub(crate) seen: Seen,
}

impl<'a> CertificateRequest<'a> {
    pub(crate) fn parse(body: &mut Reader<'a>, profile: &Profile) -> Parsed<Self> {
        let context = body.vector::<1>()?;
        let mut schemes = None;
        let seen = Seen::parse(body.vector::<2>()?, profile, |extension, body| {
            match extension {
                Extension::SignatureAlgorithms => schemes = Some(body.codes::<2>()?),
                Extension::SignatureAlgorithmsCert => _ = body.codes::<2>()?,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(Self {
            context,
            schemes,
            seen,
        })
    }

    pub(crate) fn encode(
        profile: &Profile,
        kems: &[AuthKem],
        ca_signatures: &[u16],
    ) -> Result<Vec<u8>, Error> {
        Builder::message("CertificateRequest", CERTIFICATE_REQUEST, 64, |out| {
            out.vector::<1>(&[]);
            out.nested::<2>(|out| out.authentication_extensions(profile, kems, ca_signatures));
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct CertificateEntry<'a> {
    pub(crate) der: &'a [u8],
    pub(crate) has_extensions: bool,
}

pub(crate) struct Certificate<'a> {
    pub(crate) entries: List<'a, CertificateEntry<'a>>,
}

impl<'a> Certificate<'a> {
    pub(crate) const EMPTY: &'static [u8] = &[CERTIFICATE, 0, 0, 4, 0, 0, 0, 0];

    pub(crate) fn read(message: Message<'a>) -> Result<Self, Error> {
        let (context, entries) = message.parse(|body| {
            let context = body.vector::<1>()?;
            let entries = List::new(body.vector::<3>()?, |entry| {
                let der = entry.non_empty::<3>()?;
                let has_extensions = opaque_extensions(entry.vector::<2>()?)?.next().is_some();
                Ok(CertificateEntry {
                    der,
                    has_extensions,
                })
            })?;
            Ok((context, entries))
        })?;
        ensure(
            context.is_empty(),
            Alert::ILLEGAL_PARAMETER,
            "Certificate has a request context",
        )?;
        Ok(Self { entries })
    }

    pub(crate) fn is_empty(&self) -> bool {
        { self.entries }.next().is_none()
    }

    pub(crate) fn encode(chain: &[CertificateDer<'_>]) -> Result<Vec<u8>, Error> {
        let capacity = Self::EMPTY.len() + chain.iter().map(|der| der.len() + 5).sum::<usize>();
        Builder::message("the certificate chain", CERTIFICATE, capacity, |out| {
            out.vector::<1>(&[]);
            out.nested::<3>(|out| {
                for der in chain {
                    out.vector::<3>(der);
                    out.vector::<2>(&[]);
                }
            });
        })
    }
}

pub(crate) struct KemEncapsulation<'a> {
    pub(crate) ciphertext: &'a [u8],
}

impl<'a> KemEncapsulation<'a> {
    pub(crate) fn read(message: Message<'a>, config: &CommonConfig) -> Result<Self, Error> {
        let (context, ciphertext) = message.parse(|body| {
            let fields = (body.vector::<1>()?, body.vector::<2>()?);
            if planted!(config, TrailingBytes) {
                body.0 = &[];
            }
            Ok(fields)
        })?;
        let echoed = context.is_empty() || planted!(config, AnyContext);
        ensure(
            echoed,
            Alert::ILLEGAL_PARAMETER,
            "KEMEncapsulation has the wrong request context",
        )?;
        Ok(Self { ciphertext })
    }

    pub(crate) fn encode(profile: &Profile, ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        Builder::message(
            "the encapsulation",
            profile.kem_encapsulation_type,
            ciphertext.len() + 7,
            |out| {
                out.vector::<1>(&[]);
                out.vector::<2>(ciphertext);
            },
        )
    }
}

pub(crate) fn encode_finished(verify_data: &[u8]) -> Vec<u8> {
    [&[FINISHED, 0, 0, verify_data.len() as u8], verify_data].concat()
}

/// Nothing resumes, so a ticket is only checked for its syntax.
pub(crate) fn parse_new_session_ticket(body: &mut Reader<'_>) -> Parsed<()> {
    let _lifetime_and_age_add = body.array::<8>()?;
    let _nonce = body.vector::<1>()?;
    let _ticket = body.non_empty::<2>()?;
    opaque_extensions(body.vector::<2>()?).map(drop)
}
