//! What a finished handshake negotiated, as a line and as JSON.

use std::fmt;

use kemtls::{Connection, Credential, EarlyDataStatus, Peer};
use x509_cert::Certificate;
use x509_cert::der::Decode;

#[derive(serde::Serialize)]
pub struct Summary {
    variant: Option<String>,
    group: Option<String>,
    cipher_suite: Option<String>,
    alpn: Option<String>,
    hello_retry: bool,
    early_data: &'static str,
}

impl Summary {
    pub fn of(connection: &Connection) -> Self {
        Self {
            variant: connection.variant().map(|variant| variant.to_string()),
            group: connection.group().map(|group| group.to_string()),
            cipher_suite: connection.cipher_suite().map(|suite| suite.to_string()),
            alpn: connection
                .alpn_protocol()
                .map(|name| String::from_utf8_lossy(name).into()),
            hello_retry: connection.retried(),
            early_data: match connection.early_data_status() {
                EarlyDataStatus::NotOffered => "not offered",
                EarlyDataStatus::Accepted => "accepted",
                EarlyDataStatus::Offered | EarlyDataStatus::Rejected => "rejected",
            },
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.variant.clone(),
            self.group.clone(),
            self.cipher_suite.clone(),
            self.alpn
                .as_ref()
                .map(|name| format!("ALPN {}", name.escape_debug())),
            self.hello_retry.then(|| "after HelloRetryRequest".into()),
            (self.early_data != "not offered").then(|| format!("0-RTT {}", self.early_data)),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// A client that has proved that it holds its certificate's key.
pub struct ClientName {
    /// As RFC 4514 writes it, or else the certificate's serial number.
    subject: String,
    pub common_name: Option<String>,
}

impl ClientName {
    pub fn of(connection: &Connection) -> Option<Self> {
        let Peer::Explicit(Credential::Chain([leaf, ..])) = connection.peer() else {
            return None;
        };
        let Ok(leaf) = Certificate::from_der(leaf) else {
            return Some(Self {
                subject: "unreadable subject".into(),
                common_name: None,
            });
        };
        let (subject, serial) = (
            leaf.tbs_certificate().subject(),
            leaf.tbs_certificate().serial_number(),
        );
        Some(Self {
            subject: if subject.is_empty() {
                format!("serial {serial}")
            } else {
                subject.to_string()
            },
            common_name: subject.common_name().ok().flatten().map(Into::into),
        })
    }
}

/// In quotes, so that no name can pass for `anonymous` or hold a separator.
impl fmt::Display for ClientName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.subject)
    }
}
