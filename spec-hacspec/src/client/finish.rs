//! The client's part in authentication, through both Finished messages.

use super::{Config, Randomness, State, Transition};
use crate::alert::{Alert, Refusal, present, refusal, require, unexpected_message};
use crate::authentication::{
    certificate_message, certified_key, challenge, encapsulation_message, is_listed,
    open_encapsulation, require_no_context,
};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{client_application_key, connect, server_secrets};
use crate::crypto::{Crypto, Peer};
use crate::handshake::{
    Progress, enter_authenticated, enter_main, record, send, send_finished, verify_finished,
};
use crate::key_schedule::Role;
use crate::message::{Certificate, CertificateEntry, KemEncapsulation, Message};
use crate::output::{Epoch, Output};

/// Reads the server's Certificate and sends KEMEncapsulation. `request` holds the KEMs that a
/// CertificateRequest listed.
pub fn C2_encapsulate_to_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    progress: Progress<B>,
    request: Option<List<u16>>,
    certificate: Certificate<B>,
    raw: &B,
) -> Transition<B> {
    let profile = &config.profile;
    require_no_context(c, &certificate)?;
    let chain = certificate.chain;
    require(
        !chain.is_empty(),
        refusal(Alert::DecodeError, "the peer's chain is empty"),
    )?;
    let server = Peer::Server(copy(&config.server_name));
    let key = certified_key(
        c,
        profile,
        &server,
        &config.schemes,
        config.max_chain_length,
        &chain,
    )?;
    let ss_s = challenge(c, profile, &Role::Server, &key, &randomness.auth_coins)?;

    let mut progress = record(c, progress, raw);
    progress.session.peer_chain = chain;
    let message = encapsulation_message(c, &ss_s.ciphertext);
    let (progress, sent) = send(c, profile, progress, Epoch::Handshake, &message)?;
    let (progress, keys) = enter_authenticated(c, &Role::Client, progress, &ss_s.secret);
    let outputs = sent.concat(keys);
    match request {
        Some(schemes) => answer_request(c, config, progress, &schemes, outputs),
        None => C3_send_finished(c, config, progress, None, outputs),
    }
}

fn suitable_chain<B: Clone>(config: &Config<B>, schemes: &List<u16>) -> List<CertificateEntry<B>> {
    match &config.identity {
        Some(identity) => {
            if is_listed(&config.profile, identity, schemes) {
                copy(&identity.chain)
            } else {
                List::empty()
            }
        }
        None => List::empty(),
    }
}

/// P8: after an empty Certificate there is no KEMEncapsulation to wait for.
fn answer_request<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    schemes: &List<u16>,
    outputs: List<Output<B>>,
) -> Transition<B> {
    let chain = suitable_chain(config, schemes);
    let message = certificate_message(c, &chain);
    let epoch = Epoch::AuthenticatedHandshake;
    let (progress, sent) = send(c, &config.profile, progress, epoch, &message)?;
    if chain.is_empty() {
        C3_send_finished(c, config, progress, None, outputs.concat(sent))
    } else {
        Ok((State::WaitKemEncapsulation(progress), outputs.concat(sent)))
    }
}

/// The server's KEMEncapsulation gives SSc.
pub fn read_encapsulation<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    message: &KemEncapsulation<B>,
    raw: &B,
) -> Transition<B> {
    let identity = present(
        copy(&config.identity),
        unexpected_message("we sent no certificate"),
    )?;
    let ss_c = open_encapsulation(c, &config.profile, &Role::Client, &identity, message)?;
    let mut progress = record(c, progress, raw);
    progress.session.own_key = Some(identity.public_key.key);
    if progress.session.stored_key_accepted {
        let (progress, outputs) = enter_main(c, progress, Some(ss_c));
        Ok((State::WaitFinished(progress), outputs))
    } else {
        C3_send_finished(c, config, progress, Some(ss_c), List::empty())
    }
}

/// Data may follow at once, to a server that is only implicitly authenticated.
fn C3_send_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    ss_c: Option<B>,
    outputs: List<Output<B>>,
) -> Transition<B> {
    let (progress, main) = enter_main(c, progress, ss_c);
    let epoch = Epoch::AuthenticatedHandshake;
    let (progress, sent) = send_finished(c, &config.profile, Role::Client, epoch, progress)?;
    let (write_key, accepted) = client_application_key(c, &progress);
    let outputs = outputs
        .concat(main)
        .concat(sent)
        .concat(accepted)
        .push(Output::WriteKey(write_key));
    Ok((State::WaitFinished(progress), outputs))
}

/// The server becomes explicitly authenticated.
pub fn C4_confirm_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Server, &progress, verify_data)?;
    let progress = record(c, progress, raw);
    let (read_key, exporter, accepted) = server_secrets(c, &progress);
    let outputs = verified.concat(accepted).push(Output::ReadKey(read_key));
    let (connection, resumption) = connect(c, progress, exporter);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

/// Checks the server's Finished, then sends EndOfEarlyData and Finished.
pub fn C2P_confirm_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Server, &progress, verify_data)?;
    let progress = record(c, progress, raw);
    let (read_key, exporter, server_accepted) = server_secrets(c, &progress);
    let (progress, ended) = end_early_data(c, config, progress)?;
    let (progress, sent) =
        send_finished(c, &config.profile, Role::Client, Epoch::Handshake, progress)?;
    let (write_key, client_accepted) = client_application_key(c, &progress);
    let outputs = verified
        .concat(server_accepted)
        .push(Output::ReadKey(read_key))
        .concat(ended)
        .concat(sent)
        .concat(client_accepted)
        .push(Output::WriteKey(write_key));
    let (connection, resumption) = connect(c, progress, exporter);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

fn end_early_data<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    if progress.session.early_data_accepted {
        send_end_of_early_data(c, config, progress)
    } else {
        Ok((progress, List::empty()))
    }
}

fn send_end_of_early_data<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Refusal> {
    let message = Message::EndOfEarlyData;
    let (progress, sent) = send(c, &config.profile, progress, Epoch::EarlyData, &message)?;
    let outputs = sent.push(Output::WriteKey(copy(&progress.client_handshake_key)));
    Ok((progress, outputs))
}
