//! The specification's refusals, messages and secrets, in the user's terms.

use kemtls_api::{Alert, CommonConfig, Error, Stage, State};
use kemtls_spec::alert::{self, Reason, Refusal, description};
use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::codec::extensions::{encode_body, shape_of};
use kemtls_spec::endpoint::Failure;
use kemtls_spec::extension::{Body, Place};
use kemtls_spec::key_schedule::{Label, Role};
use kemtls_spec::message::{self, Message, retry_random};
use kemtls_spec::output::{Epoch, SecretName};
use kemtls_spec::profile::Profile;

const CERTIFICATE_VERIFY: u8 = 15;

/// The alert that the specification is to send for a verifier's or provider's error.
pub(crate) fn alert_for(error: &Error) -> alert::Alert {
    match error.alert() {
        None | Some(Alert::INTERNAL_ERROR) => alert::Alert::InternalError,
        Some(Alert(code)) => alert::Alert::Other(code),
    }
}

/// `problem` is what a primitive said in the step that failed, in `state`.
pub(crate) fn error(
    profile: &Profile,
    role: Role,
    state: State,
    failure: Failure,
    problem: Option<Error>,
) -> Error {
    match failure {
        Failure::Truncated => Error::Truncated,
        Failure::Received(code) => received(role, state, Alert(code)),
        Failure::Refused(refusal) => problem
            .filter(|problem| description(&alert_for(problem)) == description(&refusal.alert))
            .unwrap_or_else(|| refused(profile, refusal)),
    }
}

pub(crate) fn refused(profile: &Profile, refusal: Refusal) -> Error {
    let alert = Alert(description(&refusal.alert));
    let not_kemtls = |reason| Error::PeerNotKemtls {
        alert: Some(alert),
        reason,
    };
    let reason = match refusal.reason {
        _ if alert == Alert::BAD_RECORD_MAC => return Error::DecryptFailed,
        Reason::NotKemtls(reason) => return not_kemtls(reason),
        Reason::OutOfOrder(CERTIFICATE_VERIFY)
            if profile.kem_encapsulation_type != CERTIFICATE_VERIFY =>
        {
            return not_kemtls("it sent CertificateVerify");
        }
        Reason::Certificate(reason) => {
            let reason = reason.into();
            return Error::InvalidCertificate { alert, reason };
        }
        Reason::Protocol(reason) => reason,
        Reason::Malformed(message_type) => wording(profile, message_type).malformed,
        Reason::OutOfOrder(message_type) => wording(profile, message_type).out_of_order,
    };
    Error::Protocol { alert, reason }
}

fn received(role: Role, state: State, alert: Alert) -> Error {
    let awaits_first_flight = role == Role::Client
        && matches!(
            state,
            State::WaitServerHello
                | State::WaitEncryptedExtensions
                | State::WaitCertificateOrRequest
                | State::WaitCertificate
        );
    let reason = match alert {
        // Some servers send ServerHello before they look for a signature scheme.
        Alert::HANDSHAKE_FAILURE if awaits_first_flight => {
            "it answered ClientHello with handshake_failure, as an ordinary TLS server does \
             (so does a KEMTLS server that shares no group or cipher suite with us)"
        }
        Alert::PROTOCOL_VERSION if state == State::WaitServerHello => {
            "it answered ClientHello with protocol_version"
        }
        _ => return Error::AlertReceived(alert),
    };
    Error::PeerNotKemtls {
        alert: None,
        reason,
    }
}

/// Why a message of ours has no encoding. Only these can outgrow their fields.
pub(crate) fn too_large(profile: &Profile, message: &Message<Bytes>) -> Option<Error> {
    let (what, place, extensions) = match message {
        Message::ClientHello(hello) => (
            "a field of ClientHello",
            Place::ClientHello,
            &hello.extensions,
        ),
        Message::ServerHello(hello) => (
            "a field of ServerHello",
            Place::ServerHello,
            &hello.extensions,
        ),
        Message::CertificateRequest(request) => (
            "CertificateRequest",
            Place::CertificateRequest,
            &request.extensions,
        ),
        Message::KemEncapsulation(message) => {
            return Error::unless_within("the encapsulation", message.encapsulation.len(), 0xffff)
                .err();
        }
        _ => return None,
    };
    let mut total = 0;
    for extension in &extensions.0 {
        let encoded = encode_body(
            profile,
            &shape_of(profile, &place, extension.code),
            &extension.value,
        );
        let size = match (&encoded, &extension.value) {
            (Some(body), _) => body.len(),
            (_, Body::Protocols(names)) => names.0.iter().map(|name| 1 + name.len()).sum(),
            (_, Body::Codes(codes)) => 2 * codes.len(),
            (_, Body::KeyShares(shares)) => shares.0.iter().map(|it| 4 + it.value.len()).sum(),
            (_, Body::KeyShare(share)) => share.value.len(),
            (_, Body::StoredKey(stored)) => stored.ciphertext.len(),
            _ => return None,
        };
        if encoded.is_none() {
            return Error::unless_within(what, size, 0xffff).err();
        }
        total += 4 + size;
    }
    Error::unless_within(what, total, 0xffff).err()
}

struct Wording {
    name: &'static str,
    malformed: &'static str,
    out_of_order: &'static str,
}

