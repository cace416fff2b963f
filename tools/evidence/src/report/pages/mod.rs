//! The static site. It loads nothing from elsewhere, and only the search page has a script.

mod claim;
mod compromise;
mod findings;
mod index;
mod mutants;
mod notes;
mod search;
mod source;
mod variant;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::report::Revision;
use crate::report::evidence::Evidence;
use crate::report::layout::Page;
use crate::{Error, Project, Result, VARIANTS, printable};

/// Lists the files of a report, so that a later one replaces those and nothing else.
const LISTING: &str = ".kemtls-report";
const LISTING_HEADER: &str = "version 1";

/// Writes the site, and returns what the audit of the records found.
pub fn write_site(
    project: &Project,
    revision: Option<Revision>,
    folder: &Path,
) -> Result<Vec<String>> {
    let evidence = Evidence::load(project, revision)?;
    let mut files =
        BTreeMap::from([("style.css".to_owned(), include_str!("style.css").to_owned())]);
    let mut add = |path: String, render: &dyn Fn(&Page) -> String| {
        let page = Page {
            evidence: &evidence,
            path,
        };
        files.insert(page.path.clone(), printable(render(&page)));
    };
    add("index.html".into(), &index::render);
    add("search.html".into(), &search::render);
    add("mutants.html".into(), &mutants::render);
    for (claim, status) in evidence.claims() {
        add(format!("claims/{}.html", claim.id), &|page| {
            claim::render(page, claim, status)
        });
    }
    for variant in VARIANTS {
        let flow = crate::report::flow::Flow::of_variant(variant).map_err(Error::Input)?;
        add(format!("variants/{variant}.html"), &|page| {
            variant::render(page, variant, flow.as_ref())
        });
    }
    for (name, text) in &evidence.notes {
        add(format!("notes/{name}.html"), &|page| {
            notes::render(page, text)
        });
    }
    for (path, text) in &evidence.sources {
        add(format!("source/{path}.html"), &|page| {
            source::render(page, path, text)
        });
    }
    replace_site(folder, &files)
        .map_err(|cause| Error::Input(format!("{}: {cause}", folder.display())))?;
    Ok(evidence.problems)
}

fn replace_site(folder: &Path, files: &BTreeMap<String, String>) -> std::io::Result<()> {
    let earlier = fs::read_to_string(folder.join(LISTING)).unwrap_or_default();
    let earlier: Vec<_> = earlier
        .lines()
        .skip(1)
        .filter(|name| !name.starts_with('/') && !name.contains(".."))
        .collect();
    if let Some(name) = files
        .keys()
        .find(|name| folder.join(name).exists() && !earlier.contains(&name.as_str()))
    {
        return Err(std::io::Error::other(format!(
            "{name} is not part of an earlier report, and would be overwritten"
        )));
    }
    for name in earlier
        .into_iter()
        .map(|name| folder.join(name))
        .filter(|path| path.is_file())
    {
        fs::remove_file(name)?;
    }
    fs::create_dir_all(folder)?;
    let names: String = files.keys().map(|name| format!("{name}\n")).collect();
    fs::write(folder.join(LISTING), format!("{LISTING_HEADER}\n{names}"))?;
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}
