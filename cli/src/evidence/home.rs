//! Where the evidence comes from: the checkout, or else the copy built into this program.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use kemtls_evidence::Project;
use kemtls_evidence::report::Revision;
use kemtls_process::Folder;

use crate::outcome::{Failure, Outcome};

include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

enum Embedded {
    Folder(include_dir::Dir<'static>),
    File(&'static [u8]),
}

pub struct Home {
    pub project: Project,
    /// The built-in copy, for as long as it is in use.
    unpacked: Option<Folder>,
}

impl Home {
    pub fn find(models: Option<&Path>, ledger: Option<&Path>) -> Result<Self, Failure> {
        let (mut project, unpacked) = match Project::find_checkout() {
            Some(checkout) => (Project::at(&checkout)?, None),
            None => {
                let folder =
                    Folder::new().and_then(|folder| unpack(folder.path()).map(|()| folder));
                let folder = folder.map_err(|cause| {
                    Failure::input(format!("cannot unpack the built-in models: {cause}"))
                })?;
                (Project::at(folder.path())?, Some(folder))
            }
        };
        if let Some(ledger) = ledger {
            project = project.with_ledger(ledger);
        }
        if let Some(models) = models {
            project = project.with_models(models)?;
        }
        Ok(Self { project, unpacked })
    }

    pub fn require_checkout(&self, flag: &str) -> Outcome {
        match self.unpacked {
            Some(_) => Err(Failure::input(format!(
                "{flag} needs a checkout, or a folder made by `kemtls export`"
            ))),
            None => Ok(()),
        }
    }

    /// The evidence as a commit has it, whatever the working tree holds. `None` if there is no such
    /// commit here.
    pub fn at_commit(&self, commit: &str) -> Result<Option<Self>, Failure> {
        let failed = |cause| Failure::input(format!("cannot read commit {commit}: {cause}"));
        let folder = Folder::new().map_err(failed)?;
        let tree = folder.path().join("tree");
        fs::create_dir(&tree).map_err(failed)?;
        if self.unpacked.is_none() && self.project.root().join(".git").exists() {
            // With an index of its own, git leaves the user's alone.
            let git = |arguments: &[&str]| {
                let output = Command::new("git")
                    .args(["-c", "core.autocrlf=false", "-c", "core.symlinks=false"])
                    .args(["-c", "core.sparseCheckout=false", "--no-replace-objects"])
                    .arg("--work-tree")
                    .arg(&tree)
                    .args(arguments)
                    .env("GIT_INDEX_FILE", folder.path().join("index"))
                    .current_dir(self.project.root())
                    .output();
                output.map_err(|cause| Failure::missing_tool(format!("cannot run git: {cause}")))
            };
            if git(&["cat-file", "-t", "--end-of-options", commit])?.stdout != b"commit\n" {
                return Ok(None);
            }
            for arguments in [
                &["read-tree", "--end-of-options", commit][..],
                &["checkout-index", "--all"],
            ] {
                let output = git(arguments)?;
                if !output.status.success() {
                    let cause = String::from_utf8_lossy(&output.stderr);
                    return Err(failed(io::Error::other(cause.trim())));
                }
            }
        } else if REVISION.is_some_and(|(built_in, _, modified)| built_in == commit && !modified) {
            unpack(&tree).map_err(failed)?;
        } else {
            return Ok(None);
        }
        Ok(Some(Self {
            project: Project::at(&tree)?,
            unpacked: Some(folder),
        }))
    }

    pub fn revision(&self) -> Option<Revision> {
        match self.unpacked {
            Some(_) => {
                REVISION.map(|(commit, date, modified)| Revision::new(commit, date, modified))
            }
            None => super::git::head(self.project.root())
                .map(|(commit, date, modified)| Revision::new(&commit, date.as_deref(), modified)),
        }
    }
}

/// Writes the built-in files into a new folder.
pub fn export(folder: &Path) -> Outcome {
    if folder.exists() {
        return Err(Failure::input(format!(
            "{}: it exists, and is not overwritten",
            folder.display()
        )));
    }
    unpack(folder).map_err(|cause| Failure::input(format!("{}: {cause}", folder.display())))
}

fn unpack(folder: &Path) -> io::Result<()> {
    for (name, embedded) in EMBEDDED {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match embedded {
            Embedded::Folder(files) => fs::create_dir(&path).and_then(|()| files.extract(&path))?,
            Embedded::File(contents) => fs::write(path, contents)?,
        }
    }
    Ok(())
}
