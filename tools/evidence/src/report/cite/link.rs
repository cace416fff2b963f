//! The address of one claim at one commit.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use toml::Spanned;

use crate::files::{self, regex};
use crate::project::LEDGER;
use crate::{Error, Project, Result};

/// What RFC 3986 allows nowhere, which includes all that could end a field of a reference.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Where readers find the claims: an address with `{commit}`, `{id}` and perhaps `{line}` in it.
#[derive(Clone, Debug)]
pub struct Site(String);

/// Takes such an address, or that of the repository on a forge.
impl FromStr for Site {
    type Err = &'static str;

    fn from_str(url: &str) -> std::result::Result<Self, Self::Err> {
        let parts =
            regex!(r"(?is)^(https?://([^/?#\s]+)[^?#]*)(?:\?([^#]*))?").captures(url.trim());
        let parts = parts.ok_or("expected an address that starts with https:// or http://")?;
        let host = parts[2].to_lowercase();
        if host.contains('@') {
            return Err(
                "the address has a user's name or password, which a reference would publish",
            );
        }
        match ["{commit}", "{id}", "{line}"].map(|field| url.contains(field)) {
            [true, true, _] => return Ok(Self(url.trim().to_owned())),
            [false, false, false] => {}
            _ => return Err("an address with fields needs both {commit} and {id}"),
        }
        let repository = parts[1].trim_end_matches('/').trim_end_matches(".git");
        let files = match host.split('.').next() {
            Some("gitlab") => "-/blob",
            Some("codeberg" | "gitea" | "forgejo") => "src/commit",
            _ => "blob",
        };
        let query = parts.get(3).map(|query| format!("{}&", query.as_str()));
        // Claims share lines, so the query tells the reader which one is meant. Forges ignore it.
        Ok(Self(format!(
            "{repository}/{files}/{{commit}}/{LEDGER}?{}claim={{id}}#L{{line}}",
            query.unwrap_or_default()
        )))
    }
}

impl Site {
    pub(super) fn link(&self, commit: &str, id: &str, line: usize) -> String {
        let url = (self.0.replace("{commit}", commit).replace("{id}", id))
            .replace("{line}", &line.to_string());
        utf8_percent_encode(&url, FORBIDDEN).to_string()
    }
}

pub(super) fn ledger_lines(project: &Project) -> Result<BTreeMap<String, usize>> {
    #[derive(Deserialize)]
    struct File {
        claim: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        ids: Vec<Spanned<String>>,
    }
    let path = project.root().join(LEDGER);
    let text = files::read_text(&path)?;
    let file: File = toml::from_str(&text).map_err(|cause| Error::file(&path, cause.message()))?;
    let ids = file.claim.into_iter().flat_map(|entry| entry.ids);
    let line = |id: &Spanned<String>| text[..id.span().start].matches('\n').count() + 1;
    Ok(ids.map(|id| (id.get_ref().clone(), line(&id))).collect())
}
