//! Where the ledger, the models and the recorded results are.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::pin::Pin;
use crate::{Error, Ledger, Prover, Result, files};

pub const ASSUMPTIONS: &str = "proofs-notes/assumptions.toml";
pub const LEDGER: &str = "proofs-notes/claims.toml";

#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    models: PathBuf,
    ledger: PathBuf,
    /// What a proposal assumes. The drafts' models never may.
    pub(crate) proposed_pins: Vec<Pin>,
}

impl Project {
    pub fn at(root: &Path) -> Result<Self> {
        let root = root
            .canonicalize()
            .map_err(|cause| Error::file(root, cause))?;
        Ok(Self {
            models: root.join("models"),
            ledger: root.join(LEDGER),
            root,
            proposed_pins: Vec::new(),
        })
    }

    /// The checkout around the working directory or around this program.
    pub fn find_checkout() -> Option<PathBuf> {
        let starts = [env::current_dir(), env::current_exe()];
        let mut folders = starts.iter().flatten().flat_map(|start| start.ancestors());
        folders
            .find(|folder| folder.join(LEDGER).is_file())
            .map(Path::to_owned)
    }

    /// Uses an edited copy of `models/`.
    pub fn with_models(mut self, models: &Path) -> Result<Self> {
        self.models = models
            .canonicalize()
            .map_err(|cause| Error::file(models, cause))?;
        if !Prover::SYMBOLIC
            .iter()
            .any(|&prover| self.folder(prover).is_dir())
        {
            return Err(Error::file(
                models,
                "not a copy of models/: it has no tamarin/ or proverif/",
            ));
        }
        Ok(self)
    }

    /// Uses an edited copy of the ledger.
    pub fn with_ledger(mut self, ledger: &Path) -> Self {
        self.ledger = ledger.to_owned();
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn models(&self) -> &Path {
        &self.models
    }

    /// Whether the models, hidden files aside, have the same text as those of `other`.
    pub fn has_models_of(&self, other: &Self) -> bool {
        let texts = |folder: &Path| {
            let names = files::find(folder, "*").into_iter();
            let read = |name: String| (files::read_text(&folder.join(&name)).ok(), name);
            names.map(read).collect::<Vec<_>>()
        };
        texts(&self.models) == texts(&other.models)
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::load(&self.ledger)
    }

    /// An edited ledger may have its own beside it.
    pub(crate) fn assumptions(&self) -> PathBuf {
        let beside = self.ledger.with_file_name("assumptions.toml");
        if beside.exists() {
            beside
        } else {
            self.root.join(ASSUMPTIONS)
        }
    }

    pub(crate) fn compromise_table(&self) -> PathBuf {
        self.ledger.with_file_name("compromise.toml")
    }

    /// The folder that the ledger's model names are relative to.
    pub fn folder(&self, prover: Prover) -> PathBuf {
        match prover {
            Prover::Lean => self.root.join("extraction"),
            _ => self.models.join(prover.to_string()),
        }
    }

    /// The text of each file with this extension below a folder, by path in the checkout.
    pub fn read_folder(&self, folder: &str, extension: &str) -> Result<BTreeMap<String, String>> {
        let paths = files::find(&self.root.join(folder), extension)
            .into_iter()
            .map(|name| format!("{folder}/{name}"));
        paths
            .map(|path| Ok((path.clone(), files::read_text(&self.root.join(path))?)))
            .collect()
    }

    pub(crate) fn results(&self, prover: Prover) -> PathBuf {
        self.root
            .join("proofs-notes/results")
            .join(prover.to_string())
    }
}
