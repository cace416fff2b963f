//! Runs the cases.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crate::conformance::case::{Case, Flow, Rule, Target};
use crate::conformance::cases::cases;
use crate::conformance::observation::{Ending, Observation};
use crate::conformance::probe::{ABORT, Survey};
use crate::conformance::reference::{Expectation, Reference};
use crate::conformance::report::{CaseResult, Report};
use crate::conformance::scenario::{Plan, Script};
use crate::conformance::tamper::{Choice, Tamper};
use crate::conformance::verdict::{Outcome, Remark, Trial, Verdict, freshness};
use crate::role::Role;

/// After this many timeouts, the peer is given only a multiple of what an honest handshake took.
const PATIENT_TIMEOUTS: usize = 3;
const HANDSHAKE_TIMES: u32 = 20;
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(250);

const NO_CA_KEY: &str =
    "certificates with bad dates, names, usages or paths: no --ca-key was given";

struct Suite<'a> {
    survey: &'a Survey,
    timeouts: AtomicUsize,
    peer_is_gone: AtomicBool,
}

/// A verdict, or `None` if the peer was gone before the case began.
type Attempt = (Option<Verdict>, Duration);

pub(crate) fn run(mut survey: Survey, selected: &[Case], jobs: usize, strict: bool) -> Report {
    survey.begin();
    selected.iter().for_each(|case| survey.probe(case.flow));

    // A failed honest handshake explains the skips, so it is reported even if it was not selected.
    let failed =
        |flow| survey.probes.get(&flow).map(|it| it.verdict.outcome) == Some(Outcome::Fail);
    let mut cases = cases(survey.ours.role);
    let total = cases.len();
    cases.retain(|case| {
        selected.iter().any(|it| it.id() == case.id()) || case.is_honest() && failed(case.flow)
    });

    let suite = Suite {
        survey: &survey,
        timeouts: AtomicUsize::new(0),
        peer_is_gone: AtomicBool::new(false),
    };
    let mut attempts = suite.attempt_all(&cases, jobs);
    suite.blame_for_loss(&cases, &mut attempts);

    let results = cases.iter().zip(attempts).map(|(case, (verdict, time))| {
        let verdict = verdict.unwrap_or_else(|| Verdict::skip("the peer has stopped answering"));
        let time = match case.is_honest() {
            true => survey.probes[&case.flow].time,
            false => time,
        };
        CaseResult::new(case, verdict, time, strict)
    });
    let profile = survey.fitting_profile.as_ref();
    Report::new(survey.ours.role, results.collect(), total, profile)
}

