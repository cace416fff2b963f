//! Every single [`Slip`] that could have changed a run.
//!
//! The places are the values that the specification computed in that run. Each gets every change
//! that its kind of operation admits, with the run's other values, labels and messages as material.

use kemtls_oracle::Profile;
use kemtls_oracle::names::{KEMS, SUITES};
use kemtls_oracle::spec::kdf::hpke_kem_id;
use kemtls_oracle::spec::key_schedule::Label;
use kemtls_oracle::spec::profile::{Hash, scheme_of};

use crate::conformance::slip::{
    Change, Encoding, Hpke, Record, Site, Slip, Source, Treatment, Typo,
};
use crate::conformance::value::{LABELS, Part, Trace, Value, text_of, traffic_of};
use crate::role::Role;

/// HPKE's registry is dense up to here.
const LAST_SMALL_KEM_ID: u16 = 0x51;
const HASHES: [Hash; 3] = [Hash::Sha256, Hash::Sha384, Hash::Sha512];

/// The plainest come first: shared code before a single value, and a typing error last.
pub(crate) fn all(trace: &Trace, messages: &[Part], profile: &Profile) -> Vec<Slip> {
    let (mut slips, mut typos) = (Vec::new(), Vec::new());
    let (mut secrets, mut seen_sites) = (Vec::new(), Vec::new());
    for &(value, _) in trace {
        for site in sites(value) {
            if seen_sites.contains(&site) {
                continue;
            }
            seen_sites.push(site);
            let is_one = site == Site::One(value);
            let sources = sources(if is_one { &secrets } else { &[] });
            let changes = changes(site, value, &sources, messages, profile);
            slips.extend(changes.into_iter().map(|change| Slip(site, change)));
            typos.extend(label_typos(value).map(|typo| Slip(site, Change::Typo(typo))));
        }
        let is_secret = !matches!(
            value,
            Value::Transcript(_) | Value::Records(..) | Value::Fingerprint
        );
        if is_secret && !secrets.contains(&value) {
            secrets.push(value);
        }
    }
    slips.sort_by_key(|Slip(_, change)| rarity(*change));
    [slips, typos].concat()
}

/// The order matters for a peer that sends no alert, since each guess then costs a connection.
fn rarity(change: Change) -> u8 {
    let is_a_kem = |id| KEMS.iter().any(|(kem, _)| hpke_kem_id(kem) == id);
    match change {
        // What KEMTLS adds to TLS 1.3: more secrets to put in, and more keys to switch to.
        Change::HalvesSwapped
        | Change::OnlyHalf(_)
        | Change::Record(Record::SequenceContinues | Record::KeepsKey(true)) => 0,
        Change::Hpke(Hpke::Id(0, id)) if is_a_kem(id) => 0,
        Change::Input(Source::Empty)
        | Change::Is(Source::Zeros)
        | Change::OtherRolesLabel(_)
        | Change::EndsOneEarlier
        | Change::Message(_, Treatment::Omitted) => 1,
        Change::Is(Source::Value(_))
        | Change::Key(Source::Value(_))
        | Change::Input(Source::Value(_))
        | Change::Label(_) => 3,
        _ => 2,
    }
}

fn sites(value: Value) -> Vec<Site> {
    let one = Site::One(value);
    match value {
        Value::Fingerprint | Value::SSe => vec![one],
        Value::Auth(_) => vec![one, Site::AuthSecrets],
        Value::Stage(_) => vec![Site::Stages, one],
        Value::Salt(_) => vec![Site::Expansions, Site::Salts, one],
        Value::Transcript(_) => vec![Site::Transcript],
        Value::Secret(label) => match traffic_of(label) {
            Some((_, epoch)) => vec![
                Site::TrafficSecrets(None),
                Site::TrafficSecrets(Some(epoch)),
                one,
            ],
            // Nothing else reaches the wire.
            None if label == Label::TrafficUpdate => vec![one],
            None => Vec::new(),
        },
        Value::FinishedKey(_) => vec![Site::FinishedKeys, one],
        Value::VerifyData(_) => vec![Site::VerifyData, one],
        Value::Records(sender, epoch) => [None, Some(epoch)]
            .into_iter()
            .flat_map(|epoch| {
                [
                    Site::Records(None, epoch),
                    Site::Records(Some(sender), epoch),
                ]
            })
            .collect(),
    }
}

fn sources(earlier: &[Value]) -> Vec<Source> {
    use Source::*;
    let general = [
        Zeros,
        Empty,
        HashOfNothing,
        Transcript,
        Messages,
        PreviousStage,
        OwnTraffic,
    ];
    general
        .into_iter()
        .chain(earlier.iter().rev().copied().map(Value))
        .collect()
}

fn changes(
    site: Site,
    value: Value,
    sources: &[Source],
    messages: &[Part],
    profile: &Profile,
) -> Vec<Change> {
    let arguments = || {
        let replaced = sources
            .iter()
            .flat_map(|&it| [Change::Input(it), Change::Key(it), Change::Is(it)]);
        replaced
            .chain([Change::ArgumentsSwapped])
            .chain(HASHES.map(Change::Hash))
            .collect::<Vec<_>>()
    };
    let shared = || {
        vec![
            Change::Is(Source::Zeros),
            Change::HalvesSwapped,
            Change::OnlyHalf(true),
            Change::OnlyHalf(false),
            Change::Hashed,
        ]
    };
    match value {
        Value::Fingerprint => vec![Change::BareKey],
        Value::SSe => shared(),
        Value::Auth(_) => [shared(), hpke(profile)].concat(),
        Value::Stage(_) => [arguments(), vec![Change::ExtraStage]].concat(),
        Value::Transcript(_) => [treatments(messages), HASHES.map(Change::Hash).into()].concat(),
        Value::Salt(_) if site == Site::Expansions => labelling()
            .into_iter()
            .filter(|it| matches!(it, Change::Encoding(_)))
            .collect(),
        Value::Salt(_) | Value::FinishedKey(_) => [arguments(), labelling()].concat(),
        Value::Secret(_) => [
            ranges(messages),
            arguments(),
            labelling(),
            treatments(messages),
        ]
        .concat(),
        Value::VerifyData(_) => [ranges(messages), treatments(messages), arguments()].concat(),
        Value::Records(..) => records(),
    }
}

