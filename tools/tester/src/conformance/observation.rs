//! What a peer did on one connection.

use std::fmt::Display;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use kemtls_oracle::spec::alert::description;
use kemtls_oracle::spec::extension::{EARLY_DATA, has};
use kemtls_oracle::spec::handshake::Session;
use kemtls_oracle::spec::message::{ClientHello, Message, ServerHello, retry_random};
use kemtls_oracle::{Alert, Bytes, Profile, names};
use signal_hook::consts::SIGPIPE;

use crate::conformance::value::{Part, Trace};

/// The protected length of an unpadded Finished, under SHA-256 and SHA-384.
const FINISHED_RECORDS: [usize; 2] = [53, 69];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    /// There was no connection.
    Unreachable(String),
    Alert(u8),
    /// A record of this length that no key of ours opens.
    Unreadable(usize),
    /// The specification refuses the peer's last handshake message.
    MessageRefused(Alert),
    RecordRefused(Alert),
    NotTls,
    Closed,
    #[default]
    Silent,
}

impl Ending {
    pub fn of_alert(description: u8) -> Ending {
        match description {
            0 => Ending::Closed,
            error => Ending::Alert(error),
        }
    }
}

/// How far a peer took the handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Milestone {
    Start,
    SecondClientHello,
    ServerHello,
    KemEncapsulation,
    Finished,
}

/// How a client's process ended.
#[derive(Clone, Debug)]
pub(crate) struct Exit {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub printed_canary: bool,
    /// The line of its standard error that most likely names the cause.
    pub complaint: String,
}

/// What shows that a peer carried on after the last handshake message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Echo,
    CloseNotify,
    Success,
}

#[derive(Clone, Default)]
pub(crate) struct Observation {
    pub ending: Ending,
    /// The peer's handshake messages, and what they decode to.
    pub messages: Vec<(Bytes, Option<Message<Bytes>>)>,
    pub first_bytes: Vec<u8>,
    /// What was negotiated, even if the handshake failed later.
    pub session: Option<Session<Bytes>>,
    /// The specification got through both Finished messages.
    pub connected: bool,
    pub echoed: bool,
    pub close_notify: bool,
    pub exit: Option<Exit>,
    /// The tamper was carried out.
    pub fired: bool,
    pub duration: Duration,
    /// How many of the peer's records we took before the end.
    pub records_read: usize,
    /// What we computed, and the messages that we hashed.
    pub trace: Trace,
    pub transcript: Vec<Part>,
}

pub(crate) fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|part| part == needle)
}

impl Observation {
    pub fn unreachable(cause: impl Display) -> Observation {
        Observation {
            ending: Ending::Unreachable(cause.to_string()),
            ..Observation::default()
        }
    }

    pub fn decoded(&self) -> impl Iterator<Item = &Message<Bytes>> {
        self.messages.iter().filter_map(|(_, it)| it.as_ref())
    }

    pub fn client_hello(&self) -> Option<&ClientHello<Bytes>> {
        self.decoded().find_map(|message| match message {
            Message::ClientHello(hello) => Some(hello),
            _ => None,
        })
    }

    pub fn server_hello(&self) -> Option<&ServerHello<Bytes>> {
        self.decoded().find_map(|message| match message {
            Message::ServerHello(hello) if hello.random != retry_random() => Some(hello),
            _ => None,
        })
    }

    pub fn sent(&self, test: fn(&Message<Bytes>) -> bool) -> bool {
        self.decoded().any(test)
    }

    /// A second ClientHello counts only where the retry is what is being tested.
    pub fn milestone(&self, retry_counts: bool) -> Milestone {
        let reached = self.decoded().enumerate().map(|step| match step {
            (1.., Message::ClientHello(_)) if retry_counts => Milestone::SecondClientHello,
            (_, Message::ServerHello(hello)) if hello.random != retry_random() => {
                Milestone::ServerHello
            }
            (_, Message::KemEncapsulation(_)) => Milestone::KemEncapsulation,
            (_, Message::Finished(_)) => Milestone::Finished,
            _ => Milestone::Start,
        });
        match self.ending {
            Ending::Unreadable(length) if FINISHED_RECORDS.contains(&length) => Milestone::Finished,
            _ => reached.max().unwrap_or(Milestone::Start),
        }
    }

