//! Extensions as bytes. The type and the place decide the shape of the body.

use super::vectors::{
    CodePoint, KeyShareEntry, MAX_8, MAX_16, ProtocolName, check, put_entry, put_list, put_opaque,
    take_entry, take_list, take_opaque, whole,
};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::{Entry, Item, List};
use crate::extension::{
    ALPN, Body, COOKIE, EARLY_DATA, KEY_SHARE, Place, SERVER_NAME, SUPPORTED_VERSIONS, StoredKey,
    is_permitted,
};
use crate::profile::Profile;

/// The variants of [`Body`], without their contents.
pub enum Shape {
    Opaque,
    Empty,
    HostName,
    Code,
    Codes,
    Versions,
    Protocols,
    Protocol,
    Cookie,
    KeyShares,
    KeyShare,
    StoredKey,
    StoredKeyAccepted,
}

pub fn shape_of(profile: &Profile, place: &Place, code: u16) -> Shape {
    if !is_permitted(profile, place, code) {
        Shape::Opaque
    } else if code == SERVER_NAME {
        offer_or_answer(place, Shape::HostName, Shape::Empty)
    } else if code == ALPN {
        offer_or_answer(place, Shape::Protocols, Shape::Protocol)
    } else if code == SUPPORTED_VERSIONS {
        offer_or_answer(place, Shape::Versions, Shape::Code)
    } else if code == KEY_SHARE {
        key_share_shape(place)
    } else if code == COOKIE {
        Shape::Cookie
    } else if code == profile.stored_auth_key {
        offer_or_answer(place, Shape::StoredKey, Shape::StoredKeyAccepted)
    } else if code == profile.early_auth || code == EARLY_DATA {
        Shape::Empty
    } else {
        // supported_groups, signature_algorithms and signature_algorithms_cert
        Shape::Codes
    }
}

fn offer_or_answer(place: &Place, offer: Shape, answer: Shape) -> Shape {
    match place {
        Place::ClientHello => offer,
        _ => answer,
    }
}

fn key_share_shape(place: &Place) -> Shape {
    match place {
        Place::ClientHello => Shape::KeyShares,
        Place::HelloRetryRequest => Shape::Code,
        _ => Shape::KeyShare,
    }
}

/// Fails if the body does not have the shape.
pub fn encode_body(profile: &Profile, shape: &Shape, body: &Body<Bytes>) -> Option<Bytes> {
    match (shape, body) {
        (Shape::Opaque, Body::Opaque(bytes)) => Some(copy(bytes)),
        (Shape::Empty, Body::Empty) => Some(Bytes::empty()),
        (Shape::HostName, Body::HostName(name)) => encode_host_name(name),
        (Shape::Code, Body::Code(code)) => Some(Bytes::of_u16(*code)),
        (Shape::Codes, Body::Codes(codes)) => put_list(&CodePoint {}, 2, MAX_16, codes),
        (Shape::Versions, Body::Versions(versions)) => put_list(&CodePoint {}, 2, MAX_8, versions),
        (Shape::Protocols, Body::Protocols(names)) => put_list(&ProtocolName {}, 2, MAX_16, names),
        (Shape::Protocol, Body::Protocol(name)) => encode_protocol(name),
        (Shape::Cookie, Body::Cookie(cookie)) => put_opaque(1, MAX_16, cookie),
        (Shape::KeyShares, Body::KeyShares(shares)) => {
            put_list(&KeyShareEntry {}, 0, MAX_16, shares)
        }
        (Shape::KeyShare, Body::KeyShare(share)) => put_entry(1, share.code, &share.value),
        (Shape::StoredKey, Body::StoredKey(stored)) => encode_stored_key(stored),
        (Shape::StoredKeyAccepted, Body::StoredKeyAccepted) => {
            Some(copy(&profile.stored_key_acknowledgement))
        }
        _ => None,
    }
}

pub fn decode_body(profile: &Profile, shape: &Shape, input: &Bytes) -> Option<Body<Bytes>> {
    match shape {
        Shape::Opaque => Some(Body::Opaque(copy(input))),
        Shape::Empty => decode_constant(&Bytes::empty(), Body::Empty, input),
        Shape::HostName => decode_host_name(input),
        Shape::Code => decode_code(input),
        Shape::Codes => decode_codes(input),
        Shape::Versions => decode_versions(input),
        Shape::Protocols => decode_protocols(input),
        Shape::Protocol => decode_protocol(input),
        Shape::Cookie => decode_cookie(input),
        Shape::KeyShares => decode_key_shares(input),
        Shape::KeyShare => decode_key_share(input),
        Shape::StoredKey => decode_stored_key(input),
        Shape::StoredKeyAccepted => decode_constant(
            &profile.stored_key_acknowledgement,
            Body::StoredKeyAccepted,
            input,
        ),
    }
}

fn decode_constant(expected: &Bytes, body: Body<Bytes>, input: &Bytes) -> Option<Body<Bytes>> {
    check(input.equal(expected))?;
    Some(body)
}

/// RFC 6066, section 3: a list of exactly one name, of type host_name.
fn encode_host_name(name: &Bytes) -> Option<Bytes> {
    let name = put_opaque(1, MAX_16, name)?;
    put_opaque(1, MAX_16, &Bytes::of_u8(0).concat(&name))
}

