//! Between the state machines' messages, which hold [`Value`]s, and the codec's, which hold bytes.
//! Nothing changes but the type of each field.

use alloc::vec::Vec;
use core::marker::PhantomData;

use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::{Entry, List};
use kemtls_spec::extension::{Body, StoredKey};
use kemtls_spec::message::{
    Certificate, CertificateEntry, CertificateRequest, ClientHello, KemEncapsulation, Message,
    NewSessionTicket, ServerHello,
};

use crate::value::{Chain, Value};

/// Fails on a secret. A Finished's MAC is the only one that is ever sent.
pub(crate) fn to_bytes(message: &Message<Value>) -> Option<Message<Bytes>> {
    match message {
        Message::Finished(tag) => Some(Message::Finished(Bytes::of(tag.expose()))),
        _ => Relabel(Value::to_bytes, PhantomData).message(message),
    }
}

/// A chain goes into the form in which the connection shows it to its user.
pub(crate) fn to_values(message: &Message<Bytes>) -> Option<Message<Value>> {
    // A name outlives the handshake, and must not keep the whole message alive.
    let field = |bytes: &Bytes| match bytes.len() {
        33..=255 => Some(Value::of(bytes)),
        _ => Some(Value::Public(bytes.clone())),
    };
    let mut values = Relabel(field, PhantomData).message(message)?;
    if let Message::Certificate(Certificate { chain, .. }) = &mut values {
        let der = |entry: &CertificateEntry<Value>| entry.certificate.expose().to_vec().into();
        let whole: Chain = chain.0.iter().map(der).collect();
        for (place, entry) in chain.0.iter_mut().enumerate() {
            entry.certificate = Value::PeerCertificate(whole.clone(), place);
        }
    }
    Some(values)
}

struct Relabel<F, A>(F, PhantomData<A>);

fn each<T, U>(items: &List<T>, convert: impl Fn(&T) -> Option<U>) -> Option<List<U>> {
    let mut converted = Vec::with_capacity(items.len());
    for item in &items.0 {
        converted.push(convert(item)?);
    }
    Some(List(converted))
}

fn entry<T, U>(entry: &Entry<T>, convert: impl Fn(&T) -> Option<U>) -> Option<Entry<U>> {
    let (code, value) = (entry.code, convert(&entry.value)?);
    Some(Entry { code, value })
}

impl<A, B, F: Copy + Fn(&A) -> Option<B>> Relabel<F, A> {
    fn message(&self, message: &Message<A>) -> Option<Message<B>> {
        let field = self.0;
        Some(match message {
            Message::ClientHello(hello) => Message::ClientHello(ClientHello {
                legacy_version: hello.legacy_version,
                random: field(&hello.random)?,
                session_id: field(&hello.session_id)?,
                suites: hello.suites.clone(),
                compression_methods: field(&hello.compression_methods)?,
                extensions: self.extensions(&hello.extensions)?,
            }),
            Message::ServerHello(hello) => Message::ServerHello(ServerHello {
                legacy_version: hello.legacy_version,
                random: field(&hello.random)?,
                session_id: field(&hello.session_id)?,
                suite: hello.suite,
                compression_method: hello.compression_method,
                extensions: self.extensions(&hello.extensions)?,
            }),
            Message::EncryptedExtensions(all) => {
                Message::EncryptedExtensions(self.extensions(all)?)
            }
            Message::CertificateRequest(request) => {
                Message::CertificateRequest(CertificateRequest {
                    context: field(&request.context)?,
                    extensions: self.extensions(&request.extensions)?,
                })
            }
            Message::Certificate(certificate) => Message::Certificate(Certificate {
                context: field(&certificate.context)?,
                chain: each(&certificate.chain, |entry| {
                    Some(CertificateEntry {
                        certificate: field(&entry.certificate)?,
                        extensions: self.extensions(&entry.extensions)?,
                    })
                })?,
            }),
            Message::KemEncapsulation(message) => Message::KemEncapsulation(KemEncapsulation {
                context: field(&message.context)?,
                encapsulation: field(&message.encapsulation)?,
            }),
            Message::EndOfEarlyData => Message::EndOfEarlyData,
            Message::Finished(tag) => Message::Finished(field(tag)?),
            Message::NewSessionTicket(message) => Message::NewSessionTicket(NewSessionTicket {
                timing: field(&message.timing)?,
                nonce: field(&message.nonce)?,
                ticket: field(&message.ticket)?,
                extensions: self.extensions(&message.extensions)?,
            }),
            Message::KeyUpdate(request) => Message::KeyUpdate(*request),
            Message::MessageHash(hash) => Message::MessageHash(field(hash)?),
        })
    }

    fn extensions(&self, extensions: &List<Entry<Body<A>>>) -> Option<List<Entry<Body<B>>>> {
        each(extensions, |extension| {
            entry(extension, |body| self.body(body))
        })
    }

    fn body(&self, body: &Body<A>) -> Option<Body<B>> {
        let field = self.0;
        Some(match body {
            Body::Opaque(bytes) => Body::Opaque(field(bytes)?),
            Body::Empty => Body::Empty,
            Body::HostName(name) => Body::HostName(field(name)?),
            Body::Code(code) => Body::Code(*code),
            Body::Codes(codes) => Body::Codes(codes.clone()),
            Body::Versions(versions) => Body::Versions(versions.clone()),
            Body::Protocols(names) => Body::Protocols(each(names, field)?),
            Body::Protocol(name) => Body::Protocol(field(name)?),
            Body::Cookie(cookie) => Body::Cookie(field(cookie)?),
            Body::KeyShares(shares) => Body::KeyShares(each(shares, |share| entry(share, field))?),
            Body::KeyShare(share) => Body::KeyShare(entry(share, field)?),
            Body::StoredKey(stored) => Body::StoredKey(StoredKey {
                fingerprint: field(&stored.fingerprint)?,
                ciphertext: field(&stored.ciphertext)?,
            }),
            Body::StoredKeyAccepted => Body::StoredKeyAccepted,
        })
    }
}
