//! Registry values. Each is an open set: a peer may send one that has no name here.

use core::fmt;

macro_rules! registry {
    ($(#[$doc:meta])* $kind:ident($int:ty) { $($constant:ident = $value:literal, $name:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $kind(pub $int);

        impl $kind {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = Self($value);)*

            /// The registered name, if this crate knows it.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some($name),)*
                    _ => None,
                }
            }

            /// Looks a registered name up, ignoring case.
            pub fn from_name(name: &str) -> Option<Self> {
                [$(($name, Self::$constant)),*]
                    .into_iter()
                    .find_map(|(known, value)| known.eq_ignore_ascii_case(name).then_some(value))
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, "{:#06x}", self.0),
                }
            }
        }

        impl fmt::Debug for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

registry! {
    /// A key-exchange group.
    NamedGroup(u16) {
        X25519 = 0x001d, "x25519";
        MLKEM512 = 0x0200, "MLKEM512";
        MLKEM768 = 0x0201, "MLKEM768";
        MLKEM1024 = 0x0202, "MLKEM1024";
        X25519MLKEM768 = 0x11ec, "X25519MLKEM768";
        SNTRUP761 = 0xfe80, "sntrup761";
        FRODOKEM_640_AES = 0xfe81, "FrodoKEM-640-AES";
        FRODOKEM_976_AES = 0xfe82, "FrodoKEM-976-AES";
        FRODOKEM_1344_AES = 0xfe83, "FrodoKEM-1344-AES";
        CLASSIC_MCELIECE_348864 = 0xfe84, "Classic-McEliece-348864";
    }
}

registry! {
    /// An authentication KEM, as `signature_algorithms` names it.
    AuthScheme(u16) {
        DHKEM_X25519 = 0xfe01, "DHKEM-X25519";
        MLKEM512 = 0xfe40, "ML-KEM-512";
        MLKEM768 = 0xfe41, "ML-KEM-768";
        MLKEM1024 = 0xfe42, "ML-KEM-1024";
        MLKEM768_X25519 = 0xfe7a, "MLKEM768-X25519";
        SNTRUP761 = 0xfe80, "sntrup761";
        CLASSIC_MCELIECE_348864 = 0xfe84, "Classic-McEliece-348864";
    }
}

registry! {
    /// A TLS 1.3 cipher suite.
    CipherSuite(u16) {
        AES_128_GCM_SHA256 = 0x1301, "TLS_AES_128_GCM_SHA256";
        AES_256_GCM_SHA384 = 0x1302, "TLS_AES_256_GCM_SHA384";
        CHACHA20_POLY1305_SHA256 = 0x1303, "TLS_CHACHA20_POLY1305_SHA256";
    }
}

registry! {
    /// An alert description (RFC 9846, section 6).
    Alert(u8) {
        CLOSE_NOTIFY = 0, "close_notify";
        UNEXPECTED_MESSAGE = 10, "unexpected_message";
        BAD_RECORD_MAC = 20, "bad_record_mac";
        RECORD_OVERFLOW = 22, "record_overflow";
        HANDSHAKE_FAILURE = 40, "handshake_failure";
        BAD_CERTIFICATE = 42, "bad_certificate";
        UNSUPPORTED_CERTIFICATE = 43, "unsupported_certificate";
        CERTIFICATE_REVOKED = 44, "certificate_revoked";
        CERTIFICATE_EXPIRED = 45, "certificate_expired";
        CERTIFICATE_UNKNOWN = 46, "certificate_unknown";
        ILLEGAL_PARAMETER = 47, "illegal_parameter";
        UNKNOWN_CA = 48, "unknown_ca";
        ACCESS_DENIED = 49, "access_denied";
        DECODE_ERROR = 50, "decode_error";
        DECRYPT_ERROR = 51, "decrypt_error";
        PROTOCOL_VERSION = 70, "protocol_version";
        INSUFFICIENT_SECURITY = 71, "insufficient_security";
        INTERNAL_ERROR = 80, "internal_error";
        INAPPROPRIATE_FALLBACK = 86, "inappropriate_fallback";
        USER_CANCELED = 90, "user_canceled";
        MISSING_EXTENSION = 109, "missing_extension";
        UNSUPPORTED_EXTENSION = 110, "unsupported_extension";
        UNRECOGNIZED_NAME = 112, "unrecognized_name";
        CERTIFICATE_REQUIRED = 116, "certificate_required";
        GENERAL_ERROR = 117, "general_error";
        NO_APPLICATION_PROTOCOL = 120, "no_application_protocol";
    }
}
