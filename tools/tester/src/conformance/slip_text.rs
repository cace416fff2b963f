//! A [`Slip`] in words, to follow "The handshake completes if".

use std::fmt;

use kemtls_oracle::spec::key_schedule::Label;

use crate::conformance::slip::{
    Change, Encoding, Hpke, Record, Site, Slip, Source, Treatment, Typo,
};
use crate::conformance::value::{Value, text_of, traffic_label};
use crate::role::Role;

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let of_epoch = |epoch| {
            let label = traffic_label(Role::Client, epoch)
                .map(text_of)
                .unwrap_or_default();
            label.replacen("c ", "", 1)
        };
        match *self {
            Site::One(value) => value.fmt(out),
            Site::AuthSecrets => out.write_str("each of SSs and SSc"),
            Site::Stages => out.write_str("every HKDF-Extract of the key schedule"),
            Site::Salts => out.write_str("every \"derived\" secret"),
            Site::TrafficSecrets(None) => out.write_str("every traffic secret"),
            Site::TrafficSecrets(Some(epoch)) => write!(out, "each \"{}\" secret", of_epoch(epoch)),
            Site::FinishedKeys => out.write_str("each Finished key"),
            Site::VerifyData => out.write_str("each verify_data"),
            Site::Expansions => out.write_str("every HKDF-Expand-Label"),
            Site::Transcript => out.write_str("the transcript"),
            Site::Records(sender, epoch) => {
                match sender {
                    Some(sender) => write!(out, "the {}'s records", sender.name())?,
                    None => out.write_str("records")?,
                }
                epoch.map_or(Ok(()), |epoch| {
                    write!(out, " under \"{}\"", of_epoch(epoch))
                })
            }
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Source::Value(value) => return value.fmt(out),
            Source::Zeros => "zeros",
            Source::Empty => "empty",
            Source::HashOfNothing => "the hash of nothing",
            Source::Transcript => "the transcript hash",
            Source::Messages => "the transcript, not hashed",
            Source::PreviousStage => "the secret of the stage before",
            Source::OwnTraffic => "its sender's handshake traffic secret, as in TLS 1.3",
        })
    }
}

impl fmt::Display for Slip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Slip(site, change) = *self;
        let (key, input) = match site {
            Site::Stages | Site::One(Value::Stage(_)) => ("salt", "input"),
            Site::VerifyData | Site::One(Value::VerifyData(_)) => ("key", "input"),
            _ => ("source", "context"),
        };
        let transcript = match site {
            Site::Transcript => site.to_string(),
            _ => format!("the transcript of {site}"),
        };
        let is_shared = matches!(
            site,
            Site::AuthSecrets | Site::One(Value::SSe | Value::Auth(_))
        );
        match change {
            Change::Is(Source::Zeros) if is_shared => {
                write!(out, "{site} is left out of the key schedule")
            }
            Change::Is(source) => write!(out, "{site} is just {source}"),
            Change::Key(source) => write!(out, "the {key} of {site} is {source}"),
            Change::Input(source) => write!(out, "the {input} of {site} is {source}"),
            Change::ArgumentsSwapped => {
                write!(out, "the {key} and the {input} of {site} are swapped")
            }
            Change::Hash(hash) => write!(out, "{site} uses {}", format!("{hash:?}").to_uppercase()),
            Change::Label(label) => write!(out, "{site} has the label \"{}\"", text_of(label)),
            Change::OtherRolesLabel(None) => write!(out, "{site} has the other side's label"),
            Change::OtherRolesLabel(Some(role)) => {
                write!(
                    out,
                    "both directions use the {}'s label for {site}",
                    role.peer().name()
                )
            }
            Change::ExtraStage => write!(out, "one more stage, with zeros, comes before {site}"),
            Change::Typo(typo) => write!(out, "the label of {site} {typo}"),
            Change::Encoding(encoding) => write!(out, "the HkdfLabel of {site} {encoding}"),
            Change::Message(part, treatment) => {
                let part = part.map_or("every message".into(), |part| part.to_string());
                write!(out, "{part} {treatment} {transcript}")
            }
            Change::EndsWith(part) => write!(out, "{transcript} ends with {part}"),
            Change::EndsOneEarlier => write!(out, "{transcript} ends one message earlier"),
            Change::HalvesSwapped => write!(out, "the halves of {site} are swapped"),
            Change::OnlyHalf(true) => write!(out, "{site} is only its first half"),
            Change::OnlyHalf(false) => write!(out, "{site} is only its second half"),
            Change::Hashed => write!(out, "{site} is hashed before use"),
            Change::BareKey => write!(
                out,
                "{site} covers the bare key, not its SubjectPublicKeyInfo (P2)"
            ),
            Change::Hpke(hpke) => write!(out, "{hpke} for {site}"),
            Change::Record(record) => write!(out, "{site} {record}"),
        }
    }
}