fn labelling() -> Vec<Change> {
    use Encoding::*;
    let encodings = [
        Prefix(""),
        Prefix("tls13 tls13 "),
        Prefix("tls13"),
        Prefix("TLS 1.3, "),
        Prefix("dtls13"),
        NoOutputLength,
        LittleEndianLength,
        LengthInBits,
        NoLabelLength,
        LabelLengthWithoutPrefix,
        NoContextLength,
    ];
    let roles = [None, Some(Role::Server), Some(Role::Client)].map(Change::OtherRolesLabel);
    (roles
        .into_iter()
        .chain(encodings.map(Change::Encoding))
        .chain(LABELS.map(Change::Label)))
    .collect()
}

fn label_typos(value: Value) -> impl Iterator<Item = Typo> {
    let text = match value {
        Value::Secret(label) if traffic_of(label).is_some() => text_of(label),
        Value::Salt(_) => text_of(Label::Derived),
        _ => String::new(),
    };
    let spaces: Vec<_> = text.match_indices(' ').map(|(at, _)| Some(at)).collect();
    let all_spaces = spaces.first().map(|_| None);
    let respaced = (all_spaces.into_iter().chain(spaces))
        .flat_map(|place| ["", "_", "-"].map(|text| Typo::Space(place, text)));
    respaced.chain((0..text.len()).flat_map(|at| [Typo::Dropped(at), Typo::Doubled(at)]))
}

fn ranges(messages: &[Part]) -> Vec<Change> {
    let ends = messages.iter().rev().copied().map(Change::EndsWith);
    [Change::EndsOneEarlier].into_iter().chain(ends).collect()
}

fn treatments(messages: &[Part]) -> Vec<Change> {
    use Treatment::*;
    let firsts = messages.iter().filter(|part| part.earlier == Some(0));
    let by_name = firsts.map(|part| Part::each(part.name));
    let is_repeated = |part: &&Part| {
        messages
            .iter()
            .any(|it| it.name == part.name && it != *part)
    };
    let parts = by_name.chain(messages.iter().filter(is_repeated).copied());
    let one = parts.chain([Part::HELLOS]).flat_map(|part| {
        [Omitted, Twice, WithoutHeader, WithRecordHeader, AfterNext]
            .map(|it| Change::Message(Some(part), it))
    });
    [WithoutHeader, WithRecordHeader]
        .map(|it| Change::Message(None, it))
        .into_iter()
        .chain(one)
        .collect()
}

fn hpke(profile: &Profile) -> Vec<Change> {
    use Hpke::*;
    let steps = [
        OtherRolesContext,
        EmptyContext,
        ContextInInfo,
        NoSuiteId,
        SecretArgumentsSwapped,
        EndsAtStep(2),
        EndsAtStep(3),
        NoOutputLength,
        ContextParts(&[1, 2]),
        ContextParts(&[0, 2]),
        ContextParts(&[0, 1]),
        ContextParts(&[2]),
        ContextParts(&[0, 2, 1]),
        ContextParts(&[1, 2, 0]),
        Mode(1),
        Mode(2),
        Mode(3),
        Text("HPKE-v1", ""),
        Text("HPKE-v1", "HPKE-07"),
        Text("HPKE-v1HPKE", "HPKE-v1KEM"),
        Text("HPKE-v1HPKE", "HPKE-v1"),
        Text("exp", "key"),
        Text("exp", "sec"),
        Text("sec", "exp"),
    ];
    let known = KEMS.iter().flat_map(|(kem, _)| {
        [
            hpke_kem_id(kem),
            scheme_of(profile, kem),
            hpke_kem_id(kem).swap_bytes(),
        ]
    });
    let ids = known
        .chain(0..=LAST_SMALL_KEM_ID)
        .chain([u16::MAX])
        .map(|id| Id(0, id));
    let other_ids = [1, 2].map(|at| [0, 1, 2, 3, 0x100, u16::MAX].map(|id| Id(at, id)));
    steps
        .into_iter()
        .chain(ids)
        .chain(other_ids.concat())
        .map(Change::Hpke)
        .collect()
}

fn records() -> Vec<Change> {
    use Label::{Iv, Key};
    use Record::*;
    let changes = [
        SequenceContinues,
        KeepsKey(true),
        KeepsKey(false),
        SequenceFromOne,
        SequenceStuck,
        SequenceLittleEndian,
        SequenceAtFront,
        SequenceAdded,
        NoIv,
        Labels(Iv, Key),
        Labels(Key, Key),
        Labels(Iv, Iv),
        ExpandedLong,
        NoAssociatedData,
        Header(23, 3, 16),
        Header(23, 3, 17),
        Header(23, 3, 1),
        Header(22, 3, 0),
        Header(23, 1, 0),
        Header(23, 4, 0),
        SequenceInAssociatedData,
        TagFirst,
    ];
    let ciphers = SUITES.map(|(suite, _)| Cipher(suite));
    changes
        .into_iter()
        .chain(
            [None, Some(Key), Some(Iv)]
                .into_iter()
                .flat_map(|it| [HashedContext(it), NotExpanded(it)]),
        )
        .chain(ciphers)
        .map(Change::Record)
        .collect()
}
