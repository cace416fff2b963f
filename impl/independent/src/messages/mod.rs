//! Handshake messages. Parsing borrows from the input.

mod client_hello;
mod codec;
mod extensions;
mod protected;
mod server_hello;

pub(crate) use client_hello::{ClientHello, Offer, StoredKeyOffer};
pub(crate) use codec::{Codes, List};
pub(crate) use extensions::{Extension, ExtensionSet, has_duplicates};
pub(crate) use protected::{
    Certificate, CertificateRequest, EncryptedExtensions, KemEncapsulation, encode_finished,
    parse_new_session_ticket,
};
pub(crate) use server_hello::{Answer, ServerHello};

use self::codec::{Builder, Malformed, Parsed, Reader};
use crate::{Alert, Error, NamedGroup, Profile};

const CLIENT_HELLO: u8 = 1;
const SERVER_HELLO: u8 = 2;
const NEW_SESSION_TICKET: u8 = 4;
const END_OF_EARLY_DATA: u8 = 5;
const ENCRYPTED_EXTENSIONS: u8 = 8;
const CERTIFICATE: u8 = 11;
const CERTIFICATE_REQUEST: u8 = 13;
const CERTIFICATE_VERIFY: u8 = 15;
const FINISHED: u8 = 20;
const KEY_UPDATE: u8 = 24;
pub(crate) const MESSAGE_HASH: u8 = 254;

pub(crate) const HEADER_LEN: usize = 4;
pub(crate) const LEGACY_VERSION: u16 = 0x0303;
pub(crate) const TLS13: u16 = 0x0304;

pub(crate) const END_OF_EARLY_DATA_MESSAGE: &[u8] = &[END_OF_EARLY_DATA, 0, 0, 0];

pub(crate) fn encode_key_update(request_update: bool) -> [u8; 5] {
    [KEY_UPDATE, 0, 0, 1, request_update.into()]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    ClientHello,
    ServerHello,
    NewSessionTicket,
    EndOfEarlyData,
    EncryptedExtensions,
    Certificate,
    CertificateRequest,
    CertificateVerify,
    KemEncapsulation,
    Finished,
    KeyUpdate,
    Unknown,
}

impl Kind {
    /// `message` has at least its header.
    pub(crate) fn of(message: &[u8], profile: &Profile) -> Self {
        match message[0] {
            code if code == profile.kem_encapsulation_type => Self::KemEncapsulation,
            CLIENT_HELLO => Self::ClientHello,
            SERVER_HELLO => Self::ServerHello,
            NEW_SESSION_TICKET => Self::NewSessionTicket,
            END_OF_EARLY_DATA => Self::EndOfEarlyData,
            ENCRYPTED_EXTENSIONS => Self::EncryptedExtensions,
            CERTIFICATE => Self::Certificate,
            CERTIFICATE_REQUEST => Self::CertificateRequest,
            CERTIFICATE_VERIFY => Self::CertificateVerify,
            FINISHED => Self::Finished,
            KEY_UPDATE => Self::KeyUpdate,
            _ => Self::Unknown,
        }
    }

    /// The name, and what to say of such a message when it is malformed or out of order.
    fn wording(self) -> [&'static str; 3] {
        macro_rules! named {
            ($name:literal) => {
                [
                    $name,
                    concat!("the peer's ", $name, " is malformed"),
                    concat!("the peer's ", $name, " is out of order"),
                ]
            };
        }
        match self {
            Self::ClientHello => named!("ClientHello"),
            Self::ServerHello => named!("ServerHello"),
            Self::NewSessionTicket => named!("NewSessionTicket"),
            Self::EndOfEarlyData => named!("EndOfEarlyData"),
            Self::EncryptedExtensions => named!("EncryptedExtensions"),
            Self::Certificate => named!("Certificate"),
            Self::CertificateRequest => named!("CertificateRequest"),
            Self::CertificateVerify => named!("CertificateVerify"),
            Self::KemEncapsulation => named!("KEMEncapsulation"),
            Self::Finished => named!("Finished"),
            Self::KeyUpdate => named!("KeyUpdate"),
            Self::Unknown => [
                "unknown",
                "",
                "the peer sent a handshake message of an unknown type",
            ],
        }
    }
}

/// A whole handshake message, with its header.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    pub(crate) kind: Kind,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Message<'a> {
    pub(crate) fn new(bytes: &'a [u8], profile: &Profile) -> Self {
        Self {
            kind: Kind::of(bytes, profile),
            bytes,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        let random = self.body().get(2..34);
        if self.kind == Kind::ServerHello && random == Some(server_hello::RETRY_RANDOM) {
            return "HelloRetryRequest";
        }
        self.kind.wording()[0]
    }

    pub(crate) fn body(self) -> &'a [u8] {
        &self.bytes[HEADER_LEN..]
    }

    /// Runs `parse`, which must use up the body.
    pub(crate) fn parse<T>(
        self,
        parse: impl FnOnce(&mut Reader<'a>) -> Parsed<T>,
    ) -> Result<T, Error> {
        Reader::all(self.body(), parse).map_err(|Malformed| Error::Protocol {
            alert: Alert::DECODE_ERROR,
            reason: self.kind.wording()[1],
        })
    }

    pub(crate) fn out_of_order(self) -> Error {
        let alert = Alert::UNEXPECTED_MESSAGE;
        match self.kind {
            Kind::CertificateVerify => Error::PeerNotKemtls {
                alert: Some(alert),
                reason: "it sent CertificateVerify",
            },
            kind => Error::Protocol {
                alert,
                reason: kind.wording()[2],
            },
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct KeyShare<'a> {
    pub(crate) group: NamedGroup,
    pub(crate) bytes: &'a [u8],
}

impl<'a> KeyShare<'a> {
    fn parse(reader: &mut Reader<'a>) -> Parsed<Self> {
        Ok(Self {
            group: NamedGroup(reader.u16()?),
            bytes: reader.non_empty::<2>()?,
        })
    }

    fn encode(self, out: &mut Builder) {
        out.u16(self.group.0);
        out.vector::<2>(self.bytes);
    }
}

fn session_id<'a>(body: &mut Reader<'a>) -> Parsed<&'a [u8]> {
    Some(body.vector::<1>()?)
        .filter(|id| id.len() <= 32)
        .ok_or(Malformed)
}

/// A hello from before TLS 1.3 may have no extension block. It is refused later, for its version.
fn hello_extensions<'a>(body: &mut Reader<'a>) -> Parsed<&'a [u8]> {
    if body.is_empty() {
        Ok(&[])
    } else {
        body.non_empty::<2>()
    }
}
