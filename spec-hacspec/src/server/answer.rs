//! The first flight of a full handshake, and the part of it that PDK has too.
//!
//! `unread` says that the client offered early records that the server has not read.

use super::identity::no_certificate;
use super::{Config, Pending, Randomness, State, Transition, authenticates_clients};
use crate::alert::{Refusal, is_present, present};
use crate::authentication::certificate_message;
use crate::base::list::{Entry, List};
use crate::base::{copied, copy};
use crate::crypto::{Crypto, Identity, empty, is_empty};
use crate::extension::{
    ALPN, Body, EARLY_DATA, KEY_SHARE, SERVER_NAME, SUPPORTED_VERSIONS, algorithm_extensions,
    extension, has, host_name,
};
use crate::handshake::{Progress, Session, encode, enter_handshake, send};
use crate::key_schedule::zero;
use crate::message::{CertificateRequest, ClientHello, Message, ServerHello};
use crate::output::{Epoch, Output};
use crate::profile::{Profile, TLS_1_2, TLS_1_3};

/// What ServerHello and EncryptedExtensions agree to.
pub struct Terms<'a, B> {
    pub identity: &'a Identity<B>,
    /// SSs, if the stored key is accepted.
    pub ss_s: Option<&'a B>,
    /// The early Certificate, if that is accepted.
    pub early_certificate: Option<&'a B>,
    pub early_data: bool,
}

pub fn offers_early_records<B>(profile: &Profile, hello: &ClientHello<B>) -> bool {
    has(&hello.extensions, profile.early_auth) || has(&hello.extensions, EARLY_DATA)
}

/// ServerHello, EncryptedExtensions, CertificateRequest and Certificate.
pub fn S1_answer_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    unread: bool,
) -> Transition<B> {
    let identity = present(copy(&pending.choice.identity), no_certificate())?;
    let terms = Terms {
        identity: &identity,
        ss_s: None,
        early_certificate: None,
        early_data: false,
    };
    let (progress, hello) = send_server_hello(c, config, randomness, &pending, &terms)?;
    let (progress, extensions) = send_encrypted_extensions(c, config, progress, &identity)?;
    let (progress, request) = request_certificate(c, config, progress)?;
    let message = certificate_message(c, &identity.chain);
    let (progress, certificate) = send(c, &config.profile, progress, Epoch::Handshake, &message)?;
    let outputs = hello
        .concat(extensions)
        .concat(request)
        .concat(certificate)
        .push(Output::ReadKey(copy(&progress.client_handshake_key)))
        .push_if(unread, Output::SkipEarlyRecords);
    Ok((State::WaitKemEncapsulation(progress, identity), outputs))
}

fn request_certificate<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    if authenticates_clients(config) {
        let request = Message::CertificateRequest(CertificateRequest {
            context: empty(c),
            extensions: algorithm_extensions(&config.schemes, &config.ca_schemes),
        });
        send(c, &config.profile, progress, Epoch::Handshake, &request)
    } else {
        Ok((progress, List::empty()))
    }
}

/// ServerHello or HelloRetryRequest, with `supported_versions` before `extensions`.
pub fn server_hello<B: Clone>(
    random: &B,
    answered: &ClientHello<B>,
    suite: u16,
    extensions: List<Entry<Body<B>>>,
) -> Message<B> {
    Message::ServerHello(ServerHello {
        legacy_version: TLS_1_2,
        random: copy(random),
        session_id: copy(&answered.session_id),
        suite,
        compression_method: 0,
        extensions: List::of(extension(SUPPORTED_VERSIONS, Body::Code(TLS_1_3))).concat(extensions),
    })
}

pub fn send_server_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: &Pending<B>,
    terms: &Terms<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let profile = &config.profile;
    let suite = pending.choice.suite;
    let share = Entry {
        code: pending.group,
        value: copy(&pending.share.ciphertext),
    };
    let extensions = List::of(extension(KEY_SHARE, Body::KeyShare(share)))
        .push_if(
            is_present(&terms.ss_s),
            extension(profile.stored_auth_key, Body::StoredKeyAccepted),
        )
        .push_if(
            is_present(&terms.early_certificate),
            extension(profile.early_auth, Body::Empty),
        )
        .push_if(
            terms.early_data && profile.early_data_in_server_hello,
            extension(EARLY_DATA, Body::Empty),
        );
    let hello = server_hello(&randomness.random, &pending.hello, suite, extensions);
    let hello = encode(c, profile, &hello)?;

    let session = Session {
        suite,
        group: pending.group,
        retried: pending.retried,
        stored_key_accepted: is_present(&terms.ss_s),
        early_data_offered: has(&pending.hello.extensions, EARLY_DATA),
        early_data_accepted: terms.early_data,
        client_authenticated: false,
        server_name: copied(host_name(&pending.hello.extensions)),
        protocol: copy(&pending.choice.protocol),
        own_key: Some(copy(&terms.identity.public_key.key)),
        peer_chain: List::empty(),
    };
    let transcript = c.absorb(transcript_before_hello(c, pending, terms), &hello);
    let early_input = early_input(c, suite, terms);
    let (progress, write_key, accepted) =
        enter_handshake(c, session, transcript, &early_input, &pending.share.secret);
    let outputs = List::of(Output::Send(Epoch::Plaintext, hello))
        .push_if(
            !pending.retried && !is_empty(c, &pending.hello.session_id),
            Output::SendChangeCipherSpec,
        )
        .concat(accepted)
        .push(Output::WriteKey(write_key));
    Ok((progress, outputs))
}

/// P10: an early Certificate is in the transcript only if it is accepted.
fn transcript_before_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    pending: &Pending<B>,
    terms: &Terms<B>,
) -> B {
    match terms.early_certificate {
        Some(certificate) => c.absorb(copy(&pending.transcript), certificate),
        None => copy(&pending.transcript),
    }
}

fn early_input<B: Clone, C: Crypto<B>>(c: &C, suite: u16, terms: &Terms<B>) -> B {
    match terms.ss_s {
        Some(ss_s) => copy(ss_s),
        None => zero(c, suite),
    }
}

pub fn send_encrypted_extensions<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    identity: &Identity<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let session = &progress.session;
    let early_data = session.early_data_accepted && !config.profile.early_data_in_server_hello;
    let extensions = List::empty()
        .push_if(
            is_covered(c, identity, &session.server_name),
            extension(SERVER_NAME, Body::Empty),
        )
        .concat(protocol_extension(&session.protocol))
        .push_if(early_data, extension(EARLY_DATA, Body::Empty));
    let message = Message::EncryptedExtensions(extensions);
    send(c, &config.profile, progress, Epoch::Handshake, &message)
}

fn is_covered<B, C: Crypto<B>>(c: &C, identity: &Identity<B>, name: &Option<B>) -> bool {
    match name {
        Some(name) => c.covers_name(identity, name),
        None => false,
    }
}

fn protocol_extension<B: Clone>(protocol: &Option<B>) -> List<Entry<Body<B>>> {
    match protocol {
        Some(name) => List::of(extension(ALPN, Body::Protocol(copy(name)))),
        None => List::empty(),
    }
}
