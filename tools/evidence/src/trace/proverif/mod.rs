mod terms;

use std::collections::BTreeMap;

use super::terms::split;
use super::{Builder, Message, Origin, Step, Test, Trace};
use crate::files::regex;

/// What one process has done since its last step.
#[derive(Default)]
struct Process {
    inputs: Vec<Origin>,
    received: Vec<Message>,
    /// The last thing that the attacker told it, as opposed to a message.
    told: String,
    last_step: Option<usize>,
    /// A step that has begun: it is named when its event comes.
    begun: Option<usize>,
}

#[derive(Default)]
struct Reader<'a> {
    builder: Builder,
    /// What each `~M` so far stands for.
    names: BTreeMap<&'a str, &'a str>,
    /// The step that sent each `~M`.
    senders: BTreeMap<&'a str, usize>,
}

/// Reads the last trace in the output of one query.
pub fn from_proverif(search: &str) -> Trace {
    let trace = search
        .rsplit("set traceDisplay = long.")
        .next()
        .unwrap_or_default();
    let mut reader = Reader::default();
    let mut processes = BTreeMap::<&str, Process>::new();
    let mut lines = trace.lines().filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        if let Some(known) = line.strip_prefix("The attacker has the message ") {
            reader.learns(known);
        } else if line.starts_with("The attacker tests") {
            reader.compares(&lines.by_ref().take(3).collect::<Vec<_>>());
        } else if let Some((action, place)) = line.rsplit_once(" at {") {
            let place = place.trim_end_matches('.');
            // ProVerif runs one process until it blocks, so those without a copy do not get mixed up.
            let copy = place
                .split_once(" in copy ")
                .map_or("", |(_, copy)| copy.trim_end_matches(" (goal)"));
            let process = processes.entry(copy).or_default();
            // What follows somebody else's step is a new one, or it would be shown too early.
            let count = reader.builder.steps.len();
            process.begun = process.begun.filter(|step| step + 1 == count);
            if let Some(event) = action.strip_prefix("event ") {
                reader.event(process, event, place.ends_with("(goal)"));
            } else if action.starts_with("in(") {
                reader.input(process, action);
            } else if action.starts_with("out(") {
                reader.output(process, action);
            } else if action.starts_with("A process performs a test") {
                let point = place.split('}').next().unwrap_or_default();
                reader.branches(process, pattern_at(search, point));
            }
        }
    }
    reader.builder.finish()
}

/// What the process looks for at this numbered point of ProVerif's listing: the constructor of a
/// pattern, or the `own_` value that a condition chooses.
fn pattern_at(search: &str, point: &str) -> Test {
    let code = search.rsplit_once(&format!("{{{point}}}let "));
    let line = code.and_then(|(_, code)| code.lines().next());
    let found = line.and_then(|line| regex!(r"(?:^(\w+)\(|then own_(\w+) else)").captures(line));
    let name = found.and_then(|found| found.get(1).or(found.get(2)));
    name.map_or(Test::Other, |name| Test::Matches(name.as_str().to_owned()))
}

impl<'a> Reader<'a> {
    fn event(&mut self, process: &mut Process, event: &'a str, is_goal: bool) {
        let (name, arguments) = split(event);
        let first = arguments.first().copied().unwrap_or_default();
        let step = match (split(first), name) {
            (("view", view), _) if view.len() >= 4 => {
                let step = self.inside_step(process, name, view[0], view[1]);
                let step = &mut self.builder.steps[step];
                for (field, name) in [(&mut step.party, view[2]), (&mut step.peer, view[3])] {
                    if name != "nobody" {
                        name.clone_into(field);
                    }
                }
                self.last_of(view[0])
            }
            _ if regex!(r"^([CS]\d|Reveal|Broke)").is_match(name) => {
                Some(self.named_step(process, name, first))
            }
            _ => self.last_of(first),
        };
        let Some(step) = step else { return };
        match (name, &arguments[..]) {
            ("Accept", [_, _, label, _, key]) => {
                self.builder.accepts(step, &label.replace('_', " "), key);
            }
            ("SentFirstData", [_, data]) => self.builder.holds(step, "first data", data),
            ("SentEarlyData" | "ReadEarlyData", [_, pair]) => {
                if let Some(data) = split(pair).1.last() {
                    self.builder.holds(step, "0-RTT data", data);
                }
            }
            _ => {}
        }
        if is_goal {
            let is_label = |it: &&&str| regex!(r"^\w+_(traffic|master)$").is_match(it);
            let label = arguments.iter().find(is_label).copied().unwrap_or_default();
            let goals = &mut self.builder.steps[step].goals;
            goals.insert(name.to_owned(), label.replace('_', " "));
        }
    }

