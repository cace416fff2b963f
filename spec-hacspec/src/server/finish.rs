//! The server's part in authentication, through both Finished messages.

use super::answer::{encapsulate_to_client, send_encapsulation};
use super::{Config, Randomness, State, Transition, authenticates_clients, requires_client_auth};
use crate::authentication::{open_encapsulation, require_no_context};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{ServerSecrets, client_application_key, connect, server_secrets};
use crate::crypto::Crypto;
use crate::handshake::{
    Identity, Progress, enter_authenticated, enter_main, record, send_finished, verify_finished,
};
use crate::key_schedule::Role;
use crate::message::{Certificate, CertificateEntry, KemEncapsulation};
use crate::output::{Epoch, Output};

/// S2_decapsulate: the client's KEMEncapsulation gives SSs.
pub fn decapsulate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    identity: &Identity<B>,
    message: &KemEncapsulation<B>,
    raw: &B,
) -> Transition<B> {
    let ss_s = open_encapsulation(c, &config.profile, &Role::Server, identity, message)?;
    let (progress, outputs) = enter_authenticated(c, &Role::Server, record(progress, raw), &ss_s);
    if authenticates_clients(config) {
        Ok((State::WaitCertificate(progress), outputs))
    } else {
        let (progress, accepted) = enter_main(c, progress, None);
        Ok((
            State::WaitFinished(progress, None),
            outputs.concat(accepted),
        ))
    }
}

/// P8: only an empty Certificate lets the handshake go on without client authentication.
pub fn read_certificate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    progress: Progress<B>,
    certificate: &Certificate<B>,
    raw: &B,
) -> Transition<B> {
    require_no_context(c, &certificate.context)?;
    let progress = record(progress, raw);
    if certificate.chain.is_empty() && !requires_client_auth(config) {
        let (progress, outputs) = enter_main(c, progress, None);
        Ok((State::WaitFinished(progress, None), outputs))
    } else {
        authenticate_client(c, config, randomness, progress, &certificate.chain)
    }
}

/// S3_encapsulate_to_client.
fn authenticate_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    progress: Progress<B>,
    chain: &List<CertificateEntry<B>>,
) -> Transition<B> {
    let ss_c = encapsulate_to_client(c, config, randomness, chain)?;
    let (progress, outputs) = send_encapsulation(
        c,
        config,
        progress,
        Epoch::AuthenticatedHandshake,
        copy(chain),
        ss_c,
    )?;
    Ok((State::WaitFinished(progress, None), outputs))
}

/// S4_confirm_client: checks the client's Finished, and sends the server's.
pub fn confirm_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Client, &progress, verify_data)?;
    let progress = record(progress, raw);
    let (read_key, client_accepted) = client_application_key(c, &progress);
    let (progress, sent) = send_finished(
        c,
        &config.profile,
        Role::Server,
        Epoch::AuthenticatedHandshake,
        progress,
    )?;
    let (server, server_accepted) = server_secrets(c, &progress);
    let outputs = verified
        .concat(client_accepted)
        .push(Output::ReadKey(copy(&read_key)))
        .concat(sent)
        .concat(server_accepted)
        .push(Output::WriteKey(copy(&server.key)));
    let (connection, resumption) = connect(c, progress, server.exporter, read_key, server.key);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

/// RFC 9846, section 4.6.
pub fn end_early_data<B: Clone>(
    progress: Progress<B>,
    server: ServerSecrets<B>,
    raw: &B,
) -> (State<B>, List<Output<B>>) {
    let outputs = List::of(Output::ReadKey(copy(&progress.client_handshake_key)));
    (
        State::WaitFinished(record(progress, raw), Some(server)),
        outputs,
    )
}

/// S2P_confirm_client: checks the client's Finished.
pub fn confirm_stored_key_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    server: ServerSecrets<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Client, &progress, verify_data)?;
    let progress = record(progress, raw);
    let (read_key, accepted) = client_application_key(c, &progress);
    let outputs = verified
        .concat(accepted)
        .push(Output::ReadKey(copy(&read_key)));
    let (connection, resumption) = connect(c, progress, server.exporter, read_key, server.key);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}
