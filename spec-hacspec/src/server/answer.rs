//! The server's first flight.
//!
//! `unread` says that the client offered early records that the server has not read.

use super::{
    Config, KnownKey, Pending, Randomness, State, Transition, authenticates_clients,
    requires_client_auth,
};
use crate::alert::{Alert, is_present, require};
use crate::authentication::{
    certificate_message, encapsulate_to_chain, encapsulation_message, require_no_context,
};
use crate::base::copy;
use crate::base::list::{Entry, List};
use crate::connected::server_secrets;
use crate::crypto::{Crypto, Encapsulation, Peer, empty, is_empty};
use crate::extension::{
    ALPN, Body, EARLY_DATA, KEY_SHARE, SERVER_NAME, SUPPORTED_VERSIONS, algorithm_extensions,
    extension, has, host_name,
};
use crate::handshake::{
    Identity, Progress, Session, accept, early_data_key, encode, enter_handshake, enter_main, send,
    send_finished,
};
use crate::key_schedule::{Role, zero};
use crate::message::{
    Certificate, CertificateEntry, CertificateRequest, ClientHello, Message, ServerHello,
};
use crate::output::{Epoch, Output, SecretName};
use crate::profile::{TLS_1_2, TLS_1_3};

/// An early Certificate that the server accepts.
pub struct EarlyClient<B> {
    pub raw: B,
    pub chain: List<CertificateEntry<B>>,
    pub ss_c: Encapsulation<B>,
}

/// What ServerHello and EncryptedExtensions agree to.
struct Terms<B> {
    identity: Identity<B>,
    /// SSs, if the stored key is accepted.
    ss_s: Option<B>,
    early_client: Option<EarlyClient<B>>,
    early_data: bool,
}

/// S1_answer_hello: ServerHello, EncryptedExtensions, CertificateRequest and Certificate.
pub fn answer_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    unread: bool,
) -> Transition<B> {
    let terms = Terms {
        identity: copy(&pending.choice.identity),
        ss_s: None,
        early_client: None,
        early_data: false,
    };
    let (progress, hello) = send_server_hello(c, config, randomness, &pending, &terms)?;
    let (progress, extensions) = send_encrypted_extensions(c, config, progress, &terms.identity)?;
    let (progress, request) = request_certificate(c, config, progress)?;
    let (progress, certificate) = send(
        c,
        &config.profile,
        progress,
        Epoch::Handshake,
        &certificate_message(c, &terms.identity.chain),
    )?;
    let outputs = hello
        .concat(extensions)
        .concat(request)
        .concat(certificate)
        .push(Output::ReadKey(copy(&progress.client_handshake_key)))
        .push_if(unread, Output::SkipEarlyRecords);
    Ok((
        State::WaitKemEncapsulation(progress, terms.identity),
        outputs,
    ))
}

fn request_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    if authenticates_clients(config) {
        let request = CertificateRequest {
            context: empty(c),
            extensions: algorithm_extensions(&config.schemes, &config.ca_schemes),
        };
        send(
            c,
            &config.profile,
            progress,
            Epoch::Handshake,
            &Message::CertificateRequest(request),
        )
    } else {
        Ok((progress, List::empty()))
    }
}

/// An early Certificate that is not acceptable is declined, with no alert (P10, P12).
pub fn read_early_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    certificate: &Certificate<B>,
    raw: &B,
) -> Transition<B> {
    require_no_context(c, &certificate.context)?;
    let unread = has(&pending.hello.extensions, EARLY_DATA);
    match encapsulate_to_client(c, config, randomness, &certificate.chain) {
        Ok(ss_c) => {
            let client = EarlyClient {
                raw: copy(raw),
                chain: copy(&certificate.chain),
                ss_c,
            };
            answer_stored_key(c, config, randomness, pending, known, Some(client), unread)
        }
        Err(_) => answer_without_certificate(c, config, randomness, pending, known, unread),
    }
}

/// Checks a client's chain, and encapsulates SSc to it.
pub fn encapsulate_to_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    chain: &List<CertificateEntry<B>>,
) -> Result<Encapsulation<B>, Alert> {
    require(!chain.is_empty(), Alert::CertificateRequired)?;
    encapsulate_to_chain(
        c,
        &config.profile,
        &Peer::Client,
        &config.schemes,
        chain,
        &randomness.auth_coins,
    )
}

/// P12: PDK has no CertificateRequest, so a server that needs a certificate falls back.
pub fn answer_without_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    unread: bool,
) -> Transition<B> {
    if requires_client_auth(config) {
        answer_hello(c, config, randomness, pending, unread)
    } else {
        answer_stored_key(c, config, randomness, pending, known, None, unread)
    }
}

