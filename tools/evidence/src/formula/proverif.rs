use std::ops::Range;

use super::{PREMISE, exceptions};
use crate::files::regex;
use crate::syntax::{split, squeezed, unwrapped, without_comments, words};
use crate::{Model, Prover};

/// Nobody reads a witness's trace, and it takes a fifth of the time to print.
const QUIET: &str = "set displayDerivation = false.\nset traceDisplay = none.\n";

/// One `query` declaration.
struct Declaration {
    place: Range<usize>,
    variables: String,
    queries: Vec<String>,
}

fn declarations(text: &str) -> Vec<Declaration> {
    let code = without_comments(Prover::ProVerif, text);
    let declaration = |found: regex_lite::Match| {
        let body = squeezed(&found.as_str()["query".len()..found.len() - 1]);
        let mut parts = split(&body, ";").into_iter().map(String::from).peekable();
        Declaration {
            place: found.range(),
            variables: parts.next_if(|it| it.contains(':')).unwrap_or_default(),
            queries: parts.collect(),
        }
    };
    let found = regex!(r"\bquery\s[^.]*\.").find_iter(&code);
    found.map(declaration).collect()
}

fn name(query: &str) -> Option<&str> {
    words(query).find_map(|word| word.strip_prefix("claim_"))
}

/// Each query's name and text.
pub fn named_queries(model: &Model) -> Vec<(String, String)> {
    let all = model.files.values().flat_map(|text| declarations(text));
    all.flat_map(|declaration| declaration.queries)
        .filter_map(|query| Some((name(&query)?.to_owned(), query)))
        .collect()
}

/// A copy with only the wanted queries.
pub fn only(model: &Model, is_wanted: impl Fn(&str) -> bool) -> Model {
    let mut copy = model.clone();
    for text in copy.files.values_mut() {
        for mut declaration in declarations(text).into_iter().rev() {
            let queries = &mut declaration.queries;
            queries.retain(|query| name(query).is_some_and(&is_wanted));
            let kept = declare(&[declaration.variables], queries);
            text.replace_range(declaration.place, &kept);
        }
    }
    copy
}

fn declare(variables: &[String], queries: &[String]) -> String {
    if queries.is_empty() {
        return String::new();
    }
    format!(
        "query {};\n{}.\n",
        variables.join(",\n"),
        queries.join(";\n")
    )
}

/// A copy whose only queries are the witnesses of the wanted ones, in one declaration, so that they
/// share a saturation. Nothing can be revealed in it, unless a premise asks for that.
pub fn with_witnesses(model: &Model, is_wanted: impl Fn(&str) -> bool) -> Model {
    let (mut variables, mut queries) = (Vec::new(), Vec::new());
    let all = model.files.values().flat_map(|text| declarations(text));
    for (number, declaration) in all.enumerate() {
        let typed = regex!(r":\s*\w+").replace_all(&declaration.variables, "");
        let rename = |text: &str| {
            let renamed = |word: &regex_lite::Captures| match word[0].strip_prefix("claim_") {
                Some(name) => format!("claim_{PREMISE}{name}"),
                None if words(&typed).any(|it| it == &word[0]) => format!("q{number}{}", &word[0]),
                None => word[0].to_owned(),
            };
            regex!(r"\w+").replace_all(text, renamed).into_owned()
        };
        let wanted = |query: &&String| name(query).is_some_and(&is_wanted);
        let before = queries.len();
        let witnesses = declaration.queries.iter().filter(wanted);
        queries.extend(witnesses.map(|query| rename(&witness(query))));
        if queries.len() > before {
            variables.push(rename(&declaration.variables));
        }
    }
    let premises: String = queries.iter().map(|query| split(query, "==>")[0]).collect();
    let mut added = declare(&variables, &queries) + QUIET;
    for text in model.files.values() {
        let code = without_comments(Prover::ProVerif, text);
        for event in regex!(r"\bevent\s+(Reveal\w*)\(([\w,\s]*)\)\s*\.").captures_iter(&code) {
            if !words(&premises).any(|word| word == &event[1]) {
                added += &never(&event[1], &event[2]);
            }
        }
    }
    before_process(only(model, |_| false), &added)
}