fn wording(profile: &Profile, message_type: u8) -> Wording {
    macro_rules! named {
        ($name:literal) => {
            Wording {
                name: $name,
                malformed: concat!("the peer's ", $name, " is malformed"),
                out_of_order: concat!("the peer's ", $name, " is out of order"),
            }
        };
    }
    match message_type {
        _ if message_type == profile.kem_encapsulation_type => named!("KEMEncapsulation"),
        message::CLIENT_HELLO => named!("ClientHello"),
        message::SERVER_HELLO => named!("ServerHello"),
        message::NEW_SESSION_TICKET => named!("NewSessionTicket"),
        message::END_OF_EARLY_DATA => named!("EndOfEarlyData"),
        message::ENCRYPTED_EXTENSIONS => named!("EncryptedExtensions"),
        message::CERTIFICATE => named!("Certificate"),
        message::CERTIFICATE_REQUEST => named!("CertificateRequest"),
        CERTIFICATE_VERIFY => named!("CertificateVerify"),
        message::FINISHED => named!("Finished"),
        message::KEY_UPDATE => named!("KeyUpdate"),
        _ => Wording {
            out_of_order: "the peer sent a handshake message of an unknown type",
            ..named!("unknown")
        },
    }
}

/// The `random` of either hello.
pub(crate) fn hello_random(message: &[u8]) -> Option<&[u8; 32]> {
    message.get(6..)?.first_chunk()
}

pub(crate) fn message_name(profile: &Profile, message: &[u8]) -> &'static str {
    let message_type = message.first().copied().unwrap_or_default();
    let is_retry = hello_random(message).is_some_and(|random| *random == *retry_random());
    match message_type {
        message::SERVER_HELLO if is_retry => "HelloRetryRequest",
        _ => wording(profile, message_type).name,
    }
}

pub(crate) fn stage(from_client: bool, epoch: Epoch) -> Stage {
    match (epoch, from_client) {
        (Epoch::Plaintext, _) => Stage::Plaintext,
        (Epoch::EarlyHandshake, _) => Stage::ClientEarlyHandshake,
        (Epoch::EarlyData, _) => Stage::ClientEarlyData,
        (Epoch::Handshake, true) => Stage::ClientHandshake,
        (Epoch::Handshake, false) => Stage::ServerHandshake,
        (Epoch::AuthenticatedHandshake, true) => Stage::ClientAuthHandshake,
        (Epoch::AuthenticatedHandshake, false) => Stage::ServerAuthHandshake,
        (Epoch::Application, true) => Stage::ClientApplication,
        (Epoch::Application, false) => Stage::ServerApplication,
    }
}

/// Shows a secret to whoever the settings say may see it.
pub(crate) fn secret(config: &CommonConfig, client_random: &[u8], name: SecretName, value: &[u8]) {
    let (_observed, logged) = names(name);
    #[cfg(feature = "inspect-secrets")]
    if let Some(observer) = &config.secret_observer {
        observer.secret(_observed, value);
    }
    if let Some((key_log, label)) = config.key_log.as_ref().zip(logged) {
        key_log.log(label, client_random, value);
    }
}

/// For a `SecretObserver`, and for a key log.
fn names(name: SecretName) -> (&'static str, Option<&'static str>) {
    let (observed, logged) = match name {
        SecretName::SSe => ("SSe", ""),
        SecretName::SSs => ("SSs", ""),
        SecretName::SSc => ("SSc", ""),
        SecretName::Early => ("Early", ""),
        SecretName::Handshake => ("Handshake", ""),
        SecretName::AuthenticatedHandshake => ("Authenticated Handshake", ""),
        SecretName::Main => ("Main", ""),
        SecretName::FinishedKey(Role::Client) => ("client finished key", ""),
        SecretName::FinishedKey(Role::Server) => ("server finished key", ""),
        SecretName::Derived(label) => match label {
            Label::ClientEarlyHandshakeTraffic => {
                ("c e hs traffic", "CLIENT_EARLY_HANDSHAKE_TRAFFIC_SECRET")
            }
            Label::ClientEarlyTraffic => ("c e traffic", "CLIENT_EARLY_TRAFFIC_SECRET"),
            Label::EarlyExporter => ("e exp master", ""),
            Label::ClientHandshakeTraffic => ("c hs traffic", "CLIENT_HANDSHAKE_TRAFFIC_SECRET"),
            Label::ServerHandshakeTraffic => ("s hs traffic", "SERVER_HANDSHAKE_TRAFFIC_SECRET"),
            Label::ClientAuthenticatedTraffic => {
                ("c ahs traffic", "CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET")
            }
            Label::ServerAuthenticatedTraffic => {
                ("s ahs traffic", "SERVER_AUTH_HANDSHAKE_TRAFFIC_SECRET")
            }
            Label::ClientApplicationTraffic => ("c ap traffic", "CLIENT_TRAFFIC_SECRET_0"),
            Label::ServerApplicationTraffic => ("s ap traffic", "SERVER_TRAFFIC_SECRET_0"),
            Label::ExporterMain => ("exp master", "EXPORTER_SECRET"),
            Label::ResumptionMain => ("res master", ""),
            // The handshake accepts no secret under these.
            Label::Derived | Label::TrafficUpdate | Label::Exporter | Label::Key | Label::Iv => {
                ("", "")
            }
        },
    };
    (observed, Some(logged).filter(|label| !label.is_empty()))
}
