//! Handshake messages as bytes, with their four-byte header.

use super::extensions::{
    decode_hello_extensions, encode_hello_extensions, put_extensions, take_extensions,
};
use super::vectors::{
    CodePoint, MAX_8, MAX_16, MAX_24, check, put_fixed, put_list, put_opaque, take_list,
    take_opaque, whole,
};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::Item;
use crate::extension::Place;
use crate::message::{
    CERTIFICATE, CERTIFICATE_REQUEST, CLIENT_HELLO, Certificate, CertificateEntry,
    CertificateRequest, ClientHello, ENCRYPTED_EXTENSIONS, END_OF_EARLY_DATA, FINISHED, KEY_UPDATE,
    KemEncapsulation, MESSAGE_HASH, Message, NEW_SESSION_TICKET, NewSessionTicket, SERVER_HELLO,
    ServerHello, retry_random,
};
use crate::profile::Profile;

pub fn encode(profile: &Profile, message: &Message<Bytes>) -> Option<Bytes> {
    let body = encode_message_body(profile, message)?;
    let body = put_opaque(0, MAX_24, &body)?;
    Some(Bytes::of_u8(type_of(profile, message)).concat(&body))
}

pub fn decode(profile: &Profile, input: &Bytes) -> Option<Message<Bytes>> {
    let (message_type, rest) = input.take_u8()?;
    let body = whole(take_opaque(0, MAX_24, &rest))?;
    decode_message_body(profile, message_type, &body)
}

pub fn type_of<B>(profile: &Profile, message: &Message<B>) -> u8 {
    match message {
        Message::ClientHello(_) => CLIENT_HELLO,
        Message::ServerHello(_) => SERVER_HELLO,
        Message::EncryptedExtensions(_) => ENCRYPTED_EXTENSIONS,
        Message::CertificateRequest(_) => CERTIFICATE_REQUEST,
        Message::Certificate(_) => CERTIFICATE,
        Message::KemEncapsulation(_) => profile.kem_encapsulation_type,
        Message::EndOfEarlyData => END_OF_EARLY_DATA,
        Message::Finished(_) => FINISHED,
        Message::NewSessionTicket(_) => NEW_SESSION_TICKET,
        Message::KeyUpdate(_) => KEY_UPDATE,
        Message::MessageHash(_) => MESSAGE_HASH,
    }
}

fn encode_message_body(profile: &Profile, message: &Message<Bytes>) -> Option<Bytes> {
    match message {
        Message::ClientHello(hello) => encode_client_hello(profile, hello),
        Message::ServerHello(hello) => encode_server_hello(profile, hello),
        Message::EncryptedExtensions(extensions) => {
            put_extensions(profile, Place::EncryptedExtensions, extensions)
        }
        Message::CertificateRequest(request) => encode_certificate_request(profile, request),
        Message::Certificate(certificate) => encode_certificate(profile, certificate),
        Message::KemEncapsulation(encapsulation) => encode_kem_encapsulation(encapsulation),
        Message::EndOfEarlyData => Some(Bytes::empty()),
        Message::Finished(verify_data) => Some(copy(verify_data)),
        Message::NewSessionTicket(ticket) => encode_new_session_ticket(profile, ticket),
        Message::KeyUpdate(request) => Some(Bytes::of_u8(*request)),
        Message::MessageHash(digest) => Some(copy(digest)),
    }
}

fn decode_message_body(
    profile: &Profile,
    message_type: u8,
    body: &Bytes,
) -> Option<Message<Bytes>> {
    if message_type == CLIENT_HELLO {
        decode_client_hello(profile, body)
    } else if message_type == SERVER_HELLO {
        decode_server_hello(profile, body)
    } else if message_type == ENCRYPTED_EXTENSIONS {
        decode_encrypted_extensions(profile, body)
    } else if message_type == CERTIFICATE_REQUEST {
        decode_certificate_request(profile, body)
    } else if message_type == CERTIFICATE {
        decode_certificate(profile, body)
    } else if message_type == END_OF_EARLY_DATA {
        decode_end_of_early_data(body)
    } else if message_type == FINISHED {
        Some(Message::Finished(copy(body)))
    } else if message_type == NEW_SESSION_TICKET {
        decode_new_session_ticket(profile, body)
    } else if message_type == KEY_UPDATE {
        decode_key_update(body)
    } else if message_type == MESSAGE_HASH {
        Some(Message::MessageHash(copy(body)))
    } else if message_type == profile.kem_encapsulation_type {
        decode_kem_encapsulation(body)
    } else {
        None
    }
}