impl fmt::Display for Typo {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Typo::Dropped(at) => write!(out, "lacks its character {}", at + 1),
            Typo::Doubled(at) => write!(out, "has its character {} twice", at + 1),
            Typo::Space(Some(at), text) => write!(out, "has {text:?} for its character {}", at + 1),
            Typo::Space(None, text) => write!(out, "has {text:?} for every space"),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Encoding::Prefix(prefix) => return write!(out, "has the prefix {prefix:?}"),
            Encoding::NoOutputLength => "lacks the output's length",
            Encoding::LittleEndianLength => "has the output's length little-endian",
            Encoding::LengthInBits => "has the output's length in bits",
            Encoding::NoLabelLength => "lacks the label's length",
            Encoding::LabelLengthWithoutPrefix => "does not count the prefix in the label's length",
            Encoding::NoContextLength => "lacks the context's length",
        })
    }
}

impl fmt::Display for Treatment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Treatment::Omitted => "is left out of",
            Treatment::Twice => "is twice in",
            Treatment::WithoutHeader => "lacks its four-byte header in",
            Treatment::WithRecordHeader => "keeps a record header in",
            Treatment::AfterNext => "comes after the next message in",
        })
    }
}

impl fmt::Display for Hpke {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Hpke::Id(at, id) => {
                return write!(
                    out,
                    "the HPKE {} id is {id:#06x}",
                    ["KEM", "KDF", "AEAD"][*at]
                );
            }
            Hpke::ContextParts(parts) => {
                let names = parts
                    .iter()
                    .map(|&at| ["mode", "psk_id_hash", "info_hash"][at]);
                let names = names.collect::<Vec<_>>().join(" + ");
                return write!(out, "HPKE's key_schedule_context is {names}");
            }
            Hpke::NoOutputLength => "HPKE's LabeledExpand lacks the output's length",
            Hpke::Text(ours, theirs) => {
                return write!(out, "HPKE has {theirs:?} in place of {ours:?}");
            }
            Hpke::Mode(mode) => return write!(out, "the HPKE mode is {mode}"),
            Hpke::NoSuiteId => "HPKE's suite_id is left out",
            Hpke::EndsAtStep(2) => "HPKE's \"secret\" is taken without an export",
            Hpke::EndsAtStep(_) => "HPKE's exporter_secret is taken without an export",
            Hpke::SecretArgumentsSwapped => {
                "the shared secret is the input of HPKE's \"secret\", and not its salt,"
            }
            Hpke::OtherRolesContext => "the HPKE export contexts are swapped",
            Hpke::EmptyContext => "the HPKE export context is empty",
            Hpke::ContextInInfo => "the context string is in the HPKE info, and not in the export,",
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let which = |label: Option<Label>| label.map_or("key and iv".into(), text_of);
        out.write_str(match *self {
            Record::KeepsKey(true) => "stay under the key before: there is no switch",
            Record::KeepsKey(false) => "stay under the key before, with the sequence number reset",
            Record::SequenceContinues => {
                "have a sequence number that is not reset at the key change"
            }
            Record::SequenceFromOne => "have a sequence number that starts at 1",
            Record::SequenceStuck => "have a sequence number that stays 0",
            Record::SequenceLittleEndian => "have a little-endian sequence number",
            Record::SequenceAtFront => "have the sequence number at the front of the nonce",
            Record::SequenceAdded => "have the sequence number added to the IV, not XORed",
            Record::NoIv => "have the bare sequence number as their nonce",
            Record::Labels(key, iv) => {
                return write!(
                    out,
                    "have a key from the label \"{}\" and an IV from \"{}\"",
                    text_of(key),
                    text_of(iv)
                );
            }
            Record::ExpandedLong => {
                "have a key and IV that are expanded to the hash's length and then cut"
            }
            Record::HashedContext(label) => {
                return write!(
                    out,
                    "have the hash of nothing as the context of their {}",
                    which(label)
                );
            }
            Record::NotExpanded(label) => {
                return write!(
                    out,
                    "have the start of the traffic secret as their {}",
                    which(label)
                );
            }
            Record::NoAssociatedData => "have no associated data",
            Record::Header(content_type, minor, 0) => {
                return write!(
                    out,
                    "have type {content_type} and version 0x030{minor} in their associated data"
                );
            }
            Record::Header(_, _, less) => {
                return write!(
                    out,
                    "have a length in their associated data that is {less} too small"
                );
            }
            Record::SequenceInAssociatedData => "have the sequence number in their associated data",
            Record::TagFirst => "have the tag before the ciphertext",
            Record::Cipher(suite) => return write!(out, "use the AEAD of the suite {suite:#06x}"),
        })
    }
}
