//! Asks the provers about changed models, and sets their answers against the drafts' records.

use std::collections::BTreeMap;
use std::path::Path;

use kemtls_process::Folder;

use super::effect::Change;
use super::proposal::Proposal;
use super::records::Records;
use crate::assumptions::Assumptions;
use crate::conditionals::read_alike;
use crate::runner::Plan;
use crate::status::share_time;
use crate::{
    Check, Claim, Error, Model, Options, Outcome, Project, Prover, Result, Source, Tool, Verdict,
    formula, recorded,
};

const UNTOUCHED: &str = "the change touches none of its models";

/// The drafts' models beside a changed copy.
pub struct WhatIf<'a> {
    drafts: &'a Project,
    changed: Project,
    proposal: Option<(Proposal, Folder)>,
    provers: Vec<Prover>,
}

/// One claim in one prover.
type Question<'a> = (&'a Claim, Check);
type Answers = BTreeMap<(String, Prover), Outcome>;

fn key((claim, check): &Question) -> (String, Prover) {
    (claim.id.clone(), check.prover)
}

impl<'a> WhatIf<'a> {
    pub fn of_proposal(drafts: &'a Project, proposal: Proposal) -> Result<Self> {
        let copy = Folder::new().map_err(Error::scratch)?;
        proposal.write_models(drafts, copy.path())?;
        let mut edited = Self::of_models(drafts, copy.path())?;
        edited.changed.proposed_pins.clone_from(&proposal.pins);
        Ok(Self {
            proposal: Some((proposal, copy)),
            ..edited
        })
    }

    pub fn of_models(drafts: &'a Project, models: &Path) -> Result<Self> {
        let changed = drafts.clone().with_models(models)?;
        let mut provers = Prover::SYMBOLIC.to_vec();
        provers.retain(|&prover| changed.folder(prover).is_dir());
        Ok(Self {
            drafts,
            changed,
            proposal: None,
            provers,
        })
    }

    pub fn only_in(mut self, prover: Prover) -> Result<Self> {
        if !self.provers.contains(&prover) {
            return Err(Error::Input(format!(
                "the change has no models for {prover}"
            )));
        }
        self.provers = vec![prover];
        Ok(self)
    }

    /// Runs the provers on the models that differ from the drafts'.
    pub fn run(
        &self,
        claims: &[&Claim],
        options: &Options,
        progress: &dyn Fn(&str),
    ) -> Result<Vec<Change>> {
        let claims = self.in_scope(claims)?;
        let mut records = BTreeMap::new();
        if options.record {
            records = self.records()?;
        }
        let mut answers = Answers::new();
        if options.only_stale {
            answers = self.recorded_answers(&claims)?;
            answers.retain(|_, answer| !answer.stale && answer.verdict != Verdict::Unknown);
        }
        let mut questions = Vec::new();
        for question in claims.iter().flat_map(|claim| self.questions(claim)) {
            if self.touches(&question.1)? && !answers.contains_key(&key(&question)) {
                questions.push(question);
            }
        }
        answers.extend(self.ask(&questions, options, progress)?);
        self.prove_gone(&questions, &mut answers, options, progress)?;

        let changes = self.changes(&claims, &answers)?;
        for (&prover, records) in &mut records {
            let mut is_new = false;
            for change in &changes {
                let is_own = |it: &&Outcome| it.prover == prover && it.source == Source::Run;
                for result in change.results.iter().filter(is_own) {
                    records.add(&change.id, result);
                    is_new = true;
                }
            }
            if is_new {
                records.save(self.drafts, self.listed_name()?, prover)?;
            }
        }
        Ok(changes)
    }

    /// What earlier runs recorded, for the claims and the provers that they were about.
    pub fn recorded(&self, claims: &[&Claim]) -> Result<Vec<Change>> {
        let mut claims = self.in_scope(claims)?;
        let answers = self.recorded_answers(&claims)?;
        claims.retain(|claim| answers.keys().any(|(id, _)| *id == claim.id));
        let mut changes = Vec::new();
        for (claim, status) in claims.iter().zip(recorded(self.drafts, &claims)?) {
            let answer = |it: &Outcome| answers.get(&(claim.id.clone(), it.prover)).cloned();
            let pairs = status.results.into_iter();
            let (after, before): (Vec<_>, Vec<_>) =
                pairs.filter_map(|it| Some((answer(&it)?, it))).unzip();
            changes.push(Change::new(claim, &before, after));
        }
        Ok(changes)
    }

