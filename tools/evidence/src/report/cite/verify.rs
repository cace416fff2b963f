//! Compares a quoted reference with the one that its commit gives.

use super::quoted::squeezed;
use super::{Citation, Edition, Length, Quoted, Refusal, pin, render};
use crate::Status;
use crate::files::regex;

impl Edition<'_> {
    /// Says in one line what was confirmed.
    pub fn verify(&self, quoted: &Quoted) -> Result<String, Refusal> {
        let (claim, status) = self.entry(&quoted.id).map_err(Refusal)?;
        let (id, commit) = (&claim.id, &self.revision.commit);
        let is_early = commit.len() == 40 && !quoted.pin.starts_with("swh:");
        let citation = self
            .citation(claim, status)
            .map_err(|cause| Refusal(format!("commit {commit} does not support {cause}")))?;
        if is_early && citation.changed {
            return Err(Refusal(format!(
                "{id}: version 0.1.0 named the drafts, but this result is about a changed protocol; cite it anew"
            )));
        }
        let notes = match is_early || quoted.is_sentence {
            true => vec![citation.sentence.clone()],
            false => [Length::Short, Length::Long]
                .map(|it| citation.note(it))
                .into(),
        };
        let pins = match is_early {
            true => vec![early_pin(commit, status)],
            false => [Length::Short, Length::Long]
                .map(|it| citation.pin(it))
                .into(),
        };
        // Version 0.1.0 gave the repository's address as it was typed.
        let url = quoted.url.as_ref().filter(|_| !is_early);
        let difference = anchor_difference(quoted)
            .or_else(|| pin_difference(&quoted.pin, &pins))
            .or_else(|| note_difference(&quoted.note, &notes, &citation.verdicts))
            .or_else(|| url_difference(url?, &citation, self.lines[id]));
        if let Some(difference) = difference {
            return Err(Refusal(format!("{id}: {difference}")));
        }
        let remark = match is_early {
            true => {
                " Its digests are in the form of version 0.1.0: each covers a model with all that it includes, so sha256sum prints another."
            }
            false => "",
        };
        Ok(format!("{id} at {commit}. {}.{remark}", citation.verdicts))
    }
}

/// Version 0.1.0 put the records' hashes beside the names of the models.
fn early_pin(commit: &str, status: &Status) -> String {
    let hashes = status.results.iter();
    let hashes = hashes.map(|result| (result.model.clone(), result.model_hash.clone()));
    pin(commit, &hashes.collect::<Vec<_>>())
}

/// An editor may choose another anchor, but not one that reads as another claim's.
fn anchor_difference(quoted: &Quoted) -> Option<String> {
    let anchor = quoted.anchor.as_ref()?;
    (regex!(r"^KEMTLS-[a-z-]+\.").is_match(anchor) && *anchor != render::anchor(&quoted.id))
        .then(|| format!("the anchor {anchor} names another claim than the title"))
}

/// The last of `pins` is the fullest.
fn pin_difference(quoted: &str, pins: &[String]) -> Option<String> {
    let quoted = format!("Commit{quoted}");
    if pins.iter().any(|pin| squeezed(pin) == quoted) {
        return None;
    }
    let mut parts = quoted.split(';');
    let mut expected = pins.last()?.split("; ");
    Some(
        match expected.find(|part| parts.next() != Some(&squeezed(part))) {
            Some(part) => {
                format!("a digest or its file's name is wrong or missing; the commit has {part}")
            }
            None => "it has a digest of a file that the claim does not name".into(),
        },
    )
}

/// Where the quoted text leaves the note that it follows furthest.
fn note_difference(quoted: &str, notes: &[String], verdicts: &str) -> Option<String> {
    let said = letters(quoted);
    let mut furthest = (0, Vec::new());
    for note in notes {
        let (mut rest, words) = (said.as_str(), note.split_whitespace());
        let index = words.clone().position(|word| {
            let after = rest.strip_prefix(&letters(word));
            rest = after.unwrap_or(rest);
            after.is_none()
        })?;
        if index >= furthest.0 {
            furthest = (index, words.skip(index).collect());
        }
    }
    let missing = furthest.1;
    Some(if format!("{verdicts}.").ends_with(&missing.join(" ")) {
        format!("a verdict is wrong or missing; the commit records {verdicts}")
    } else {
        let words = missing[..missing.len().min(8)].join(" ");
        format!("the wording is wrong or missing where the commit gives '{words}'")
    })
}

/// Each format escapes punctuation in its own way, and kramdown curls the quotes.
fn letters(text: &str) -> String {
    let escapes = regex!(
        r"&(amp;)*(#?\w+;)?|\\text(tt|braceleft|braceright|backslash|asciitilde|asciicircum)"
    );
    let text = escapes.replace_all(text, "");
    text.chars()
        .filter(|it| it.is_alphanumeric() || *it == '.')
        .collect()
}

fn url_difference(url: &str, citation: &Citation, line: usize) -> Option<String> {
    let names = |part: &str| {
        let continues = |it: char| it.is_ascii_alphanumeric() || it == '-';
        url.match_indices(part).any(|(start, _)| {
            !url[..start].ends_with(continues) && !url[start + part.len()..].starts_with(continues)
        })
    };
    let linked_line = regex!(r"claims\.toml.*#L(\d+)$").captures(url);
    if !url.contains(&citation.commit) {
        Some("the link leads to another commit".into())
    } else if !names(&citation.id) {
        Some("the link leads to another claim".into())
    } else {
        linked_line
            .filter(|linked| linked[1] != line.to_string())
            .map(|linked| {
                format!(
                    "the link leads to line {}, and the claim is on line {line}",
                    &linked[1]
                )
            })
    }
}
