//! ProVerif's queries have no names, so each carries one in a variable `claim_NAME`.

use std::collections::BTreeSet;

use super::{Answer, Finding, Request, Tool, Untrusted, describe, insert_once};
use crate::files::regex;
use crate::trace;

const TRACE_FOUND: &str = "\nA trace has been found.\n";

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let mut command = tool.on_copy(request.model, request.scratch)?;
    for library in request.model.libraries() {
        command.args(["-lib", &library]);
    }
    // A larger young heap saves about a third of the time.
    command
        .env("OCAMLRUNPARAM", "s=4M,o=200")
        .arg(&request.model.entry);
    answer.command = describe(tool, &command);
    let output = answer.execute(&mut command, request)?;
    for text in request.model.files.values() {
        let events = regex!(r"(?m)^event\s+([CS]\d\w*)\(.*\)\s*\.").captures_iter(text);
        answer
            .outline
            .steps
            .extend(events.map(|event| event[1].to_owned()));
    }
    read(&output, request.names, answer)
}

fn read(output: &str, wanted: &BTreeSet<String>, answer: &mut Answer) -> Result<(), Untrusted> {
    if let Some(warning) = regex!(r"(?m)^Warning: .*").find(output) {
        return Err(warning.as_str().to_owned());
    }
    if !output.contains("\nVerification summary:") {
        return Err("ProVerif printed no summary".into());
    }
    let mut start = 0;
    // Lines in parentheses, such as "RESULT (but ... is true.)", are about weaker queries.
    for result in regex!(r"(?m)^RESULT ([^(].*?) (is true|is false|cannot be proved)\.$")
        .captures_iter(output)
    {
        let end = result.get(0).map_or(start, |line| line.end());
        let (search, query) = (&output[start..end], &result[1]);
        start = end;

        let equivalence = query.ends_with("quivalence");
        let finding = match &result[2] {
            "is true" => Finding::Proved,
            "is false" => Finding::TraceFound,
            // ProVerif never calls an equivalence false, even with a trace that tells the sides apart.
            _ if equivalence && search.contains(TRACE_FOUND) => Finding::TraceFound,
            other => Finding::Unknown(other.to_owned()),
        };
        let names = if equivalence {
            wanted.clone()
        } else {
            BTreeSet::from([name(query, wanted)?])
        };
        for name in names {
            if finding == Finding::TraceFound {
                answer
                    .traces
                    .insert(name.clone(), trace::from_proverif(search));
            }
            insert_once(&mut answer.findings, &name, finding.clone());
            answer.outline.lemmas.insert(name);
        }
    }
    Ok(())
}

fn name(query: &str, wanted: &BTreeSet<String>) -> Result<String, Untrusted> {
    let names: BTreeSet<_> = regex!(r"\bclaim_(\w+)")
        .find_iter(query)
        .map(|found| &found.as_str()["claim_".len()..])
        .collect();
    match Vec::from_iter(names).as_slice() {
        [name] if wanted.contains(*name) => Ok((*name).to_owned()),
        // ProVerif numbers a variable whose name it has seen before.
        [name] => Ok(regex!(r"_\d+$").replace(name, "").into_owned()),
        _ => Err(format!(
            "a query needs exactly one variable named claim_NAME: {query}"
        )),
    }
}
