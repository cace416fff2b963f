//! The server's parameters: EncryptedExtensions and CertificateRequest.

use super::hello::check_answers;
use super::{Config, Expectation, State, Transition};
use crate::alert::{Alert, present, require};
use crate::authentication::require_no_context;
use crate::base::copy;
use crate::base::list::{Entry, List, codes, common, is_subset};
use crate::crypto::Crypto;
use crate::extension::{
    Body, EARLY_DATA, Place, SIGNATURE_ALGORITHMS, has, listed, permitted, protocol,
};
use crate::handshake::{Progress, enter_main, record, require_distinct};
use crate::message::CertificateRequest;
use crate::output::Output;

pub fn read_encrypted_extensions<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    expectation: &Expectation,
    extensions: &List<Entry<Body<B>>>,
    raw: &B,
) -> Transition<B> {
    require_distinct(extensions)?;
    check_answers(
        &config.profile,
        &Place::EncryptedExtensions,
        &expectation.extensions,
        extensions,
    )?;
    let protocol = protocol(extensions);
    let protocol_was_offered = match &protocol {
        Some(name) => c.is_member(name, &config.protocols),
        None => true,
    };
    require(protocol_was_offered, Alert::IllegalParameter)?;
    let early_data_accepted = progress.session.early_data_accepted || has(extensions, EARLY_DATA);
    require(
        expectation.early_data_possible || !early_data_accepted,
        Alert::IllegalParameter,
    )?;

    let mut progress = record(progress, raw);
    progress.session.protocol = protocol;
    progress.session.early_data_accepted = early_data_accepted;
    let outputs = List::empty().push_if(
        expectation.writing_early_data && !early_data_accepted,
        Output::WriteKey(copy(&progress.client_handshake_key)),
    );
    if !progress.session.stored_key_accepted {
        Ok((State::WaitCertificateOrRequest(progress), outputs))
    } else if expectation.early_auth_accepted {
        Ok((State::WaitKemEncapsulation(progress), outputs))
    } else {
        let (progress, accepted) = enter_main(c, progress, None);
        Ok((
            State::WaitFinished(progress, None),
            outputs.concat(accepted),
        ))
    }
}

/// Nothing authenticates this message before the server's Finished (AuthKEM, "Authenticating
/// CertificateRequest").
pub fn read_certificate_request<B: Clone, C: Crypto<B>>(
    c: &C,
    config: &Config<B>,
    progress: Progress<B>,
    request: &CertificateRequest<B>,
    raw: &B,
) -> Transition<B> {
    require_distinct(&request.extensions)?;
    require_no_context(c, &request.context)?;
    let known = common(
        &codes(&request.extensions),
        &permitted(&config.profile, &Place::ClientHello),
    );
    require(
        is_subset(
            &known,
            &permitted(&config.profile, &Place::CertificateRequest),
        ),
        Alert::IllegalParameter,
    )?;
    let schemes = present(
        listed(&request.extensions, SIGNATURE_ALGORITHMS),
        Alert::MissingExtension,
    )?;
    Ok((
        State::WaitCertificate(record(progress, raw), schemes),
        List::empty(),
    ))
}