fn never(event: &str, types: &str) -> String {
    let numbered = || words(types).enumerate();
    let typed: Vec<_> = numbered()
        .map(|(at, kind)| format!("any{at}: {kind}"))
        .collect();
    let names: Vec<_> = numbered().map(|(at, _)| format!("any{at}")).collect();
    let (typed, names) = (typed.join(", "), names.join(", "));
    format!("restriction {typed}; event({event}({names})) ==> false.\n")
}

fn before_process(mut model: Model, added: &str) -> Model {
    if let Some(text) = model.files.get_mut(&model.entry) {
        let code = without_comments(Prover::ProVerif, text);
        let process = regex!(r"\bprocess\b").find(&code);
        text.insert_str(process.map_or(0, |found| found.start()), added);
    }
    model
}

/// False means that the run exists.
fn witness(query: &str) -> String {
    let untimed = regex!(r"@\w+|&& \w+ [<>]=? \w+|\binj-").replace_all(query, "");
    let sides = split(&untimed, "==>");
    let (known, steps): (Vec<_>, Vec<_>) = split(unwrapped(sides[0]), "&&")
        .into_iter()
        .partition(|atom| atom.starts_with("attacker"));
    let names_a_step = |text: &str| {
        let mut events = regex!(r"event\s*\(\s*(\w+)").captures_iter(text);
        events.any(|event| !event[1].starts_with("Reveal"))
    };
    let alternatives = sides.get(1).map(|it| split(unwrapped(it), "||"));
    let alternatives = alternatives.unwrap_or_default();
    let excused = exceptions(&alternatives, !known.is_empty(), names_a_step);
    if excused.is_empty() {
        steps.join(" && ")
    } else {
        format!("{} ==> {}", steps.join(" && "), excused.join(" || "))
    }
}

/// An equivalence has no premise. A comment `claim_NAME ... query ...` gives the run that it is about,
/// and these are the two worlds, each with that query.
pub fn worlds(model: &Model, name: &str) -> Option<[Model; 2]> {
    let entry = model.files.get(&model.entry)?;
    let comment = regex!(r"\(\*\s*claim_(\w+)[^.*]*?\bquery\s+(\w+)([^.]*\.)\s*\*\)");
    let run = comment.captures_iter(entry).find(|run| &run[1] == name)?;
    let marked = format!("claim_{PREMISE}{name}");
    let mark = |word: &regex_lite::Captures| match &word[0] {
        first if *first == run[2] => marked.clone(),
        other => other.to_owned(),
    };
    let query = format!(
        "query {marked}{}\n",
        regex!(r"\w+").replace_all(&run[3], mark)
    );
    Some([0, 1].map(|side| {
        let mut world = model.clone();
        for text in world.files.values_mut() {
            *text = project(&without_comments(Prover::ProVerif, text), side);
        }
        // The first comment names the libraries.
        let header = entry.split_inclusive("*)").next().unwrap_or_default();
        if let Some(text) = world.files.get_mut(&model.entry) {
            text.insert_str(0, header);
        }
        before_process(world, &query)
    }))
}

fn project(code: &str, side: usize) -> String {
    let mut code = code.to_owned();
    let innermost = regex!(r"\b(?:choice|diff)\s*\[([^\[\]]*)\]");
    while let Some(choice) = innermost.captures(&code) {
        let chosen = split(&choice[1], ",").get(side).map(|it| format!("({it})"));
        let place = choice.get(0).map_or(0..0, |whole| whole.range());
        code.replace_range(place, &chosen.unwrap_or_default());
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_witness_is_the_premise_without_knowledge_and_without_the_exceptions() {
        for (query, expected) in [
            (
                "inj-event(Done(c))@i ==> inj-event(Sent(c)) || (event(Reveal(c))@j && j < i)",
                "event(Done(c)) ==> (event(Reveal(c)) )",
            ),
            (
                "event(Accept(p, k)) && attacker(k) ==> p = nobody",
                "event(Accept(p, k)) ==> p = nobody",
            ),
            ("event(Same(a, b)) ==> a = b", "event(Same(a, b))"),
        ] {
            assert_eq!(witness(query), expected);
        }
    }

    #[test]
    fn each_world_has_its_side_of_every_choice() {
        let code = "f(choice[g(a, b), diff[c, d]])";
        assert_eq!(
            [0, 1].map(|side| project(code, side)),
            ["f((g(a, b)))", "f(((d)))"]
        );
    }
}
