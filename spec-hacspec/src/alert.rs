//! Why a party ends a connection (RFC 9846, section 6.2).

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
    UnrecognizedName,
    CertificateRequired,
    GeneralError,
    NoApplicationProtocol,
    /// Any other description, which only path validation gives.
    Other(u8),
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
        Alert::UnrecognizedName => 112,
        Alert::CertificateRequired => 116,
        Alert::GeneralError => 117,
        Alert::NoApplicationProtocol => 120,
        Alert::Other(description) => *description,
    }
}

/// An alert to send, and the cause to tell the user.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub struct Refusal {
    pub alert: Alert,
    pub reason: Reason,
}

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Reason {
    Protocol(&'static str),
    /// What gave an ordinary TLS peer away.
    NotKemtls(&'static str),
    /// What is wrong with the peer's chain.
    Certificate(&'static str),
    /// A handshake message of this type does not decode.
    Malformed(u8),
    /// A handshake message of this type is not due.
    OutOfOrder(u8),
}

pub fn refusal(alert: Alert, text: &'static str) -> Refusal {
    let reason = Reason::Protocol(text);
    Refusal { alert, reason }
}

pub fn illegal_parameter(text: &'static str) -> Refusal {
    refusal(Alert::IllegalParameter, text)
}

pub fn unexpected_message(text: &'static str) -> Refusal {
    refusal(Alert::UnexpectedMessage, text)
}

pub fn missing_extension(text: &'static str) -> Refusal {
    refusal(Alert::MissingExtension, text)
}

pub fn internal_error(text: &'static str) -> Refusal {
    refusal(Alert::InternalError, text)
}

pub fn not_kemtls(alert: Alert, text: &'static str) -> Refusal {
    let reason = Reason::NotKemtls(text);
    Refusal { alert, reason }
}

pub fn refused_chain(alert: Alert, text: &'static str) -> Refusal {
    let reason = Reason::Certificate(text);
    Refusal { alert, reason }
}

/// For a message that cannot be taken. If its type is due, the fault is in its syntax.
pub fn refused_message(message_type: u8, is_due: bool) -> Refusal {
    if is_due {
        Refusal {
            alert: Alert::DecodeError,
            reason: Reason::Malformed(message_type),
        }
    } else {
        Refusal {
            alert: Alert::UnexpectedMessage,
            reason: Reason::OutOfOrder(message_type),
        }
    }
}

pub fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

pub fn present<T>(value: Option<T>, refusal: Refusal) -> Result<T, Refusal> {
    match value {
        Some(value) => Ok(value),
        None => Err(refusal),
    }
}

pub fn is_present<T>(value: &Option<T>) -> bool {
    matches!(value, Some(_value))
}
