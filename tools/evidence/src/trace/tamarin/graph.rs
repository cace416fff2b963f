//! The graphs of Tamarin's `--output-json`.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Graphs {
    pub graphs: Vec<Graph>,
}

#[derive(Deserialize)]
pub struct Graph {
    #[serde(rename = "jgLabel")]
    pub label: String,
    #[serde(rename = "jgNodes")]
    pub nodes: Vec<Node>,
    #[serde(rename = "jgEdges")]
    edges: Vec<Edge>,
    #[serde(rename = "jgClusters", default)]
    clusters: Vec<Cluster>,
}

/// Tamarin groups the nodes of rules that have a `role` attribute.
#[derive(Deserialize)]
pub struct Cluster {
    #[serde(rename = "jgcNodes")]
    nodes: Vec<Node>,
    #[serde(rename = "jgcEdges")]
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
pub struct Node {
    #[serde(rename = "jgnId")]
    pub id: String,
    #[serde(rename = "jgnType")]
    kind: String,
    #[serde(rename = "jgnLabel")]
    pub rule: String,
    #[serde(rename = "jgnMetadata", default)]
    pub facts: Facts,
}

#[derive(Default, Deserialize)]
pub struct Facts {
    #[serde(rename = "jgnPrems")]
    pub premises: Vec<Fact>,
    #[serde(rename = "jgnActs")]
    pub actions: Vec<Fact>,
    #[serde(rename = "jgnConcs")]
    pub conclusions: Vec<Fact>,
}

#[derive(Deserialize)]
pub struct Fact {
    #[serde(rename = "jgnFactName")]
    pub name: String,
    #[serde(rename = "jgnFactTerms")]
    terms: Vec<Term>,
}

#[derive(Deserialize)]
pub struct Term {
    #[serde(rename = "jgnConst")]
    atom: Option<String>,
    #[serde(rename = "jgnShow", default)]
    compound: String,
}

#[derive(Deserialize)]
pub struct Edge {
    #[serde(rename = "jgeSource")]
    source: String,
    #[serde(rename = "jgeTarget")]
    target: String,
    #[serde(rename = "jgeRelation", default)]
    relation: String,
}

impl Graph {
    pub fn without_clusters(mut self) -> Self {
        for cluster in std::mem::take(&mut self.clusters) {
            self.nodes.extend(cluster.nodes);
            self.edges.extend(cluster.edges);
        }
        self
    }

    /// One of the orders that the edges allow, in which nothing is revealed before it has to be.
    pub fn in_causal_order(&self) -> Vec<&Node> {
        let mut waiting: Vec<_> = self.nodes.iter().collect();
        waiting.sort_by_key(|node| node.is_reveal());
        let mut edges: Vec<_> = self.edges.iter().map(Edge::ends).collect();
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

    /// Whether another node takes one of its conclusions, and does not merely come later.
    pub fn uses(&self, node: &Node) -> bool {
        let mut edges = self.edges.iter();
        edges.any(|edge| edge.ends().0 == node.id && edge.relation != "LessAtoms")
    }
}

impl Edge {
    fn ends(&self) -> (&str, &str) {
        let [source, target] = [&self.source, &self.target].map(|port| port.split(':').next());
        (source.unwrap_or_default(), target.unwrap_or_default())
    }
}

impl Node {
    pub fn is_rule(&self) -> bool {
        self.kind == "isProtocolRule"
    }

    pub fn is_reveal(&self) -> bool {
        self.rule.starts_with("Reveal")
    }

    /// A node has the name of a lemma's time point, or one that Tamarin makes up.
    pub fn is_named_by_lemma(&self) -> bool {
        !self.id.starts_with("#v")
    }
}

impl Fact {
    pub fn arguments(&self) -> Vec<&str> {
        let terms = self.terms.iter();
        terms
            .map(|it| it.atom.as_deref().unwrap_or(&it.compound))
            .collect()
    }
}

/// The arguments of each fact with this name.
pub fn all<'a>(facts: &'a [Fact], name: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    let named = facts.iter().filter(move |fact| fact.name == name);
    named.map(Fact::arguments)
}
