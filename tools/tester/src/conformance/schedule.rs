//! The key schedule's operations, each under its [`Value`]'s name and bent by the slips at it.
//!
//! The specification passes only hashes and keys, so this remembers where they came from.

use kemtls_oracle::spec::kdf::Hkdf;
use kemtls_oracle::spec::key_schedule::{Label, label_text};
use kemtls_oracle::spec::profile::{Hash, hash_length};
use kemtls_oracle::symmetric::{RustCrypto, digest, hmac};
use kemtls_oracle::{Bytes, Epoch, record};

use crate::conformance::slip::{Change, Encoding, Site, Slip, Source, Treatment};
use crate::conformance::value::{LABELS, Part, Stage, Trace, Value, traffic_label, traffic_of};
use crate::role::Role;

pub(crate) struct Schedule {
    slips: Vec<Slip>,
    pub trace: Trace,
    /// The longest transcript so far.
    pub messages: Vec<Bytes>,
    /// Every message sent or received, which may be more than has been hashed.
    pub exchanged: Vec<Bytes>,
    /// What the specification hashed last, and got.
    last_hashed: (Vec<Bytes>, Bytes),
    /// The stages since the latest Early Secret.
    stages: Vec<Stage>,
    /// The next extraction has a `derived` secret as its salt.
    is_salted: bool,
    has_stored_key: bool,
    finished_keys: usize,
}

impl Schedule {
    pub fn new(slips: Vec<Slip>) -> Schedule {
        Schedule {
            slips,
            trace: Vec::new(),
            messages: Vec::new(),
            exchanged: Vec::new(),
            last_hashed: Default::default(),
            stages: Vec::new(),
            is_salted: false,
            has_stored_key: false,
            finished_keys: 0,
        }
    }

    pub fn changes(&self, value: Value) -> Vec<Change> {
        let here = self.slips.iter().filter(|Slip(site, _)| site.covers(value));
        here.map(|Slip(_, change)| *change).collect()
    }

    pub fn note(&mut self, value: Value, bytes: Bytes) -> Bytes {
        self.trace.push((value, bytes.clone()));
        bytes
    }

    pub fn digest(&mut self, hash: Hash, parts: &[Bytes]) -> Bytes {
        let Some(&last) = Part::all_in(parts).last() else {
            return digest(hash, &[]);
        };
        if parts.len() >= self.messages.len() {
            self.messages = parts.to_vec();
        }
        let result = self.bent_digest(hash, parts, &[]);
        self.last_hashed = (parts.to_vec(), result.clone());
        self.note(Value::Transcript(last), result)
    }

    /// Under the slips of the whole transcript, and then `local` ones.
    fn bent_digest(&self, mut hash: Hash, parts: &[Bytes], local: &[Change]) -> Bytes {
        let everywhere = self.slips.iter().filter(|slip| slip.0 == Site::Transcript);
        let mut parts: Vec<_> = Part::all_in(parts)
            .into_iter()
            .zip(parts.iter().cloned())
            .collect();
        for change in everywhere.map(|slip| slip.1).chain(local.iter().copied()) {
            match change {
                Change::Hash(other) => hash = other,
                Change::EndsOneEarlier => _ = parts.pop(),
                Change::EndsWith(last) => {
                    let end = parts.iter().position(|(part, _)| last.covers(*part));
                    parts.truncate(end.map_or(usize::MAX, |end| end + 1));
                }
                Change::Message(which, treatment) => treat(&mut parts, which, treatment),
                _ => {}
            }
        }
        digest(
            hash,
            &parts
                .into_iter()
                .map(|(_, bytes)| bytes)
                .collect::<Vec<_>>(),
        )
    }

    /// The two arguments of an operation, its hash, and any value that replaces its result.
    fn arguments(
        &self,
        value: Value,
        mut hash: Hash,
        key: &Bytes,
        input: &Bytes,
    ) -> (Hash, Bytes, Bytes, Option<Bytes>) {
        let (changes, (parts, hashed)) = (self.changes(value), &self.last_hashed);
        let (mut key, mut input, mut result) = (key.clone(), input.clone(), None);
        let is_range = |it: &Change| {
            matches!(
                it,
                Change::EndsOneEarlier | Change::EndsWith(_) | Change::Message(..)
            )
        };
        if input == *hashed && changes.iter().any(is_range) {
            input = self.bent_digest(hash, parts, &changes);
        }
        for change in changes {
            let resolve = |source| self.resolve(source, value, hash);
            match change {
                Change::Key(source) => key = resolve(source).unwrap_or(key),
                Change::Input(source) => input = resolve(source).unwrap_or(input),
                Change::Is(source) => result = resolve(source),
                Change::ArgumentsSwapped => (key, input) = (input, key),
                Change::Hash(other) => hash = other,
                _ => {}
            }
        }
        (hash, key, input, result)
    }

