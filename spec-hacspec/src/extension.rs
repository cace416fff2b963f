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

/// Whether an extension has a meaning in a place. ClientHello may carry all that we know.
pub fn is_permitted(profile: &Profile, place: &Place, code: u16) -> bool {
    let is_pdk = code == profile.stored_auth_key || code == profile.early_auth;
    let negotiates = code == SUPPORTED_VERSIONS || code == KEY_SHARE;
    let is_parameter = code == SERVER_NAME || code == SUPPORTED_GROUPS || code == ALPN;
    let lists_algorithms = code == SIGNATURE_ALGORITHMS || code == SIGNATURE_ALGORITHMS_CERT;
    let is_early_data = code == EARLY_DATA;
    match place {
        Place::ClientHello => {
            is_pdk
                || negotiates
                || is_parameter
                || lists_algorithms
                || is_early_data
                || code == COOKIE
        }
        Place::HelloRetryRequest => negotiates || code == COOKIE,
        Place::ServerHello => {
            negotiates || is_pdk || (is_early_data && profile.early_data_in_server_hello)
        }
        Place::EncryptedExtensions => {
            is_parameter || (is_early_data && !profile.early_data_in_server_hello)
        }
        Place::CertificateRequest => lists_algorithms,
        Place::Elsewhere => false,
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

pub fn cookie_extension<B: Clone>(cookie: Option<&B>) -> List<Entry<Body<B>>> {
    match cookie {
        Some(cookie) => List::of(extension(COOKIE, Body::Cookie(copy(cookie)))),
        None => List::empty(),
    }
}

pub fn has<B>(extensions: &List<Entry<Body<B>>>, code: u16) -> bool {
    is_present(&lookup(extensions, code))
}

pub fn host_name<B>(extensions: &List<Entry<Body<B>>>) -> Option<&B> {
    match lookup(extensions, SERVER_NAME) {
        Some(Body::HostName(name)) => Some(name),
        _ => None,
    }
}

pub fn selected<B>(extensions: &List<Entry<Body<B>>>, code: u16) -> Option<u16> {
    match lookup(extensions, code) {
        Some(Body::Code(choice)) => Some(*choice),
        _ => None,
    }
}

pub fn listed<B>(extensions: &List<Entry<Body<B>>>, code: u16) -> Option<&List<u16>> {
    match lookup(extensions, code) {
        Some(Body::Codes(choices)) => Some(choices),
        _ => None,
    }
}

pub fn versions<B>(extensions: &List<Entry<Body<B>>>) -> Option<&List<u16>> {
    match lookup(extensions, SUPPORTED_VERSIONS) {
        Some(Body::Versions(versions)) => Some(versions),
        _ => None,
    }
}

pub fn protocols<B>(extensions: &List<Entry<Body<B>>>) -> Option<&List<B>> {
    match lookup(extensions, ALPN) {
        Some(Body::Protocols(protocols)) => Some(protocols),
        _ => None,
    }
}

pub fn protocol<B>(extensions: &List<Entry<Body<B>>>) -> Option<&B> {
    match lookup(extensions, ALPN) {
        Some(Body::Protocol(protocol)) => Some(protocol),
        _ => None,
    }
}

pub fn cookie<B>(extensions: &List<Entry<Body<B>>>) -> Option<&B> {
    match lookup(extensions, COOKIE) {
        Some(Body::Cookie(cookie)) => Some(cookie),
        _ => None,
    }
}

pub fn key_shares<B>(extensions: &List<Entry<Body<B>>>) -> Option<&List<Entry<B>>> {
    match lookup(extensions, KEY_SHARE) {
        Some(Body::KeyShares(shares)) => Some(shares),
        _ => None,
    }
}

pub fn key_share<B>(extensions: &List<Entry<Body<B>>>) -> Option<&Entry<B>> {
    match lookup(extensions, KEY_SHARE) {
        Some(Body::KeyShare(share)) => Some(share),
        _ => None,
    }
}

pub fn stored_key<'a, B>(
    extensions: &'a List<Entry<Body<B>>>,
    profile: &Profile,
) -> Option<&'a StoredKey<B>> {
    match lookup(extensions, profile.stored_auth_key) {
        Some(Body::StoredKey(stored)) => Some(stored),
        _ => None,
    }
}
