//! The client's part in authentication, through both Finished messages.

use super::{Config, Randomness, State, Transition};
use crate::alert::{Alert, present, require};
use crate::authentication::{
    certificate_message, encapsulate_to_chain, encapsulation_message, is_listed,
    open_encapsulation, require_no_context,
};
use crate::base::copy;
use crate::base::list::List;
use crate::connected::{client_application_key, connect, server_secrets};
use crate::crypto::{Crypto, Peer};
use crate::handshake::{
    Progress, Session, enter_authenticated, enter_main, record, send, send_finished,
    verify_finished,
};
use crate::key_schedule::Role;
use crate::message::{Certificate, CertificateEntry, KemEncapsulation, Message};
use crate::output::{Epoch, Output, TrafficKey};

/// C2_encapsulate_to_server: reads the server's Certificate and sends KEMEncapsulation.
/// `request` holds the KEMs that a CertificateRequest listed.
pub fn encapsulate_to_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    randomness: &Randomness<B>,
    progress: Progress<B>,
    request: Option<List<u16>>,
    certificate: &Certificate<B>,
    raw: &B,
) -> Transition<B> {
    require_no_context(c, &certificate.context)?;
    require(!certificate.chain.is_empty(), Alert::DecodeError)?;
    let server = Peer::Server(copy(&config.server_name));
    let ss_s = encapsulate_to_chain(
        c,
        &config.profile,
        &server,
        &config.schemes,
        &certificate.chain,
        &randomness.auth_coins,
    )?;

    let session = Session {
        peer_chain: copy(&certificate.chain),
        ..progress.session
    };
    let progress = record(
        Progress {
            session,
            ..progress
        },
        raw,
    );
    let (progress, sent) = send(
        c,
        &config.profile,
        progress,
        Epoch::Handshake,
        &encapsulation_message(c, &ss_s.ciphertext),
    )?;
    let (progress, keys) = enter_authenticated(c, &Role::Client, progress, &ss_s.secret);
    let outputs = sent.concat(keys);
    match request {
        Some(schemes) => answer_request(c, config, progress, &schemes, outputs),
        None => send_client_finished(c, config, progress, None, outputs),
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
    let (progress, sent) = send(
        c,
        &config.profile,
        progress,
        Epoch::AuthenticatedHandshake,
        &certificate_message(c, &chain),
    )?;
    if chain.is_empty() {
        send_client_finished(c, config, progress, None, outputs.concat(sent))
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
    let identity = present(copy(&config.identity), Alert::UnexpectedMessage)?;
    let ss_c = open_encapsulation(c, &config.profile, &Role::Client, &identity, message)?;
    let progress = record(progress, raw);
    if progress.session.stored_key_accepted {
        let (progress, outputs) = enter_main(c, progress, Some(ss_c));
        Ok((State::WaitFinished(progress, None), outputs))
    } else {
        send_client_finished(c, config, progress, Some(ss_c), List::empty())
    }
}

/// C3_send_finished. Data may follow at once, to a server that is only implicitly authenticated.
fn send_client_finished<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    ss_c: Option<B>,
    outputs: List<Output<B>>,
) -> Transition<B> {
    let (progress, main) = enter_main(c, progress, ss_c);
    let (progress, sent) = send_finished(
        c,
        &config.profile,
        Role::Client,
        Epoch::AuthenticatedHandshake,
        progress,
    )?;
    let (write_key, accepted) = client_application_key(c, &progress);
    let outputs = outputs
        .concat(main)
        .concat(sent)
        .concat(accepted)
        .push(Output::WriteKey(copy(&write_key)));
    Ok((State::WaitFinished(progress, Some(write_key)), outputs))
}

/// C4_confirm_server: the server becomes explicitly authenticated.
pub fn confirm_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    write_key: TrafficKey<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Server, &progress, verify_data)?;
    let progress = record(progress, raw);
    let (server, accepted) = server_secrets(c, &progress);
    let outputs = verified
        .concat(accepted)
        .push(Output::ReadKey(copy(&server.key)));
    let (connection, resumption) = connect(c, progress, server.exporter, server.key, write_key);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

/// C2P_confirm_server: checks the server's Finished, then sends EndOfEarlyData and Finished.
pub fn confirm_stored_key_server<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    verify_data: &B,
    raw: &B,
) -> Transition<B> {
    let verified = verify_finished(c, &config.profile, Role::Server, &progress, verify_data)?;
    let progress = record(progress, raw);
    let (server, server_accepted) = server_secrets(c, &progress);
    let (progress, ended) = end_early_data(c, config, progress)?;
    let (progress, sent) =
        send_finished(c, &config.profile, Role::Client, Epoch::Handshake, progress)?;
    let (write_key, client_accepted) = client_application_key(c, &progress);
    let outputs = verified
        .concat(server_accepted)
        .push(Output::ReadKey(copy(&server.key)))
        .concat(ended)
        .concat(sent)
        .concat(client_accepted)
        .push(Output::WriteKey(copy(&write_key)));
    let (connection, resumption) = connect(c, progress, server.exporter, server.key, write_key);
    Ok((State::Connected(connection), outputs.concat(resumption)))
}

fn end_early_data<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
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
) -> Result<(Progress<B>, List<Output<B>>), Alert> {
    let (progress, sent) = send(
        c,
        &config.profile,
        progress,
        Epoch::EarlyData,
        &Message::EndOfEarlyData,
    )?;
    let outputs = sent.push(Output::WriteKey(copy(&progress.client_handshake_key)));
    Ok((progress, outputs))
}