/// RFC 9846, section 4.2.2.
fn encode_client_hello(profile: &Profile, hello: &ClientHello<Bytes>) -> Option<Bytes> {
    let version = Bytes::of_u16(hello.legacy_version);
    let random = put_fixed(32, &hello.random)?;
    let session_id = put_opaque(0, 32, &hello.session_id)?;
    let suites = put_list(&CodePoint {}, 2, MAX_16, &hello.suites)?;
    let compression = put_opaque(1, MAX_8, &hello.compression_methods)?;
    let extensions = encode_hello_extensions(profile, Place::ClientHello, &hello.extensions)?;
    Some(
        version
            .concat(&random)
            .concat(&session_id)
            .concat(&suites)
            .concat(&compression)
            .concat(&extensions),
    )
}

fn decode_client_hello(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let (legacy_version, rest) = body.take_u16()?;
    let (random, rest) = rest.take(32)?;
    let (session_id, rest) = take_opaque(0, 32, &rest)?;
    let (suites, rest) = take_list(&CodePoint {}, 2, MAX_16, &rest)?;
    let (compression_methods, rest) = take_opaque(1, MAX_8, &rest)?;
    let extensions = decode_hello_extensions(profile, Place::ClientHello, &rest)?;
    Some(Message::ClientHello(ClientHello {
        legacy_version,
        random,
        session_id,
        suites,
        compression_methods,
        extensions,
    }))
}

fn server_hello_place(random: &Bytes) -> Place {
    if random.equal(&retry_random()) {
        Place::HelloRetryRequest
    } else {
        Place::ServerHello
    }
}

/// RFC 9846, sections 4.2.3 and 4.2.4.
fn encode_server_hello(profile: &Profile, hello: &ServerHello<Bytes>) -> Option<Bytes> {
    let version = Bytes::of_u16(hello.legacy_version);
    let random = put_fixed(32, &hello.random)?;
    let session_id = put_opaque(0, 32, &hello.session_id)?;
    let suite = Bytes::of_u16(hello.suite);
    let compression = Bytes::of_u8(hello.compression_method);
    let extensions = encode_hello_extensions(
        profile,
        server_hello_place(&hello.random),
        &hello.extensions,
    )?;
    Some(
        version
            .concat(&random)
            .concat(&session_id)
            .concat(&suite)
            .concat(&compression)
            .concat(&extensions),
    )
}

fn decode_server_hello(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let (legacy_version, rest) = body.take_u16()?;
    let (random, rest) = rest.take(32)?;
    let (session_id, rest) = take_opaque(0, 32, &rest)?;
    let (suite, rest) = rest.take_u16()?;
    let (compression_method, rest) = rest.take_u8()?;
    let extensions = decode_hello_extensions(profile, server_hello_place(&random), &rest)?;
    Some(Message::ServerHello(ServerHello {
        legacy_version,
        random,
        session_id,
        suite,
        compression_method,
        extensions,
    }))
}

/// RFC 9846, section 4.4.1.
fn decode_encrypted_extensions(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let extensions = whole(take_extensions(profile, Place::EncryptedExtensions, body))?;
    Some(Message::EncryptedExtensions(extensions))
}

/// RFC 9846, section 4.4.2.
fn encode_certificate_request(
    profile: &Profile,
    request: &CertificateRequest<Bytes>,
) -> Option<Bytes> {
    let context = put_opaque(0, MAX_8, &request.context)?;
    let extensions = put_extensions(profile, Place::CertificateRequest, &request.extensions)?;
    Some(context.concat(&extensions))
}

