//! Everything that the site shows, read once.

use std::collections::BTreeMap;

use crate::report::Revision;
use crate::report::sections::Section;
use crate::{
    Claim, Extraction, Kill, Ledger, Model, Mutant, Project, Prover, Result, Status, recorded,
    recorded_kills,
};

pub struct Evidence {
    pub ledger: Ledger,
    statuses: Vec<Status>,
    pub mutants: Vec<(Prover, Mutant)>,
    pub kills: Vec<Kill>,
    /// By variant.
    pub compromise: BTreeMap<&'static str, Vec<crate::Property>>,
    /// The files of each model, by prover and entry file, as paths in the checkout.
    models: BTreeMap<(Prover, String), Vec<String>>,
    /// Models, proofs and the specification, by path in the checkout.
    pub sources: BTreeMap<String, String>,
    /// The pages of proofs-notes/ and the primer, by file name without `.md`.
    pub notes: BTreeMap<String, String>,
    pub sections: Vec<Section>,
    pub extraction: Option<Extraction>,
    /// What the audit found.
    pub problems: Vec<String>,
    pub revision: Option<Revision>,
}

impl Evidence {
    pub fn load(project: &Project, revision: Option<Revision>) -> Result<Self> {
        let ledger = project.ledger()?;
        let (mut mutants, mut kills) = (Vec::new(), Vec::new());
        for prover in Prover::ALL {
            mutants.extend(
                Mutant::load_all(project, prover)?
                    .into_iter()
                    .map(|mutant| (prover, mutant)),
            );
            kills.extend(recorded_kills(project, &ledger, prover)?);
        }
        let (mut models, mut sources) = (
            BTreeMap::new(),
            project.read_folder("spec-hacspec/src", "rs")?,
        );
        for check in ledger.claims.iter().flat_map(|claim| &claim.checks) {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                models.entry((check.prover, check.model.clone()))
            {
                let folder = if check.prover == Prover::Lean {
                    String::new()
                } else {
                    format!("models/{}/", check.prover)
                };
                let files = Model::load(project, check.prover, &check.model)?.files;
                entry.insert(files.keys().map(|name| format!("{folder}{name}")).collect());
                sources.extend(
                    files
                        .into_iter()
                        .map(|(name, text)| (format!("{folder}{name}"), text)),
                );
            }
        }
        let stem = |path: &str| {
            path.trim_start_matches("proofs-notes/")
                .trim_end_matches(".md")
                .to_owned()
        };
        let notes = project.read_folder("proofs-notes", "md")?.into_iter();
        let mut notes: BTreeMap<_, _> = notes.map(|(path, text)| (stem(&path), text)).collect();
        let primer = project.read_folder("docs", "md")?.remove("docs/primer.md");
        notes.extend(primer.map(|text| ("primer".to_owned(), text)));
        let has_theorems = ledger.uses(Prover::Lean);
        Ok(Self {
            statuses: recorded(project, &ledger.select("*")?)?,
            sections: notes
                .iter()
                .flat_map(|(name, text)| Section::all_of(name, text))
                .collect(),
            notes,
            extraction: has_theorems
                .then(|| Extraction::load(project))
                .transpose()?,
            compromise: (crate::VARIANTS.into_iter())
                .map(|variant| Ok((variant, crate::Property::load(project, &ledger, variant)?)))
                .collect::<Result<_>>()?,
            problems: crate::audit(project, &ledger)?,
            ledger,
            mutants,
            kills,
            models,
            sources,
            revision,
        })
    }

    pub fn claims(&self) -> impl Iterator<Item = (&Claim, &Status)> {
        self.ledger.claims.iter().zip(&self.statuses)
    }

    /// Each file of a model with its text.
    pub fn model(&self, prover: Prover, entry: &str) -> impl Iterator<Item = (&String, &String)> {
        let paths = self
            .models
            .get(&(prover, entry.to_owned()))
            .into_iter()
            .flatten();
        paths.filter_map(|path| self.sources.get_key_value(path))
    }

    pub fn specification(&self) -> impl Iterator<Item = (&String, &String)> {
        self.sources
            .iter()
            .filter(|(path, _)| path.starts_with("spec-hacspec/"))
    }
}

/// Each distinct item once, in order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
