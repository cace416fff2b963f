//! The minimal sets of revealed keys that break each property, with the claims that establish them.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Ledger, Project, Result, Status, Verdict, files, recorded};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reveal {
    ServerKey,
    ServerKeyBefore,
    ClientKey,
    ClientKeyBefore,
    Ephemeral,
}

impl Reveal {
    pub const LEGEND: &str = "A key is a long-term private key, and \"ephemeral\" the handshake's \
        ephemeral secret. \"Before\" is before the session finished or, if it has not, before it \
        accepted the key. Otherwise any time will do.";

    fn implies(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::ServerKeyBefore, Self::ServerKey) | (Self::ClientKeyBefore, Self::ClientKey)
            )
    }
}

impl fmt::Display for Reveal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ServerKey => "server key",
            Self::ServerKeyBefore => "server key before",
            Self::ClientKey => "client key",
            Self::ClientKeyBefore => "client key before",
            Self::Ephemeral => "ephemeral",
        })
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MinimalSet {
    pub keys: Vec<Reveal>,
    /// The claims whose traces break the property with just these keys.
    pub attacks: Vec<String>,
}

impl MinimalSet {
    fn includes(&self, other: &Self) -> bool {
        let has = |key: &Reveal| self.keys.iter().any(|own| own.implies(*key));
        other.keys.iter().all(has)
    }
}

impl fmt::Display for MinimalSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<_> = self.keys.iter().map(Reveal::to_string).collect();
        if keys.is_empty() {
            f.write_str("nothing")
        } else {
            f.write_str(&keys.join(" + "))
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Property {
    variants: Vec<String>,
    pub name: String,
    /// The claims that prove that one of the sets is needed.
    #[serde(default)]
    pub bound: Vec<String>,
    pub sets: Vec<MinimalSet>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(rename = "version")]
    _version: u32,
    property: Vec<Property>,
}

impl Property {
    /// One variant's rows. A ledger with no table beside it has none.
    pub fn load(project: &Project, ledger: &Ledger, variant: &str) -> Result<Vec<Self>> {
        let path = project.compromise_table();
        if !path.exists() {
            return Ok(Vec::new());
        }
        let mut rows = files::read_toml::<Table>(&path)?.property;
        rows.retain(|row| row.variants.iter().any(|it| it == variant));
        for row in &mut rows {
            let attacks = row.sets.iter_mut().flat_map(|set| &mut set.attacks);
            for id in attacks.chain(&mut row.bound) {
                *id = id.replace("{variant}", variant);
            }
            row.validate(ledger)
                .map_err(|cause| Error::file(&path, format!("{}: {cause}", row.name)))?;
        }
        Ok(rows)
    }

    /// The bound's claims, then the attacks.
    pub fn claims(&self) -> impl Iterator<Item = &String> {
        let attacks = self.sets.iter().flat_map(|set| &set.attacks);
        self.bound.iter().chain(attacks)
    }

    fn validate(&self, ledger: &Ledger) -> std::result::Result<(), String> {
        let expect = |id: &String, verdict| match ledger.claim(id) {
            Some(claim) if claim.expected == verdict => Ok(()),
            _ => Err(format!(
                "the ledger has no claim {id} with expected = \"{verdict}\""
            )),
        };
        if self.bound.is_empty() && !self.sets.iter().any(|set| set.keys.is_empty()) {
            return Err("no claim proves that one of its sets is needed".into());
        }
        for id in &self.bound {
            expect(id, Verdict::Holds)?;
        }
        for set in &self.sets {
            if set.attacks.is_empty() {
                return Err(format!("{set} has no attack"));
            }
            if self.sets.iter().filter(|it| set.includes(it)).count() > 1 {
                return Err(format!("{set} is not minimal"));
            }
            for id in &set.attacks {
                expect(id, Verdict::Attack)?;
            }
        }
        Ok(())
    }
}

/// One variant's rows, and whatever keeps their claims' records from establishing them.
pub fn compromise(project: &Project, variant: &str) -> Result<(Vec<Property>, Vec<String>)> {
    let ledger = project.ledger()?;
    let rows = Property::load(project, &ledger, variant)?;
    if rows.is_empty() {
        let path = project.compromise_table();
        return Err(Error::file(
            &path,
            format!("nothing is listed for {variant}"),
        ));
    }
    let ids: BTreeSet<_> = rows.iter().flat_map(Property::claims).collect();
    let claims: Vec<_> = ids.iter().filter_map(|id| ledger.claim(id)).collect();
    let statuses = recorded(project, &claims)?;
    let unchecked = statuses.iter().filter(|status| status.results.is_empty());
    let problems = (statuses.iter().flat_map(Status::problems))
        .chain(unchecked.map(|status| format!("{}: no prover finishes it", status.id)))
        .collect();
    Ok((rows, problems))
}
