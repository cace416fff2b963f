//! References to claims, each with a sentence that says no more than the provers did.

use maud::html;

use crate::report::layout::prover_name;
use crate::report::{DRAFTS, Revision, TITLE};
use crate::{Claim, Kind, Ledger, Outcome, Prover, Status, Support, Verdict, one_line};

const AUTHOR: &str = "The kemtls authors";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    BibTex,
    KramdownRfc,
    Xml2Rfc,
}

/// Why a claim cannot be cited.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

#[derive(Debug)]
#[non_exhaustive]
pub struct Citation {
    pub id: String,
    pub anchor: String,
    pub sentence: String,
    /// The commit, and the hash of each model.
    pub pin: String,
    date: Option<String>,
    url: Option<String>,
}

/// `url` is where readers find the repository.
pub fn cite(
    ledger: &Ledger,
    claim: &Claim,
    status: &Status,
    support: &Support,
    revision: Option<&Revision>,
    url: Option<&str>,
) -> Result<Citation, Refusal> {
    let refuse = |cause: &str| Err(Refusal(format!("cannot cite {cause}")));
    let id = &claim.id;
    if let Some(problem) = status.problems().next() {
        return refuse(&problem);
    }
    if let Some(problem) = support.problems(claim).first() {
        return refuse(problem);
    }
    if let Some(problem) = support.broken_tie().filter(|_| claim.kind != Kind::Theorem) {
        return refuse(&format!(
            "{id} as a result about the drafts, since the tie fails: {problem}"
        ));
    }
    if status.results.is_empty() {
        return refuse(&format!(
            "{id}: it is open, so no prover has given a verdict"
        ));
    }
    let Some(revision) = revision else {
        return refuse(&format!(
            "{id}: this copy has no git commit to pin the reference to"
        ));
    };
    if revision.modified {
        return refuse(&format!(
            "{id}: the models, ledger or results have uncommitted changes"
        ));
    }
    let hashes = status
        .results
        .iter()
        .map(|result| format!("; {} SHA-256 {}", result.model, result.model_hash));
    Ok(Citation {
        id: id.clone(),
        anchor: format!("KEMTLS-{}", id.replace('/', ".")),
        sentence: one_line(sentence(ledger, claim, status)),
        pin: one_line(format!(
            "Commit {}{}",
            revision.commit,
            hashes.collect::<String>()
        )),
        date: revision.date.clone(),
        url: url.map(one_line),
    })
}

fn sentence(ledger: &Ledger, claim: &Claim, status: &Status) -> String {
    let tool = |result: &Outcome| {
        let patched = result
            .build_note
            .as_ref()
            .is_some_and(|note| note.starts_with("Patched"));
        format!(
            "{} {}{}",
            prover_name(result.prover),
            result.version,
            if patched { ", in a patched build," } else { "" }
        )
    };
    // Beside the provers of the models, Lean gets a sentence of its own.
    let on_code = status
        .result(Prover::Lean)
        .filter(|_| status.results.len() > 1);
    let tools = status
        .results
        .iter()
        .filter(|result| on_code.is_none() || result.prover != Prover::Lean)
        .map(tool)
        .collect::<Vec<_>>()
        .join(" and ");
    let scope = match claim.variant() {
        "all" => "its four variants on shared keys".to_owned(),
        variant => format!("the variant {variant} alone, with no retry, fallback or 0-RTT"),
    };
    let verb = match (claim.kind, claim.expected) {
        (Kind::Equivalence, Verdict::Attack) => "found a trace that tells the two sides apart",
        (_, Verdict::Attack) => "found this attack",
        (Kind::Witness, _) => "found this run",
        _ => "proved",
    };
    let protocol = format!("KEMTLS ({DRAFTS}, with the kemtls profile)");
    let mut text = match claim.kind {
        Kind::Theorem => format!(
            "Of the code that hax extracted from an executable specification of {protocol}, {tools} proved: "
        ),
        _ => format!(
            "In a symbolic model of {protocol} with idealised cryptography, for {scope}, {tools} {verb}: "
        ),
    };
    text += &claim.statement;
    if let Some(result) = on_code {
        text += &format!(
            " {} {} of the code that hax extracted from an executable specification, run on symbolic terms.",
            tool(result),
            if claim.expects_trace() {
                "checked such a run"
            } else {
                "proved the same"
            }
        );
    }
    if let Some(powers) = claim
        .attacker
        .as_ref()
        .and_then(|name| ledger.attackers.get(name))
    {
        text += &format!(" Attacker: {}", powers.trim());
    }
    let names = |provers: Vec<&Prover>| {
        provers
            .into_iter()
            .map(|prover| prover_name(*prover))
            .collect::<Vec<_>>()
            .join(" and ")
    };
    if !status.open.is_empty() {
        text += &format!(
            " The claim is open in {}.",
            names(status.open.keys().collect())
        );
    }
    text
}