impl Suite<'_> {
    fn attempt_all(&self, cases: &[Case], jobs: usize) -> Vec<Attempt> {
        let next = AtomicUsize::new(0);
        let slots: Vec<OnceLock<Attempt>> = cases.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            let reference = Reference::new(&self.survey.ours, &self.survey.traits);
            loop {
                let index = next.fetch_add(1, SeqCst);
                let Some(case) = cases.get(index) else { break };
                let start = Instant::now();
                slots[index].get_or_init(|| (self.attempt(&reference, case), start.elapsed()));
            }
        };
        thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
        slots.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Fails the last case that reached a peer which no longer completes an honest handshake.
    fn blame_for_loss(&self, cases: &[Case], attempts: &mut [Attempt]) {
        let is_server = self.survey.ours.role == Role::Server;
        if !self.peer_is_gone.load(SeqCst) && (!is_server || self.peer_is_well()) {
            return;
        }
        let first_lost = attempts.iter().position(|it| it.0.is_none());
        let before = first_lost.unwrap_or(attempts.len());
        let ran = |index: &usize| {
            let verdict = attempts[*index].0.as_ref();
            !cases[*index].is_honest() && verdict.is_some_and(|it| it.outcome != Outcome::Skip)
        };
        let culprit = (0..before).rfind(ran).or(first_lost).unwrap_or(0);
        let detail = "the peer stopped answering at or just before this case";
        attempts[culprit].0 = Some(Verdict::fail(detail));
    }

    /// Whether a handshake that worked at first still does.
    fn peer_is_well(&self) -> bool {
        let survey = self.survey;
        let has_worked =
            |flow: &Flow| (survey.probes.get(flow)).is_some_and(|it| it.baseline.is_some());
        [Flow::Full, Flow::Pdk]
            .into_iter()
            .find(has_worked)
            .is_none_or(|flow| {
                let script = survey.script(Plan::honest(flow));
                survey.meet(&script, survey.pace(false)).seen.completed()
            })
    }

    fn attempt(&self, reference: &Reference, case: &Case) -> Option<Verdict> {
        let probe = &self.survey.probes[&case.flow];
        if case.is_honest() {
            return Some(probe.verdict.clone());
        }
        let Some(baseline) = &probe.baseline else {
            return self.survey.absence(case.flow).map(Verdict::skip);
        };
        if let Tamper::Present(flaw) = case.row.tamper
            && !self.survey.ours.chains.contains_key(&flaw)
        {
            return Some(Verdict::skip(NO_CA_KEY));
        }
        let plan = Plan {
            flow: case.flow,
            target: case.target,
            tamper: case.row.tamper,
        };
        let expected = reference.rehearse(plan);
        if let Some(reason) = inapplicable(reference, case, baseline, &expected) {
            return Some(Verdict::skip(reason));
        }
        let verdict = self.try_plan(plan, case.row.rule, baseline, &expected)?;
        if verdict.outcome == Outcome::Pass && self.refuses_control(plan) {
            return Some(Verdict::skip(
                "cannot tell: the peer also refuses a sound chain that is made in the same way",
            ));
        }

        // The wrong alert may come from a peer that let a stray message pass and tripped later.
        let is_doubtful = matches!(verdict.remark, Some(Remark::OtherAlert | Remark::NoAlert));
        if let Some(tamper) = plan.tamper.twin().filter(|_| is_doubtful) {
            let twin = Plan { tamper, ..plan };
            let second = self.try_plan(twin, case.row.rule, baseline, &reference.rehearse(twin))?;
            if second.outcome == Outcome::Fail {
                return Some(second);
            }
        }
        Some(verdict)
    }

    fn refuses_control(&self, plan: Plan) -> bool {
        let Tamper::Present(flaw) = plan.tamper else {
            return false;
        };
        flaw.control().is_some_and(|sound| {
            let (survey, tamper) = (self.survey, Tamper::Present(sound));
            let script = survey.script(Plan { tamper, ..plan });
            let seen = survey.meet(&script, survey.pace(false)).seen;
            !survey.works(plan.flow, &script, &seen)
        })
    }

    fn try_plan(
        &self,
        plan: Plan,
        rule: Rule,
        baseline: &Observation,
        expected: &Expectation,
    ) -> Option<Verdict> {
        if self.peer_is_gone.load(SeqCst) {
            return None;
        }
        let meet = |script: &Script| self.meet(script, baseline, expected.refuses());
        let script = self.survey.script(plan);
        let earlier = plan.chooses(Choice::Replay).then(|| meet(&script));
        let seen = meet(&script);

        let is_unreachable = matches!(seen.ending, Ending::Unreachable(_));
        let timed_out = seen.ending == Ending::Silent && baseline.ending != Ending::Silent;
        if is_unreachable || timed_out || !seen.fired {
            self.timeouts.fetch_add(usize::from(timed_out), SeqCst);
            if !self.peer_is_well() {
                self.peer_is_gone.store(true, SeqCst);
                if !seen.fired || is_unreachable {
                    return None;
                }
            }
        }
        if let Some(verdict) = earlier.and_then(|earlier| freshness(&earlier, &seen)) {
            return Some(verdict);
        }
        let control = Plan {
            target: if expected.connected {
                Target::Data
            } else {
                Target::Finished
            },
            tamper: ABORT,
            ..plan
        };
        let trial = Trial {
            plan,
            rule,
            profile: &self.survey.ours.profile,
            expected,
            seen: &seen,
            baseline,
            control: &|| meet(&self.survey.script(control)),
        };
        Some(trial.verdict())
    }

    fn meet(&self, script: &Script, baseline: &Observation, expects_alert: bool) -> Observation {
        let mut pace = self.survey.pace(expects_alert);
        if expects_alert && self.timeouts.load(SeqCst) >= PATIENT_TIMEOUTS {
            let ample = (baseline.duration * HANDSHAKE_TIMES).max(SHORTEST_TIMEOUT);
            pace.timeout = pace.timeout.min(ample);
        }
        self.survey.meet(script, pace).seen
    }
}

/// Why a case would test nothing with this peer's algorithms, policy and profile.
fn inapplicable(
    reference: &Reference,
    case: &Case,
    baseline: &Observation,
    expected: &Expectation,
) -> Option<&'static str> {
    let fails_anyway = || {
        let honest = reference.rehearse(Plan::honest(case.flow));
        honest.refuses() && honest.failure == expected.failure
    };
    if !baseline.completed() && (case.row.rule != Rule::Refuse || fails_anyway()) {
        return Some("the server requires a certificate");
    }
    let fits_rule = match case.row.rule {
        Rule::Accept => expected.seen.completed(),
        Rule::Refuse => expected.refuses(),
        Rule::Either => expected.refuses() || expected.seen.completed(),
    };
    (!expected.seen.fired || !fits_rule)
        .then_some("the case does not apply to these algorithms or this profile")
}
