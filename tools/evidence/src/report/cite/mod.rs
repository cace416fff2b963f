//! References to claims, which say no more than the provers did, and the check of such references.

mod design;
mod link;
mod quoted;
mod render;
mod verify;
mod wording;

use std::collections::BTreeMap;
use std::fs;

use sha2::{Digest, Sha256};

pub use link::Site;
pub use quoted::{Quoted, references_in};
pub use render::{Format, Length};

use self::wording::Subject;
use crate::report::Revision;
use crate::{
    Claim, Error, Kind, Ledger, Outcome, Project, Prover, Result, Status, Support, one_line,
    recorded,
};

/// Why a claim cannot be cited, or a reference is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

#[derive(Debug)]
#[non_exhaustive]
pub struct Citation {
    pub id: String,
    pub url: Option<String>,
    /// The whole result: protocol, provers, statement and attacker.
    pub sentence: String,
    /// Such as "Tamarin: holds; ProVerif: holds".
    verdicts: String,
    /// What the verdicts are about, in brief.
    scope: String,
    /// It is about another protocol than the drafts'.
    changed: bool,
    commit: String,
    /// The Software Heritage identifier of the commit.
    swhid: Option<String>,
    /// The file that each prover opens, with what `sha256sum` prints for it.
    digests: Vec<(String, String)>,
    date: Option<String>,
}

impl Citation {
    /// The commit, and in the long form the digests.
    pub fn pin(&self, length: Length) -> String {
        let commit = self.swhid.as_ref().unwrap_or(&self.commit);
        match length {
            Length::Short => pin(commit, &[]),
            Length::Long => pin(commit, &self.digests),
        }
    }

    fn note(&self, length: Length) -> String {
        match length {
            Length::Short => format!("{}. {}.", self.scope, self.verdicts),
            Length::Long => format!("{} {}.", self.sentence, self.verdicts),
        }
    }
}

fn pin(commit: &str, digests: &[(String, String)]) -> String {
    let digests = digests
        .iter()
        .map(|(file, digest)| format!("; {file} SHA-256 {digest}"));
    format!("Commit {commit}{}", digests.collect::<String>())
}

/// The evidence of one commit.
pub struct Edition<'a> {
    project: &'a Project,
    revision: Revision,
    ledger: Ledger,
    statuses: Vec<Status>,
    support: Support,
    drafts: String,
    /// The line of each id in the ledger.
    lines: BTreeMap<String, usize>,
}

impl<'a> Edition<'a> {
    /// `project` must hold the files of the commit, and no others.
    pub fn load(project: &'a Project, revision: Revision) -> Result<Self> {
        let ledger = project.ledger()?;
        Ok(Self {
            statuses: recorded(project, &ledger.select("*")?)?,
            support: Support::load(project, &ledger)?,
            drafts: wording::drafts(project)?,
            lines: link::ledger_lines(project)?,
            project,
            revision,
            ledger,
        })
    }

    /// See [`Support::with_outdated_tie`].
    pub fn with_outdated_tie(self, outdated: Vec<String>) -> Self {
        Self {
            support: self.support.with_outdated_tie(outdated),
            ..self
        }
    }

    pub fn cite(&self, id: &str, site: Option<&Site>) -> std::result::Result<Citation, Refusal> {
        let citation = self.entry(id).and_then(|(claim, status)| {
            let mut citation = self.citation(claim, status)?;
            citation.url = site.map(|site| site.link(&citation.commit, id, self.lines[id]));
            Ok(citation)
        });
        citation.map_err(|cause| Refusal(format!("cannot cite {cause}")))
    }

    fn entry(&self, id: &str) -> std::result::Result<(&Claim, &Status), String> {
        let mut entries = self.ledger.claims.iter().zip(&self.statuses);
        entries
            .find(|(claim, _)| claim.id == id)
            .ok_or_else(|| format!("{id}: commit {} has no such claim", self.revision.commit))
    }

    fn objection(&self, claim: &Claim, status: &Status) -> Option<String> {
        let id = &claim.id;
        let tie = || {
            let problem = self.support.broken_tie()?;
            (claim.kind != Kind::Theorem).then(|| {
                format!("{id} as a result about the drafts, since the tie fails: {problem}")
            })
        };
        let open = || format!("{id}: it is open, so no prover has given a verdict");
        let unsupported = || self.support.problems(claim).into_iter().next();
        let mut problems = status.problems();
        (problems.next().or_else(unsupported).or_else(tie))
            .or_else(|| status.results.is_empty().then(open))
    }

    fn citation(&self, claim: &Claim, status: &Status) -> std::result::Result<Citation, String> {
        if let Some(objection) = self.objection(claim, status) {
            return Err(objection);
        }
        let unreadable = |error: Error| format!("{}: {error}", claim.id);
        let subject = Subject {
            claim,
            status,
            drafts: &self.drafts,
            changed: design::is_changed(self.project, claim).map_err(unreadable)?,
        };
        let digests = status.results.iter().map(|result| self.digest(result));
        let commit = &self.revision.commit;
        Ok(Citation {
            id: claim.id.clone(),
            // Version 1 of these identifiers is defined for git's SHA-1 names only.
            swhid: (commit.len() == 40).then(|| format!("swh:1:rev:{commit}")),
            url: None,
            sentence: one_line(subject.sentence(&self.ledger)),
            verdicts: subject.verdicts(),
            scope: subject.scope(),
            changed: subject.changed,
            commit: commit.clone(),
            digests: digests.collect::<Result<_>>().map_err(unreadable)?,
            date: self.revision.date.clone(),
        })
    }

    fn digest(&self, result: &Outcome) -> Result<(String, String)> {
        let file = match result.prover {
            Prover::Lean => format!("extraction/{}", result.model),
            prover => format!("models/{prover}/{}", result.model),
        };
        let path = self.project.root().join(&file);
        let bytes = fs::read(&path).map_err(|cause| Error::file(&path, cause))?;
        Ok((file, hex::encode(Sha256::digest(bytes))))
    }
}
