//! The claims ledger: what is claimed, in English, and where each prover checks it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, regex};
use crate::{Error, Prover, Result, one_line};

pub const VARIANTS: [&str; 5] = ["kemtls", "kemtls-mutual", "pdk", "pdk-mutual", "all"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Attack,
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Attack => "attack",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Something is true of every run.
    #[default]
    Safety,
    /// Some run exists.
    Witness,
    /// The attacker cannot tell two worlds apart.
    Equivalence,
    /// A Lean theorem about the extracted specification.
    Theorem,
}

/// Where one prover checks a claim.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    pub prover: Prover,
    /// The file to open, relative to the prover's folder.
    pub model: String,
    /// The lemma, query or theorem, or a family of them such as `takes_*`.
    pub name: String,
    /// Why the prover does not finish, if it does not.
    pub open: Option<String>,
    /// For a security theorem in Lean, the theorem that some run meets its premises.
    pub witness: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claim {
    pub id: String,
    pub topic: String,
    pub statement: String,
    pub expected: Verdict,
    pub kind: Kind,
    /// A key of [`Ledger::attackers`].
    pub attacker: Option<String>,
    pub source: Option<String>,
    pub steps: Vec<String>,
    /// A claim whose recorded trace shows the run that this one is about.
    pub witness: Option<String>,
    /// It is about listed inputs and not about every run, so its scenario may be bounded.
    pub scripted: bool,
    pub checks: Vec<Check>,
    /// The provers that cannot express the claim, with the reason.
    pub absent: BTreeMap<Prover, String>,
}

impl Claim {
    pub fn variant(&self) -> &str {
        self.id.split_once('/').map_or("", |(variant, _)| variant)
    }

    pub fn property(&self) -> &str {
        self.id.split_once('/').map_or("", |(_, property)| property)
    }

    pub fn check(&self, prover: Prover) -> Option<&Check> {
        self.checks.iter().find(|check| check.prover == prover)
    }

