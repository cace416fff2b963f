//! Questions to a chart. A witness's record may have only the names of its steps. Its chart then does
//! not say whose key is revealed or what the attacker learns, and passes the questions about those.

use kemtls_evidence::chart::{Chart, Event, Fate, Role, Row};
use kemtls_evidence::{Message, Outcome};

pub struct Drawn {
    pub chart: Chart,
    pub is_detailed: bool,
    /// Its flights are called after steps, so it has no message's name either.
    is_nameless: bool,
}

impl Drawn {
    pub fn new(chart: Chart, result: &Outcome) -> Self {
        let is_detailed = result.trace.as_ref().unwrap().has_messages();
        let is_nameless = !is_detailed && result.prover == kemtls_evidence::Prover::ProVerif;
        Self {
            chart,
            is_detailed,
            is_nameless,
        }
    }

    pub fn sessions(&self, role: Role) -> usize {
        self.chart
            .lanes
            .iter()
            .filter(|lane| lane.role == role)
            .count()
    }

    /// Each note's row, with the role whose note it is.
    pub fn notes(&self) -> impl Iterator<Item = (usize, Role, &Event)> {
        self.chart
            .rows
            .iter()
            .enumerate()
            .filter_map(|(index, row)| match row {
                Row::Note { lane, event, .. } => Some((index, self.chart.lanes[*lane].role, event)),
                Row::Arrow { .. } => None,
            })
    }

    pub fn count(&self, is_it: impl Fn(&Event) -> bool) -> usize {
        self.notes().filter(|(_, _, event)| is_it(event)).count()
    }

    /// The rows on which a message goes from or to a role, and its caption contains `what`.
    fn arrows(&self, what: &str, is_it: impl Fn(Role, Role, Fate) -> bool) -> Vec<usize> {
        let role = |lane: &usize| self.chart.lanes[*lane].role;
        let fits =
            |it: &Message| format!("[{}] {} ({})", it.key, it.name, it.detail).contains(what);
        let has = |row: &Row| {
            matches!(row, Row::Arrow { from, to, fate, messages }
            if is_it(role(from), role(to), *fate) && (self.is_nameless || messages.iter().any(fits)))
        };
        (0..self.chart.rows.len())
            .filter(|&row| has(&self.chart.rows[row]))
            .collect()
    }

    pub fn sent(&self, role: Role, what: &str) -> Vec<usize> {
        self.arrows(what, |from, _, _| from == role)
    }

    pub fn sends(&self, role: Role, what: &str) -> bool {
        !self.sent(role, what).is_empty()
    }

    pub fn gets(&self, role: Role, what: &str, fates: &[Fate]) -> bool {
        !self
            .arrows(what, |_, to, fate| to == role && fates.contains(&fate))
            .is_empty()
    }

    /// The attacker wrote it, in whole or in part.
    pub fn gets_made(&self, role: Role, what: &str) -> bool {
        self.gets(
            role,
            what,
            &[Fate::Forged, Fate::Altered, Fate::ForgedOrAltered],
        )
    }

    pub fn finish(&self, role: Role) -> Option<usize> {
        let mut notes = self.notes();
        notes
            .find(|it| it.1 == role && matches!(it.2, Event::Finishes(_)))
            .map(|it| it.0)
    }

    pub fn finishes(&self, role: Role) -> bool {
        self.finish(role).is_some()
    }

    /// The row by which a role has accepted the key that the claim is about.
    pub fn acceptance(&self, role: Role) -> Option<usize> {
        let noted = self
            .notes()
            .find(|it| it.1 == role && matches!(it.2, Event::Accepts(_)));
        let last_read = || self.arrows("", |_, to, _| to == role).pop();
        noted
            .map(|it| it.0)
            .or_else(|| last_read().filter(|_| !self.is_detailed))
    }

    pub fn long_term_reveals(&self) -> Vec<(usize, &str)> {
        let owners = self.notes().filter_map(|(row, _, event)| match event {
            Event::RevealsLongTermKey(owner) => Some((row, owner.as_str())),
            _ => None,
        });
        owners.collect()
    }

    /// Whether the name is that of a session in this role, or one that the other role names.
    pub fn plays(&self, name: &str, role: Role) -> bool {
        let mut lanes = self
            .chart
            .lanes
            .iter()
            .filter(|lane| lane.role != Role::Attacker);
        !self.is_detailed
            || lanes.any(|lane| {
                *if lane.role == role {
                    &lane.name
                } else {
                    &lane.peer
                } == name
            })
    }

    /// The long-term keys of these roles are revealed, and no others.
    pub fn reveals_keys_of(&self, roles: &[Role]) -> bool {
        let reveals = self.long_term_reveals();
        let is_revealed = |role: &Role| reveals.iter().any(|(_, owner)| self.plays(owner, *role));
        roles.iter().all(is_revealed) && reveals.len() <= roles.len()
    }

    pub fn reveals_only_after(&self, row: Option<usize>) -> bool {
        let first = self.long_term_reveals().first().map(|reveal| reveal.0);
        row.is_some() && row < first
    }

    pub fn stage_reveals(&self) -> usize {
        self.count(|it| matches!(it, Event::RevealsStageKey(_)))
    }

    pub fn reveals_stage_key(&self, label: &str) -> bool {
        let is_it = |it: &Event| matches!(it, Event::RevealsStageKey(key) if key == label || !self.is_detailed);
        self.stage_reveals() == 1 && self.count(is_it) == 1
    }

    pub fn short_term_reveals(&self) -> usize {
        self.stage_reveals() + self.count(|it| *it == Event::RevealsEphemeralSecret)
    }

    pub fn reveals_ephemeral_only(&self) -> bool {
        (self.short_term_reveals(), self.stage_reveals()) == (1, 0)
    }

    pub fn first_reveal(&self) -> Option<usize> {
        let is_reveal = |event: &Event| {
            matches!(
                event,
                Event::RevealsLongTermKey(_)
                    | Event::RevealsEphemeralSecret
                    | Event::RevealsStageKey(_)
            )
        };
        self.notes().find(|it| is_reveal(it.2)).map(|it| it.0)
    }

    pub fn reveals_nothing(&self) -> bool {
        self.long_term_reveals().is_empty() && self.short_term_reveals() == 0
    }

    pub fn learns(&self, role: Role, secrets: &[&str]) -> bool {
        let learnt = |name: &&str| {
            let is_it = |(secret, holders): &(String, Vec<usize>)| {
                secret == name
                    && holders
                        .iter()
                        .any(|&lane| self.chart.lanes[lane].role == role)
            };
            self.count(|event| matches!(event, Event::Learns(all) if all.iter().any(is_it))) > 0
        };
        !self.is_detailed || secrets.iter().all(learnt)
    }

    /// Whether a note of this role has these words.
    pub fn says(&self, role: Role, words: &str) -> bool {
        let has = |row: &Row| {
            matches!(row, Row::Note { lane, text, .. }
            if self.chart.lanes[*lane].role == role && text.contains(words))
        };
        !self.is_detailed || self.chart.rows.iter().any(has)
    }

    /// Both sides finish, and the attacker has written neither Finished.
    pub fn agrees(&self) -> bool {
        let untouched =
            |role| !self.gets(role, "Finished", &[Fate::Forged, Fate::Altered]) || self.is_nameless;
        [Role::Client, Role::Server]
            .into_iter()
            .all(|role| self.finishes(role) && untouched(role))
    }
}
