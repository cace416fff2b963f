//! Handshake messages (RFC 9846, section 4; AuthKEM, "Protocol messages").
//!
//! `B` is the type of byte strings: real bytes, or symbolic terms.

use crate::base::bytes::Bytes;
use crate::base::list::{Entry, List};
use crate::extension::Body;

pub const CLIENT_HELLO: u8 = 1;
pub const SERVER_HELLO: u8 = 2;
pub const NEW_SESSION_TICKET: u8 = 4;
pub const END_OF_EARLY_DATA: u8 = 5;
pub const ENCRYPTED_EXTENSIONS: u8 = 8;
pub const CERTIFICATE: u8 = 11;
pub const CERTIFICATE_REQUEST: u8 = 13;
pub const FINISHED: u8 = 20;
pub const KEY_UPDATE: u8 = 24;
pub const MESSAGE_HASH: u8 = 254;

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Message<B> {
    ClientHello(ClientHello<B>),
    /// Also HelloRetryRequest, whose random is [`retry_random`].
    ServerHello(ServerHello<B>),
    EncryptedExtensions(List<Entry<Body<B>>>),
    CertificateRequest(CertificateRequest<B>),
    Certificate(Certificate<B>),
    KemEncapsulation(KemEncapsulation<B>),
    EndOfEarlyData,
    Finished(B),
    NewSessionTicket(NewSessionTicket<B>),
    KeyUpdate(u8),
    /// Stands for the first ClientHello in a transcript after HelloRetryRequest. Never sent.
    MessageHash(B),
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct ClientHello<B> {
    pub legacy_version: u16,
    pub random: B,
    pub session_id: B,
    pub suites: List<u16>,
    pub compression_methods: B,
    pub extensions: List<Entry<Body<B>>>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct ServerHello<B> {
    pub legacy_version: u16,
    pub random: B,
    pub session_id: B,
    pub suite: u16,
    pub compression_method: u8,
    pub extensions: List<Entry<Body<B>>>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct CertificateRequest<B> {
    pub context: B,
    pub extensions: List<Entry<Body<B>>>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Certificate<B> {
    pub context: B,
    pub chain: List<CertificateEntry<B>>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct CertificateEntry<B> {
    pub certificate: B,
    pub extensions: List<Entry<Body<B>>>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct KemEncapsulation<B> {
    pub context: B,
    pub encapsulation: B,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct NewSessionTicket<B> {
    /// ticket_lifetime and ticket_age_add: eight bytes that nothing here reads.
    pub timing: B,
    pub nonce: B,
    pub ticket: B,
    pub extensions: List<Entry<Body<B>>>,
}

/// The SHA-256 of "HelloRetryRequest" (RFC 9846, section 4.2.3).
pub fn retry_random() -> Bytes {
    Bytes::of(&[
        0xcf, 0x21, 0xad, 0x74, 0xe5, 0x9a, 0x61, 0x11, 0xbe, 0x1d, 0x8c, 0x02, 0x1e, 0x65, 0xb8,
        0x91, 0xc2, 0xa2, 0x11, 0x16, 0x7a, 0xbb, 0x8c, 0x5e, 0x07, 0x9e, 0x09, 0xe2, 0xc8, 0xa8,
        0x33, 0x9c,
    ])
}
