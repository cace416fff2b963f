//! ProVerif's queries have no names, so each carries one in a variable `claim_NAME`. An
//! equivalence has it in a comment.

use std::collections::BTreeSet;

use super::{Answer, Finding, Purpose, Request, Tool, Untrusted, describe, insert_once};
use crate::files::regex;
use crate::formula::{self, covers};
use crate::scenario::Scenario;
use crate::syntax::words;
use crate::trace;

const TRACE_FOUND: &str = "\nA trace has been found.\n";
/// With OCaml's defaults, ProVerif spends most of its time on garbage collection and page faults.
const LARGE_HEAP: [(&str, &str); 2] = [
    ("OCAMLRUNPARAM", "s=32M,o=300,O=1000000,i=16M"),
    ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"),
];

pub fn run(tool: &Tool, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
    let is_wanted = |query: &str| request.names.iter().any(|name| covers(name, query));
    let mut command = match request.purpose {
        Purpose::Mutant => {
            let model = formula::proverif::only(request.model, is_wanted);
            tool.on_copy(&model, request.scratch)?
        }
        _ => tool.on_copy(request.model, request.scratch)?,
    };
    for library in request.model.libraries() {
        command.args(["-lib", &library]);
    }
    command.envs(LARGE_HEAP).arg(&request.model.entry);
    answer.command = describe(tool, &command);
    let output = answer.execute(&mut command, request)?;
    for text in request.model.files.values() {
        let events = regex!(r"(?m)^event\s+([CS]\d\w*)\(.*\)\s*\.").captures_iter(text);
        answer
            .outline
            .steps
            .extend(events.map(|event| event[1].to_owned()));
    }
    answer.scenario = Scenario::of_proverif(&output);
    read(&output, request, answer)
}

fn read(output: &str, request: &Request, answer: &mut Answer) -> Result<(), Untrusted> {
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
        let name = if equivalence {
            let entry = request.model.files.get(&request.model.entry);
            name(entry.map_or("", String::as_str), request)
                .map_err(|_| "an equivalence needs exactly one claim_NAME in a comment")?
        } else {
            name(query, request)?
        };
        if finding == Finding::TraceFound && request.purpose == Purpose::Claims {
            let trace = trace::from_proverif(search);
            answer.traces.insert(name.clone(), trace);
        }
        insert_once(&mut answer.findings, &name, finding);
        answer.outline.lemmas.insert(name);
    }
    Ok(())
}

fn name(query: &str, request: &Request) -> Result<String, Untrusted> {
    let names: BTreeSet<_> = words(query)
        .filter_map(|word| word.strip_prefix("claim_"))
        .collect();
    match Vec::from_iter(names).as_slice() {
        [name] if request.names.contains(*name) => Ok((*name).to_owned()),
        // ProVerif numbers a variable whose name it has seen before.
        [name] => Ok(regex!(r"_\d+$").replace(name, "").into_owned()),
        _ => Err(format!(
            "a query needs exactly one variable named claim_NAME: {query}"
        )),
    }
}
