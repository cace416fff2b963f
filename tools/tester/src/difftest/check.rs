//! The three ways to hold an implementation to the specification.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::difftest::case::{Case, Delivery};
use crate::difftest::compare::{Comparer, Difference, Verdict};
use crate::difftest::conversation::{Interruption, Logs, Step, ask};
use crate::difftest::protocol::{Exchanged, Greeting, Hex, Reply, Request, Schedule, Subject};
use crate::role::Role;
use kemtls_oracle::fields::message_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// With the specification's randomness and input, every output is the specification's.
    SameRandomness(Role),
    /// With randomness of its own, it behaves against the specification as that does itself.
    AgainstSpecification(Role),
    /// From the KEM secrets and the messages, it derives the specification's secrets.
    KeySchedule,
}

pub enum Outcome {
    Agreed,
    /// The case has nothing for this check, such as a completed handshake.
    NotApplicable,
    Unsupported(String),
    Disagreed(Finding),
}

pub struct Finding {
    /// When it happened, in words.
    pub during: String,
    pub difference: Difference,
}

/// The field of a finding when the implementation gave no usable answer.
pub const BROKEN: &str = "adapter";

enum Stop {
    Interrupted(Interruption),
    Found(Finding),
    NotApplicable,
}

impl From<Interruption> for Stop {
    fn from(interruption: Interruption) -> Self {
        Self::Interrupted(interruption)
    }
}

impl Check {
    /// The checks for case number `index`. With fixed randomness the first kind implies the
    /// second, which therefore runs only now and then.
    pub fn planned(greeting: &Greeting, case: &Case, index: u64) -> Vec<Self> {
        let mut checks = Vec::new();
        for &role in &greeting.roles {
            if greeting.fixed_randomness && case.is_faithful(role) {
                checks.push(Self::SameRandomness(role));
            }
            if !greeting.fixed_randomness || index % 64 == role as u64 {
                checks.push(Self::AgainstSpecification(role));
            }
        }
        checks.extend(greeting.key_schedule.then_some(Self::KeySchedule));
        checks
    }

    /// Whether the implementation has said that it can take this check of `case`.
    pub fn is_within(self, greeting: &Greeting, case: &Case) -> bool {
        greeting.capabilities.as_ref().is_none_or(|it| match self {
            Self::SameRandomness(role) | Self::AgainstSpecification(role) => it.admit(case, role),
            Self::KeySchedule => Role::BOTH.iter().any(|role| it.admit(case, *role)),
        })
    }

    pub fn name(self) -> String {
        match self {
            Self::SameRandomness(role) => format!("{} with the same randomness", role.name()),
            Self::AgainstSpecification(role) => {
                format!("{} against the specification", role.name())
            }
            Self::KeySchedule => "key schedule".into(),
        }
    }

    /// `logs` are the specification's for `case`.
    pub fn run(
        self,
        comparer: &mut Comparer,
        subject: &mut dyn Subject,
        case: &Case,
        logs: &Logs,
    ) -> Outcome {
        let result = match self {
            Self::SameRandomness(role) if case.is_faithful(role) => {
                same_randomness(comparer, subject, logs.of(role))
            }
            Self::SameRandomness(_) => Err(Stop::NotApplicable),
            Self::AgainstSpecification(role) => confirmed_match(comparer, subject, case, role),
            Self::KeySchedule => key_schedule(comparer, subject, case, logs),
        };
        match result {
            Ok(()) => Outcome::Agreed,
            Err(Stop::NotApplicable) => Outcome::NotApplicable,
            Err(Stop::Found(finding)) => Outcome::Disagreed(finding),
            Err(Stop::Interrupted(Interruption::Unsupported(reason))) => {
                Outcome::Unsupported(reason)
            }
            Err(Stop::Interrupted(Interruption::Broken(reason))) => Outcome::Disagreed(Finding {
                during: "the case".into(),
                difference: Difference::new(BROKEN, "an answer", reason),
            }),
        }
    }
}

fn at(step: &Step, verdict: Verdict) -> Result<(), Stop> {
    verdict.map_err(|difference| {
        let doing = match &step.request {
            Request::Receive { bytes } => format!("receiving {} bytes", bytes.len()),
            Request::Write { bytes } => format!("writing {} bytes", bytes.len()),
            Request::KeyUpdate { .. } => "updating its key".into(),
            Request::Export { .. } => "exporting".into(),
            Request::Close => "closing".into(),
            Request::Start(_) | Request::Hello { .. } | Request::KeySchedule(_) => {
                "starting".into()
            }
        };
        Stop::Found(Finding {
            during: format!("turn {}, {doing}", step.turn),
            difference,
        })
    })
}

fn same_randomness(
    comparer: &mut Comparer,
    subject: &mut dyn Subject,
    log: &[Step],
) -> Result<(), Stop> {
    // The two may derive a secret in different steps. It is compared once both have it.
    let (mut expected_secrets, mut unmatched) = (BTreeMap::<&str, &Hex>::new(), BTreeMap::new());
    for step in log {
        let (expected, mut found) = (&step.reply, ask(subject, &step.request)?);
        expected_secrets.extend(
            expected
                .secrets
                .iter()
                .map(|(name, value)| (name.as_str(), value)),
        );
        unmatched.append(&mut found.secrets);
        let mut compare = || {
            comparer.progress(expected, &found)?;
            comparer.messages(expected, &found, false)?;
            comparer.secrets(|name| expected_secrets.get(name).copied(), &unmatched)?;
            comparer.messages(expected, &found, true)?;
            comparer.wire(expected, &found)?;
            comparer.bytes(
                "exported",
                expected.exported.as_ref(),
                found.exported.as_ref(),
            )?;
            comparer.results(expected, &found)
        };
        at(step, compare())?;
        unmatched.retain(|name, _| !expected_secrets.contains_key(name.as_str()));
    }
    Ok(())
}

