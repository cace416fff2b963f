//! The report and references.

use std::path::PathBuf;

use kemtls_evidence as evidence;
use kemtls_evidence::report::Format;
use serde_json::json;

use super::{Common, conclude};
use crate::outcome::{Failure, Outcome, print, print_json};

#[derive(clap::Args)]
pub struct Report {
    /// Where the site goes; only the files of an earlier report are replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct Cite {
    /// Claim ids, or globs over them
    #[arg(value_name = "CLAIM", required = true)]
    claims: Vec<String>,
    #[arg(long, value_enum, default_value = "bibtex")]
    format: Syntax,
    /// Where readers find the repository
    #[arg(long)]
    url: Option<String>,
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

pub fn report(Report { folder, common }: &Report) -> Outcome {
    let home = common.home()?;
    let problems = evidence::report::write_site(&home.project, home.revision(), folder)?;
    let index = folder.join("index.html");
    if common.json {
        print_json(&json!({ "index": index.to_string_lossy(), "problems": problems }))?;
    } else {
        print(format_args!("The report is at {}\n", index.display()))?;
    }
    conclude(&problems)
}

pub fn cite(arguments: &Cite) -> Outcome {
    if arguments.common.ledger.is_some() {
        return Err(Failure::input(
            "a reference is to the committed ledger, so cite takes no --ledger",
        ));
    }
    let home = arguments.common.home()?;
    let ledger = home.project.ledger()?;
    let mut claims: Vec<&evidence::Claim> = Vec::new();
    for pattern in &arguments.claims {
        let new: Vec<_> = ledger
            .select(pattern)?
            .into_iter()
            .filter(|claim| claims.iter().all(|seen| seen.id != claim.id))
            .collect();
        claims.extend(new);
    }
    let format = match arguments.format {
        Syntax::Bibtex => Format::BibTex,
        Syntax::KramdownRfc => Format::KramdownRfc,
        Syntax::Xml2rfc => Format::Xml2Rfc,
    };
    let revision = home.revision();
    let outdated = evidence::tie::outdated(home.project.models()).map_err(Failure::check)?;
    let support = evidence::Support::load(&home.project, &ledger)?.with_outdated_tie(outdated);
    let mut citations = Vec::new();
    for (claim, status) in claims
        .iter()
        .zip(evidence::recorded(&home.project, &claims)?)
    {
        let citation = evidence::report::cite(
            &ledger,
            claim,
            &status,
            &support,
            revision.as_ref(),
            arguments.url.as_deref(),
        );
        citations.push(citation.map_err(Failure::check)?);
    }
    if !arguments.common.json {
        return print(
            citations
                .iter()
                .map(|citation| citation.render(format))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    let entry = |citation: &evidence::report::Citation| json!({ "id": citation.id, "sentence": citation.sentence, "pin": citation.pin, "reference": citation.render(format) });
    print_json(&json!({ "citations": citations.iter().map(entry).collect::<Vec<_>>() }))
}