fn decode_host_name(input: &Bytes) -> Option<Body<Bytes>> {
    let names = whole(take_opaque(1, MAX_16, input))?;
    let (name_type, rest) = names.take_u8()?;
    check(name_type == 0)?;
    let name = whole(take_opaque(1, MAX_16, &rest))?;
    Some(Body::HostName(name))
}

/// RFC 7301, section 3.1: a list of exactly one protocol.
fn encode_protocol(name: &Bytes) -> Option<Bytes> {
    let name = put_opaque(1, MAX_8, name)?;
    put_opaque(2, MAX_16, &name)
}

fn decode_protocol(input: &Bytes) -> Option<Body<Bytes>> {
    let names = whole(take_opaque(2, MAX_16, input))?;
    let name = whole(take_opaque(1, MAX_8, &names))?;
    Some(Body::Protocol(name))
}

/// AuthKEM-PSK, "Stored Auth Key".
fn encode_stored_key(stored: &StoredKey<Bytes>) -> Option<Bytes> {
    let fingerprint = put_opaque(1, MAX_8, &stored.fingerprint)?;
    let ciphertext = put_opaque(1, MAX_16, &stored.ciphertext)?;
    Some(fingerprint.concat(&ciphertext))
}

fn decode_stored_key(input: &Bytes) -> Option<Body<Bytes>> {
    let (fingerprint, rest) = take_opaque(1, MAX_8, input)?;
    let ciphertext = whole(take_opaque(1, MAX_16, &rest))?;
    Some(Body::StoredKey(StoredKey {
        fingerprint,
        ciphertext,
    }))
}

fn decode_code(input: &Bytes) -> Option<Body<Bytes>> {
    let code = whole(input.take_u16())?;
    Some(Body::Code(code))
}

fn decode_codes(input: &Bytes) -> Option<Body<Bytes>> {
    let codes = whole(take_list(&CodePoint {}, 2, MAX_16, input))?;
    Some(Body::Codes(codes))
}

fn decode_versions(input: &Bytes) -> Option<Body<Bytes>> {
    let versions = whole(take_list(&CodePoint {}, 2, MAX_8, input))?;
    Some(Body::Versions(versions))
}

fn decode_protocols(input: &Bytes) -> Option<Body<Bytes>> {
    let names = whole(take_list(&ProtocolName {}, 2, MAX_16, input))?;
    Some(Body::Protocols(names))
}

fn decode_cookie(input: &Bytes) -> Option<Body<Bytes>> {
    let cookie = whole(take_opaque(1, MAX_16, input))?;
    Some(Body::Cookie(cookie))
}

fn decode_key_shares(input: &Bytes) -> Option<Body<Bytes>> {
    let shares = whole(take_list(&KeyShareEntry {}, 0, MAX_16, input))?;
    Some(Body::KeyShares(shares))
}

fn decode_key_share(input: &Bytes) -> Option<Body<Bytes>> {
    let share = whole(take_entry(1, input))?;
    Some(Body::KeyShare(share))
}

/// `struct { ExtensionType extension_type; opaque extension_data<0..2^16-1>; }`
pub struct ExtensionFormat<'a> {
    pub profile: &'a Profile,
    pub place: Place,
}

impl Item<Entry<Body<Bytes>>> for ExtensionFormat<'_> {
    fn put(&self, item: &Entry<Body<Bytes>>) -> Option<Bytes> {
        let shape = shape_of(self.profile, &self.place, item.code);
        let data = encode_body(self.profile, &shape, &item.value)?;
        put_entry(0, item.code, &data)
    }

    fn take(&self, input: &Bytes) -> Option<(Entry<Body<Bytes>>, Bytes)> {
        let (entry, rest) = take_entry(0, input)?;
        let shape = shape_of(self.profile, &self.place, entry.code);
        let value = decode_body(self.profile, &shape, &entry.value)?;
        Some((
            Entry {
                code: entry.code,
                value,
            },
            rest,
        ))
    }
}

pub fn put_extensions(
    profile: &Profile,
    place: Place,
    extensions: &List<Entry<Body<Bytes>>>,
) -> Option<Bytes> {
    put_list(&ExtensionFormat { profile, place }, 0, MAX_16, extensions)
}

pub fn take_extensions(
    profile: &Profile,
    place: Place,
    input: &Bytes,
) -> Option<(List<Entry<Body<Bytes>>>, Bytes)> {
    take_list(&ExtensionFormat { profile, place }, 0, MAX_16, input)
}

/// A hello without extensions has no block at all. Older versions of TLS send such hellos, and
/// are owed `protocol_version`.
pub fn encode_hello_extensions(
    profile: &Profile,
    place: Place,
    extensions: &List<Entry<Body<Bytes>>>,
) -> Option<Bytes> {
    if extensions.is_empty() {
        Some(Bytes::empty())
    } else {
        put_extensions(profile, place, extensions)
    }
}

pub fn decode_hello_extensions(
    profile: &Profile,
    place: Place,
    input: &Bytes,
) -> Option<List<Entry<Body<Bytes>>>> {
    if input.is_empty() {
        Some(List::empty())
    } else {
        decode_some_extensions(profile, place, input)
    }
}

fn decode_some_extensions(
    profile: &Profile,
    place: Place,
    input: &Bytes,
) -> Option<List<Entry<Body<Bytes>>>> {
    let extensions = whole(take_extensions(profile, place, input))?;
    check(!extensions.is_empty())?;
    Some(extensions)
}
