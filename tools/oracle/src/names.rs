//! The usual names of algorithms, secrets and alerts.

use kemtls_spec::alert::{Alert, description};
use kemtls_spec::handshake::Session;
use kemtls_spec::key_schedule::{Role, label_text};
use kemtls_spec::output::SecretName;
use kemtls_spec::profile::{self, Kem};
use kemtls_spec::{client, server};

/// Every group, in the default order of preference.
pub const GROUPS: [(u16, &str); 5] = [
    (profile::X25519MLKEM768, "X25519MLKEM768"),
    (profile::MLKEM768, "MLKEM768"),
    (profile::MLKEM1024, "MLKEM1024"),
    (profile::MLKEM512, "MLKEM512"),
    (profile::X25519, "x25519"),
];

/// Every cipher suite, in the default order of preference.
pub const SUITES: [(u16, &str); 3] = [
    (profile::TLS_AES_128_GCM_SHA256, "TLS_AES_128_GCM_SHA256"),
    (profile::TLS_AES_256_GCM_SHA384, "TLS_AES_256_GCM_SHA384"),
    (
        profile::TLS_CHACHA20_POLY1305_SHA256,
        "TLS_CHACHA20_POLY1305_SHA256",
    ),
];

/// Every authentication KEM, in the default order of preference.
pub const KEMS: [(Kem, &str); 5] = [
    (Kem::MlKem768, "ML-KEM-768"),
    (Kem::MlKem1024, "ML-KEM-1024"),
    (Kem::MlKem512, "ML-KEM-512"),
    (Kem::MlKem768X25519, "MLKEM768-X25519"),
    (Kem::DhKemX25519, "DHKEM-X25519"),
];

/// `SSs`, `Main`, or the label that a secret is derived with.
pub fn secret(name: SecretName) -> String {
    match name {
        SecretName::AuthenticatedHandshake => "Authenticated Handshake".into(),
        SecretName::Derived(label) => String::from_utf8_lossy(&label_text(&label)).into(),
        SecretName::FinishedKey(Role::Client) => "client finished key".into(),
        SecretName::FinishedKey(Role::Server) => "server finished key".into(),
        other => format!("{other:?}"),
    }
}

/// An alert's name in RFC 9846, with its number: `decode_error (50)`.
pub fn alert(alert: Alert) -> String {
    let code = description(&alert);
    format!("{} ({code})", alert_name(code).unwrap_or_default())
}

/// The name of an alert's number in RFC 9846.
pub fn alert_name(description: u8) -> Option<&'static str> {
    Some(match description {
        0 => "close_notify",
        10 => "unexpected_message",
        20 => "bad_record_mac",
        22 => "record_overflow",
        40 => "handshake_failure",
        42 => "bad_certificate",
        43 => "unsupported_certificate",
        44 => "certificate_revoked",
        45 => "certificate_expired",
        46 => "certificate_unknown",
        47 => "illegal_parameter",
        48 => "unknown_ca",
        49 => "access_denied",
        50 => "decode_error",
        51 => "decrypt_error",
        70 => "protocol_version",
        71 => "insufficient_security",
        80 => "internal_error",
        90 => "user_canceled",
        109 => "missing_extension",
        110 => "unsupported_extension",
        112 => "unrecognized_name",
        116 => "certificate_required",
        117 => "general_error",
        120 => "no_application_protocol",
        _ => return None,
    })
}

/// Such as `pdk-mutual`, once the handshake has completed.
pub fn variant<B>(session: &Session<B>) -> &'static str {
    match (session.stored_key_accepted, session.client_authenticated) {
        (false, false) => "kemtls",
        (false, true) => "kemtls-mutual",
        (true, false) => "pdk",
        (true, true) => "pdk-mutual",
    }
}

/// A client's state, as the models name it.
pub fn client_state<B>(state: &client::State<B>) -> &'static str {
    match state {
        client::State::WaitServerHello(_) => "WaitServerHello",
        client::State::WaitEncryptedExtensions(..) => "WaitEncryptedExtensions",
        client::State::WaitCertificateOrRequest(_) => "WaitCertificateOrRequest",
        client::State::WaitCertificate(..) => "WaitCertificate",
        client::State::WaitKemEncapsulation(_) => "WaitKemEncapsulation",
        client::State::WaitFinished(_) => "WaitFinished",
        client::State::Connected(_) => "Connected",
        client::State::Failed(_) => "Failed",
    }
}

/// A server's state, as the models name it.
pub fn server_state<B>(state: &server::State<B>) -> &'static str {
    match state {
        server::State::WaitClientHello => "WaitClientHello",
        server::State::WaitSecondClientHello(_) => "WaitSecondClientHello",
        server::State::WaitEarlyCertificate(..) => "WaitEarlyCertificate",
        server::State::WaitKemEncapsulation(..) => "WaitKemEncapsulation",
        server::State::WaitCertificate(_) => "WaitCertificate",
        server::State::WaitEndOfEarlyData(..) => "WaitEndOfEarlyData",
        server::State::WaitFinished(..) => "WaitFinished",
        server::State::Connected(_) => "Connected",
        server::State::Failed(_) => "Failed",
    }
}
