//! Extensions (RFC 9846, section 4.3; AuthKEM-PSK, "ClientHello and ServerHello extensions").
//!
//! A message keeps its extensions as a list in wire order, so that it has exactly one encoding.

use crate::alert::is_present;
use crate::base::copy;
use crate::base::list::{Entry, List, lookup};
use crate::profile::Profile;

pub const SERVER_NAME: u16 = 0;
pub const SUPPORTED_GROUPS: u16 = 10;
pub const SIGNATURE_ALGORITHMS: u16 = 13;
pub const ALPN: u16 = 16;
pub const EARLY_DATA: u16 = 42;
pub const SUPPORTED_VERSIONS: u16 = 43;
pub const COOKIE: u16 = 44;
pub const SIGNATURE_ALGORITHMS_CERT: u16 = 50;
pub const KEY_SHARE: u16 = 51;

/// What an extension holds.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Body<B> {
    /// An extension that is unknown, or has no meaning in its message.
    Opaque(B),
    Empty,
    HostName(B),
    /// A selected version or group.
    Code(u16),
    /// Groups or signature schemes.
    Codes(List<u16>),
    Versions(List<u16>),
    Protocols(List<B>),
    Protocol(B),
    Cookie(B),
    KeyShares(List<Entry<B>>),
    KeyShare(Entry<B>),
    StoredKey(StoredKey<B>),
    StoredKeyAccepted,
}

/// `stored_auth_key` in ClientHello.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct StoredKey<B> {
    pub fingerprint: B,
    pub ciphertext: B,
}

/// Where a list of extensions stands.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Place {
    ClientHello,
    HelloRetryRequest,
    ServerHello,
    EncryptedExtensions,
    CertificateRequest,
    /// A certificate entry or NewSessionTicket.
    Elsewhere,
}

/// The extensions that have a meaning in each place. ClientHello may carry all that we know.
pub fn permitted(profile: &Profile, place: &Place) -> List<u16> {
    match place {
        Place::ClientHello => List::of(SERVER_NAME)
            .push(SUPPORTED_GROUPS)
            .push(SIGNATURE_ALGORITHMS)
            .push(SIGNATURE_ALGORITHMS_CERT)
            .push(ALPN)
            .push(SUPPORTED_VERSIONS)
            .push(COOKIE)
            .push(KEY_SHARE)
            .push(profile.stored_auth_key)
            .push(profile.early_auth)
            .push(EARLY_DATA),
        Place::HelloRetryRequest => List::of(SUPPORTED_VERSIONS).push(KEY_SHARE).push(COOKIE),
        Place::ServerHello => List::of(SUPPORTED_VERSIONS)
            .push(KEY_SHARE)
            .push(profile.stored_auth_key)
            .push(profile.early_auth)
            .push_if(profile.early_data_in_server_hello, EARLY_DATA),
        Place::EncryptedExtensions => List::of(SERVER_NAME)
            .push(SUPPORTED_GROUPS)
            .push(ALPN)
            .push_if(!profile.early_data_in_server_hello, EARLY_DATA),
        Place::CertificateRequest => List::of(SIGNATURE_ALGORITHMS).push(SIGNATURE_ALGORITHMS_CERT),
        Place::Elsewhere => List::empty(),
    }
}

pub fn extension<B>(code: u16, value: Body<B>) -> Entry<Body<B>> {
    Entry { code, value }
}

/// `signature_algorithms`, and `signature_algorithms_cert` if there is something to put in it.
pub fn algorithm_extensions<B>(
    schemes: &List<u16>,
    ca_schemes: &List<u16>,
) -> List<Entry<Body<B>>> {
    List::of(extension(SIGNATURE_ALGORITHMS, Body::Codes(copy(schemes)))).push_if(
        !ca_schemes.is_empty(),
        extension(SIGNATURE_ALGORITHMS_CERT, Body::Codes(copy(ca_schemes))),
    )
}

pub fn cookie_extension<B: Clone>(cookie: &Option<B>) -> List<Entry<Body<B>>> {
    match cookie {
        Some(cookie) => List::of(extension(COOKIE, Body::Cookie(copy(cookie)))),
        None => List::empty(),
    }
}

pub fn has<B: Clone>(extensions: &List<Entry<Body<B>>>, code: u16) -> bool {
    is_present(&lookup(extensions, code))
}

pub fn host_name<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<B> {
    match lookup(extensions, SERVER_NAME) {
        Some(Body::HostName(name)) => Some(name),
        _ => None,
    }
}

pub fn selected<B: Clone>(extensions: &List<Entry<Body<B>>>, code: u16) -> Option<u16> {
    match lookup(extensions, code) {
        Some(Body::Code(choice)) => Some(choice),
        _ => None,
    }
}

pub fn listed<B: Clone>(extensions: &List<Entry<Body<B>>>, code: u16) -> Option<List<u16>> {
    match lookup(extensions, code) {
        Some(Body::Codes(choices)) => Some(choices),
        _ => None,
    }
}

pub fn versions<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<List<u16>> {
    match lookup(extensions, SUPPORTED_VERSIONS) {
        Some(Body::Versions(versions)) => Some(versions),
        _ => None,
    }
}

pub fn protocols<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<List<B>> {
    match lookup(extensions, ALPN) {
        Some(Body::Protocols(protocols)) => Some(protocols),
        _ => None,
    }
}

pub fn protocol<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<B> {
    match lookup(extensions, ALPN) {
        Some(Body::Protocol(protocol)) => Some(protocol),
        _ => None,
    }
}

pub fn cookie<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<B> {
    match lookup(extensions, COOKIE) {
        Some(Body::Cookie(cookie)) => Some(cookie),
        _ => None,
    }
}

pub fn key_shares<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<List<Entry<B>>> {
    match lookup(extensions, KEY_SHARE) {
        Some(Body::KeyShares(shares)) => Some(shares),
        _ => None,
    }
}

pub fn key_share<B: Clone>(extensions: &List<Entry<Body<B>>>) -> Option<Entry<B>> {
    match lookup(extensions, KEY_SHARE) {
        Some(Body::KeyShare(share)) => Some(share),
        _ => None,
    }
}

pub fn stored_key<B: Clone>(
    extensions: &List<Entry<Body<B>>>,
    profile: &Profile,
) -> Option<StoredKey<B>> {
    match lookup(extensions, profile.stored_auth_key) {
        Some(Body::StoredKey(stored)) => Some(stored),
        _ => None,
    }
}
