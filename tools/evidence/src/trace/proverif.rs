use std::collections::BTreeMap;

use super::{Builder, Origin, Trace};
use crate::files::regex;

/// What one process has done since its last step.
#[derive(Default)]
struct Process {
    inputs: Vec<Origin>,
    last_step: Option<usize>,
    /// A step that has begun: it is named when its event comes.
    begun: Option<usize>,
}

/// Reads the last trace in the output of one query.
pub fn from_proverif(search: &str) -> Trace {
    let trace = search
        .rsplit("set traceDisplay = long.")
        .next()
        .unwrap_or_default();
    let mut builder = Builder::default();
    let mut names = BTreeMap::new();
    let mut processes = BTreeMap::<&str, Process>::new();
    for line in trace.lines() {
        let Some((action, place)) = line.rsplit_once(" at {") else {
            continue;
        };
        // ProVerif runs one process until it blocks, so those without a copy do not get mixed up.
        let copy = place
            .split_once(" in copy ")
            .map_or("", |(_, copy)| copy.trim_end_matches(" (goal)"));
        let process = processes.entry(copy).or_default();
        // What follows somebody else's step is a new one, or it would be shown too early.
        process.begun = process.begun.filter(|step| step + 1 == builder.steps.len());
        if let Some(event) =
            regex!(r"^event ([CS]\d\w*|Reveal\w*|Broke\w*)(?:\(([\w\[\]]*))?").captures(action)
        {
            let subject = event.get(2).map_or("", |subject| subject.as_str());
            let step = process
                .begun
                .take()
                .filter(|&step| builder.steps[step].subject == subject);
            let step = step.unwrap_or_else(|| builder.push("", subject, Vec::new()));
            builder.steps[step].name = event[1].to_owned();
            builder.steps[step].inputs.append(&mut process.inputs);
            builder.steps[step].inputs.dedup();
            process.last_step = Some(step);
        } else if let Some(event) =
            regex!(r"^event (\w+)\(view\(([\w\[\]]+),(client|server),").captures(action)
        {
            let (name, session) = (
                format!("{}_{}", event[3][..1].to_uppercase(), &event[1]),
                &event[2],
            );
            process.begun = process
                .begun
                .filter(|&step| builder.steps[step].subject == session);
            match process.begun {
                Some(step) => builder.steps[step].name = name,
                None if process.inputs.is_empty() => {}
                None => {
                    process.begun =
                        Some(builder.push(&name, session, std::mem::take(&mut process.inputs)))
                }
            }
        } else if action.starts_with("in(") {
            let term = message(action, &mut names);
            // The attacker also tells each session who it is and whom to call.
            if !regex!(r"^\(?(honest|registered)\(").is_match(&term) {
                process.inputs.push(builder.origin(&term));
            }
        } else if action.starts_with("out(") {
            let term = message(action, &mut names);
            if let Some(step) = process.last_step.take() {
                builder.send(step, &term);
            }
        }
    }
    builder.finish()
}

/// The term in `in(c, RECIPE) with PIECE = TERM, ...`. `names` has what each `~M` so far stands for.
fn message<'a>(action: &'a str, names: &mut BTreeMap<&'a str, &'a str>) -> String {
    let (call, bindings) = action.split_once(" with ").unwrap_or((action, ""));
    let recipe = call.split_once(", ").map_or("", |(_, recipe)| recipe);
    let mut term = recipe.strip_suffix(')').unwrap_or(recipe).to_owned();
    for (piece, value) in bindings
        .split(", ")
        .filter_map(|binding| binding.split_once(" = "))
    {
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
             event Accept(view(id,client,x)) at {2} in copy a\n\
             event RevealLongTerm(bob) at {3} in copy b\n\
             in(net, finished) at {4} in copy a\n\
             event C2P_confirm_server(id,x) at {5} in copy a",
        );
        let names: Vec<_> = trace.steps.iter().map(|step| &step.name).collect();
        assert_eq!(names, ["C_Accept", "RevealLongTerm", "C2P_confirm_server"]);
    }
}
