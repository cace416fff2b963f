//! One departure from the key schedule, the transcript or the record layer: a place and a change.

use kemtls_oracle::Epoch;
use kemtls_oracle::spec::key_schedule::Label;
use kemtls_oracle::spec::profile::Hash;

use crate::conformance::value::{Part, Value, traffic_of};
use crate::role::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slip(pub Site, pub Change);

/// One value, or all that the same line of a program would compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    One(Value),
    AuthSecrets,
    Stages,
    Salts,
    /// Of one epoch, or of all.
    TrafficSecrets(Option<Epoch>),
    FinishedKeys,
    VerifyData,
    /// Every HKDF-Expand-Label.
    Expansions,
    Transcript,
    /// Of one sender or both, in one epoch or all.
    Records(Option<Role>, Option<Epoch>),
}

impl Site {
    pub fn covers(self, value: Value) -> bool {
        match (self, value) {
            (Site::One(one), _) => one == value,
            (Site::TrafficSecrets(epoch), Value::Secret(label)) => {
                traffic_of(label).is_some_and(|(_, own)| epoch.is_none_or(|it| it == own))
            }
            (Site::Records(sender, epoch), Value::Records(own_sender, own_epoch)) => {
                sender.is_none_or(|it| it == own_sender) && epoch.is_none_or(|it| it == own_epoch)
            }
            (Site::AuthSecrets, Value::Auth(_))
            | (Site::Stages, Value::Stage(_))
            | (Site::Salts, Value::Salt(_))
            | (Site::FinishedKeys, Value::FinishedKey(_))
            | (Site::VerifyData, Value::VerifyData(_))
            | (Site::Expansions, Value::Salt(_) | Value::Secret(_) | Value::FinishedKey(_))
            | (Site::Transcript, Value::Transcript(_)) => true,
            _ => false,
        }
    }
}

/// What may stand in an argument's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Value(Value),
    /// As many as the hash has bytes.
    Zeros,
    Empty,
    HashOfNothing,
    /// The hash of all messages so far.
    Transcript,
    /// Those messages, not hashed.
    Messages,
    /// The stage secret before the one that the specification uses.
    PreviousStage,
    /// The handshake traffic secret that a Finished travels under.
    OwnTraffic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The value itself is something else.
    Is(Source),
    /// The secret that is expanded, the salt of an extraction, or the key of an HMAC.
    Key(Source),
    /// The input of an extraction, the context of an expansion, or the data of an HMAC.
    Input(Source),
    ArgumentsSwapped,
    /// One more stage, with zeros as its input, comes first.
    ExtraStage,
    Hash(Hash),

    Label(Label),
    /// The other side's label: for both, or for this role alone.
    OtherRolesLabel(Option<Role>),
    Typo(Typo),
    Encoding(Encoding),

    /// Of the transcript: this message, or all.
    Message(Option<Part>, Treatment),
    EndsWith(Part),
    EndsOneEarlier,

    HalvesSwapped,
    /// The first half, or else the second.
    OnlyHalf(bool),
    Hashed,
    BareKey,
    Hpke(Hpke),
    Record(Record),
}

/// In a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typo {
    Dropped(usize),
    Doubled(usize),
    /// This space, or every one, is the text.
    Space(Option<usize>, &'static str),
}

impl Typo {
    pub fn apply(self, label: &[u8]) -> Vec<u8> {
        let retyped = label.iter().enumerate().map(|(at, &byte)| match self {
            Typo::Dropped(place) if place == at => Vec::new(),
            Typo::Doubled(place) if place == at => vec![byte; 2],
            Typo::Space(place, text) if byte == b' ' && place.is_none_or(|it| it == at) => {
                text.into()
            }
            _ => vec![byte],
        });
        retyped.flatten().collect()
    }
}

/// Of HkdfLabel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Prefix(&'static str),
    NoOutputLength,
    LittleEndianLength,
    LengthInBits,
    NoLabelLength,
    LabelLengthWithoutPrefix,
    NoContextLength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Treatment {
    Omitted,
    Twice,
    WithoutHeader,
    WithRecordHeader,
    AfterNext,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hpke {
    /// One of the three ids in suite_id, by its position.
    Id(usize, u16),
    /// In every labelled input, the first text is the second.
    Text(&'static str, &'static str),
    NoSuiteId,
    Mode(u8),
    /// key_schedule_context has these of its three parts, in this order.
    ContextParts(&'static [usize]),
    NoOutputLength,
    /// The result is that of an earlier step: 2 is `secret`, and 3 `exporter_secret`.
    EndsAtStep(usize),
    SecretArgumentsSwapped,
    OtherRolesContext,
    EmptyContext,
    ContextInInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Record {
    /// The sequence number goes on too, or else starts again.
    KeepsKey(bool),
    SequenceContinues,
    SequenceFromOne,
    SequenceStuck,
    SequenceLittleEndian,
    SequenceAtFront,
    SequenceAdded,
    NoIv,
    /// Of the key and of the IV.
    Labels(Label, Label),
    /// Both are expanded to the hash's length, and cut.
    ExpandedLong,
    /// The key, the IV or both are expanded with the hash of nothing as their context.
    HashedContext(Option<Label>),
    /// The key, the IV or both are the start of the traffic secret.
    NotExpanded(Option<Label>),
    NoAssociatedData,
    /// In the associated data: a content type, a minor version, and bytes taken off the length.
    Header(u8, u8, u8),
    SequenceInAssociatedData,
    TagFirst,
    Cipher(u16),
}
