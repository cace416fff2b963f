//! Drawing a case. The odds favour handshakes that get far, and reach every branch.

use kemtls_oracle::names::{GROUPS, SUITES};

use super::{
    Action, Algorithms, Call, Case, Chain, ClientPlan, Credential, Delivery, KemName, ServerPlan,
    TURNS,
};
use crate::difftest::dice::{Dice, expand};
use crate::difftest::mutate::{Edit, Forgery};
use crate::difftest::protocol::ClientAuth;

impl Case {
    /// Case number `index` of a run. It does not depend on the cases before it.
    pub fn numbered(seed: u64, index: u64) -> Self {
        Self::from_bytes(&expand(&format!("case {index}"), seed, 256))
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let dice = &mut Dice(bytes);
        let mut server = server(dice);
        let client = client(dice, &server);
        // A server takes any share that it can, so a retry needs a group that it lacks.
        if dice.one_in(5) && server.algorithms.groups.len() > 1 {
            server
                .algorithms
                .groups
                .retain(|&group| group != client.algorithms.groups[0]);
        }
        let mut case = Self {
            randomness: dice.word().into(),
            delivery: match dice.below(4) {
                0 => Delivery::Whole,
                1 => Delivery::Trickle(dice.pick(&[1, 3, 200])),
                _ => Delivery::ByRecord,
            },
            actions: actions(dice, &client),
            edits: Vec::new(),
            forgery: None,
            client,
            server,
        };
        match dice.below(8) {
            0 | 1 => {}
            2 => case.forgery = Some(Forgery::draw(dice)),
            _ => {
                case.edits = (0..dice.pick(&[1, 1, 1, 1, 2, 3]))
                    .map(|_| Edit::draw(dice))
                    .collect()
            }
        }
        case
    }
}

fn algorithms(dice: &mut Dice) -> Algorithms {
    let protocols: [&[&str]; 8] = [
        &[],
        &[],
        &[],
        &[],
        &["h2"],
        &["h2", "echo"],
        &["echo", "h2"],
        &["echo", "imap"],
    ];
    Algorithms {
        suites: dice.preferences(&SUITES.map(|(suite, _)| suite)),
        groups: dice.preferences(&GROUPS.map(|(group, _)| group)),
        kems: dice.preferences(&KemName::ALL),
        ca_schemes: if dice.one_in(2) {
            vec![0x0905, 0x0807]
        } else {
            Vec::new()
        },
        protocols: dice
            .pick(&protocols)
            .iter()
            .map(|&name| name.into())
            .collect(),
    }
}

fn credential(dice: &mut Dice, flawed_one_in: usize) -> Credential {
    use Chain::*;
    let chain = if dice.one_in(flawed_one_in) {
        dice.pick(&[Expired, Untrusted, InvalidKey, Impostor, OtherName, TooLong])
    } else if dice.one_in(64) {
        Longest
    } else {
        dice.pick(&[Leaf, Leaf, WithIntermediate])
    };
    Credential {
        kem: dice.pick(&KemName::ALL),
        chain,
    }
}

fn server(dice: &mut Dice) -> ServerPlan {
    let other = |dice: &mut Dice| Credential {
        kem: dice.pick(&KemName::ALL),
        chain: dice.pick(&[Chain::OtherName, Chain::Leaf]),
    };
    ServerPlan {
        algorithms: algorithms(dice),
        credential: credential(dice, 16),
        more_credentials: (0..dice.pick(&[0, 0, 0, 1, 2]))
            .map(|_| other(dice))
            .collect(),
        client_auth: dice.pick(&[ClientAuth::Off, ClientAuth::Optional, ClientAuth::Required]),
        max_early_data: dice.pick(&[0, 16_384, 16_384, 100]),
        replayed: dice.one_in(8),
        send_cookie: dice.one_in(3),
    }
}

fn client(dice: &mut Dice, server: &ServerPlan) -> ClientPlan {
    let mut algorithms = algorithms(dice);
    let stored_key = match dice.below(16) {
        0..8 => None,
        8 => Some(Credential {
            kem: dice.pick(&KemName::ALL),
            chain: Chain::Untrusted,
        }),
        9 => server.more_credentials.last().copied(),
        _ => Some(server.credential).filter(|credential| credential.chain != Chain::InvalidKey),
    };
    if let Some(key) = stored_key.filter(|key| !algorithms.kems.contains(&key.kem)) {
        algorithms.kems.push(key.kem);
    }
    ClientPlan {
        algorithms,
        credential: (!dice.one_in(5)).then(|| credential(dice, 8)),
        stored_key,
        early_auth: !dice.one_in(5),
        early_data: dice.one_in(2),
        other_name: !server.more_credentials.is_empty() && dice.one_in(4),
        send_server_name: !dice.one_in(4),
        compatibility_mode: !dice.one_in(3),
    }
}

fn actions(dice: &mut Dice, client: &ClientPlan) -> Vec<Action> {
    let size = |dice: &mut Dice| {
        if dice.one_in(32) {
            dice.pick(&[16_384, 16_385, 40_000])
        } else {
            dice.pick(&[5, 0, 1, 100, 101])
        }
    };
    let mut actions = Vec::new();
    if client.early_data {
        actions.push(Action {
            turn: 0,
            call: Call::Write(size(dice)),
        });
        if dice.one_in(64) {
            // More than a server skips.
            actions.extend(
                [Action {
                    turn: 0,
                    call: Call::Write(u16::MAX),
                }; 3],
            );
        }
    }
    for _ in 0..dice.below(6) {
        let call = match dice.below(8) {
            0..4 => Call::Write(size(dice)),
            4 | 5 => Call::KeyUpdate {
                request_update: dice.one_in(2),
            },
            6 => Call::Export(dice.pick(&[32, 0, 1, 200, 8161])),
            _ if dice.one_in(2) => Call::Close,
            _ => Call::Write(1),
        };
        actions.push(Action {
            turn: dice.below(TURNS - 1),
            call,
        });
    }
    for turn in [TURNS - 4, TURNS - 3] {
        actions.extend([Call::Write(7), Call::Export(32)].map(|call| Action { turn, call }));
    }
    actions
}
