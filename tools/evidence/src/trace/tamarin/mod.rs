mod graph;
mod run;
mod terms;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::{Builder, Trace};
use crate::files::regex;
use graph::Graphs;

/// Reads the file of `--output-json`, which has one graph for each trace found. `output` has the
/// lemmas, with their predicates written out.
pub fn from_tamarin_graphs(
    path: &Path,
    output: &str,
    lemmas: &BTreeSet<String>,
) -> Result<BTreeMap<String, Trace>, String> {
    let unreadable =
        |cause: &dyn std::fmt::Display| format!("cannot read Tamarin's traces: {cause}");
    let file = File::open(path).map_err(|cause| unreadable(&cause))?;
    let parsed: Graphs =
        serde_json::from_reader(BufReader::new(file)).map_err(|cause| unreadable(&cause))?;
    let mut traces = BTreeMap::new();
    for graph in parsed.graphs {
        let graph = graph.without_clusters();
        // The label ends with the lemma's name and the path through its proof.
        let tail = regex!(r"^.*?_SL\d[\w-]*?-[A-Z]{2}_").replace(&graph.label, "");
        if let Some(lemma) = lemmas
            .iter()
            .filter(|lemma| tail.starts_with(*lemma))
            .max_by_key(|lemma| lemma.len())
        {
            let mut printed = regex!(r#"(?m)^lemma (\w+)[^"]*"([^"]*)""#).captures_iter(output);
            let printed = printed.find(|it| it[1] == **lemma);
            let formula = printed.as_ref().map_or("", |it| &it[2]);
            let trace = || run::trace(&graph, formula);
            traces.entry(lemma.clone()).or_insert_with(trace);
        }
    }
    Ok(traces)
}

/// With `--diff` Tamarin exports no graph, so the trace is the rules named on the way to the attack.
pub fn from_tamarin_proof(output: &str) -> Trace {
    let proof = output.rsplit("\ndiffLemma ").next().unwrap_or_default();
    let mut builder = Builder::default();
    for case in regex!(r"case ([CS]\d\w*?)(?:_case_\d+)?\s")
        .captures_iter(proof.split("ATTACK").next().unwrap_or_default())
    {
        builder.push(&case[1], "", Vec::new());
    }
    builder.finish()
}