    fn resolve(&self, source: Source, user: Value, hash: Hash) -> Option<Bytes> {
        let latest = |wanted| {
            Some(
                self.trace
                    .iter()
                    .rfind(|(value, _)| *value == wanted)?
                    .1
                    .clone(),
            )
        };
        match (source, user) {
            (Source::Value(value), _) => latest(value),
            (Source::Zeros, _) => Some(Bytes::zeros(hash_length(&hash).into())),
            (Source::Empty, _) => Some(Bytes::empty()),
            (Source::HashOfNothing, _) => Some(digest(hash, &[])),
            (Source::Transcript, _) => Some(self.bent_digest(hash, &self.exchanged, &[])),
            (Source::Messages, _) => {
                let messages = self.last_hashed.0.iter();
                Some(messages.fold(Bytes::empty(), |all, next| all.concat(next)))
            }
            // A stage is on the list before it is extracted.
            (Source::PreviousStage, _) => latest(Value::Stage(*self.stages.iter().nth_back(1)?)),
            (Source::OwnTraffic, Value::FinishedKey(role) | Value::VerifyData(role)) => {
                let epoch = if self.has_stored_key {
                    Epoch::Handshake
                } else {
                    Epoch::AuthenticatedHandshake
                };
                latest(Value::Secret(traffic_label(role, epoch)?))
            }
            (Source::OwnTraffic, _) => None,
        }
    }

    pub fn extract(&mut self, hash: Hash, salt: &Bytes, input: &Bytes) -> Bytes {
        let is_shared = input.iter().any(|byte| *byte != 0);
        if !std::mem::take(&mut self.is_salted) {
            (self.stages, self.has_stored_key) = (Vec::new(), is_shared);
        }
        let (stage, shared) = match self.stages[..] {
            [] => (Stage::Early, Value::Auth(Role::Server)),
            [_] => (Stage::Handshake, Value::SSe),
            [_, _] if !self.has_stored_key => (Stage::Authenticated, Value::Auth(Role::Server)),
            _ => (Stage::Main, Value::Auth(Role::Client)),
        };
        self.stages.push(stage);
        let input = if is_shared {
            self.shared_secret(shared, hash, input)
        } else {
            input.clone()
        };
        let value = Value::Stage(stage);
        let salt = match self.changes(value).contains(&Change::ExtraStage) {
            true => self.after_empty_stage(hash, salt),
            false => salt.clone(),
        };
        let (hash, salt, input, result) = self.arguments(value, hash, &salt, &input);
        self.note(
            value,
            result.unwrap_or_else(|| RustCrypto.hkdf_extract(&hash, &salt, &input)),
        )
    }

    fn after_empty_stage(&self, hash: Hash, salt: &Bytes) -> Bytes {
        let (length, label) = (hash_length(&hash), Label::Derived);
        let stage = RustCrypto.hkdf_extract(&hash, salt, &Bytes::zeros(length.into()));
        let (value, nothing) = (Value::Secret(label), digest(hash, &[]));
        self.expand(value, hash, &stage, &label_text(&label), &nothing, length)
    }

    fn shared_secret(&mut self, value: Value, hash: Hash, secret: &Bytes) -> Bytes {
        let bend = |secret: Bytes, change| {
            let (first, second) = secret.split_at(secret.len() / 2);
            match change {
                Change::Is(source) => self.resolve(source, value, hash).unwrap_or(secret),
                Change::HalvesSwapped => [second, first].concat().into(),
                Change::OnlyHalf(is_first) => Bytes::of(if is_first { first } else { second }),
                Change::Hashed => digest(hash, &[secret]),
                _ => secret,
            }
        };
        let bent = self.changes(value).into_iter().fold(secret.clone(), bend);
        self.note(value, bent)
    }

