use std::collections::BTreeMap;

use super::{Builder, Origin, Trace};
use crate::files::regex;

/// What one copy of a process has done since its last step.
#[derive(Default)]
struct Copy {
    inputs: Vec<Origin>,
    last_step: Option<usize>,
}

/// Reads the last trace in the output of one query.
pub fn from_proverif(search: &str) -> Trace {
    let trace = search
        .rsplit("set traceDisplay = long.")
        .next()
        .unwrap_or_default();
    let mut builder = Builder::default();
    let mut copies = BTreeMap::<&str, Copy>::new();
    for line in trace.lines() {
        let Some((action, place)) = line.rsplit_once(" at {") else {
            continue;
        };
        let name = place
            .split_once(" in copy ")
            .map_or("", |(_, name)| name.trim_end_matches(" (goal)"));
        let copy = copies.entry(name).or_default();
        if let Some(event) =
            regex!(r"^event ([CS]\d\w*|Reveal\w*)(?:\(([\w\[\]]*))?").captures(action)
        {
            let subject = event.get(2).map_or("", |subject| subject.as_str());
            copy.last_step =
                Some(builder.push(&event[1], subject, std::mem::take(&mut copy.inputs)));
        } else if action.starts_with("in(") {
            copy.inputs.push(builder.origin(&message(action)));
        } else if let (true, Some(step)) = (action.starts_with("out("), copy.last_step) {
            builder.send(step, message(action));
        }
    }
    builder.finish()
}

/// The term in `in(c, RECIPE) with NAME = TERM, ...`, with each name replaced by its term.
fn message(action: &str) -> String {
    let (call, bindings) = action.split_once(" with ").unwrap_or((action, ""));
    let recipe = call
        .split_once(", ")
        .map_or("", |(_, recipe)| recipe.strip_suffix(')').unwrap_or(recipe));
    let terms: BTreeMap<_, _> = bindings
        .split(", ")
        .filter_map(|binding| binding.split_once(" = "))
        .collect();
    match terms.get(recipe) {
        Some(term) => (*term).to_owned(),
        None => regex!(r"~\w+")
            .replace_all(recipe, |name: &regex_lite::Captures| {
                terms.get(&name[0]).copied().unwrap_or(&name[0]).to_owned()
            })
            .into_owned(),
    }
}