fn decode_certificate_request(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let (context, rest) = take_opaque(0, MAX_8, body)?;
    let extensions = whole(take_extensions(profile, Place::CertificateRequest, &rest))?;
    Some(Message::CertificateRequest(CertificateRequest {
        context,
        extensions,
    }))
}

/// `struct { opaque cert_data<1..2^24-1>; Extension extensions<0..2^16-1>; }`
pub struct CertificateFormat<'a> {
    pub profile: &'a Profile,
}

impl Item<CertificateEntry<Bytes>> for CertificateFormat<'_> {
    fn put(&self, item: &CertificateEntry<Bytes>) -> Option<Bytes> {
        let certificate = put_opaque(1, MAX_24, &item.certificate)?;
        let extensions = put_extensions(self.profile, Place::Elsewhere, &item.extensions)?;
        Some(certificate.concat(&extensions))
    }

    fn take(&self, input: &Bytes) -> Option<(CertificateEntry<Bytes>, Bytes)> {
        let (certificate, rest) = take_opaque(1, MAX_24, input)?;
        let (extensions, rest) = take_extensions(self.profile, Place::Elsewhere, &rest)?;
        Some((
            CertificateEntry {
                certificate,
                extensions,
            },
            rest,
        ))
    }
}

/// RFC 9846, section 4.5.1.
fn encode_certificate(profile: &Profile, certificate: &Certificate<Bytes>) -> Option<Bytes> {
    let context = put_opaque(0, MAX_8, &certificate.context)?;
    let chain = put_list(
        &CertificateFormat { profile },
        0,
        MAX_24,
        &certificate.chain,
    )?;
    Some(context.concat(&chain))
}

fn decode_certificate(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let (context, rest) = take_opaque(0, MAX_8, body)?;
    let chain = whole(take_list(&CertificateFormat { profile }, 0, MAX_24, &rest))?;
    Some(Message::Certificate(Certificate { context, chain }))
}

/// AuthKEM, "Protocol messages".
fn encode_kem_encapsulation(message: &KemEncapsulation<Bytes>) -> Option<Bytes> {
    let context = put_opaque(0, MAX_8, &message.context)?;
    let encapsulation = put_opaque(0, MAX_16, &message.encapsulation)?;
    Some(context.concat(&encapsulation))
}

fn decode_kem_encapsulation(body: &Bytes) -> Option<Message<Bytes>> {
    let (context, rest) = take_opaque(0, MAX_8, body)?;
    let encapsulation = whole(take_opaque(0, MAX_16, &rest))?;
    Some(Message::KemEncapsulation(KemEncapsulation {
        context,
        encapsulation,
    }))
}

/// RFC 9846, section 4.6.
fn decode_end_of_early_data(body: &Bytes) -> Option<Message<Bytes>> {
    check(body.is_empty())?;
    Some(Message::EndOfEarlyData)
}

/// RFC 9846, section 4.7.1.
fn encode_new_session_ticket(
    profile: &Profile,
    message: &NewSessionTicket<Bytes>,
) -> Option<Bytes> {
    let timing = put_fixed(8, &message.timing)?;
    let nonce = put_opaque(0, MAX_8, &message.nonce)?;
    let ticket = put_opaque(1, MAX_16, &message.ticket)?;
    let extensions = put_extensions(profile, Place::Elsewhere, &message.extensions)?;
    Some(timing.concat(&nonce).concat(&ticket).concat(&extensions))
}

fn decode_new_session_ticket(profile: &Profile, body: &Bytes) -> Option<Message<Bytes>> {
    let (timing, rest) = body.take(8)?;
    let (nonce, rest) = take_opaque(0, MAX_8, &rest)?;
    let (ticket, rest) = take_opaque(1, MAX_16, &rest)?;
    let extensions = whole(take_extensions(profile, Place::Elsewhere, &rest))?;
    Some(Message::NewSessionTicket(NewSessionTicket {
        timing,
        nonce,
        ticket,
        extensions,
    }))
}

/// RFC 9846, section 4.7.3.
fn decode_key_update(body: &Bytes) -> Option<Message<Bytes>> {
    let request = whole(body.take_u8())?;
    Some(Message::KeyUpdate(request))
}
