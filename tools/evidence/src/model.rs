//! A model with everything that it includes, and its hash.
//!
//! Tamarin and ProVerif run on a copy of exactly these files, so a verdict cannot depend on a file
//! that the hash leaves out, or on an edit made during the run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::files::{self, regex};
use crate::{Error, Project, Prover, Result};

pub(crate) const MANIFEST: &str = "extraction/generated/manifest.json";
pub(crate) const SPECIFICATION: &str = "spec-hacspec/src";
/// The prelude gives this module its meaning.
pub(crate) const UNTRANSLATED: &str = "spec-hacspec/src/base";
/// The names, in a mutant's model, of its attack and of the proofs through the one that must break.
pub(crate) const ATTACK: &str = "extraction/Attack.lean";
pub(crate) const BROKEN_PROOF: &str = "extraction/BrokenProof.lean";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    pub prover: Prover,
    pub entry: String,
    /// Text by path: relative to the prover's folder, or for Lean to the checkout.
    pub files: BTreeMap<String, String>,
}

impl Model {
    pub fn load(project: &Project, prover: Prover, entry: &str) -> Result<Self> {
        let inputs = match prover {
            Prover::Lean => {
                let own = vec![format!("extraction/{entry}"), MANIFEST.into()];
                [lean_inputs(project), own].concat()
            }
            _ => vec![entry.to_owned()],
        };
        Self::gather(project, prover, entry, inputs)
    }

    /// What a mutant of the specification is checked on, in place of `entry`. It has no proofs
    /// but these two texts and what they import. The generated code stands for all that hax takes from
    /// [`UNTRANSLATED`].
    pub(crate) fn for_extraction(
        project: &Project,
        entry: &str,
        attack: String,
        broken_proof: String,
    ) -> Result<Self> {
        let mut inputs = lean_inputs(project);
        inputs.retain(|name| !Path::new(name).starts_with(UNTRANSLATED));
        inputs.push("extraction/extract".into());
        inputs.extend(
            [&attack, &broken_proof]
                .map(|text| proof_files(text))
                .concat(),
        );
        let mut model = Self::gather(project, Prover::Lean, entry, inputs)?;
        let own = [(ATTACK.into(), attack), (BROKEN_PROOF.into(), broken_proof)];
        model.files.extend(own);
        Ok(model)
    }

    fn gather(
        project: &Project,
        prover: Prover,
        entry: &str,
        mut pending: Vec<String>,
    ) -> Result<Self> {
        let mut model = Self {
            prover,
            entry: entry.to_owned(),
            files: BTreeMap::new(),
        };
        let base = match prover {
            Prover::Lean => project.root().to_owned(),
            _ => project.folder(prover),
        };
        while let Some(name) = pending.pop() {
            if model.files.contains_key(&name) {
                continue;
            }
            let path = base.join(&name);
            let text = files::read_text(&path)?;
            for included in includes(prover, &name, &text) {
                let outside = || {
                    Error::file(
                        &path,
                        format!("includes a file outside the {prover} folder"),
                    )
                };
                pending.push(normalise(&included).ok_or_else(outside)?);
            }
            model.files.insert(name, text);
        }
        Ok(model)
    }

    /// SHA-256 of the lines that `sha256sum` prints for the files, in path order.
    pub fn hash(&self) -> String {
        let line = |(name, text): (&String, &String)| format!("{}  {name}\n", files::sha256(text));
        files::sha256(&self.files.iter().map(line).collect::<String>())
    }

    /// Whether a record with this hash is about these files. Earlier releases hashed every Lean
    /// file, imported or not, which covers these too.
    pub(crate) fn matches_record(mut self, project: &Project, hash: &str) -> bool {
        if self.prover == Prover::Lean && self.hash() != hash {
            let proofs = project.read_folder("extraction", "lean");
            self.files.extend(proofs.unwrap_or_default());
        }
        self.hash() == hash
    }

