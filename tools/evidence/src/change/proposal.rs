//! A named change to the protocol: edits to both provers' models, in one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, regex};
use crate::ledger::glob;
use crate::pin::{Pin, require_reasons};
use crate::syntax::squeezed;
use crate::{Claim, Edit, Error, Model, Project, Prover, Result, one_line};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    pub name: String,
    pub description: String,
    /// It is one of `models/proposals/`, and so may have records.
    #[serde(skip)]
    pub is_listed: bool,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    parts: BTreeMap<Prover, Part>,
    #[serde(skip)]
    pub(super) pins: Vec<Pin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProposalFile {
    #[serde(rename = "version")]
    _version: u32,
    description: String,
    tamarin: Option<Part>,
    proverif: Option<Part>,
    #[serde(default)]
    assumption: Vec<Pin>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    /// Globs over the claims whose model or formula the edits do not carry over to the new protocol.
    #[serde(default)]
    not_modelled: Vec<String>,
    edit: Vec<Edit>,
}

impl Proposal {
    pub fn load_all(project: &Project) -> Result<Vec<Self>> {
        let folder = folder(project);
        let names = files::find(&folder, "toml").into_iter();
        let names = names.filter(|name| !name.contains('/'));
        names
            .map(|name| Self::load(&folder.join(name), true))
            .collect()
    }

    /// The proposal of `models/proposals/` with this name, or else the file at this path.
    pub fn find(project: &Project, name: &Path) -> Result<Self> {
        let is_name = regex!(r"^[\w-]+$").is_match(&name.to_string_lossy());
        let listed = folder(project).join(name).with_extension("toml");
        if is_name && listed.is_file() {
            Self::load(&listed, true)
        } else if is_name && !name.is_file() {
            Err(Error::Input(format!(
                "no proposal is named '{}'; `kemtls what-if` lists them",
                name.display()
            )))
        } else {
            Self::load(name, false)
        }
    }

    fn load(path: &Path, is_listed: bool) -> Result<Self> {
        let file: ProposalFile = files::read_toml(path)?;
        let parts = Prover::SYMBOLIC
            .into_iter()
            .zip([file.tamarin, file.proverif]);
        let parts: BTreeMap<_, _> = parts
            .filter_map(|(prover, part)| Some((prover, part?)))
            .collect();
        if parts.is_empty() {
            let cause = "it has no [[tamarin.edit]] and no [[proverif.edit]]";
            return Err(Error::file(path, cause));
        }
        for pattern in parts.values().flat_map(|part| &part.not_modelled) {
            glob(pattern).map_err(|cause| Error::file(path, cause))?;
        }
        require_reasons(&file.assumption, path)?;
        let name = path.file_stem().unwrap_or_default();
        Ok(Self {
            name: name.to_string_lossy().into_owned(),
            description: one_line(file.description.trim()),
            is_listed,
            path: path.to_owned(),
            parts,
            pins: file.assumption,
        })
    }

    /// A sentence for each restriction or axiom that the results rest on, beside the drafts'.
    pub fn assumptions(&self) -> impl Iterator<Item = String> {
        let sentence = |pin: &Pin| {
            let (text, why) = (squeezed(&pin.text), squeezed(&pin.why));
            one_line(format!("In {} it assumes `{text}`: {why}", pin.prover))
        };
        self.pins.iter().map(sentence)
    }

    pub(super) fn models(&self, prover: Prover, claim: &Claim) -> bool {
        let names = |pattern: &String| glob(pattern).is_ok_and(|it| it.matches(&claim.id));
        let part = self.parts.get(&prover);
        part.is_some_and(|part| !part.not_modelled.iter().any(names))
    }

    /// Writes an edited copy of the models into a folder.
    pub fn write_models(&self, project: &Project, copy: &Path) -> Result<()> {
        for (&prover, part) in &self.parts {
            let refuse = |cause: &str| Error::file(&self.path, format!("{prover}: {cause}"));
            let original = sources(&project.folder(prover))?;
            let mut files = original.clone();
            for edit in &part.edit {
                let missing = || refuse(&format!("the models have no file {}", edit.file));
                let text = files.get_mut(&edit.file).ok_or_else(missing)?;
                edit.apply(text).map_err(|cause| refuse(&cause))?;
            }
            if files == original {
                return Err(refuse("the edits change nothing"));
            }
            let all = Model {
                prover,
                entry: String::new(),
                files,
            };
            all.write_to(&copy.join(prover.to_string()))?;
        }
        Ok(())
    }
}

fn folder(project: &Project) -> PathBuf {
    project.models().join("proposals")
}

fn sources(folder: &Path) -> Result<BTreeMap<String, String>> {
    let names = ["spthy", "pv", "pvl"].map(|extension| files::find(folder, extension));
    let read = |name: String| files::read_text(&folder.join(&name)).map(|text| (name, text));
    names.into_iter().flatten().map(read).collect()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use kemtls_process::Folder;

    use super::*;
    use crate::conditionals::read_alike;
    use crate::syntax::without_comments;

    /// A theory that is wrongly taken for the drafts' would be reported unchanged, and never be run.
    #[test]
    #[ignore = "needs Tamarin"]
    fn tamarin_prints_the_same_theory_wherever_a_proposal_is_not_run() {
        let drafts = Project::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap();
        let printed = |project: &Project, entry: &str| {
            let mut parse = Command::new(Prover::Tamarin.program());
            parse.current_dir(project.folder(Prover::Tamarin));
            let output = parse.args(["--parse-only", entry]).output().unwrap();
            assert!(output.status.success(), "{entry}");
            let theory = String::from_utf8(output.stdout).unwrap();
            squeezed(&without_comments(Prover::Tamarin, &theory))
        };
        let entries = [
            "kemtls/main",
            "kemtls-mutual/stages",
            "pdk-mutual/main",
            "all/negotiation",
            "all/branches",
        ];
        let entries = entries.map(|it| format!("{it}.spthy"));
        let originals = entries.each_ref().map(|entry| printed(&drafts, entry));
        let mut skipped = 0;
        for proposal in Proposal::load_all(&drafts).unwrap() {
            let copy = Folder::new().unwrap();
            proposal.write_models(&drafts, copy.path()).unwrap();
            let changed = drafts.clone().with_models(copy.path()).unwrap();
            for (entry, original) in entries.iter().zip(&originals) {
                let load = |project| Model::load(project, Prover::Tamarin, entry).unwrap();
                let is_skipped = read_alike(&load(&drafts), &load(&changed));
                let is_same = printed(&changed, entry) == *original;
                assert!(is_same || !is_skipped, "{entry} with {}", proposal.name);
                skipped += usize::from(is_skipped);
            }
        }
        assert!(skipped > 0);
    }
}