    /// Whether the expected verdict is shown by a trace, not by a proof.
    pub fn expects_trace(&self) -> bool {
        self.kind == Kind::Witness || self.expected == Verdict::Attack
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Ledger {
    pub attackers: BTreeMap<String, String>,
    pub claims: Vec<Claim>,
}

impl Ledger {
    pub fn load(path: &Path) -> Result<Self> {
        let file: LedgerFile = files::read_toml(path)?;
        Self::from_file(file).map_err(|cause| Error::file(path, cause))
    }

    pub fn claim(&self, id: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }

    /// The claims whose id matches a glob. Selecting nothing is an error, since it would pass.
    pub fn select(&self, pattern: &str) -> Result<Vec<&Claim>> {
        let glob = glob(pattern)?;
        let claims: Vec<_> = self
            .claims
            .iter()
            .filter(|claim| glob.matches(&claim.id))
            .collect();
        if claims.is_empty() {
            let hint = "ids look like pdk/honest-run, and `kemtls claims` lists them";
            return Err(Error::Input(format!(
                "no claim matches '{pattern}'; {hint}"
            )));
        }
        Ok(claims)
    }

    /// The claims that match any of the globs, each of which must match some.
    pub fn select_any(&self, patterns: &[String]) -> Result<Vec<&Claim>> {
        let mut ids = BTreeSet::new();
        for pattern in patterns {
            ids.extend(self.select(pattern)?.into_iter().map(|claim| &claim.id));
        }
        let claims = self.claims.iter();
        Ok(claims.filter(|claim| ids.contains(&claim.id)).collect())
    }

    /// The lemma or query names that the ledger gives for one model.
    pub(crate) fn names_in(&self, prover: Prover, model: &str) -> BTreeSet<&str> {
        let checks = self.claims.iter().filter_map(|claim| claim.check(prover));
        checks
            .filter(|check| check.model == model)
            .flat_map(|check| check.witness.iter().chain([&check.name]))
            .map(String::as_str)
            .collect()
    }

    pub(crate) fn uses(&self, prover: Prover) -> bool {
        self.claims
            .iter()
            .any(|claim| claim.check(prover).is_some())
    }

    fn from_file(file: LedgerFile) -> std::result::Result<Self, String> {
        let mut ledger = Self {
            attackers: file.attackers,
            claims: Vec::new(),
        };
        for entry in &file.claim {
            for id in &entry.ids {
                if ledger.claim(id).is_some() {
                    return Err(format!("claim {id} is listed twice"));
                }
                let claim = entry
                    .claim(id)
                    .map_err(|cause| format!("claim {id}: {cause}"))?;
                ledger.claims.push(claim);
            }
        }
        for claim in &ledger.claims {
            let id = &claim.id;
            if let Some(name) = claim
                .attacker
                .as_ref()
                .filter(|name| !ledger.attackers.contains_key(*name))
            {
                return Err(format!("claim {id}: attacker {name} is not in [attackers]"));
            }
            if let Some(witness) = &claim.witness
                && !ledger.claim(witness).is_some_and(Claim::expects_trace)
            {
                return Err(format!(
                    "claim {id}: {witness} is not a witness or an attack in the ledger"
                ));
            }
        }
        Ok(ledger)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LedgerFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    attackers: BTreeMap<String, String>,
    claim: Vec<Entry>,
}

/// One table of the file: the same property in one or more variants.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    ids: Vec<String>,
    #[serde(default)]
    topic: String,
    statement: String,
    expected: Verdict,
    #[serde(default)]
    kind: Kind,
    attacker: Option<String>,
    source: Option<String>,
    #[serde(default)]
    steps: Vec<String>,
    witness: Option<String>,
    #[serde(default)]
    scripted: bool,
    tamarin: Option<Location>,
    proverif: Option<Location>,
    lean: Option<Location>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Location {
    model: Option<String>,
    #[serde(alias = "query", alias = "theorem")]
    lemma: Option<String>,
    open: Option<String>,
    absent: Option<String>,
    witness: Option<String>,
}

impl Entry {
    fn claim(&self, id: &str) -> std::result::Result<Claim, String> {
        let variant = id.split_once('/').map_or("", |(variant, _)| variant);
        if !regex!(r"^[a-z-]+/[a-z0-9-]+$").is_match(id) || !VARIANTS.contains(&variant) {
            return Err(format!(
                "an id is VARIANT/PROPERTY in lower case, with a variant of {VARIANTS:?}"
            ));
        }
        match (self.expected, self.kind) {
            (Verdict::Unknown, _) => return Err("expected is holds or attack".into()),
            (Verdict::Attack, Kind::Witness | Kind::Theorem) => {
                return Err("a witness or a theorem is expected to hold".into());
            }
            _ => {}
        }
        let expand = |text: &String| text.replace("{variant}", variant);
        let (mut checks, mut absent) = (Vec::new(), BTreeMap::new());
        for (prover, location) in
            Prover::ALL
                .into_iter()
                .zip([&self.tamarin, &self.proverif, &self.lean])
        {
            match location {
                None => {}
                Some(Location {
                    model: None,
                    lemma: None,
                    open: None,
                    absent: Some(reason),
                    witness: None,
                }) => {
                    absent.insert(prover, reason.clone());
                }
                Some(Location {
                    model: Some(model),
                    lemma: Some(name),
                    open,
                    absent: None,
                    witness,
                }) => {
                    let (model, name) = (expand(model), expand(name));
                    // Both end up on a command line or in Lean source.
                    if !regex!(r"^\w[\w-]*(/[\w-]+)*(\.[\w-]+)+$").is_match(&model) {
                        return Err(format!(
                            "'{model}' is not a file name inside the {prover} folder"
                        ));
                    }
                    let is_odd = |name: &&String| !regex!(r"^[A-Za-z][\w.]*(_\*)?$").is_match(name);
                    if let Some(name) = witness.iter().chain([&name]).find(is_odd) {
                        return Err(format!("'{name}' is not a lemma, query or theorem name"));
                    }
                    if witness.is_some() && prover != Prover::Lean {
                        return Err(format!("{prover} takes no `witness`: its own is generated"));
                    }
                    checks.push(Check {
                        prover,
                        model,
                        name,
                        open: open.clone(),
                        witness: witness.clone(),
                    });
                }
                Some(_) => {
                    return Err(format!(
                        "{prover} needs a model and a name, or only `absent`"
                    ));
                }
            }
        }
        if checks.is_empty() {
            return Err("no prover checks it".into());
        }
        Ok(Claim {
            id: id.to_owned(),
            topic: self.topic.clone(),
            statement: paragraph(&expand(&self.statement)),
            expected: self.expected,
            kind: self.kind,
            attacker: self.attacker.clone(),
            source: self.source.clone(),
            steps: self.steps.clone(),
            witness: self.witness.as_ref().map(expand),
            scripted: self.scripted,
            checks,
            absent,
        })
    }
}

pub(crate) fn glob(pattern: &str) -> Result<glob::Pattern> {
    glob::Pattern::new(pattern)
        .map_err(|cause| Error::Input(format!("bad pattern '{pattern}': {}", cause.msg)))
}

fn paragraph(text: &str) -> String {
    crate::syntax::squeezed(&one_line(text))
}