    pub(crate) fn write_to(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, text))
                .map_err(|cause| Error::file(&path, cause))
        })
    }

    /// The libraries that a ProVerif file names in its opening comment.
    pub(crate) fn libraries(&self) -> Vec<String> {
        self.files
            .get(&self.entry)
            .map(|text| proverif_libraries(text))
            .unwrap_or_default()
    }
}

fn includes(prover: Prover, name: &str, text: &str) -> Vec<PathBuf> {
    match prover {
        Prover::Tamarin => {
            let folder = Path::new(name).parent().unwrap_or(Path::new(""));
            let lines = regex!(r#"(?m)^\s*#include\s+"([^"]+)""#).captures_iter(text);
            lines.map(|line| folder.join(&line[1])).collect()
        }
        Prover::ProVerif if name.ends_with(".pv") => proverif_libraries(text)
            .into_iter()
            .map(PathBuf::from)
            .collect(),
        Prover::Lean if name.ends_with(".lean") => {
            proof_files(text).into_iter().map(PathBuf::from).collect()
        }
        _ => Vec::new(),
    }
}

fn proverif_libraries(text: &str) -> Vec<String> {
    let command = text.trim_start().split("*)").next().unwrap_or_default();
    let names = regex!(r"-lib\s+(\w[\w./-]*?)(?:\.pvl)?\s").captures_iter(command);
    names.map(|name| format!("{}.pvl", &name[1])).collect()
}

pub(crate) fn normalise(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::ParentDir => drop(parts.pop()?),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

pub(crate) fn lean_imports(text: &str) -> Vec<String> {
    let lines = regex!(r"(?m)^import +(\w[\w.]*)").captures_iter(text);
    lines.map(|line| line[1].to_owned()).collect()
}

fn proof_files(importer: &str) -> Vec<String> {
    let modules = lean_imports(importer).into_iter();
    modules
        .filter(|module| module.starts_with("Proofs."))
        .map(|module| format!("extraction/{}.lean", module.replace('.', "/")))
        .collect()
}

/// Every theorem depends on the Rust source, its extraction, the allowed axioms, and how Lean and
/// hax's library are set up.
fn lean_inputs(project: &Project) -> Vec<String> {
    let mut inputs = files_in(project, "extraction/prelude", "lean");
    inputs.extend(files_in(project, "extraction/generated", "lean"));
    inputs.extend(files_in(project, SPECIFICATION, "rs"));
    inputs.push("extraction/axioms.txt".into());
    let set_up =
        ["lakefile.toml", "lake-manifest.json", "setup"].map(|it| format!("extraction/{it}"));
    inputs.extend(
        set_up
            .into_iter()
            .filter(|it| project.root().join(it).exists()),
    );
    inputs
}

/// As paths in the checkout.
fn files_in(project: &Project, folder: &str, extension: &str) -> Vec<String> {
    let names = files::find(&project.root().join(folder), extension);
    names
        .iter()
        .map(|name| format!("{folder}/{name}"))
        .collect()
}

/// What `make extract` wrote down about the extraction.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Extraction {
    pub hax: String,
    /// How that build of hax differed from the official one.
    pub patched: Option<String>,
    files: BTreeMap<String, String>,
}

impl Extraction {
    pub fn load(project: &Project) -> Result<Self> {
        files::read_json(&project.root().join(MANIFEST))
    }

    /// Source or generated files that were changed, added or removed since hax ran.
    pub fn changed_files(&self, project: &Project) -> Vec<String> {
        let mut names = files_in(project, "extraction/generated", "lean");
        names.extend(files_in(project, SPECIFICATION, "rs"));
        names.extend(self.files.keys().cloned());
        names.sort();
        names.dedup();
        names.retain(|name| {
            let now = files::read_text(&project.root().join(name)).map(|text| files::sha256(&text));
            now.ok().as_ref() != self.files.get(name)
        });
        names
    }
}
