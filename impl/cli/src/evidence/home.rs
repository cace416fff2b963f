//! Where the evidence comes from: the checkout, or else the copy built into this program.

use std::path::Path;

use kemtls_evidence::{Project, Result};
use kemtls_report::Revision;

pub struct Home {
    pub project: Project,
}

impl Home {
    pub fn find(models: Option<&Path>, ledger: Option<&Path>) -> Result<Self> {
        let mut project = Project::locate()?;
        if let Some(ledger) = ledger {
            project = project.with_ledger(ledger);
        }
        if let Some(models) = models {
            project = project.with_models(models)?;
        }
        Ok(Self { project })
    }

    pub fn require_checkout(&self, _flag: &str) -> crate::outcome::Outcome {
        Ok(())
    }

    pub fn revision(&self) -> Option<Revision> {
        Revision::of_checkout(self.project.root())
    }
}