    /// The tie and Lean's theorems are about the specification, which a change leaves as it is.
    fn in_scope<'c>(&self, claims: &[&'c Claim]) -> Result<Vec<&'c Claim>> {
        let counts =
            |it: &Check| self.provers.contains(&it.prover) && !it.model.starts_with("tie/");
        let mut claims = claims.to_vec();
        claims.retain(|claim| claim.checks.iter().any(counts));
        if claims.is_empty() {
            return Err(Error::Input(
                "no claim is left: a what-if leaves out the tie and Lean's theorems".into(),
            ));
        }
        Ok(claims)
    }

    fn questions<'c>(&self, claim: &'c Claim) -> Vec<Question<'c>> {
        let is_asked = |check: &&Check| {
            self.provers.contains(&check.prover)
                && check.open.is_none()
                && (self.proposal.iter()).all(|(it, _)| it.models(check.prover, claim))
        };
        let checks = claim.checks.iter().filter(is_asked);
        checks.map(|check| (claim, check.clone())).collect()
    }

    fn models(&self, check: &Check) -> Result<(Model, Model)> {
        let load = |project| Model::load(project, check.prover, &check.model);
        Ok((load(self.drafts)?, load(&self.changed)?))
    }

    fn touches(&self, check: &Check) -> Result<bool> {
        let (before, after) = self.models(check)?;
        Ok(!read_alike(&before, &after))
    }

    fn ask(
        &self,
        questions: &[Question],
        options: &Options,
        progress: &dyn Fn(&str),
    ) -> Result<Answers> {
        let mut tools = BTreeMap::new();
        for &prover in &self.provers {
            if questions.iter().any(|(_, check)| check.prover == prover) {
                tools.insert(prover, Tool::find(self.drafts, prover)?);
            }
        }
        let (mut plan, mut models) = (Plan::default(), Vec::new());
        for (claim, check) in questions {
            let (before, after) = self.models(check)?;
            let is_asked = |query: &str| {
                let mut beside = questions.iter().filter(|(_, it)| it.model == check.model);
                beside.any(|(_, it)| formula::covers(&it.name, query))
            };
            plan.add(&tools[&check.prover], (claim, check), None, || {
                Ok(match check.prover {
                    Prover::ProVerif => formula::proverif::only(&after, is_asked),
                    _ => after.clone(),
                })
            })?;
            let [old, new] = [&before, &after].map(|it| formula::stated(it, &check.name));
            models.push((after.hash(), old != new));
        }
        // The runner's records are the drafts'.
        let options = Options {
            record: false,
            only_stale: false,
            ..options.clone()
        };
        let runs = plan.run(&self.changed, &options, progress)?;
        let mut answers = Answers::new();
        for (question @ (claim, check), (hash, is_restated)) in questions.iter().zip(models) {
            let mut answer = Outcome::new(claim, check, runs.record(check, None), Source::Run);
            answer.model_hash = hash;
            if is_restated {
                let verdict = std::mem::replace(&mut answer.verdict, Verdict::Unknown);
                answer.detail = Some(format!(
                    "the change edits {} itself; as edited: {verdict}",
                    check.name
                ));
            }
            answers.insert(key(question), answer);
        }
        share_time(answers.values_mut());
        Ok(answers)
    }

    /// An expected attack is sought among the few sessions that it needs, so to miss it there proves
    /// nothing. `unbounded/ID` states, for every run, the property that the attack violates.
    fn prove_gone(
        &self,
        asked: &[Question],
        answers: &mut Answers,
        options: &Options,
        progress: &dyn Fn(&str),
    ) -> Result<()> {
        let mut questions = Vec::new();
        for question @ (claim, _) in asked {
            if answers[&key(question)].verdict == Verdict::Unknown {
                let checks = claim.unbounded(self.drafts, question.1.prover).into_iter();
                let copied = |it: &Check| self.changed.folder(it.prover).join(&it.model).is_file();
                questions.extend(checks.filter(copied).map(|check| (*claim, check)));
            }
        }
        for (key, mut proof) in self.ask(&questions, options, progress)? {
            proof.cpu_seconds += answers[&key].cpu_seconds;
            if proof.verdict == Verdict::Attack {
                proof.verdict = Verdict::Unknown;
                proof.detail = Some(format!(
                    "this attack was not found, but {} has one",
                    proof.model
                ));
            }
            answers.insert(key, proof);
        }
        Ok(())
    }

    /// Where there is no answer the model is the drafts', and so is the verdict.
    fn changes(&self, claims: &[&Claim], answers: &Answers) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (claim, status) in claims.iter().zip(recorded(self.drafts, claims)?) {
            let asked = self.questions(claim);
            let mut before = status.results;
            before.retain(|it| self.provers.contains(&it.prover));
            if !asked.is_empty() {
                before.retain(|it| asked.iter().any(|(_, check)| check.prover == it.prover));
            }
            let answer = |question: &Question| {
                let earlier = before.iter().find(|it| it.prover == question.1.prover);
                answers.get(&key(question)).or(earlier).cloned()
            };
            let mut change = Change::new(claim, &before, asked.iter().filter_map(answer).collect());
            if asked.is_empty() {
                change.detail = Some("the change is not modelled for this claim".into());
            } else if !asked.iter().any(|it| answers.contains_key(&key(it))) {
                change.detail.get_or_insert(UNTOUCHED.into());
            }
            changes.push(change);
        }
        Ok(changes)
    }

    fn listed_name(&self) -> Result<&str> {
        match &self.proposal {
            Some((proposal, _)) if proposal.is_listed => Ok(&proposal.name),
            _ => Err(Error::Input(
                "only a proposal in models/proposals/, given by its name, has records".into(),
            )),
        }
    }

    fn records(&self) -> Result<BTreeMap<Prover, Records>> {
        let name = self.listed_name()?;
        let load = |&prover| Ok((prover, Records::load(self.drafts, name, prover)?));
        self.provers.iter().map(load).collect()
    }

    fn recorded_answers(&self, claims: &[&Claim]) -> Result<Answers> {
        let (records, pins) = (self.records()?, Assumptions::load(&self.changed)?);
        let questions = claims.iter().flat_map(|claim| self.questions(claim));
        let answer = |question: Question| {
            let (claim, check) = &question;
            let outcome = records[&check.prover].outcome((claim, check), &self.changed, &pins)?;
            Some((key(&question), outcome))
        };
        Ok(questions.filter_map(answer).collect())
    }
}

impl Claim {
    /// Where a prover can show that this expected attack is gone, if anywhere.
    pub fn unbounded(&self, project: &Project, prover: Prover) -> Option<Check> {
        let mut check = self.check(prover)?.clone();
        let (_, extension) = check.model.rsplit_once('.')?;
        check.model = format!("unbounded/{}.{extension}", self.id);
        let exists = project.folder(prover).join(&check.model).is_file();
        (exists && self.expected == Verdict::Attack).then_some(check)
    }
}