    /// The extensions by which a server grants what a PDK client asked for.
    pub fn acknowledged(&self, profile: &Profile) -> Vec<&'static str> {
        let is_sent = |code| {
            self.decoded().any(|message| match message {
                Message::ServerHello(hello) => has(&hello.extensions, code),
                Message::EncryptedExtensions(extensions) => has(extensions, code),
                _ => false,
            })
        };
        let extensions = [
            (profile.stored_auth_key, "stored_auth_key"),
            (profile.early_auth, "early_auth"),
            (EARLY_DATA, "early_data"),
        ];
        let sent = extensions.into_iter().filter(|(code, _)| is_sent(*code));
        sent.map(|(_, name)| name).collect()
    }

    pub fn early_data_was_declined(&self) -> bool {
        self.client_hello()
            .is_some_and(|hello| has(&hello.extensions, EARLY_DATA))
            && self
                .session
                .as_ref()
                .is_some_and(|it| !it.early_data_accepted)
    }

    fn status(&self) -> Option<ExitStatus> {
        self.exit.as_ref()?.status
    }

    pub fn exit_failed(&self) -> bool {
        self.status().is_some_and(|status| !status.success())
    }

    /// A client died of a signal.
    pub fn crashed(&self) -> bool {
        self.status().is_some_and(is_crash)
    }

    pub fn signs(&self) -> Vec<Sign> {
        let printed = self.exit.as_ref().is_some_and(|exit| exit.printed_canary);
        let succeeded = self.status().is_some_and(|status| status.success());
        let signs = [
            (self.echoed || printed, Sign::Echo),
            (self.close_notify, Sign::CloseNotify),
            (succeeded, Sign::Success),
        ];
        let shown = signs.into_iter().filter(|(is_shown, _)| *is_shown);
        shown.map(|(_, sign)| sign).collect()
    }

    /// Both Finished messages went through, and nobody complained.
    pub fn completed(&self) -> bool {
        self.connected && matches!(self.ending, Ending::Closed | Ending::Silent)
    }

    /// How the connection ended, in words.
    pub fn story(&self) -> String {
        let last = self.messages.last().map(message_name);
        let place = match &last {
            _ if self.connected => "after the handshake".into(),
            Some(name) => format!("after its {name}"),
            None => "before any handshake message".into(),
        };
        let story = match &self.ending {
            Ending::Unreachable(cause) => cause.clone(),
            Ending::Alert(code) => format!("the peer sent {} {place}", alert_name(*code)),
            Ending::Unreadable(_) => format!("the peer sent a record under another key {place}"),
            Ending::MessageRefused(alert) => format!(
                "the specification refuses the peer's {} with {}",
                last.unwrap_or_default(),
                alert_name(description(alert))
            ),
            Ending::RecordRefused(alert) => format!(
                "the specification refuses a record of the peer's with {} {place}",
                alert_name(description(alert))
            ),
            Ending::NotTls if self.messages.is_empty() => format!(
                "the peer does not speak TLS: it began with \"{}\"",
                self.first_bytes.escape_ascii()
            ),
            Ending::NotTls => format!("the peer sent something that is not a record {place}"),
            Ending::Closed => format!("the peer hung up {place}, with no alert"),
            Ending::Silent => format!("the peer fell silent {place}"),
        };
        story + &self.last_words()
    }

    /// What a client that failed had to say, in brackets.
    pub fn last_words(&self) -> String {
        match (&self.exit, self.status()) {
            (Some(exit), Some(status)) if !status.success() && !exit.complaint.is_empty() => {
                format!(" ({status}; {})", exit.complaint)
            }
            (_, Some(status)) if !status.success() => format!(" ({status})"),
            _ => String::new(),
        }
    }
}

fn message_name((encoded, message): &(Bytes, Option<Message<Bytes>>)) -> String {
    let name = match message {
        Some(Message::ClientHello(_)) => "ClientHello",
        Some(Message::ServerHello(hello)) if hello.random == retry_random() => "HelloRetryRequest",
        Some(Message::ServerHello(_)) => "ServerHello",
        Some(Message::EncryptedExtensions(_)) => "EncryptedExtensions",
        Some(Message::CertificateRequest(_)) => "CertificateRequest",
        Some(Message::Certificate(_)) => "Certificate",
        Some(Message::KemEncapsulation(_)) => "KEMEncapsulation",
        Some(Message::EndOfEarlyData) => "EndOfEarlyData",
        Some(Message::Finished(_)) => "Finished",
        Some(Message::NewSessionTicket(_)) => "NewSessionTicket",
        Some(Message::KeyUpdate(_)) => "KeyUpdate",
        Some(Message::MessageHash(_)) | None => return format!("message of type {}", encoded[0]),
    };
    name.into()
}

/// RFC 9846, section 6.
pub(crate) fn alert_name(description: u8) -> String {
    names::alert_name(description).map_or(format!("alert {description}"), String::from)
}

/// Death by a signal, but for SIGPIPE: that only means that we hung up first.
fn is_crash(status: ExitStatus) -> bool {
    status.signal().is_some_and(|signal| signal != SIGPIPE)
}
