//! Who is in a trace: a lane for each session, and a readable name for each party.

use std::collections::BTreeMap;

use super::{Lane, Role};
use crate::files::regex;
use crate::{Step, Trace};

const HONEST: [&str; 6] = ["Alice", "Bob", "Carol", "Dave", "Erin", "Frank"];
const REGISTERED: [&str; 3] = ["Mallory", "Oscar", "Trudy"];

pub struct Cast<'a> {
    pub lanes: Vec<Lane>,
    pub attacker: usize,
    /// The session of each lane. The attacker's is empty.
    sessions: Vec<&'a str>,
    names: BTreeMap<String, String>,
}

impl<'a> Cast<'a> {
    /// Clients on the left, servers on the right, and the attacker between them.
    pub fn of(trace: &'a Trace) -> Self {
        let sessions_of = |initial: char| {
            let mut sessions = Vec::new();
            // ProVerif may start a session that never gets to a message.
            let speaks = |step: &&Step| !(step.sent.is_empty() && step.received.is_empty());
            for step in trace.steps.iter().filter(speaks) {
                let session = step.subject.as_str();
                if step.name.starts_with(initial)
                    && !session.is_empty()
                    && !sessions.contains(&session)
                {
                    sessions.push(session);
                }
            }
            sessions
        };
        let groups = [
            (Role::Client, "Client", sessions_of('C')),
            (Role::Attacker, "Attacker", vec![""]),
            (Role::Server, "Server", sessions_of('S')),
        ];
        let mut cast = Self {
            lanes: Vec::new(),
            attacker: groups[0].2.len(),
            sessions: groups.iter().flat_map(|group| group.2.clone()).collect(),
            names: names(trace),
        };
        for (role, title, sessions) in groups {
            for (index, session) in sessions.iter().enumerate() {
                let mut steps = trace.steps.iter().filter(|step| step.subject == *session);
                let name = match role {
                    Role::Attacker => trace
                        .steps
                        .iter()
                        .map(|step| &step.subject)
                        .find(|it| it.starts_with("registered(")),
                    _ => steps.find_map(own_name),
                };
                let mut steps = trace.steps.iter().filter(|step| step.subject == *session);
                let named = steps.find(|step| !step.peer.is_empty());
                cast.lanes.push(Lane {
                    role,
                    peer: named
                        .map(|step| cast.readable(&step.peer))
                        .unwrap_or_default(),
                    title: match sessions.len() {
                        1 => title.to_owned(),
                        _ => format!("{title} {}", index + 1),
                    },
                    name: name
                        .map(|name| cast.readable(name.trim_end_matches(" / empty")))
                        .unwrap_or_default(),
                });
            }
        }
        cast
    }

    pub fn lane_of(&self, session: &str) -> Option<usize> {
        let lane = self.sessions.iter().position(|other| *other == session);
        lane.filter(|&lane| lane != self.attacker)
    }

    /// A lane as a sentence calls it: `the client` or `server 2`.
    pub fn mention(&self, lane: usize) -> String {
        let title = self.lanes[lane].title.to_lowercase();
        if title.contains(' ') {
            title
        } else {
            format!("the {title}")
        }
    }

    /// The text with a name for each party's term.
    pub fn readable(&self, text: &str) -> String {
        let name = |term: &regex_lite::Captures| {
            let known = self.names.get(&term[0]);
            let known = known.or_else(|| self.names.get(&format!("honest({})", &term[0])));
            known.map_or(&term[0], String::as_str).to_owned()
        };
        regex!(r"(honest|registered)\([\w\[\]]+\)|\w+_id\b")
            .replace_all(text, name)
            .into_owned()
    }
}

/// A client's belief has its name only from SSc on, but its certificate has it sooner.
fn own_name(step: &Step) -> Option<&String> {
    let certificates = step.sent.iter().filter(|it| it.name == "Certificate");
    let mut names = certificates.map(|it| &it.detail).chain([&step.party]);
    names.find(|name| name.starts_with("honest("))
}

/// A party keeps the name that its scenario gives it. One that the attacker made up gets a free one.
fn names(trace: &Trace) -> BTreeMap<String, String> {
    let mut terms = Vec::new();
    for step in &trace.steps {
        let is_server = step.name.starts_with('S');
        let is_client = step.name.starts_with('C');
        let details = step
            .sent
            .iter()
            .chain(&step.received)
            .map(|it| (&it.detail, false));
        let texts = [
            (&step.party, is_server),
            (&step.peer, is_client),
            (&step.subject, false),
        ];
        for (text, serves) in texts.into_iter().chain(details) {
            let found = regex!(r"(honest|registered)\([\w\[\]]+\)").find_iter(text);
            terms.extend(found.map(|term| (term.as_str(), serves)));
        }
    }
    let given = |term: &str| {
        HONEST
            .into_iter()
            .find(|name| term == format!("honest({}_id)", name.to_lowercase()))
    };
    terms.sort_by_key(|(term, serves)| (given(term).is_none(), !serves));
    let mut names = BTreeMap::<String, String>::new();
    for (term, serves) in terms {
        let candidates = match term.starts_with("registered") {
            true => &REGISTERED[..],
            false => &HONEST[usize::from(serves)..],
        };
        let mut free = candidates
            .iter()
            .copied()
            .filter(|name| names.values().all(|it| it != name));
        let name = given(term)
            .or_else(|| free.next())
            .unwrap_or(term)
            .to_owned();
        names.entry(term.to_owned()).or_insert(name);
    }
    names
}
