//! The main job: every claim that this machine can check, and the audit of the records.

use crate::{Error, Options, Project, Prover, Result, Status, Tool, audit, prove, recorded};

#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// With fresh results from the provers that ran, and recorded ones from the others.
    pub claims: Vec<Status>,
    /// The provers that were asked for and are not installed.
    pub missing: Vec<Prover>,
    pub audit: Vec<String>,
}

impl Checked {
    /// Each once, though the audit finds a recorded result's problem too.
    pub fn problems(&self) -> Vec<String> {
        let of_claims = self.claims.iter().flat_map(Status::problems);
        let of_claims = of_claims.filter(|problem| !self.audit.contains(problem));
        of_claims.chain(self.audit.iter().cloned()).collect()
    }
}

pub fn check(project: &Project, provers: &[Prover], progress: &dyn Fn(&str)) -> Result<Checked> {
    let ledger = project.ledger()?;
    let (mut tools, mut missing) = (Vec::new(), Vec::new());
    for &prover in provers {
        match Tool::find(project, prover) {
            Ok(tool) => tools.push(tool),
            Err(Error::MissingProver(_)) => missing.push(prover),
            Err(error) => return Err(error),
        }
    }

    let mut claims = recorded(project, &ledger.select("*")?)?;
    let options = Options::default();
    for fresh in prove(project, &ledger, "*", &tools, &options, progress)?.claims {
        let same = claims.iter_mut().filter(|claim| claim.id == fresh.id);
        for result in same.flat_map(|claim| &mut claim.results) {
            *result = fresh.result(result.prover).unwrap_or(result).clone();
        }
    }
    Ok(Checked {
        claims,
        missing,
        audit: audit(project, &ledger)?,
    })
}