    /// The step that an event in the middle of a session belongs to.
    fn inside_step(
        &mut self,
        process: &mut Process,
        event: &str,
        session: &str,
        role: &str,
    ) -> usize {
        let name = format!("{}_{event}", if role == "client" { 'C' } else { 'S' });
        let steps = &mut self.builder.steps;
        if let Some(step) = process.begun.filter(|&step| steps[step].subject == session) {
            steps[step].name = name;
            steps[step].received.append(&mut process.received);
            return step;
        }
        match self.last_of(session) {
            Some(step) if process.inputs.is_empty() => step,
            _ => {
                let step = self.begin(process, &name, session);
                process.begun = Some(step);
                step
            }
        }
    }

    fn named_step(&mut self, process: &mut Process, name: &str, about: &str) -> usize {
        // A key share is known by the session that made it.
        let owner = regex!(r"own_key_share\(([\w\[\]]+)").captures(about);
        let subject = owner.as_ref().map_or(about, |owner| &owner[1]);
        let begun = process.begun.take().filter(|_| owner.is_none());
        let index = begun
            .filter(|&step| self.builder.steps[step].subject == subject)
            .unwrap_or_else(|| self.begin(process, name, subject));
        let step = &mut self.builder.steps[index];
        name.clone_into(&mut step.name);
        step.inputs.append(&mut process.inputs);
        step.inputs.dedup();
        step.received.append(&mut process.received);
        if subject.starts_with("registered(") {
            let copied = regex!(r"long_term_key\((honest\([\w\[\]]+\))").captures(&process.told);
            step.peer = copied.map(|it| it[1].to_owned()).unwrap_or_default();
        }
        process.last_step = Some(index);
        index
    }

    fn begin(&mut self, process: &mut Process, name: &str, subject: &str) -> usize {
        let step = self
            .builder
            .push(name, subject, std::mem::take(&mut process.inputs));
        self.builder.steps[step].received = std::mem::take(&mut process.received);
        step
    }

    fn last_of(&self, session: &str) -> Option<usize> {
        let mut steps = self.builder.steps.iter();
        steps.rposition(|step| step.is_protocol() && step.subject == session)
    }

    /// Notes that the attacker has a use for each `~M` in a recipe.
    fn uses(&mut self, recipe: &str) {
        for name in handles(recipe) {
            if let Some(&step) = self.senders.get(name) {
                self.builder.steps[step].unused = false;
            }
        }
    }

    fn input(&mut self, process: &mut Process, action: &'a str) {
        self.uses(action);
        let term = message(action, &mut self.names);
        // The attacker also tells each session who it is and whom to call.
        if regex!(r"^\(?(honest|registered)\(").is_match(&term) {
            process.told = term;
        } else {
            process.inputs.push(self.builder.origin(&term));
            process
                .received
                .extend(self.builder.traced(terms::pieces(&term)));
        }
    }

    fn output(&mut self, process: &mut Process, action: &'a str) {
        let term = message(action, &mut self.names);
        let step = match (process.last_step.take(), split(&term)) {
            (Some(step), _) if !term.starts_with("long_term_key(") => step,
            (Some(step), _) if !self.builder.steps[step].is_protocol() => step,
            // An equivalence has no events, so it publishes a key without one.
            (_, ("long_term_key", owner)) => {
                self.builder
                    .push("RevealLongTerm", &owner.concat(), Vec::new())
            }
            (_, ("", parts)) if parts.last().is_some_and(|it| it.starts_with("own_coins(")) => {
                self.builder.push(Step::PREDICTS, "", Vec::new())
            }
            _ => return,
        };
        self.builder.send(step, &term);
        self.senders
            .extend(handles(action).map(|name| (name, step)));
        let sender = &mut self.builder.steps[step];
        if !sender.is_protocol() {
            sender.unused = sender.goals.is_empty();
            return;
        }
        self.builder.send_messages(step, terms::pieces(&term));
    }

    /// Reads `RECIPE = VALUE in phase 1.`
    fn learns(&mut self, known: &'a str) {
        self.uses(known);
        let value = known.rsplit(" = ").next().unwrap_or_default();
        let value = value.split([' ', '.']).next().unwrap_or_default();
        self.builder.learns(value);
    }

    /// Reads the lines `RECIPE = VALUE`, `is equal to` and `VALUE.`
    fn compares(&mut self, lines: &[&str]) {
        lines.iter().for_each(|line| self.uses(line));
        let value = |line: &str| {
            let value = line.rsplit(" = ").next().unwrap_or_default();
            terms::abridged(value.trim_end_matches('.'))
        };
        let read = lines.iter().flat_map(|line| handles(line));
        let records = read.filter_map(|name| self.names.get(name).copied());
        let opened = records.filter(|term| term.contains("choice["));
        let mut received = self
            .builder
            .traced(opened.flat_map(terms::pieces).collect());
        received.dedup();
        let step = self.builder.push("Distinguishes", "", Vec::new());
        self.builder.steps[step].received = received;
        self.builder.steps[step].test = Some(match lines {
            [left, "is equal to", right] => Test::Compares {
                value: value(left),
                with: value(right),
            },
            _ => Test::Other,
        });
    }

