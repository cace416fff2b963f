//! The first flight of PDK, and the fallback from it.
//!
//! `unread` says that the client offered early records that the server has not read.

use super::answer::{
    S1_answer_hello, Terms, offers_early_records, send_encrypted_extensions, send_server_hello,
};
use super::finish::{encapsulate_to_client, send_encapsulation};
use super::{
    Config, KnownKey, Pending, Randomness, State, Transition, authenticates_clients,
    requires_client_auth,
};
use crate::alert::{Alert, Refusal, is_present};
use crate::authentication::{open_ciphertext, require_no_context};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::server_secrets;
use crate::crypto::{Crypto, Encapsulation, Identity};
use crate::extension::{EARLY_DATA, has};
use crate::handshake::{
    Progress, accept, early_data_key, early_handshake_key, enter_main, send_finished,
};
use crate::key_schedule::Role;
use crate::message::{Certificate, CertificateEntry};
use crate::output::{Epoch, Output, SecretName};

/// An early Certificate that the server accepts.
struct EarlyClient<B> {
    raw: B,
    chain: List<CertificateEntry<B>>,
    ss_c: Encapsulation<B>,
}

/// The first part of S1P_answer_stored_key: SSs, and the key of any early Certificate.
pub fn open_stored_key<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    identity: Identity<B>,
    ciphertext: &B,
) -> Transition<B> {
    let ss_s = open_ciphertext(c, &config.profile, &Role::Server, &identity, ciphertext)?;
    let known = KnownKey { identity, ss_s };
    let early_auth = has(&pending.hello.extensions, config.profile.early_auth);
    if early_auth && authenticates_clients(config) && pending.choice.is_first_suite {
        let hello_hash = c.digest(&pending.transcript);
        let (key, accepted) =
            early_handshake_key(c, pending.choice.suite, &known.ss_s, &hello_hash);
        let outputs = List::of(accept(SecretName::SSs, &known.ss_s))
            .concat(accepted)
            .push(Output::ReadKey(key));
        Ok((State::WaitEarlyCertificate(pending, known), outputs))
    } else {
        let unread = offers_early_records(&config.profile, &pending.hello);
        answer_without_certificate(c, config, randomness, pending, known, unread)
    }
}

/// An early Certificate that is not acceptable is declined, with no alert (P10, P12).
pub fn read_early_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    certificate: Certificate<B>,
    raw: &B,
) -> Transition<B> {
    require_no_context(c, &certificate)?;
    let unread = has(&pending.hello.extensions, EARLY_DATA);
    match encapsulate_to_client(c, config, randomness, &certificate.chain) {
        Ok(ss_c) => {
            let client = EarlyClient {
                raw: copy(raw),
                chain: certificate.chain,
                ss_c,
            };
            S1P_answer_stored_key(c, config, randomness, pending, known, Some(client), unread)
        }
        Err(refusal) => {
            if is_our_fault(&refusal) {
                Err(refusal)
            } else {
                answer_without_certificate(c, config, randomness, pending, known, unread)
            }
        }
    }
}

fn is_our_fault(refusal: &Refusal) -> bool {
    matches!(refusal.alert, Alert::InternalError)
}

/// P12: PDK has no CertificateRequest, so a server that needs a certificate falls back.
fn answer_without_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    unread: bool,
) -> Transition<B> {
    if requires_client_auth(config) {
        S1_answer_hello(c, config, randomness, pending, unread)
    } else {
        S1P_answer_stored_key(c, config, randomness, pending, known, None, unread)
    }
}

/// P9, P11. The replay filter is asked last, since it remembers what it is asked.
fn accepts_early_data<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    pending: &Pending<B>,
    early_auth_accepted: bool,
) -> bool {
    let offered = &pending.hello.extensions;
    let early_auth_declined = has(offered, config.profile.early_auth) && !early_auth_accepted;
    has(offered, EARLY_DATA)
        && config.early_data
        && pending.choice.is_first_suite
        && !early_auth_declined
        && c.is_first_use(&pending.raw)
}

/// ServerHello, EncryptedExtensions, KEMEncapsulation and Finished. Data may follow at once, to a
/// client that is at most implicitly authenticated.
fn S1P_answer_stored_key<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    pending: Pending<B>,
    known: KnownKey<B>,
    early_client: Option<EarlyClient<B>>,
    unread: bool,
) -> Transition<B> {
    let early_data = accepts_early_data(c, config, &pending, is_present(&early_client));
    let terms = Terms {
        identity: &known.identity,
        ss_s: Some(&known.ss_s),
        early_certificate: certificate_of(&early_client),
        early_data,
    };
    let (progress, hello) = send_server_hello(c, config, randomness, &pending, &terms)?;
    let (progress, extensions) = send_encrypted_extensions(c, config, progress, &known.identity)?;
    let (progress, main) = authenticate_early_client(c, config, progress, early_client)?;
    let (progress, finished) =
        send_finished(c, &config.profile, Role::Server, Epoch::Handshake, progress)?;
    let (write_key, exporter, accepted) = server_secrets(c, &progress);
    let outputs = List::of(accept(SecretName::SSs, &known.ss_s))
        .concat(hello)
        .concat(extensions)
        .concat(main)
        .concat(finished)
        .concat(accepted)
        .push(Output::WriteKey(write_key));
    if early_data {
        let hello_hash = c.digest(&pending.transcript);
        let (key, accepted) = early_data_key(c, pending.choice.suite, &known.ss_s, &hello_hash);
        let outputs = outputs.concat(accepted).push(Output::ReadKey(key));
        Ok((State::WaitEndOfEarlyData(progress, exporter), outputs))
    } else {
        let outputs = outputs
            .push(Output::ReadKey(copy(&progress.client_handshake_key)))
            .push_if(unread, Output::SkipEarlyRecords);
        Ok((State::WaitFinished(progress, Some(exporter)), outputs))
    }
}

fn certificate_of<B>(early_client: &Option<EarlyClient<B>>) -> Option<&B> {
    match early_client {
        Some(client) => Some(&client.raw),
        None => None,
    }
}

fn authenticate_early_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    early_client: Option<EarlyClient<B>>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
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
