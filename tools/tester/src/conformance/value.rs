//! Names for what the specification computes, by which a run is traced and a slip is placed.

use std::fmt;

use kemtls_oracle::spec::key_schedule::{Label, label_text};
use kemtls_oracle::spec::message as types;
use kemtls_oracle::{Bytes, Epoch};

use crate::role::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Early,
    Handshake,
    Authenticated,
    Main,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Fingerprint,
    SSe,
    /// SSs or SSc, by the key's owner.
    Auth(Role),
    Stage(Stage),
    /// What `derived` makes of a stage's secret.
    Salt(Stage),
    /// Through this message.
    Transcript(Part),
    Secret(Label),
    FinishedKey(Role),
    VerifyData(Role),
    /// How a sender protects its records in an epoch.
    Records(Role, Epoch),
}

/// A run's values, in the order in which they were first needed.
pub(crate) type Trace = Vec<(Value, Bytes)>;

/// Every label that the specification expands a secret with, but those of the Finished keys.
#[rustfmt::skip]
pub(crate) const LABELS: [Label; 16] = {
    use Label::*;
    [
        Derived, ClientEarlyHandshakeTraffic, ClientEarlyTraffic, EarlyExporter,
        ClientHandshakeTraffic, ServerHandshakeTraffic, ClientAuthenticatedTraffic,
        ServerAuthenticatedTraffic, ClientApplicationTraffic, ServerApplicationTraffic,
        ExporterMain, ResumptionMain, TrafficUpdate, Exporter, Key, Iv,
    ]
};

pub(crate) fn traffic_label(sender: Role, epoch: Epoch) -> Option<Label> {
    use {Epoch::*, Label::*, Role::*};
    Some(match (sender, epoch) {
        (Client, EarlyHandshake) => ClientEarlyHandshakeTraffic,
        (Client, EarlyData) => ClientEarlyTraffic,
        (Client, Handshake) => ClientHandshakeTraffic,
        (Server, Handshake) => ServerHandshakeTraffic,
        (Client, AuthenticatedHandshake) => ClientAuthenticatedTraffic,
        (Server, AuthenticatedHandshake) => ServerAuthenticatedTraffic,
        (Client, Application) => ClientApplicationTraffic,
        (Server, Application) => ServerApplicationTraffic,
        _ => return None,
    })
}

/// The sender and epoch that a traffic secret is for.
pub(crate) fn traffic_of(label: Label) -> Option<(Role, Epoch)> {
    use Epoch::*;
    let epochs = [
        EarlyHandshake,
        EarlyData,
        Handshake,
        AuthenticatedHandshake,
        Application,
    ];
    let mut all = epochs
        .into_iter()
        .flat_map(|epoch| [(Role::Client, epoch), (Role::Server, epoch)]);
    all.find(|&(sender, epoch)| traffic_label(sender, epoch) == Some(label))
}

pub(crate) fn text_of(label: Label) -> String {
    label_text(&label).escape_ascii().to_string()
}

/// A message of the transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub name: &'static str,
    /// How many of that name come before it. `None` is each of them.
    pub earlier: Option<usize>,
}

impl Part {
    /// The messages that travel in plaintext.
    pub const HELLOS: Part = Part::each("each hello");

    pub const fn each(name: &'static str) -> Part {
        Part {
            name,
            earlier: None,
        }
    }

    pub const fn first(name: &'static str) -> Part {
        Part {
            name,
            earlier: Some(0),
        }
    }

    pub fn covers(self, other: Part) -> bool {
        self == Part::HELLOS && other.name.contains("Hello")
            || self.name == other.name && self.earlier.is_none_or(|_| self.earlier == other.earlier)
    }

    pub fn all_in(transcript: &[Bytes]) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for name in transcript.iter().map(|message| message_name(message)) {
            let earlier = Some(parts.iter().filter(|part| part.name == name).count());
            parts.push(Part { name, earlier });
        }
        parts
    }
}

/// KEMEncapsulation is whatever has none of TLS's types.
fn message_name(message: &[u8]) -> &'static str {
    match message.first().copied().unwrap_or_default() {
        types::CLIENT_HELLO => "ClientHello",
        types::SERVER_HELLO if message.get(6..38) == Some(&types::retry_random()) => {
            "HelloRetryRequest"
        }
        types::SERVER_HELLO => "ServerHello",
        types::ENCRYPTED_EXTENSIONS => "EncryptedExtensions",
        types::CERTIFICATE_REQUEST => "CertificateRequest",
        types::CERTIFICATE => "Certificate",
        types::END_OF_EARLY_DATA => "EndOfEarlyData",
        types::FINISHED => "Finished",
        types::MESSAGE_HASH => "message_hash",
        _ => "KEMEncapsulation",
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let repeats = ["Certificate", "KEMEncapsulation", "Finished"].contains(&self.name);
        match self.earlier {
            Some(0) if repeats => write!(out, "the first {}", self.name),
            Some(1..) => write!(out, "the second {}", self.name),
            _ => out.write_str(self.name),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::Fingerprint => out.write_str("the fingerprint"),
            Value::SSe => out.write_str("SSe"),
            Value::Auth(Role::Server) => out.write_str("SSs"),
            Value::Auth(Role::Client) => out.write_str("SSc"),
            Value::Stage(Stage::Authenticated) => {
                out.write_str("the Authenticated Handshake Secret")
            }
            Value::Stage(stage) => write!(out, "the {stage:?} Secret"),
            Value::Salt(stage) => write!(out, "the \"derived\" secret of {}", Value::Stage(stage)),
            Value::Transcript(last) => write!(out, "the transcript hash through {last}"),
            Value::Secret(label) => write!(out, "\"{}\"", text_of(label)),
            Value::FinishedKey(role) => write!(out, "the {}'s Finished key", role.name()),
            Value::VerifyData(role) => write!(out, "the {}'s verify_data", role.name()),
            Value::Records(sender, epoch) => {
                let label = traffic_label(sender, epoch)
                    .map(text_of)
                    .unwrap_or_default();
                write!(out, "the protection of records under \"{label}\"")
            }
        }
    }
}
