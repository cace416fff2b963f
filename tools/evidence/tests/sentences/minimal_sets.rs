//! Holds each set of `compromise.toml` against the charts of the attacks that it cites.

use kemtls_evidence::chart::Role::{Client, Server};
use kemtls_evidence::chart::{Chart, Role};
use kemtls_evidence::{Reveal, compromise};

use crate::drawn::Drawn;
use crate::{checkout, statuses};

/// The session that a row is about. To authenticate a party is its peer's concern.
fn victim(row: &str) -> Role {
    match row.trim_start_matches("un").trim_start_matches("finished ") {
        "server authentication" => Client,
        "client authentication" => Server,
        other if other.starts_with("client") => Client,
        _ => Server,
    }
}

fn revealed(drawn: &Drawn, victim: Role) -> Vec<Reveal> {
    let settled = drawn.finish(victim).or(drawn.acceptance(victim));
    let long_term =
        |(row, owner): (usize, &str)| match (drawn.plays(owner, Server), Some(row) < settled) {
            (true, true) => Reveal::ServerKeyBefore,
            (true, false) => Reveal::ServerKey,
            (false, true) => Reveal::ClientKeyBefore,
            (false, false) => Reveal::ClientKey,
        };
    let mut keys: Vec<_> = drawn
        .long_term_reveals()
        .into_iter()
        .map(long_term)
        .collect();
    keys.sort_by_key(|key| *key as u8);
    keys.extend(drawn.reveals_ephemeral_only().then_some(Reveal::Ephemeral));
    keys
}

#[test]
fn each_attack_reveals_just_its_set_at_that_time_and_learns_the_keys_of_its_row() {
    let (all, mut failures) = (statuses("*"), Vec::new());
    for variant in ["kemtls", "kemtls-mutual", "pdk", "pdk-mutual"] {
        for row in compromise(&checkout(), variant).unwrap().0 {
            let victim = victim(&row.name);
            let listed = row.name.rsplit_once(": ").map_or("", |(_, keys)| keys);
            let keys = listed
                .split_terminator(", ")
                .filter(|it| *it != "every key");
            let keys: Vec<_> = keys.collect();
            for (set, id) in row
                .sets
                .iter()
                .flat_map(|set| set.attacks.iter().map(move |id| (set, id)))
            {
                let status = all.iter().find(|it| it.id == *id).unwrap();
                let (result, chart) = Chart::of_claim(status).remove(0);
                let drawn = Drawn::new(chart, result);
                let found = revealed(&drawn, victim);
                if found != set.keys || drawn.stage_reveals() > 0 || !drawn.learns(victim, &keys) {
                    failures.push(format!("{variant}, {}: {id} reveals {found:?}", row.name));
                }
            }
        }
    }
    assert_eq!(failures, Vec::<String>::new());
}
