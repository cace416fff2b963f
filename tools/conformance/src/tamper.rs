//! The vocabulary of the case tables: everything that the tester can do to a message.

use kemtls_issuer::Flaw;
use kemtls_oracle::spec::key_schedule::Label;

use crate::reading::Departure;

/// Changes to a message enter the tester's own transcript, so that a peer which lacks the check
/// completes the handshake, and is seen to.
#[derive(Clone, Copy)]
pub(crate) enum Tamper {
    Honest,
    /// An honest handshake with another legal choice.
    Choose(Choice),
    /// Derives secrets under another reading of the drafts.
    Derive(Departure),
    /// An X25519 value of small order, with the secret that follows from it.
    SmallOrderPoint,
    /// Our chain, issued again with this flaw.
    Present(Flaw),

    Edit(Field, Change),
    With(Extension, &'static [u8]),
    Without(Extension),
    Twice(Extension),
    /// Replaces the first extension by the second, with an empty body.
    Exchange(Extension, Extension),
    Retype(u8),
    Omit,
    Instead(Extra),
    /// Sends another message first.
    After(Extra),
    /// Sends the message twice, with both copies in the transcript.
    Double,
    /// Sends the message after the next one.
    Defer,

    /// Changes only the records, and not the transcript.
    Wire(Wire),
}

impl Tamper {
    /// Whether no verifier may accept the chain afterwards.
    pub fn spoils_chain(self) -> bool {
        match self {
            Tamper::Present(flaw) => !flaw.is_sound(),
            _ => matches!(self, Tamper::Edit(Field::Leaf | Field::Chain, _)),
        }
    }

    /// A peer that lets a stray message through may hash it or not. This is the other possibility.
    pub fn twin(self) -> Option<Tamper> {
        match self {
            Tamper::After(extra) => Some(Tamper::Wire(Wire::Behind(Record::Message(extra)))),
            Tamper::Wire(Wire::Repeat) => Some(Tamper::Double),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    /// An empty session id, and no ChangeCipherSpec.
    NoCompatibilityMode,
    /// Application data straight after the client's Finished.
    DataAtOnce,
    /// 0-RTT data, and an early Certificate if there is one, whether or not the server takes them.
    OfferEarlyRecords,
    /// HelloRetryRequest with a cookie.
    Cookie,
    /// KeyUpdate with `update_requested`.
    RequestUpdate,
    /// KeyUpdate without.
    Update,
    /// The same randomness as an earlier connection, so the same messages.
    Replay,
    /// A cipher suite that is not the client's first.
    SecondSuite,
    /// HelloRetryRequest names a suite that the client offered, and ServerHello another.
    SwitchSuite,
}

#[derive(Clone, Copy)]
pub(crate) enum Wire {
    /// Sends the record's content again under the same key.
    Repeat,
    /// Sends it again under the key that comes next.
    RepeatUnderNextKey,
    /// Trades contents with the next handshake record.
    Swap,
    Under(Key),
    /// The length of the first fragment, and of the others.
    Fragments(usize, usize),
    /// Puts all consecutive messages with one key into one record.
    Coalesce,
    /// Sends another record first.
    Behind(Record),
    /// Sends one record of empty data more than the specification puts up with.
    BehindEmptyRecords,
    /// Sends another record between two halves of the message.
    Around(Record),
    /// Moves this many bytes of the next message, which has another key, into this record.
    SpanKeyChange(usize),
    Padding(usize),
    /// Pads the record's plaintext to this many bytes, counting the content type.
    PadTo(usize),
    /// Changes the record's body after encryption.
    Ciphertext(Change),
    RecordVersion(u16),
    SkipSequenceNumber,
    /// Sends the very same record twice, and only then the data.
    ReplayRecord,
    /// Sends the record's first bytes in TCP segments of their own.
    Dribble,
}

#[derive(Clone, Copy)]
pub(crate) enum Key {
    Plaintext,
    Traffic(Label),
    Unknown,
}

/// A record that the tester makes up. It is under the target's key unless its name says otherwise.
#[derive(Clone, Copy)]
pub(crate) enum Record {
    Message(Extra),
    /// Application data that shows if it comes back.
    Canary,
    /// This many bytes of application data.
    Filler(usize),
    /// A content type and a content.
    Protected(u8, &'static [u8]),
    Plain(u8, &'static [u8]),
    /// This many bytes of type `application_data` that no key decrypts.
    Noise(usize),
}

/// A well-formed handshake message that the tester makes up.
#[derive(Clone, Copy)]
pub(crate) enum Extra {
    ClientHello,
    HelloRetryRequest,
    CertificateRequest,
    EmptyCertificate,
    CertificateVerify,
    KemEncapsulation,
    EndOfEarlyData,
    /// Right for the transcript so far, with zeros for the next secret: all that an attacker has.
    Finished,
    NewSessionTicket,
    KeyUpdate,
    UnknownType,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extension {
    ServerName,
    SupportedGroups,
    SignatureAlgorithms,
    EarlyData,
    SupportedVersions,
    Cookie,
    KeyShare,
    StoredAuthKey,
    EarlyAuth,
    /// A GREASE value (RFC 8701).
    Unknown,
}

/// A part of a message. Lengths around it are kept right.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Body,
    Version,
    Random,
    SessionId,
    Suites,
    Compression,
    Extensions,
    /// The body of an extension.
    BodyOf(Extension),
    /// The list inside an extension.
    ListOf(Extension),
    ShareGroup,
    Share,
    Fingerprint,
    StoredCiphertext,
    Context,
    Chain,
    Leaf,
    LeafExtensions,
    Encapsulation,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Set(&'static [u8]),
    Prepend(&'static [u8]),
    /// Drops the last byte.
    Truncate,
    /// Adds a zero byte.
    Extend,
    FlipFirst,
    FlipMiddle,
    FlipLast,
    Fill(u8),
    /// The field twice over.
    Duplicate,
    /// Adds one to the field's length, but no byte.
    Overstate,
}

pub(crate) const EMPTY: Change = Change::Set(&[]);

impl Change {
    pub fn apply(self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        let length = bytes.len();
        let mut flip = |index: usize| match bytes.get_mut(index) {
            Some(byte) => *byte ^= 1,
            None => bytes.push(1),
        };
        match self {
            Change::FlipFirst => flip(0),
            Change::FlipMiddle => flip(length / 2),
            Change::FlipLast => flip(length.saturating_sub(1)),
            Change::Set(value) => bytes = value.to_vec(),
            Change::Prepend(value) => bytes = [value, &bytes].concat(),
            Change::Truncate => bytes.truncate(length.saturating_sub(1)),
            Change::Extend => bytes.push(0),
            Change::Fill(value) => bytes.fill(value),
            Change::Duplicate => bytes.extend_from_within(..),
            Change::Overstate => {}
        }
        bytes
    }
}
