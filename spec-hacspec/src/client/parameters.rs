//! The server's parameters: EncryptedExtensions and CertificateRequest.

use super::hello::check_answers;
use super::{Config, Expectation, State, Transition};
use crate::alert::{illegal_parameter, missing_extension, present, require};
use crate::base::list::{Entry, List, all};
use crate::base::{copied, copy};
use crate::crypto::{Crypto, is_empty, is_member};
use crate::extension::{
    Body, EARLY_DATA, Place, SIGNATURE_ALGORITHMS, has, is_permitted, listed, protocol,
};
use crate::handshake::{Progress, enter_main, record, require_distinct};
use crate::message::CertificateRequest;
use crate::output::Output;
use crate::profile::Profile;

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
    require(
        was_offered(c, config, protocol),
        illegal_parameter("the server chose a protocol that we did not offer"),
    )?;
    let early_data_accepted = progress.session.early_data_accepted || has(extensions, EARLY_DATA);
    require(
        expectation.early_data_possible || !early_data_accepted,
        illegal_parameter("the server accepted 0-RTT data that it may not"),
    )?;

    let mut progress = record(c, progress, raw);
    progress.session.protocol = copied(protocol);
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
        Ok((State::WaitFinished(progress), outputs.concat(accepted)))
    }
}

fn was_offered<B, C: Crypto<B>>(c: &C, config: &Config<B>, protocol: Option<&B>) -> bool {
    match protocol {
        Some(name) => is_member(c, name, &config.protocols),
        None => true,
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
    require(
        is_empty(c, &request.context),
        illegal_parameter("CertificateRequest has a request context"),
    )?;
    require(
        all(&request.extensions, |entry| {
            fits_request(&config.profile, entry.code)
        }),
        illegal_parameter("an extension is in the wrong message"),
    )?;
    let schemes = present(
        listed(&request.extensions, SIGNATURE_ALGORITHMS),
        missing_extension("CertificateRequest has no signature_algorithms"),
    )?;
    let progress = record(c, progress, raw);
    Ok((
        State::WaitCertificate(progress, copy(schemes)),
        List::empty(),
    ))
}

/// An extension that we do not know is ignored.
fn fits_request(profile: &Profile, code: u16) -> bool {
    is_permitted(profile, &Place::CertificateRequest, code)
        || !is_permitted(profile, &Place::ClientHello, code)
}