    pub fn expand_label(
        &mut self,
        hash: Hash,
        secret: &Bytes,
        label: &Bytes,
        context: &Bytes,
        length: u16,
    ) -> Bytes {
        let value = match LABELS.into_iter().find(|known| label_text(known) == *label) {
            Some(Label::Derived) => {
                self.is_salted = true;
                Value::Salt(self.stages.last().copied().unwrap_or(Stage::Early))
            }
            Some(label) => Value::Secret(label),
            None => {
                // The two labels may be equal, so only the order tells whose key this is.
                self.finished_keys += 1;
                Value::FinishedKey(self.finished_sender())
            }
        };
        let (hash, secret, context, result) = self.arguments(value, hash, secret, context);
        let result =
            result.unwrap_or_else(|| self.expand(value, hash, &secret, label, &context, length));
        self.note(value, result)
    }

    /// HKDF-Expand-Label, with only its label and encoding bent.
    pub fn expand(
        &self,
        value: Value,
        hash: Hash,
        secret: &Bytes,
        label: &Bytes,
        context: &Bytes,
        length: u16,
    ) -> Bytes {
        let (mut label, mut encoding) = (label.to_vec(), None);
        for change in self.changes(value) {
            match (change, value) {
                (Change::Label(other), _) => label = label_text(&other).to_vec(),
                (Change::Typo(typo), _) => label = typo.apply(&label),
                (Change::Encoding(other), _) => encoding = Some(other),
                (Change::OtherRolesLabel(only), Value::Secret(own)) => {
                    let traffic =
                        traffic_of(own).filter(|(role, _)| only.is_none_or(|it| it == *role));
                    let other = traffic.and_then(|(role, epoch)| traffic_label(role.peer(), epoch));
                    label = other.map_or(label, |other| label_text(&other).to_vec());
                }
                _ => {}
            }
        }
        let info = hkdf_label(&label, context, length, encoding);
        // HMAC pads its key with zeros, so this only gets a short one past the library's check.
        let padding = Bytes::zeros(usize::from(hash_length(&hash)).saturating_sub(secret.len()));
        let expanded = RustCrypto.hkdf_expand(&hash, &secret.concat(&padding), &info, length);
        expanded.expect("the specification asks for at most a hash's length")
    }

    /// Only verify_data comes through here.
    pub fn hmac(&mut self, hash: Hash, key: &Bytes, transcript_hash: &Bytes) -> Bytes {
        let (value, length) = (
            Value::VerifyData(self.finished_sender()),
            hash_length(&hash).into(),
        );
        let (hash, key, data, result) = self.arguments(value, hash, key, transcript_hash);
        let mut result = result.unwrap_or_else(|| hmac(hash, &key, &data)).to_vec();
        result.resize(length, 0);
        self.note(value, result.into())
    }

    fn finished_sender(&self) -> Role {
        if (self.finished_keys == 1) == self.has_stored_key {
            Role::Server
        } else {
            Role::Client
        }
    }
}

fn treat(parts: &mut [(Part, Bytes)], which: Option<Part>, treatment: Treatment) {
    for at in (0..parts.len()).rev() {
        let (part, message) = &mut parts[at];
        match treatment {
            _ if which.is_some_and(|which| !which.covers(*part)) => {}
            Treatment::Omitted => *message = Bytes::empty(),
            Treatment::Twice => *message = message.concat(message),
            Treatment::WithoutHeader => *message = Bytes::of(message.get(4..).unwrap_or_default()),
            Treatment::WithRecordHeader if message.len() <= record::MAX_CONTENT => {
                *message = record::plaintext(record::HANDSHAKE, message).into();
            }
            Treatment::AfterNext if at + 1 < parts.len() => parts.swap(at, at + 1),
            _ => {}
        }
    }
}

fn hkdf_label(label: &[u8], context: &[u8], length: u16, encoding: Option<Encoding>) -> Bytes {
    let prefix = match encoding {
        Some(Encoding::Prefix(prefix)) => prefix.as_bytes(),
        _ => b"tls13 ",
    };
    let mut output_length = length.to_be_bytes().to_vec();
    let mut label_length = vec![(prefix.len() + label.len()) as u8];
    let mut context_length = vec![context.len() as u8];
    match encoding {
        Some(Encoding::NoOutputLength) => output_length.clear(),
        Some(Encoding::LittleEndianLength) => output_length.reverse(),
        Some(Encoding::LengthInBits) => output_length = (length * 8).to_be_bytes().to_vec(),
        Some(Encoding::NoLabelLength) => label_length.clear(),
        Some(Encoding::LabelLengthWithoutPrefix) => label_length = vec![label.len() as u8],
        Some(Encoding::NoContextLength) => context_length.clear(),
        Some(Encoding::Prefix(_)) | None => {}
    }
    [
        &output_length,
        &label_length,
        prefix,
        label,
        &context_length,
        context,
    ]
    .concat()
    .into()
}
