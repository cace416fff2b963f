//! Builds the files below `bundle/` into the program, so that it works outside a checkout.
//! That folder holds links into the checkout, which `cargo package` replaces with copies.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/evidence/git.rs"]
mod git;

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let bundle = package.join("bundle");
    println!("cargo::rerun-if-changed=bundle");

    if !bundle.join("proofs-notes/claims.toml").is_file() {
        return Err(
            "the links in bundle/ lead nowhere; check out with git's core.symlinks on".into(),
        );
    }

    let mut source = String::from("const FILES: &[(&str, &[u8])] = &[\n");
    for entry in walkdir::WalkDir::new(&bundle)
        .follow_links(true)
        .sort_by_file_name()
    {
        let path = entry?.into_path();
        if path.is_file() {
            source += &format!(
                "    ({:?}, include_bytes!({path:?})),\n",
                path.strip_prefix(&bundle)?
            );
        }
    }
    let revision = packaged_revision(&package).or_else(|| git::head(&package.join("../..")));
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
