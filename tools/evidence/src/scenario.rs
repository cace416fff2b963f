//! Whether a model has every run that a claim speaks of, or was cut down to find an attack.

use std::collections::BTreeSet;

use crate::files::regex;

/// What a model can do any number of times and at any moment: Tamarin's rules, or ProVerif's events
/// with their arguments.
#[derive(Debug, Default)]
pub struct Scenario(pub BTreeSet<String>);

impl Scenario {
    /// Reads the process as ProVerif prints it, with macros expanded and each block indented.
    pub fn of_proverif(output: &str) -> Self {
        let lines = output
            .lines()
            .skip_while(|line| !line.contains("rocess 0 "));
        let mut events = BTreeSet::new();
        // The indentation of the outermost replication, and of any phase, that a line is under.
        let (mut replicated, mut phased) = (None, None);
        for line in lines.skip(1).take_while(|line| !line.is_empty()) {
            let depth = line.len() - line.trim_start().len();
            replicated = replicated.filter(|&start| depth >= start);
            phased = phased.filter(|&start| depth >= start);
            let action = line.split_once('}').map_or("", |(_, action)| action);
            if action.starts_with('!') {
                replicated.get_or_insert(depth);
            } else if action.starts_with("phase ") || action.starts_with("sync ") {
                phased.get_or_insert(depth);
            } else if let (Some(event), Some(_), None) =
                (action.strip_prefix("event "), replicated, phased)
            {
                events.insert(event.to_owned());
            }
        }
        Self(events)
    }

    /// What an unbounded scenario would have, and this one lacks.
    pub fn lacks(&self, powers: &[String]) -> Option<String> {
        let has = |start: &str| self.0.iter().any(|action| action.starts_with(start));
        let role = |letter: char| {
            let mut steps = self.0.iter().filter(|it| regex!(r"^[CS]\d").is_match(it));
            steps.any(|step| step.starts_with(letter))
        };
        if !role('C') {
            Some("it bounds the clients' sessions".into())
        } else if !role('S') {
            Some("it bounds the servers' sessions".into())
        } else {
            let power = powers.iter().find(|power| !has(power))?;
            Some(format!("its attacker cannot use `{power}` at will"))
        }
    }
}