    /// The test is that of the session which ran last.
    fn branches(&mut self, process: &mut Process, test: Test) {
        let last = self.builder.steps.iter().rfind(|step| step.is_protocol());
        let (name, session) = last.map_or(("Distinguishes".into(), String::new()), |step| {
            (
                format!("{}_Branches", &step.name[..1]),
                step.subject.clone(),
            )
        });
        let step = self.begin(process, &name, &session);
        self.builder.steps[step].test = Some(test);
    }
}

/// The names, such as `~M_3`, under which the attacker has stored what it saw.
fn handles(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('~').map(|(start, _)| {
        let rest = &text[start + 1..];
        let end = rest.find(|it: char| it != '_' && !it.is_ascii_alphanumeric());
        &text[start..=start + end.unwrap_or(rest.len())]
    })
}

/// The term in `in(c, RECIPE) with PIECE = TERM, ...`. `names` has what each `~M` so far stands for.
fn message<'a>(action: &'a str, names: &mut BTreeMap<&'a str, &'a str>) -> String {
    let (call, bindings) = action.split_once(" with ").unwrap_or((action, ""));
    let recipe = call.split_once(", ").map_or("", |(_, recipe)| recipe);
    let mut term = recipe.strip_suffix(')').unwrap_or(recipe).to_owned();
    let bindings = bindings.split(", ");
    let mut bindings = Vec::from_iter(bindings.filter_map(|it| it.split_once(" = ")));
    // One piece can be inside another.
    bindings.sort_by_key(|(piece, _)| std::cmp::Reverse(piece.len()));
    for (piece, value) in bindings {
        if regex!(r"^~\w+$").is_match(piece) {
            names.insert(piece, value);
        } else {
            term = term.replace(piece, value);
        }
    }
    let value =
        |name: &regex_lite::Captures| names.get(&name[0]).copied().unwrap_or(&name[0]).to_owned();
    regex!(r"~\w+").replace_all(&term, value).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_ends_after_the_reveal_that_it_needed() {
        let trace = from_proverif(
            "in(net, hello) at {1} in copy a\n\
             event Accept(view(id,client,nobody,bob,p)) at {2} in copy a\n\
             event RevealLongTerm(bob) at {3} in copy b\n\
             in(net, finished) at {4} in copy a\n\
             event C2P_confirm_server(id,x) at {5} in copy a",
        );
        let names: Vec<_> = trace.steps.iter().map(|step| &step.name).collect();
        assert_eq!(names, ["C_Accept", "RevealLongTerm", "C2P_confirm_server"]);
    }

    #[test]
    fn a_reveal_is_unused_until_a_recipe_names_it() {
        let trace = from_proverif(
            "event RevealLongTerm(honest(a)) at {1} in copy a\n\
             out(net, ~M_1) with ~M_1 = long_term_key(honest(a)) at {2} in copy a\n\
             event RevealLongTerm(honest(b)) at {1} in copy b\n\
             out(net, ~M_10) with ~M_10 = long_term_key(honest(b)) at {2} in copy b\n\
             The attacker has the message decapsulate(~M_10,c) = secret.",
        );
        let unused: Vec<_> = trace.steps.iter().map(|step| step.unused).collect();
        assert_eq!(unused, [true, false, false]);
    }

    #[test]
    fn a_piece_of_a_recipe_is_replaced_whole() {
        let action = "in(net, (f(~M),g(f(~M)))) with f(~M) = x, g(f(~M)) = y";
        assert_eq!(message(action, &mut BTreeMap::new()), "(x,y)");
    }

    #[test]
    fn a_message_is_relayed_altered_or_forged() {
        let trace = from_proverif(
            "event C1_send(c,x) at {1}\n\
             out(net, ~M) with ~M = aead(k,finished(m)) at {2}\n\
             in(net, (~M,aead(k,finished(n)),aead(l,finished(m)),aead(l,finished(n)))) at {3}\n\
             event S1_read(s) at {4}",
        );
        let received = trace.steps[1].received.iter();
        let fates: Vec<_> = received.map(|it| (it.from, it.altered)).collect();
        let first = Some((0, 0));
        assert_eq!(
            fates,
            [(first, false), (first, true), (first, true), (None, false)]
        );
    }
}
