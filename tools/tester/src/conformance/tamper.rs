//! The vocabulary of the case tables: everything that the tester can do to a message.

use kemtls_issuer::Flaw;
use kemtls_oracle::Profile;
use kemtls_oracle::fields::Field as Tree;
use kemtls_oracle::spec::key_schedule::Label;

use crate::conformance::reading::Departure;
use crate::mutator::{self, Extension};

pub(crate) type Change = mutator::Change<&'static [u8]>;

pub(crate) const EXTEND: Change = Change::Append(&[0]);
pub(crate) const FLIP_LAST: Change = Change::FlipBit(0);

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
    /// The message with a change to one field or extension. `None` if it has no such part.
    pub fn edit(self, message: &[u8], profile: &Profile) -> Option<Vec<u8>> {
        let mut tree = Tree::parse(profile, message);
        let mut edit = |field: Field, change: Change| {
            let route = field.route(&mut tree, profile)?;
            change.apply(profile, &mut tree, &route);
            Some(())
        };
        match self {
            Tamper::Edit(field, change) => edit(field, change),
            Tamper::Without(extension) => edit(Field::Whole(extension), Change::Remove),
            Tamper::Twice(extension) => edit(Field::Whole(extension), Change::Repeat),
            Tamper::With(code, body) => {
                edit(Field::Whole(code), Change::Remove);
                edit(Field::Extensions, Change::AddExtension { code, body })
            }
            Tamper::Exchange(old, new) => {
                let without = Tamper::Without(old).edit(message, profile)?;
                return Tamper::With(new, &[]).edit(&without, profile);
            }
            _ => None,
        }?;
        Some(tree.encode())
    }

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

/// A part of a message. Lengths around it are kept right.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Body,
    Version,
    Random,
    SessionId,
    Suites,
    Compression,
    /// Of a Certificate, the leaf's.
    Extensions,
    /// An extension with its type.
    Whole(Extension),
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
    Encapsulation,
}

impl Field {
    /// The way to the first such field in a message.
    fn route(self, tree: &mut Tree, profile: &Profile) -> Option<Vec<usize>> {
        let names: &[&str] = match self {
            Field::Body => return tree.parts.get(1).map(|_| vec![1]),
            Field::Whole(extension) => {
                let (mut route, code) = (
                    Field::Extensions.route(tree, profile)?,
                    extension.code(profile),
                );
                let mut entries = tree.at(&route).parts.iter();
                route.push(entries.position(|entry| entry.encode().starts_with(&code))?);
                return Some(route);
            }
            Field::BodyOf(extension) => return Field::Whole(extension).part(1, tree, profile),
            Field::ListOf(extension) => return Field::BodyOf(extension).part(0, tree, profile),
            Field::Version => &["legacy_version"],
            Field::Random => &["random"],
            Field::SessionId => &["legacy_session_id", "legacy_session_id_echo"],
            Field::Suites => &["cipher_suites", "cipher_suite"],
            Field::Compression => &["legacy_compression_methods", "legacy_compression_method"],
            Field::Extensions => &["extensions"],
            Field::ShareGroup => &["group"],
            Field::Share => &["key_exchange"],
            Field::Fingerprint => &["fingerprint"],
            Field::StoredCiphertext => &["ciphertext"],
            Field::Context => &["context"],
            Field::Chain => &["certificate_list"],
            Field::Leaf => &["cert_data"],
            Field::Encapsulation => &["encapsulation"],
        };
        let mut routes = tree.routes().into_iter();
        routes.find(|route| names.contains(&tree.at(route).name))
    }

    fn part(self, position: usize, tree: &mut Tree, profile: &Profile) -> Option<Vec<usize>> {
        let route = self.route(tree, profile)?;
        tree.at(&route).parts.get(position)?;
        Some([route, vec![position]].concat())
    }
}

#[cfg(test)]
mod tests {
    use kemtls_oracle::spec::profile::standard;

    use super::*;

    const ENCAPSULATION: &[u8] = &[30, 0, 0, 5, 0, 0, 2, 7, 8];
    const EXTENSIONS: &[u8] = &[8, 0, 0, 11, 0, 9, 0, 10, 0, 0, 0, 42, 0, 1, 9];

    fn encapsulation(field: Field, change: Change) -> Option<Vec<u8>> {
        let tamper = Tamper::Edit(field, change);
        tamper.edit(ENCAPSULATION, &standard())
    }

    fn extensions(tamper: Tamper) -> Option<Vec<u8>> {
        tamper.edit(EXTENSIONS, &standard())
    }

    #[test]
    fn outer_lengths_follow_a_change() {
        let shorter = encapsulation(Field::Encapsulation, Change::Shorten);
        assert_eq!(shorter.unwrap(), [30, 0, 0, 4, 0, 0, 1, 7]);
        let context = encapsulation(Field::Context, EXTEND);
        assert_eq!(context.unwrap(), [30, 0, 0, 6, 1, 0, 0, 2, 7, 8]);
    }

    #[test]
    fn only_the_innermost_length_is_overstated() {
        let overstated = encapsulation(Field::Encapsulation, Change::Overstate);
        assert_eq!(overstated.unwrap(), [30, 0, 0, 5, 0, 0, 3, 7, 8]);
    }

    #[test]
    fn extensions_are_found_by_type() {
        let without = extensions(Tamper::Without(Extension::SupportedGroups));
        assert_eq!(without.unwrap(), [8, 0, 0, 7, 0, 5, 0, 42, 0, 1, 9]);
        let body = Field::BodyOf(Extension::EarlyData);
        let flipped = extensions(Tamper::Edit(body, Change::FlipFirst));
        assert_eq!(flipped.unwrap().last(), Some(&8));
        assert_eq!(extensions(Tamper::Twice(Extension::Cookie)), None);
    }
}
