//! Prints references, and checks those in a document.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use kemtls_evidence::report::Revision;
use kemtls_evidence::report::cite::{
    Citation, Edition, Format, Length, Quoted, Site, references_in,
};
use serde_json::json;

use super::home::Home;
use super::{Common, conclude};
use crate::outcome::{Failure, Outcome, print, print_json};

const MAX_DOCUMENT_MIB: u64 = 16;

#[derive(clap::Args)]
pub struct Cite {
    /// Claim ids, or globs over them
    #[arg(value_name = "CLAIM", required_unless_present = "verify")]
    claims: Vec<String>,
    #[arg(long, value_enum, default_value = "bibtex")]
    format: Syntax,
    /// Add the statement, the attacker, the provers' versions and the models' SHA-256
    #[arg(long)]
    long: bool,
    /// The repository on a forge, or any address with {commit} and {id} in it
    #[arg(long)]
    url: Option<String>,
    /// Check each reference in FILE, or in stdin, against its commit
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    #[arg(conflicts_with_all = ["claims", "long", "url", "models"])]
    verify: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Syntax {
    Bibtex,
    #[value(alias = "kramdown")]
    KramdownRfc,
    #[value(alias = "xml")]
    Xml2rfc,
}

pub fn run(arguments: &Cite) -> Outcome {
    if arguments.common.ledger.is_some() {
        return Err(Failure::input(
            "a reference is to the committed ledger, so cite takes no --ledger",
        ));
    }
    match &arguments.verify {
        Some(path) => verify(path, &arguments.common),
        None => cite(arguments),
    }
}

fn cite(arguments: &Cite) -> Outcome {
    // Not left to clap, whose error would repeat a password.
    let site = arguments.url.as_deref().map(str::parse::<Site>).transpose();
    let site = site.map_err(|cause| Failure::input(format!("--url: {cause}")))?;
    let home = arguments.common.home()?;
    let ledger = home.project.ledger()?;
    let mut ids = Vec::new();
    for pattern in &arguments.claims {
        for claim in ledger.select(pattern)? {
            if !ids.contains(&&claim.id) {
                ids.push(&claim.id);
            }
        }
    }
    let (committed, revision) = committed(&home)?;
    let project = &committed.project;
    if let Some(models) = &arguments.common.models
        && !home.project.has_models_of(project)
    {
        return Err(Failure::check(format!(
            "cannot cite: {} differs from the committed models, and a result for a changed protocol is not the drafts'",
            models.display()
        )));
    }
    let outdated = kemtls_evidence::tie::outdated(project.models()).map_err(Failure::check)?;
    let edition = Edition::load(project, revision)?.with_outdated_tie(outdated);
    let citations = ids.iter().map(|id| edition.cite(id, site.as_ref()));
    let citations: Vec<_> = citations
        .collect::<Result<_, _>>()
        .map_err(Failure::check)?;

    let format = match arguments.format {
        Syntax::Bibtex => Format::BibTex,
        Syntax::KramdownRfc => Format::KramdownRfc,
        Syntax::Xml2rfc => Format::Xml2Rfc,
    };
    let length = if arguments.long {
        Length::Long
    } else {
        Length::Short
    };
    let render = |citation: &Citation| citation.render(format, length);
    if !arguments.common.json {
        return print(citations.iter().map(render).collect::<Vec<_>>().join("\n"));
    }
    let entry = |citation: &Citation| {
        json!({
            "id": citation.id,
            "sentence": citation.sentence,
            "pin": citation.pin(Length::Long),
            "url": citation.url,
            "reference": render(citation),
        })
    };
    print_json(&json!({ "citations": citations.iter().map(entry).collect::<Vec<_>>() }))
}

/// A reference is made from the commit's own files, since git can be told to overlook an edit.
fn committed(home: &Home) -> Result<(Home, Revision), Failure> {
    let none =
        || Failure::check("cannot cite: this copy has no git commit to pin the reference to");
    let revision = home.revision().ok_or_else(none)?;
    if revision.modified {
        return Err(Failure::check(
            "cannot cite: the models, ledger or results have uncommitted changes",
        ));
    }
    let committed = home.at_commit(&revision.commit)?.ok_or_else(none)?;
    Ok((committed, revision))
}

fn verify(path: &Path, common: &Common) -> Outcome {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { Path::new("stdin") } else { path }.display();
    let document = if is_stdin {
        read(io::stdin())
    } else {
        File::open(path).and_then(read)
    };
    let document = document.map_err(|cause| Failure::input(format!("{name}: {cause}")))?;
    let references =
        references_in(&document).map_err(|cause| Failure::check(format!("{name}: {cause}")))?;
    if references.is_empty() {
        return Err(Failure::input(format!(
            "{name}: it holds no reference made by `kemtls cite`"
        )));
    }

    let home = common.home()?;
    let mut commits: Vec<_> = references.iter().flat_map(|it| it.commit()).collect();
    commits.sort_unstable();
    commits.dedup();
    let mut answers: Vec<_> = references
        .iter()
        .map(|quoted| {
            let commit = quoted.commit().map_err(|cause| cause.to_string())?;
            Err(format!(
                "{}: commit {commit} is not here; it is wrong, or needs a clone that has fetched it",
                quoted.id
            ))
        })
        .collect();
    for commit in commits {
        let Some(Home { project, .. }) = &home.at_commit(commit)? else {
            continue;
        };
        let edition = Edition::load(project, Revision::new(commit, None, false));
        for (quoted, answer) in references.iter().zip(&mut answers) {
            if quoted.commit().is_ok_and(|it| it == commit) {
                *answer = match &edition {
                    Ok(edition) => edition.verify(quoted).map_err(|cause| cause.to_string()),
                    Err(error) => {
                        let root = format!("{}/", project.root().display());
                        let cause = error.to_string().replace(&root, "");
                        Err(format!("{}: in commit {commit}, {cause}", quoted.id))
                    }
                };
            }
        }
    }

    let mut answers: Vec<_> = references.iter().zip(answers).collect();
    // JSON gives each reference twice.
    answers.dedup_by(|(again, answer), (first, earlier)| {
        again.is_sentence && again.id == first.id && answer == earlier
    });
    if common.json {
        let entry = |(quoted, answer): &(&Quoted, Result<String, String>)| {
            let (Ok(detail) | Err(detail)) = answer;
            json!({ "id": quoted.id, "verified": answer.is_ok(), "detail": detail })
        };
        print_json(&json!({ "references": answers.iter().map(entry).collect::<Vec<_>>() }))?;
    } else {
        for line in answers.iter().flat_map(|(_, answer)| answer) {
            print(format_args!("Verified {line}\n"))?;
        }
    }
    let problems = answers.into_iter().filter_map(|(_, answer)| answer.err());
    conclude(
        &problems
            .map(|it| format!("{name}: {it}"))
            .collect::<Vec<_>>(),
    )
}

fn read(source: impl Read) -> io::Result<String> {
    let limit = MAX_DOCUMENT_MIB << 20;
    let mut bytes = Vec::new();
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!(
            "larger than the limit of {MAX_DOCUMENT_MIB} MiB"
        )));
    }
    // This follows a byte order mark, such as that of PowerShell's UTF-16.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
