//! Broken copies of the models and of the specification. A claim that no mutant falsifies may hold
//! for no reason at all.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::files::{self, regex};
use crate::formula;
use crate::model::SPECIFICATION;
use crate::runner::Plan;
use crate::status::share_time;
use crate::{
    Check, Claim, Error, Ledger, Model, Options, Outcome, Project, Prover, Record, Result, Source,
    Tool, Verdict,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mutant {
    pub name: String,
    pub description: String,
    /// The claims that must have an attack in the broken model, as ids or globs over them.
    pub kills: Vec<String>,
    #[serde(rename = "edit")]
    pub edits: Vec<Edit>,
    /// For Lean: the proof that must fail.
    pub breaks: Option<Proof>,
    /// For Lean: the file that proves a counterexample to the theorem of each claim in `kills`.
    pub attack: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Proof {
    /// Relative to Lean's folder.
    pub file: String,
    /// As that file spells it.
    pub theorem: String,
}

impl Proof {
    /// The file, as far as the end of this theorem.
    fn source(&self, project: &Project) -> Result<String> {
        let path = project.folder(Prover::Lean).join(&self.file);
        let text = files::read_text(&path)?;
        let start = regex!(r"(?m)^theorem (\S+)")
            .captures_iter(&text)
            .find_map(|found| found.get(1).filter(|name| name.as_str() == self.theorem))
            .ok_or_else(|| Error::file(&path, format!("it has no theorem {}", self.theorem)))?;
        let next = regex!(r"\n\n\S").find_at(&text, start.end());
        Ok(text[..next.map_or(text.len(), |next| next.start())].to_owned())
    }
}

/// Replaces every occurrence of a text in one file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    pub file: String,
    pub find: String,
    pub replace: String,
}

impl Edit {
    pub(crate) fn apply(&self, text: &mut String) -> std::result::Result<(), String> {
        if self.find.is_empty() || !text.contains(&self.find) {
            return Err(format!("{} does not contain {:?}", self.file, self.find));
        }
        *text = text.replace(&self.find, &self.replace);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MutantsFile {
    #[serde(rename = "version")]
    _version: u32,
    mutant: Vec<Mutant>,
}

impl Mutant {
    pub fn load_all(project: &Project, prover: Prover) -> Result<Vec<Self>> {
        let path = project.folder(prover).join("mutants.toml");
        // A project may have only theorems that need no mutant.
        if prover == Prover::Lean && !path.exists() {
            return Ok(Vec::new());
        }
        let mutants = files::read_toml::<MutantsFile>(&path)?.mutant;
        let mut names = BTreeSet::new();
        for mutant @ Self { name, kills, .. } in &mutants {
            if !regex!(r"^[a-z0-9-]+$").is_match(name) || !names.insert(name) {
                return Err(Error::file(
                    &path,
                    format!("'{name}': a mutant needs its own name, in a-z, 0-9 and -"),
                ));
            }
            if kills.is_empty() {
                return Err(Error::file(&path, format!("{name} kills no claim")));
            }
            let is_lean = prover == Prover::Lean;
            if [mutant.breaks.is_some(), mutant.attack.is_some()] != [is_lean; 2] {
                let cause = "`breaks` and `attack` are for lean, which needs both";
                return Err(Error::file(&path, format!("{name}: {cause}")));
            }
            let is_elsewhere = |edit: &Edit| !edit.file.starts_with(SPECIFICATION);
            if is_lean && mutant.edits.iter().any(is_elsewhere) {
                let cause = format!("{name} edits a file outside {SPECIFICATION}");
                return Err(Error::file(&path, cause));
            }
        }
        Ok(mutants)
    }

    /// Edits to files that the model does not include are for other models.
    fn apply(&self, mut model: Model) -> Result<Model> {
        let original = model.hash();
        let refuse =
            |cause: String| Error::Input(format!("{} mutant {}: {cause}", model.prover, self.name));
        for edit in &self.edits {
            if let Some(text) = model.files.get_mut(&edit.file) {
                edit.apply(text).map_err(refuse)?;
            }
        }
        if model.hash() == original {
            return Err(refuse(format!("it changes nothing in {}", model.entry)));
        }
        Ok(model)
    }

    /// The files that the verdict on this check depends on, before the edits.
    fn inputs(&self, project: &Project, check: &Check) -> Result<Model> {
        match (&self.attack, &self.breaks) {
            (Some(attack), Some(proof)) => {
                let attack = files::read_text(&project.folder(check.prover).join(attack))?;
                Model::for_extraction(project, &check.model, attack, proof.source(project)?)
            }
            _ => Model::load(project, check.prover, &check.model),
        }
    }

    fn broken_model(&self, project: &Project, check: &Check) -> Result<Model> {
        let model = Model::load(project, check.prover, &check.model)?;
        // Otherwise nothing shows that the proof holds without the bug.
        if let Some(Proof { file, .. }) = &self.breaks
            && !model.files.contains_key(&format!("extraction/{file}"))
        {
            return Err(Error::Input(format!(
                "lean mutant {}: {} does not import {file}",
                self.name, check.model
            )));
        }
        let claimed = formula::stated(&model, &check.name);
        let broken = self.apply(self.inputs(project, check)?)?;
        if formula::stated(&broken, &check.name) != claimed {
            return Err(Error::Input(format!(
                "{} mutant {}: it changes {} itself, and not the model",
                check.prover, self.name, check.name
            )));
        }
        Ok(broken)
    }

    fn targets<'a>(
        &self,
        ledger: &'a Ledger,
        prover: Prover,
    ) -> Result<Vec<(&'a Claim, &'a Check)>> {
        let target = |id: &String| {
            let claim = ledger.claim(id).filter(|claim| !claim.expects_trace());
            claim
                .and_then(|claim| Some((claim, claim.check(prover)?)))
                .ok_or_else(|| {
                    Error::Input(format!(
                        "{prover} mutant {}: {id} is not a claim that {prover} proves",
                        self.name
                    ))
                })
        };
        let mut targets = Vec::new();
        for pattern in &self.kills {
            let glob = crate::ledger::glob(pattern)?;
            let ids = ledger.claims.iter().map(|claim| &claim.id);
            let mut matching: Vec<_> = ids.filter(|id| glob.matches(id)).collect();
            if matching.is_empty() {
                // So that the refusal names it.
                matching.push(pattern);
            }
            for id in matching {
                targets.push(target(id)?);
            }
        }
        let mut seen = BTreeSet::new();
        targets.retain(|(claim, _)| seen.insert(&claim.id));
        Ok(targets)
    }
}

/// One cell of the kill matrix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kill {
    pub mutant: String,
    pub description: String,
    pub claim: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Kill {
    fn new(mutant: &Mutant, claim: &Claim, outcome: Outcome) -> Self {
        Self {
            mutant: mutant.name.clone(),
            description: mutant.description.clone(),
            claim: claim.id.clone(),
            outcome,
        }
    }

    pub fn problem(&self) -> Option<String> {
        let Self {
            mutant,
            claim,
            outcome,
            ..
        } = self;
        (!outcome.is(Verdict::Attack)).then(|| {
            format!(
                "mutant {mutant} should falsify {claim}, but {} gives {}",
                outcome.prover,
                outcome.describe()
            )
        })
    }
}

pub fn recorded_kills(project: &Project, ledger: &Ledger, prover: Prover) -> Result<Vec<Kill>> {
    let mut kills = Vec::new();
    for mutant in Mutant::load_all(project, prover)? {
        let mut hashes = BTreeMap::new();
        for (claim, check) in mutant.targets(ledger, prover)? {
            let record = Record::load(project, prover, &check.model, Some(&mutant.name))?;
            let hash = hashes.entry(&check.model).or_insert_with(|| {
                let model = mutant.inputs(project, check);
                Some(mutant.apply(model.ok()?).ok()?.hash())
            });
            let mut outcome = Outcome::new(claim, check, record.as_ref(), Source::Recorded);
            outcome.stale = record.is_some_and(|record| Some(record.model_hash) != *hash);
            kills.push(Kill::new(&mutant, claim, outcome));
        }
    }
    share_time(kills.iter_mut().map(|kill| &mut kill.outcome));
    Ok(kills)
}

/// Runs the mutants whose name matches `pattern`.
pub fn run_mutants(
    project: &Project,
    ledger: &Ledger,
    pattern: &str,
    tools: &[Tool],
    options: &Options,
    progress: &dyn Fn(&str),
) -> Result<Vec<Kill>> {
    let glob = crate::ledger::glob(pattern)?;
    let (mut plan, mut cells) = (Plan::default(), Vec::new());
    for tool in tools {
        for mutant in Mutant::load_all(project, tool.prover)?
            .into_iter()
            .filter(|mutant| glob.matches(&mutant.name))
        {
            for (claim, check) in mutant.targets(ledger, tool.prover)? {
                let broken = mutant.broken_model(project, check)?;
                plan.add(tool, (claim, check), Some(&mutant.name), || Ok(broken))?;
                cells.push((mutant.clone(), claim, check));
            }
        }
    }
    if cells.is_empty() {
        return Err(Error::Input(format!("no mutant matches '{pattern}'")));
    }
    let runs = plan.run(project, options, progress)?;
    let kill = |(mutant, claim, check): (Mutant, &Claim, &Check)| {
        let record = runs.record(check, Some(&mutant.name))?;
        Some(Kill::new(
            &mutant,
            claim,
            Outcome::new(claim, check, Some(record), Source::Run),
        ))
    };
    let mut kills: Vec<_> = cells.into_iter().filter_map(kill).collect();
    share_time(kills.iter_mut().map(|kill| &mut kill.outcome));
    Ok(kills)
}
