use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;

use super::{Builder, Trace, is_guard};
use crate::files::regex;

#[derive(Deserialize)]
struct Graphs {
    graphs: Vec<Graph>,
}

#[derive(Deserialize)]
struct Graph {
    #[serde(rename = "jgLabel")]
    label: String,
    #[serde(rename = "jgNodes")]
    nodes: Vec<Node>,
    #[serde(rename = "jgEdges")]
    edges: Vec<Edge>,
    #[serde(rename = "jgClusters", default)]
    clusters: Vec<Cluster>,
}

/// Tamarin groups the nodes of rules that have a `role` attribute.
#[derive(Deserialize)]
struct Cluster {
    #[serde(rename = "jgcNodes")]
    nodes: Vec<Node>,
    #[serde(rename = "jgcEdges")]
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
struct Node {
    #[serde(rename = "jgnId")]
    id: String,
    #[serde(rename = "jgnType")]
    kind: String,
    #[serde(rename = "jgnLabel")]
    rule: String,
    #[serde(rename = "jgnMetadata", default)]
    facts: Facts,
}

#[derive(Default, Deserialize)]
struct Facts {
    #[serde(rename = "jgnPrems")]
    premises: Vec<Fact>,
    #[serde(rename = "jgnActs")]
    actions: Vec<Fact>,
    #[serde(rename = "jgnConcs")]
    conclusions: Vec<Fact>,
}

#[derive(Deserialize)]
struct Fact {
    #[serde(rename = "jgnFactName")]
    name: String,
    #[serde(rename = "jgnFactTerms")]
    terms: Vec<Term>,
}

#[derive(Deserialize)]
struct Term {
    #[serde(rename = "jgnConst")]
    atom: Option<String>,
    #[serde(rename = "jgnShow", default)]
    compound: String,
}

#[derive(Deserialize)]
struct Edge {
    #[serde(rename = "jgeSource")]
    source: String,
    #[serde(rename = "jgeTarget")]
    target: String,
}

/// Reads the file of `--output-json`, which has one graph for each trace found.
pub fn from_tamarin_graphs(
    path: &Path,
    lemmas: &BTreeSet<String>,
) -> Result<BTreeMap<String, Trace>, String> {
    let unreadable =
        |cause: &dyn std::fmt::Display| format!("cannot read Tamarin's traces: {cause}");
    let file = File::open(path).map_err(|cause| unreadable(&cause))?;
    let parsed: Graphs =
        serde_json::from_reader(BufReader::new(file)).map_err(|cause| unreadable(&cause))?;
    let mut traces = BTreeMap::new();
    for mut graph in parsed.graphs {
        for cluster in std::mem::take(&mut graph.clusters) {
            graph.nodes.extend(cluster.nodes);
            graph.edges.extend(cluster.edges);
        }
        // The label ends with the lemma's name and the path through its proof.
        let tail = regex!(r"^.*?_SL\d[\w-]*?-[A-Z]{2}_").replace(&graph.label, "");
        if let Some(lemma) = lemmas
            .iter()
            .filter(|lemma| tail.starts_with(*lemma))
            .max_by_key(|lemma| lemma.len())
        {
            traces.entry(lemma.clone()).or_insert_with(|| graph.trace());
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

impl Graph {
    fn trace(&self) -> Trace {
        let (mut builder, mut revealed) = (Builder::default(), BTreeSet::new());
        for node in self
            .in_causal_order()
            .into_iter()
            .filter(|node| node.kind == "isProtocolRule" && !is_guard(&node.rule))
        {
            let Facts {
                premises,
                actions,
                conclusions,
            } = &node.facts;
            let sent: Vec<_> = messages(conclusions, "Out").collect();
            // Tamarin reveals a key anew for each use of it.
            let is_reveal = node.rule.starts_with("Reveal");
            if is_reveal && !sent.is_empty() && !revealed.insert(sent.clone()) {
                continue;
            }
            let subject = actions.iter().chain(conclusions).find_map(|fact| {
                // `Reveal(kind, what)`
                let place = usize::from(fact.name == "Reveal");
                fact.terms.get(place)?.atom.as_deref()
            });
            let inputs = messages(premises, "In")
                .map(|term| builder.origin(term))
                .collect();
            let step = builder.push(&node.rule, subject.unwrap_or_default(), inputs);
            sent.into_iter().for_each(|term| builder.send(step, term));
        }
        builder.finish()
    }

    /// One of the orders that the graph's edges allow.
    fn in_causal_order(&self) -> Vec<&Node> {
        let node_of = |port: &str| port.split(':').next().unwrap_or_default().to_owned();
        let mut edges: Vec<_> = self
            .edges
            .iter()
            .map(|edge| (node_of(&edge.source), node_of(&edge.target)))
            .collect();
        let mut waiting: Vec<_> = self.nodes.iter().collect();
        edges.retain(|(source, _)| waiting.iter().any(|node| node.id == *source));
        let mut ordered = Vec::new();
        while !waiting.is_empty() {
            let ready = waiting
                .iter()
                .position(|node| edges.iter().all(|(_, target)| *target != node.id));
            let node = waiting.remove(ready.unwrap_or(0));
            edges.retain(|(source, _)| *source != node.id);
            ordered.push(node);
        }
        ordered
    }
}

fn messages<'a>(facts: &'a [Fact], name: &'a str) -> impl Iterator<Item = &'a str> {
    let terms = facts
        .iter()
        .filter(move |fact| fact.name == name)
        .flat_map(|fact| &fact.terms);
    terms.map(|term| term.atom.as_deref().unwrap_or(&term.compound))
}
