//! Running a case: the two parties take turns, and each keeps a log.

use kemtls_oracle::Profile;

use crate::difftest::case::{Call, Case, Delivery, TURNS};
use crate::difftest::mutate::Edit;
use crate::difftest::protocol::{Hex, Reply, Request, Subject};
use crate::difftest::specification::Specification;
use crate::role::Role;
use crate::tls::record_length;

pub struct Step {
    pub turn: usize,
    pub request: Request,
    pub reply: Reply,
}

/// Why an implementation did not get to the end of a case.
pub enum Interruption {
    Unsupported(String),
    Broken(String),
}

pub fn ask(subject: &mut dyn Subject, request: &Request) -> Result<Reply, Interruption> {
    let mut reply = subject.ask(request).map_err(Interruption::Broken)?;
    reply
        .unsupported
        .take()
        .map_or(Ok(reply), |reason| Err(Interruption::Unsupported(reason)))
}

enum Player<'a> {
    Specification(Box<Specification>),
    /// With what it has sent in this turn.
    Subject(&'a mut dyn Subject, Vec<u8>),
}

struct Party<'a> {
    player: Player<'a>,
    log: Vec<Step>,
}

impl<'a> Party<'a> {
    fn start(
        profile: &Profile,
        case: &Case,
        role: Role,
        subject: Option<&'a mut dyn Subject>,
    ) -> Result<Self, Interruption> {
        let mut setup = case.setup(profile, role);
        let player = match subject {
            None => Player::Specification(Box::new(Specification::new(profile, case, &setup))),
            Some(subject) => {
                setup.randomness = None;
                Player::Subject(subject, Vec::new())
            }
        };
        let mut party = Self {
            player,
            log: Vec::new(),
        };
        party.ask(0, Request::Start(Box::new(setup)))?;
        Ok(party)
    }

    fn ask(&mut self, turn: usize, request: Request) -> Result<(), Interruption> {
        let reply = match &mut self.player {
            Player::Specification(specification) => specification.answer(&request),
            Player::Subject(subject, sent) => {
                ask(*subject, &request).inspect(|reply| sent.extend_from_slice(&reply.wire))?
            }
        };
        self.log.push(Step {
            turn,
            request,
            reply,
        });
        Ok(())
    }

    fn take_flight(&mut self, profile: &Profile, edits: &[&Edit]) -> Vec<u8> {
        match &mut self.player {
            Player::Specification(specification) => specification.take_flight(profile, edits),
            Player::Subject(_, sent) => std::mem::take(sent),
        }
    }
}

pub struct Logs {
    /// The client's and the server's.
    steps: [Vec<Step>; 2],
    /// The kinds of the edits that changed something.
    pub applied: Vec<&'static str>,
}

impl Logs {
    /// The specification plays both roles.
    pub fn of_specification(profile: &Profile, case: &Case) -> Self {
        converse(profile, case, [None, None])
            .unwrap_or_else(|_| unreachable!("only a subject interrupts"))
    }

    /// `subject` plays `role` with randomness of its own, against the specification.
    pub fn of_match(
        profile: &Profile,
        case: &Case,
        role: Role,
        subject: &mut dyn Subject,
    ) -> Result<Self, Interruption> {
        let mut subjects = [None, None];
        subjects[role as usize] = Some(subject);
        converse(profile, case, subjects)
    }

    pub fn of(&self, role: Role) -> &[Step] {
        &self.steps[role as usize]
    }

    pub fn replies(&self, role: Role) -> impl DoubleEndedIterator<Item = &Reply> {
        self.of(role).iter().map(|step| &step.reply)
    }

    /// The last value that `role` reported under this name.
    pub fn secret(&self, role: Role, name: &str) -> Option<&Hex> {
        self.replies(role)
            .rev()
            .find_map(|reply| reply.secrets.get(name))
    }
}

fn converse(
    profile: &Profile,
    case: &Case,
    [client, server]: [Option<&mut dyn Subject>; 2],
) -> Result<Logs, Interruption> {
    let mut parties = [
        Party::start(profile, case, Role::Client, client)?,
        Party::start(profile, case, Role::Server, server)?,
    ];
    let mut flight = Vec::new();
    for turn in 0..TURNS {
        let party = &mut parties[Role::of_turn(turn) as usize];
        for read in reads(case.delivery, &flight) {
            party.ask(
                turn,
                Request::Receive {
                    bytes: Hex::of(read),
                },
            )?;
        }
        for action in case.actions.iter().filter(|action| action.turn == turn) {
            party.ask(turn, request(action.call))?;
        }
        let edits: Vec<&Edit> = case
            .edits
            .iter()
            .filter(|edit| edit.acts_in(turn))
            .collect();
        flight = party.take_flight(profile, &edits);
    }
    let applied = parties.iter().flat_map(|party| match &party.player {
        Player::Specification(specification) => specification.applied.clone(),
        Player::Subject(..) => Vec::new(),
    });
    Ok(Logs {
        applied: applied.collect(),
        steps: parties.map(|party| party.log),
    })
}

fn request(call: Call) -> Request {
    match call {
        Call::Write(length) => Request::Write {
            bytes: Hex((0..length).map(|at| at as u8).collect::<Vec<_>>().into()),
        },
        Call::KeyUpdate { request_update } => Request::KeyUpdate { request_update },
        Call::Export(length) => Request::Export {
            label: Hex::of(b"EXPORTER-difftest"),
            context: Hex::of(b"context"),
            length,
        },
        Call::Close => Request::Close,
    }
}

/// A whole flight is one read even if it is empty, so that two runs of a case stay in step.
fn reads(delivery: Delivery, flight: &[u8]) -> Vec<&[u8]> {
    match delivery {
        Delivery::Whole => vec![flight],
        Delivery::ByRecord => records(flight),
        Delivery::Trickle(size) => {
            let size = usize::from(size).max(1);
            let (start, rest) = flight.split_at(flight.len().min(12 * size));
            start
                .chunks(size)
                .chain([rest])
                .filter(|read| !read.is_empty())
                .collect()
        }
    }
}

/// The last may be incomplete.
pub fn records(mut wire: &[u8]) -> Vec<&[u8]> {
    let mut records = Vec::new();
    while !wire.is_empty() {
        let length = record_length(wire).unwrap_or(usize::MAX);
        let (record, rest) = wire.split_at(wire.len().min(length));
        records.push(record);
        wire = rest;
    }
    records
}
