//! Finds references in a document, in any of our formats or as xml2rfc has set them.
//!
//! Tools break lines anywhere, even inside an id or an address, so all white space is dropped first.

use serde::Deserialize;

use super::{Refusal, render};
use crate::files::regex;

/// What a document says of one claim, without white space.
#[derive(Debug)]
#[non_exhaustive]
pub struct Quoted {
    pub id: String,
    pub(super) anchor: Option<String>,
    pub(super) url: Option<String>,
    /// What follows "Commit".
    pub(super) pin: String,
    /// The annotation. It may run on into the rest of the document.
    pub(super) note: String,
    /// `note` is the `sentence` of a JSON document, which no verdicts follow.
    pub is_sentence: bool,
}

impl Quoted {
    pub fn commit(&self) -> Result<&str, Refusal> {
        let commit = self.pin.split(';').next().unwrap_or_default();
        let commit = commit.trim_start_matches("swh:1:rev:");
        if regex!("^([0-9a-f]{40}|[0-9a-f]{64})$").is_match(commit) {
            return Ok(commit);
        }
        Err(Refusal(match commit {
            "" => format!("{}: the reference names no commit", self.id),
            _ => format!("{}: '{commit:.80}' is not a commit's whole id", self.id),
        }))
    }

    /// `before` ends where the title starts, and `after` starts with the claim's id.
    fn read(before: &str, after: &str) -> Self {
        let after = after.split("</reference>").next().unwrap_or_default();
        let (id, after) = after.split_at(after.find(['"', '<', '}', '\u{201d}']).unwrap_or(0));
        let note = regex!(r"Symbolicmodel|Specification\(|Inasymbolicmodelof|Ofthecodethathax")
            .find(after);
        let (fields, note) = after.split_at(note.map_or(after.len(), |note| note.start()));
        let capture =
            |regex: &regex_lite::Regex, text: &str| Some(regex.captures(text)?[1].to_owned());
        let tag = capture(regex!(r"<reference([^<>]*)><front><title[^<>]*>$"), before);
        let (anchor, url) = match &tag {
            Some(tag) => (
                capture(regex!(r#"anchor=["']([^"']*)"#), tag),
                capture(regex!(r#"target="([^"]*)"#), tag),
            ),
            None => (
                capture(
                    regex!(r#"(KEMTLS-[\w.-]+)(:title:"|\]Thekemtlsauthors,"|,author=[^=]*=\{+)$"#),
                    before,
                ),
                capture(regex!(r#"(?i)(https?://[^"<>}]*)"#), fields),
            ),
        };
        // kramdown-rfc writes the annotation first.
        let pin = capture(regex!(r#"Commit([^,<}"]*)"#), fields)
            .or_else(|| capture(regex!(r"</annotation><refcontent>Commit([^<]*)"), note))
            .unwrap_or_default();
        Self {
            id: id.chars().take(200).collect(),
            anchor,
            url,
            pin: pin.trim_end_matches('.').replace('\\', ""),
            note: note.to_owned(),
            is_sentence: false,
        }
    }
}

/// Every reference in the document, in order.
pub fn references_in(document: &str) -> Result<Vec<Quoted>, Refusal> {
    let Ok(Document { citations }) = serde_json::from_str(document) else {
        return references_in_text(document);
    };
    let mut references = Vec::new();
    for entry in citations {
        references.extend(references_in_text(&entry.reference)?);
        references.push(Quoted {
            id: entry.id,
            anchor: None,
            url: entry.url,
            pin: squeezed(entry.pin.trim_start_matches("Commit")),
            note: squeezed(&entry.sentence),
            is_sentence: true,
        });
    }
    Ok(references)
}

fn references_in_text(text: &str) -> Result<Vec<Quoted>, Refusal> {
    // A page of a draft may end in the middle of a reference.
    let text = regex!(r"(?m)^.*\[Page \d+\]\s+(Internet-Draft|RFC \d+) .*$").replace_all(text, "");
    let text = squeezed(&text);
    let pieces: Vec<_> = text.split(&squeezed(&render::title(""))).collect();
    // A reference that has lost its title must not pass unseen beside sound ones.
    for (index, piece) in pieces.iter().enumerate().filter(|_| pieces.len() > 1) {
        let mut pins = regex!(r"Commitswh:1:rev:(\w{0,40})").captures_iter(piece);
        if let Some(pin) = pins.nth(index.min(1)) {
            return Err(Refusal(format!(
                "a reference to commit {} lacks the title '{}'",
                &pin[1],
                render::title("ID")
            )));
        }
    }
    let pairs = pieces.windows(2);
    Ok(pairs.map(|pair| Quoted::read(pair[0], pair[1])).collect())
}

pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// What `cite --json` prints says everything twice: in the reference, and in keys of its own.
#[derive(Deserialize)]
struct Document {
    citations: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
    sentence: String,
    pin: String,
    url: Option<String>,
    reference: String,
}
