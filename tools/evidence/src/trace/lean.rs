//! Reads what `extraction/Proofs/Traces/Film.lean` prints.

use super::terms::Piece;
use super::{Builder, Message, Trace};

const EARLY_DATA: &str = "0-RTT data";

/// Each film's theorem, variant and trace.
pub fn from_films(output: &str) -> Vec<(&str, &str, Trace)> {
    let mut films: Vec<(&str, &str, Builder)> = Vec::new();
    for line in output.lines() {
        match (&Vec::from_iter(line.split(' '))[..], films.last_mut()) {
            (["film", theorem, variant], _) => films.push((theorem, variant, Builder::default())),
            (_, Some((_, _, builder))) => {
                read(builder, &Vec::from_iter(line.split_terminator('\t')))
            }
            _ => {}
        }
    }
    let finish =
        |(theorem, variant, builder): (_, _, Builder)| (theorem, variant, builder.finish());
    films.into_iter().map(finish).collect()
}

fn read(builder: &mut Builder, line: &[&str]) {
    let last = builder.steps.len().checked_sub(1);
    match (line, last) {
        ([role @ ("client" | "server"), id, name, peer], _) => {
            let kind = if *role == "client" {
                "C_step"
            } else {
                "S_step"
            };
            let index = builder.push(kind, &format!("{role}{id}"), Vec::new());
            let step = &mut builder.steps[index];
            (step.party, step.peer) = (party(name), party(peer));
        }
        (["reads", number, key, name, details @ ..], Some(step)) => {
            let read = builder.traced(vec![piece(number, key, name, details)]);
            builder.steps[step].received.extend(read);
        }
        (["sends", number, key, name, details @ ..], Some(step)) => {
            builder.steps[step].sends = true;
            builder.send_messages(step, vec![piece(number, key, name, details)]);
        }
        (["accepts", label, number], Some(step)) => {
            builder.holds(step, label, &format!("{label}{number}"));
        }
        (["finishes"], Some(step)) => {
            builder.steps[step]
                .goals
                .insert("Finished".into(), String::new());
        }
        (["long-term key", name], _) => {
            builder.push("RevealLongTerm", &party(name), Vec::new());
        }
        (["ephemeral secret", "client", id], _) => {
            builder.push("RevealEphemeral", &format!("client{id}"), Vec::new());
        }
        (["ephemeral secret", ..], _) => {
            builder.push("Reveal_ephemeral_secret", "", Vec::new());
        }
        (["stage key"], _) => {
            builder.push("Reveal_stage_key", "", Vec::new());
        }
        (["learns", label, number], _) => builder.learns(&format!("{label}{number}")),
        (["learns 0-RTT data"], _) => {
            // The state machines never see data. It is the client's, from its first step on.
            if let Some(first) = builder.steps.iter().position(|it| it.name == "C_step") {
                builder.holds(first, EARLY_DATA, EARLY_DATA);
                builder.learns(EARLY_DATA);
            }
        }
        _ => {}
    }
}

/// The names of `Check.lean`, as ProVerif's model writes them.
fn party(number: &str) -> String {
    match number {
        "0" => "",
        "1" => "honest(alice_id)",
        "2" => "honest(bob_id)",
        "3" => "registered(mallory_id)",
        other => other,
    }
    .to_owned()
}

fn piece(number: &str, key: &str, name: &str, details: &[&str]) -> Piece {
    let details: Vec<_> = details.iter().map(|it| party(it)).collect();
    let key = key.strip_suffix(" traffic").unwrap_or_default().to_owned();
    Piece {
        message: Message {
            name: name.to_owned(),
            key: key.clone(),
            detail: details.join(", "),
            ..Message::default()
        },
        key,
        content: number.to_owned(),
        fresh: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_film_tells_a_relayed_message_from_a_forged_one() {
        let films = from_films(
            "film theorem pdk\n\
             client\t0\t0\t2\t\nsends\t0\t0\tClientHello\tstored_auth_key\t\n\
             server\t0\t2\t0\t\nreads\t0\t0\tClientHello\t\nreads\t1\tc hs traffic\tFinished\t\n\
             accepts\tc ap traffic\t1\t\nlong-term key\t2\t\nlearns\tc ap traffic\t1\t\n",
        );
        let [("theorem", "pdk", Trace { steps })] = &films[..] else {
            panic!("{films:?}");
        };
        let sources: Vec<_> = steps[1].received.iter().map(|it| it.from).collect();
        assert_eq!(sources, [Some((0, 0)), None]);
        assert_eq!(steps[2].subject, steps[1].party);
        assert_eq!(steps[3].secrets, steps[1].secrets);
    }
}
