//! Finds what `evidence/home.rs` embeds, and has the program rebuilt when any of it changes.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/evidence/git.rs"]
mod git;

/// Not all of `extraction`, where Lean builds.
const EMBEDDED: [&str; 14] = [
    "docs/primer.md",
    "extraction/Proofs",
    "extraction/attacks",
    "extraction/axioms.txt",
    "extraction/extract",
    "extraction/generated",
    "extraction/lake-manifest.json",
    "extraction/lakefile.toml",
    "extraction/mutants.toml",
    "extraction/prelude",
    "extraction/setup",
    "models",
    "proofs-notes",
    "vectors",
];

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // A package leaves out the packages below it, so this folder may be anywhere.
    let specification = PathBuf::from(env::var("DEP_KEMTLS_SPEC_SOURCES")?);
    let places = EMBEDDED.map(|name| (name, package.join(name)));

    let mut source = String::from("const EMBEDDED: &[(&str, Embedded)] = &[\n");
    for (name, path) in places
        .into_iter()
        .chain([("spec-hacspec/src", specification)])
    {
        println!("cargo::rerun-if-changed={}", path.display());
        source += &if path.is_dir() {
            format!("({name:?}, Embedded::Folder(include_dir::include_dir!({path:?}))),\n")
        } else {
            format!("({name:?}, Embedded::File(include_bytes!({path:?}))),\n")
        };
    }
    let revision = packaged_revision(&package).or_else(|| git::head(&package));
    source += &format!("];\nconst REVISION: Option<(&str, Option<&str>, bool)> = {revision:?};\n");
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("bundle.rs"),
        source,
    )?)
}

/// What `cargo package` noted about the commit.
fn packaged_revision(package: &Path) -> Option<(String, Option<String>, bool)> {
    let note: serde_json::Value =
        serde_json::from_slice(&fs::read(package.join(".cargo_vcs_info.json")).ok()?).ok()?;
    Some((
        note["git"]["sha1"].as_str()?.to_owned(),
        None,
        note["git"]["dirty"] == true,
    ))
}
