//! What a reference says. Published references are checked against these words, so a change to them
//! needs the earlier ones kept in `verify`.

use crate::files::{self, regex};
use crate::report::layout::prover_name;
use crate::{Claim, Error, Kind, Ledger, Outcome, Project, Prover, Result, Status, Verdict};

/// The revisions that this commit's profile names, which may be older than this program's.
pub fn drafts(project: &Project) -> Result<String> {
    let path = project.root().join("proofs-notes/profile.md");
    let profile = files::read_text(&path)?;
    let rows = regex!(r"(?m)^\|[^|]*\| `(draft-[a-z0-9-]+)` \|").captures_iter(&profile);
    let names: Vec<_> = rows.map(|row| row[1].to_owned()).collect();
    if names.is_empty() {
        return Err(Error::file(&path, "no table names the drafts' revisions"));
    }
    Ok(names.join(" and "))
}

pub struct Subject<'a> {
    pub claim: &'a Claim,
    pub status: &'a Status,
    pub drafts: &'a str,
    /// The claim's models are of another protocol than the drafts'.
    pub changed: bool,
}

impl Subject<'_> {
    pub fn verdicts(&self) -> String {
        let verdicts = self.claim.checks.iter().map(|check| {
            let result = self.status.result(check.prover);
            let verdict = result.map_or("open".into(), |result| result.verdict.to_string());
            format!("{}: {verdict}", prover_name(check.prover))
        });
        verdicts.collect::<Vec<_>>().join("; ")
    }

    /// xml2rfc puts a space into a name that spans column 72 of an annotation. These end before it.
    pub fn scope(&self) -> String {
        let drafts = self.drafts;
        match self.claim.kind {
            _ if self.changed => "Symbolic model of a changed protocol, not the drafts'".into(),
            Kind::Theorem => format!("Specification (kemtls profile) of {drafts}"),
            _ => format!("Symbolic model (kemtls profile) of {drafts}"),
        }
    }

    pub fn sentence(&self, ledger: &Ledger) -> String {
        let Self { claim, status, .. } = self;
        // Beside the provers of the models, Lean gets a sentence of its own.
        let on_code = status
            .result(Prover::Lean)
            .filter(|_| status.results.len() > 1);
        let others = status.results.iter();
        let others = others.filter(|result| on_code.is_none() || result.prover != Prover::Lean);
        let tools = others.map(tool).collect::<Vec<_>>().join(" and ");
        let scope = match claim.variant() {
            "all" => "its four variants on shared keys".to_owned(),
            variant => format!("the variant {variant} alone, with no retry, fallback or 0-RTT"),
        };
        let verb = match (claim.kind, claim.expected) {
            (Kind::Equivalence, Verdict::Attack) => "found a trace that tells the two sides apart",
            (_, Verdict::Attack) => "found this attack",
            (Kind::Witness, _) => "found this run",
            _ => "proved",
        };
        let protocol = if self.changed {
            "a changed protocol (not the drafts' KEMTLS)".to_owned()
        } else {
            format!("KEMTLS ({}, with the kemtls profile)", self.drafts)
        };
        let mut text = match claim.kind {
            Kind::Theorem => format!(
                "Of the code that hax extracted from an executable specification of {protocol}, {tools} proved: "
            ),
            _ => format!(
                "In a symbolic model of {protocol} with idealised cryptography, for {scope}, {tools} {verb}: "
            ),
        };
        text += &claim.statement;
        if let Some(result) = on_code {
            text += &format!(
                " {} {} of the code that hax extracted from an executable specification, run on symbolic terms.",
                tool(result),
                if claim.expects_trace() {
                    "checked such a run"
                } else {
                    "proved the same"
                }
            );
        }
        let attacker = claim.attacker.as_ref();
        if let Some(powers) = attacker.and_then(|name| ledger.attackers.get(name)) {
            text += &format!(" Attacker: {}", powers.trim());
        }
        if !status.open.is_empty() {
            let names = status.open.keys().map(|prover| prover_name(*prover));
            text += &format!(
                " The claim is open in {}.",
                names.collect::<Vec<_>>().join(" and ")
            );
        }
        text
    }
}

fn tool(result: &Outcome) -> String {
    let note = result.build_note.as_ref();
    let patched = note.is_some_and(|note| note.starts_with("Patched"));
    format!(
        "{} {}{}",
        prover_name(result.prover),
        result.version,
        if patched { ", in a patched build," } else { "" }
    )
}