impl Citation {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::BibTex => self.bibtex(),
            Format::KramdownRfc => self.kramdown(),
            Format::Xml2Rfc => self.xml(),
        }
    }

    fn title(&self) -> String {
        format!("{TITLE}, claim {}", self.id)
    }

    fn year(&self) -> Option<&str> {
        self.date.as_ref()?.split('-').next()
    }

    fn bibtex(&self) -> String {
        let fields = [
            ("author", Some(format!("{{{AUTHOR}}}"))),
            ("title", Some(format!("{{{}}}", latex(&self.title())))),
            ("year", self.year().map(latex)),
            ("howpublished", Some(latex(&self.pin))),
            (
                "url",
                self.url.as_ref().map(|url| {
                    url.replace('\\', "%5C")
                        .replace('{', "%7B")
                        .replace('}', "%7D")
                }),
            ),
            ("note", Some(latex(&self.sentence))),
        ];
        let lines = fields
            .into_iter()
            .filter_map(|(name, value)| Some(format!("  {name} = {{{}}},\n", value?)));
        format!("@misc{{{},\n{}}}\n", self.anchor, lines.collect::<String>())
    }

    /// An entry for `informative:` in a draft's front matter.
    fn kramdown(&self) -> String {
        let mut text = format!(
            "  {}:\n    title: {}\n    author:\n      - org: {AUTHOR}\n",
            self.anchor,
            yaml(&self.title())
        );
        text += &format!("    date: {}\n", self.date.as_deref().unwrap_or("false"));
        if let Some(url) = &self.url {
            text += &format!("    target: {}\n", yaml(url));
        }
        // kramdown-rfc reads these two fields as Markdown.
        text + &format!(
            "    refcontent: {}\n    ann: {}\n",
            yaml(&markdown(&self.pin)),
            yaml(&markdown(&self.sentence))
        )
    }

    fn xml(&self) -> String {
        let reference = html! {
            reference anchor=(self.anchor) target=[&self.url] {
                "\n  " front {
                    "\n    " title { (self.title()) }
                    "\n    " author { organization { (AUTHOR) } }
                    "\n    " date year=[self.year()] {}
                    "\n  "
                }
                "\n  " refcontent { (self.pin) }
                "\n  " annotation { (self.sentence) }
                "\n"
            }
        };
        reference.into_string() + "\n"
    }
}

fn latex(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' => format!("\\{character}"),
        // BibTeX counts even escaped braces.
        '{' => r"\textbraceleft{}".into(),
        '}' => r"\textbraceright{}".into(),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '"' | '<' | '>' | '|' => format!("\\texttt{{{character}}}"),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

fn markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '{' | '}' | '[' | ']' | '<' | '>' | '$' | '|' => {
            format!("\\{character}")
        }
        _ => String::from(character),
    };
    text.chars().map(escape).collect()
}

fn yaml(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