/// S1P_answer_stored_key: ServerHello, EncryptedExtensions, KEMEncapsulation and Finished. Data
/// may follow at once, to a client that is at most implicitly authenticated.
fn answer_stored_key<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    early_client: Option<EarlyClient<B>>,
    unread: bool,
) -> Transition<B> {
    let offered = &pending.hello.extensions;
    let early_auth_declined = has(offered, config.profile.early_auth) && !is_present(&early_client);
    // P9, P11
    let early_data = has(offered, EARLY_DATA)
        && config.early_data
        && pending.choice.is_first_suite
        && !early_auth_declined;
    let terms = Terms {
        identity: known.identity,
        ss_s: Some(copy(&known.ss_s)),
        early_client,
        early_data,
    };

    let (progress, hello) = send_server_hello(c, config, randomness, &pending, &terms)?;
    let (progress, extensions) = send_encrypted_extensions(c, config, progress, &terms.identity)?;
    let (progress, main) = authenticate_early_client(c, config, progress, terms.early_client)?;
    let (progress, finished) =
        send_finished(c, &config.profile, Role::Server, Epoch::Handshake, progress)?;
    let (server, accepted) = server_secrets(c, &progress);
    let outputs = accept(SecretName::SSs, &known.ss_s)
        .concat(hello)
        .concat(extensions)
        .concat(main)
        .concat(finished)
        .concat(accepted)
        .push(Output::WriteKey(copy(&server.key)));
    if early_data {
        let (key, accepted) =
            early_data_key(c, pending.choice.suite, &known.ss_s, &pending.transcript);
        Ok((
            State::WaitEndOfEarlyData(progress, server),
            outputs.concat(accepted).push(Output::ReadKey(key)),
        ))
    } else {
        let outputs = outputs
            .push(Output::ReadKey(copy(&progress.client_handshake_key)))
            .push_if(unread, Output::SkipEarlyRecords);
        Ok((State::WaitFinished(progress, Some(server)), outputs))
    }
}

fn authenticate_early_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    early_client: Option<EarlyClient<B>>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    match early_client {
        Some(client) => send_encapsulation(
            c,
            config,
            progress,
            Epoch::Handshake,
            client.chain,
            client.ss_c,
        ),
        None => Ok(enter_main(c, progress, None)),
    }
}

/// P5: the server's KEMEncapsulation, and the Main secret with SSc in it.
pub fn send_encapsulation<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    epoch: Epoch,
    peer_chain: List<CertificateEntry<B>>,
    ss_c: Encapsulation<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    let (progress, sent) = send(
        c,
        &config.profile,
        progress,
        epoch,
        &encapsulation_message(c, &ss_c.ciphertext),
    )?;
    let session = Session {
        peer_chain,
        ..progress.session
    };
    let (progress, accepted) = enter_main(
        c,
        Progress {
            session,
            ..progress
        },
        Some(ss_c.secret),
    );
    Ok((progress, sent.concat(accepted)))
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

fn send_server_hello<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: &Pending<B>,
    terms: &Terms<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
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
            is_present(&terms.early_client),
            extension(profile.early_auth, Body::Empty),
        )
        .push_if(
            terms.early_data && profile.early_data_in_server_hello,
            extension(EARLY_DATA, Body::Empty),
        );
    let hello = encode(
        c,
        profile,
        &server_hello(&randomness.random, &pending.hello, suite, extensions),
    )?;

    // P10
    let transcript = match &terms.early_client {
        Some(client) => copy(&pending.transcript).push(copy(&client.raw)),
        None => copy(&pending.transcript),
    };
    let early_input = match &terms.ss_s {
        Some(ss_s) => copy(ss_s),
        None => zero(c, suite),
    };
    let session = Session {
        suite,
        group: pending.group,
        retried: pending.retried,
        stored_key_accepted: is_present(&terms.ss_s),
        early_data_accepted: terms.early_data,
        client_authenticated: false,
        server_name: host_name(&pending.hello.extensions),
        protocol: copy(&pending.choice.protocol),
        peer_chain: List::empty(),
    };
    let (progress, write_key, accepted) = enter_handshake(
        c,
        session,
        transcript.push(copy(&hello)),
        &early_input,
        &pending.share.secret,
    );
    let outputs = List::of(Output::Send(Epoch::Plaintext, hello))
        .push_if(
            !pending.retried && !is_empty(c, &pending.hello.session_id),
            Output::SendChangeCipherSpec,
        )
        .concat(accepted)
        .push(Output::WriteKey(write_key));
    Ok((progress, outputs))
}

fn send_encrypted_extensions<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    identity: &Identity<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    let name_is_covered = match &progress.session.server_name {
        Some(name) => c.covers_name(&identity.chain, name),
        None => false,
    };
    let protocol = match &progress.session.protocol {
        Some(name) => List::of(extension(ALPN, Body::Protocol(copy(name)))),
        None => List::empty(),
    };
    let early_data =
        progress.session.early_data_accepted && !config.profile.early_data_in_server_hello;
    let extensions = List::empty()
        .push_if(name_is_covered, extension(SERVER_NAME, Body::Empty))
        .concat(protocol)
        .push_if(early_data, extension(EARLY_DATA, Body::Empty));
    send(
        c,
        &config.profile,
        progress,
        Epoch::Handshake,
        &Message::EncryptedExtensions(extensions),
    )
}
