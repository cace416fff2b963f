//! Why a handshake fails (RFC 9846, section 6.2).

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Alert {
    UnexpectedMessage,
    BadRecordMac,
    RecordOverflow,
    HandshakeFailure,
    BadCertificate,
    UnsupportedCertificate,
    CertificateExpired,
    IllegalParameter,
    UnknownCa,
    DecodeError,
    DecryptError,
    ProtocolVersion,
    InternalError,
    MissingExtension,
    UnsupportedExtension,
    CertificateRequired,
    NoApplicationProtocol,
}

/// The AlertDescription on the wire.
pub fn description(alert: &Alert) -> u8 {
    match alert {
        Alert::UnexpectedMessage => 10,
        Alert::BadRecordMac => 20,
        Alert::RecordOverflow => 22,
        Alert::HandshakeFailure => 40,
        Alert::BadCertificate => 42,
        Alert::UnsupportedCertificate => 43,
        Alert::CertificateExpired => 45,
        Alert::IllegalParameter => 47,
        Alert::UnknownCa => 48,
        Alert::DecodeError => 50,
        Alert::DecryptError => 51,
        Alert::ProtocolVersion => 70,
        Alert::InternalError => 80,
        Alert::MissingExtension => 109,
        Alert::UnsupportedExtension => 110,
        Alert::CertificateRequired => 116,
        Alert::NoApplicationProtocol => 120,
    }
}

pub fn require(condition: bool, alert: Alert) -> Result<(), Alert> {
    if condition { Ok(()) } else { Err(alert) }
}

pub fn present<T>(value: Option<T>, alert: Alert) -> Result<T, Alert> {
    match value {
        Some(value) => Ok(value),
        None => Err(alert),
    }
}

pub fn is_present<T>(value: &Option<T>) -> bool {
    matches!(value, Some(_value))
}