/// How a mutation ends can depend on the bytes that it hits, so it must disagree twice.
fn confirmed_match(
    comparer: &mut Comparer,
    subject: &mut dyn Subject,
    case: &Case,
    role: Role,
) -> Result<(), Stop> {
    let mut case = Case {
        delivery: Delivery::Whole,
        ..case.sparing(role)
    };
    match play_match(comparer, subject, &case, role) {
        Err(Stop::Found(_)) if case.is_tampered() => {
            case.randomness = !case.randomness;
            play_match(comparer, subject, &case, role)
        }
        result => result,
    }
}

fn play_match(
    comparer: &mut Comparer,
    subject: &mut dyn Subject,
    case: &Case,
    role: Role,
) -> Result<(), Stop> {
    let twin = Logs::of_specification(comparer.profile, case);
    let live = Logs::of_match(comparer.profile, case, role, subject)?;
    let peer = role.peer();

    // Its secrets are its peer's, wherever the specification's were.
    let shared = |name: &str| {
        twin.secret(role, name)
            .is_some_and(|value| Some(value) == twin.secret(peer, name))
    };
    let secrets = live
        .replies(role)
        .flat_map(|reply| reply.secrets.clone())
        .collect();
    let verdict = comparer.secrets(
        |name| live.secret(peer, name).filter(|_| shared(name)),
        &secrets,
    );
    verdict.map_err(|difference| {
        Stop::Found(Finding {
            during: "the handshake".into(),
            difference,
        })
    })?;

    let mut steps: Vec<_> = Role::BOTH
        .iter()
        .flat_map(|&side| {
            twin.of(side)
                .iter()
                .zip(live.replies(side))
                .map(move |pair| (side, pair))
        })
        .collect();
    steps.sort_by_key(|(_, (step, _))| step.turn);
    for (side, (step, found)) in steps {
        let verdict = if side == role {
            comparer.behaviour(&step.reply, found)
        } else {
            comparer.peer(&step.reply, found)
        };
        at(step, verdict)?;
    }

    // Equal exports show that the keys agree, even if no secret is reported.
    for (step, found) in twin.of(role).iter().zip(live.replies(role)) {
        let same_export =
            |reply: &Reply| reply.exported.is_some() && reply.exported == step.reply.exported;
        if let Some((_, peers)) = twin
            .replies(peer)
            .zip(live.replies(peer))
            .find(|(reply, _)| same_export(reply))
        {
            at(
                step,
                comparer.bytes("exported", peers.exported.as_ref(), found.exported.as_ref()),
            )?;
        }
    }
    Ok(())
}

fn key_schedule(
    comparer: &mut Comparer,
    subject: &mut dyn Subject,
    case: &Case,
    logs: &Logs,
) -> Result<(), Stop> {
    let honest;
    let logs = if case.is_tampered() {
        honest = Logs::of_specification(
            comparer.profile,
            &Case {
                edits: Vec::new(),
                forgery: None,
                ..case.clone()
            },
        );
        &honest
    } else {
        logs
    };
    let session = logs
        .replies(Role::Server)
        .find_map(|reply| reply.session.as_ref())
        .ok_or(Stop::NotApplicable)?;
    let secret = |name: &str| logs.secret(Role::Server, name);
    let kem_secrets = ["SSe", "SSs", "SSc"]
        .into_iter()
        .filter_map(|name| Some((name.into(), secret(name)?.clone())));
    let schedule = Schedule {
        profile: comparer.profile.into(),
        suite: session.suite,
        pdk: session.variant.starts_with("pdk"),
        kem_secrets: kem_secrets.collect(),
        messages: transcript(comparer, logs, session.variant == "pdk-mutual"),
    };
    let mut found = ask(subject, &Request::KeySchedule(Box::new(schedule)))?.secrets;
    found.retain(|name, _| !name.starts_with("SS"));
    let verdict = comparer.secrets(secret, &found).and_then(|()| {
        let compared = found.keys().any(|name| secret(name).is_some());
        if compared {
            Ok(())
        } else {
            Err(Difference::new("secrets", "a derived secret", "none"))
        }
    });
    verdict.map_err(|difference| {
        Stop::Found(Finding {
            during: "the derivation".into(),
            difference,
        })
    })
}

/// The messages of an honest handshake, but for a declined early Certificate.
fn transcript(comparer: &Comparer, logs: &Logs, early_certificate: bool) -> Vec<Exchanged> {
    let mut steps: Vec<_> = Role::BOTH
        .iter()
        .flat_map(|&from| logs.of(from).iter().map(move |step| (from, step)))
        .collect();
    steps.sort_by_key(|(_, step)| step.turn);
    let mut messages = Vec::new();
    for (from, step) in steps {
        for bytes in step.reply.messages.iter().flatten() {
            let name = message_name(comparer.profile, bytes);
            let declined = name == "Certificate" && step.turn == 0 && !early_certificate;
            if name != "KeyUpdate" && !declined {
                messages.push(Exchanged {
                    from,
                    name: name.into(),
                    bytes: bytes.clone(),
                });
            }
        }
    }
    messages
}
