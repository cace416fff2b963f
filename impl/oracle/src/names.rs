//! The usual names of algorithms, secrets and alerts.

use kemtls_spec::alert::{Alert, description};
use kemtls_spec::key_schedule::{Role, label_text};
use kemtls_spec::output::SecretName;
use kemtls_spec::profile::{self, Kem};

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
    let mut name = String::new();
    for letter in format!("{alert:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    format!("{name} ({})", description(&alert))
}
