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
    Check, Claim, Error, Model, Options, Outcome, Project, Prover, Record, Result, Source, Tool,
    Verdict, formula, recorded,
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

fn answer((claim, check): &Question, (before, after): &(Model, Model), record: &Record) -> Outcome {
    let mut answer = Outcome::new(claim, check, Some(record), Source::Run);
    answer.model_hash = after.hash();
    if formula::stated(before, &check.name) != formula::stated(after, &check.name) {
        let verdict = std::mem::replace(&mut answer.verdict, Verdict::Unknown);
        answer.detail = Some(format!(
            "the change edits {} itself; as edited: {verdict}",
            check.name
        ));
    }
    answer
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
        if options.record {
            // Before any prover runs, find out whether its results can be stored.
            self.records()?;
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
        let mut take = |question: &Question, answer: Outcome| {
            if options.record {
                self.store(question.0, &answer)?;
            }
            answers.insert(key(question), answer);
            Ok(())
        };
        let mut missed = Vec::new();
        self.ask(&questions, options, progress, &mut |question, answer| {
            if answer.verdict == Verdict::Unknown {
                missed.extend(self.unbounded(question).map(|it| (it, answer.cpu_seconds)));
            }
            take(question, answer)
        })?;
        let (questions, spent): (Vec<_>, Vec<_>) = missed.into_iter().unzip();
        let spent = BTreeMap::from_iter(questions.iter().map(key).zip(spent));
        self.ask(&questions, options, progress, &mut |question, mut proof| {
            proof.cpu_seconds += spent[&key(question)];
            if proof.verdict == Verdict::Attack {
                let cause = format!("this attack was not found, but {} has one", proof.model);
                (proof.verdict, proof.detail) = (Verdict::Unknown, Some(cause));
            }
            take(question, proof)
        })?;
        self.changes(&claims, &answers)
    }

    /// What [`Self::run`] would say, with the records of earlier runs in place of the provers.
    pub fn recorded(&self, claims: &[&Claim]) -> Result<Vec<Change>> {
        let claims = self.in_scope(claims)?;
        let mut answers = self.recorded_answers(&claims)?;
        for question in claims.iter().flat_map(|claim| self.questions(claim)) {
            if !answers.contains_key(&key(&question)) && self.touches(&question.1)? {
                let missing = Outcome::new(question.0, &question.1, None, Source::Recorded);
                answers.insert(key(&question), missing);
            }
        }
        self.changes(&claims, &answers)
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

    fn ask<'c>(
        &self,
        questions: &[Question<'c>],
        options: &Options,
        progress: &dyn Fn(&str),
        take: &mut dyn FnMut(&Question<'c>, Outcome) -> Result<()>,
    ) -> Result<()> {
        let mut tools = BTreeMap::new();
        for &prover in &self.provers {
            if questions.iter().any(|(_, check)| check.prover == prover) {
                tools.insert(prover, Tool::find(self.drafts, prover)?);
            }
        }
        let mut plan = Plan::default();
        for (claim, check) in questions {
            let is_asked = |query: &str| {
                let mut beside = questions.iter().filter(|(_, it)| it.model == check.model);
                beside.any(|(_, it)| formula::covers(&it.name, query))
            };
            plan.add(&tools[&check.prover], (claim, check), None, || {
                let after = Model::load(&self.changed, check.prover, &check.model)?;
                Ok(match check.prover {
                    Prover::ProVerif => formula::proverif::only(&after, is_asked),
                    _ => after,
                })
            })?;
        }
        // The runner's records are the drafts'.
        let options = Options {
            record: false,
            only_stale: false,
            ..options.clone()
        };
        let models = questions.iter().map(|(_, check)| self.models(check));
        let models = models.collect::<Result<Vec<_>>>()?;
        plan.run_each(&self.changed, &options, progress, &mut |record| {
            let mut answers = Vec::new();
            for (question @ (_, check), models) in questions.iter().zip(&models) {
                if (check.prover, &check.model) == (record.prover, &record.model) {
                    answers.push((question, answer(question, models, record)));
                }
            }
            share_time(answers.iter_mut().map(|(_, answer)| answer));
            (answers.into_iter()).try_for_each(|(question, answer)| take(question, answer))
        })?;
        Ok(())
    }

    /// An expected attack is sought among the few sessions that it needs, so to miss it there proves
    /// nothing. `unbounded/ID` states, for every run, the property that the attack violates.
    fn unbounded<'c>(&self, (claim, check): &Question<'c>) -> Option<Question<'c>> {
        let check = claim.unbounded(self.drafts, check.prover)?;
        let is_copied = self
            .changed
            .folder(check.prover)
            .join(&check.model)
            .is_file();
        is_copied.then_some((claim, check))
    }

    /// Only a new attack keeps its trace.
    fn store(&self, claim: &Claim, answer: &Outcome) -> Result<()> {
        let (name, mut answer) = (self.listed_name()?, answer.clone());
        let is_new = answer.verdict == Verdict::Attack && claim.expected != Verdict::Attack;
        answer.trace = answer.trace.filter(|_| is_new);
        let mut records = Records::load(self.drafts, name, answer.prover)?;
        records.add(&claim.id, &answer);
        records.save(self.drafts, name, answer.prover)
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
