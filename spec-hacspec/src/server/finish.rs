//! The server's part in authentication, through both Finished messages.

use super::{Config, Randomness, State, Transition, authenticates_clients, requires_client_auth};
use crate::alert::{Alert, Refusal, refusal, require};
use crate::authentication::{
    certified_key, challenge, encapsulation_message, open_encapsulation, require_no_context,
};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{client_application_key, connect, server_secrets};
use crate::crypto::{Crypto, Encapsulation, Identity, Peer};
use crate::handshake::{
    Progress, enter_authenticated, enter_main, record, send, send_finished, verify_finished,
};
use crate::key_schedule::Role;
use crate::message::{Certificate, CertificateEntry, KemEncapsulation};
use crate::output::{Epoch, Output};

/// The client's KEMEncapsulation gives SSs.
pub fn S2_decapsulate<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    identity: &Identity<B>,
    message: &KemEncapsulation<B>,
    raw: &B,
) -> Transition<B> {
    let ss_s = open_encapsulation(c, &config.profile, &Role::Server, identity, message)?;
    let progress = record(c, progress, raw);
    let (progress, outputs) = enter_authenticated(c, &Role::Server, progress, &ss_s);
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
    certificate: Certificate<B>,
    raw: &B,
) -> Transition<B> {
    require_no_context(c, &certificate)?;
    let progress = record(c, progress, raw);
    if certificate.chain.is_empty() && !requires_client_auth(config) {
        let (progress, outputs) = enter_main(c, progress, None);
        Ok((State::WaitFinished(progress, None), outputs))
    } else {
        S3_encapsulate_to_client(c, config, randomness, progress, certificate.chain)
    }
}

fn S3_encapsulate_to_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    progress: Progress<B>,
    chain: List<CertificateEntry<B>>,
) -> Transition<B> {
    let ss_c = encapsulate_to_client(c, config, randomness, &chain)?;
    let epoch = Epoch::AuthenticatedHandshake;
    let (progress, outputs) = send_encapsulation(c, config, progress, epoch, chain, ss_c)?;
    Ok((State::WaitFinished(progress, None), outputs))
}

/// Checks a client's chain, and encapsulates SSc to it.
pub fn encapsulate_to_client<B, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    chain: &List<CertificateEntry<B>>,
) -> Result<Encapsulation<B>, Refusal> {
    require(
        !chain.is_empty(),
        refusal(
            Alert::CertificateRequired,
            "the client has no certificate that we accept",
        ),
    )?;
    let profile = &config.profile;
    let key = certified_key(
        c,
        profile,
        &Peer::Client,
        &config.schemes,
        config.max_chain_length,
        chain,
    )?;
    challenge(c, profile, &Role::Client, &key, &randomness.auth_coins)
}

/// P5: the server's KEMEncapsulation, and the Main secret with SSc in it.
pub fn send_encapsulation<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    epoch: Epoch,
    peer_chain: List<CertificateEntry<B>>,
    ss_c: Encapsulation<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let mut progress = progress;
    progress.session.peer_chain = peer_chain;
    let message = encapsulation_message(c, &ss_c.ciphertext);
    let (progress, sent) = send(c, &config.profile, progress, epoch, &message)?;
    let (progress, accepted) = enter_main(c, progress, Some(ss_c.secret));
    Ok((progress, sent.concat(accepted)))
}

/// Checks the client's Finished, and sends the server's.
pub fn S4_confirm_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Client, &progress, verify_data)?;
    let progress = record(c, progress, raw);
    let (read_key, client_accepted) = client_application_key(c, &progress);
    let epoch = Epoch::AuthenticatedHandshake;
    let (progress, sent) = send_finished(c, &config.profile, Role::Server, epoch, progress)?;
    let (write_key, exporter, server_accepted) = server_secrets(c, &progress);
    let outputs = verified
        .concat(client_accepted)
        .push(Output::ReadKey(read_key))
        .concat(sent)
        .concat(server_accepted)
        .push(Output::WriteKey(write_key));
    let (connection, resumption) = connect(c, progress, exporter);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

/// RFC 9846, section 4.6.
pub fn end_early_data<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: Progress<B>,
    exporter: B,
    raw: &B,
) -> (State<B>, List<Output<B>>) {
    let outputs = List::of(Output::ReadKey(copy(&progress.client_handshake_key)));
    let progress = record(c, progress, raw);
    (State::WaitFinished(progress, Some(exporter)), outputs)
}

/// Checks the client's Finished.
pub fn S2P_confirm_client<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    exporter: B,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Client, &progress, verify_data)?;
    let progress = record(c, progress, raw);
    let (read_key, accepted) = client_application_key(c, &progress);
    let outputs = verified.concat(accepted).push(Output::ReadKey(read_key));
    let (connection, resumption) = connect(c, progress, exporter);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}
