//! Running cases against implementations.

use std::collections::BTreeMap;
use std::time::Duration;

use kemtls_oracle::{Profile, profile};

use crate::difftest::adapter::{Builtin, External, NO_ANSWER};
use crate::difftest::case::Case;
use crate::difftest::check::{BROKEN, Check, Finding, Outcome};
use crate::difftest::compare::Comparer;
use crate::difftest::conversation::Logs;
use crate::difftest::coverage;
use crate::difftest::error::Error;
use crate::difftest::protocol::{Greeting, Subject};
use crate::difftest::report::{Disagreement, Replay, Report};
use crate::implementation::Implementation;
use crate::role::Role;

/// One bug shows in many cases, so a run ends after this many disagreements.
const MOST_DISAGREEMENTS: usize = 3;

/// Compares implementations with the specification.
pub struct Tester {
    /// By name. They share each run of the specification, so all have the same greeting.
    subjects: Vec<(&'static str, Box<dyn Subject>)>,
    profile: Profile,
}

impl Tester {
    /// Tests the library and the independent implementation, both on liboqs.
    pub fn builtin() -> Self {
        Self::of(Implementation::BOTH.map(|it| (it.name(), Builtin::new(it, true))))
    }

    /// Tests the adapter that `command` starts. It has `timeout` for each answer.
    pub fn against(command: &str, timeout: Duration) -> Result<Self, Error> {
        Ok(Self::of([("adapter", External::start(command, timeout)?)]))
    }

    pub(crate) fn of<S: Subject + 'static>(
        subjects: impl IntoIterator<Item = (&'static str, S)>,
    ) -> Self {
        let boxed = |(name, subject)| (name, Box::new(subject) as Box<dyn Subject>);
        Self {
            subjects: subjects.into_iter().map(boxed).collect(),
            profile: profile::standard(),
        }
    }

    /// Holds the implementation to another reading of the drafts.
    pub fn with_profile(self, profile: Profile) -> Result<Self, Error> {
        profile::validate(&profile)?;
        Ok(Self { profile, ..self })
    }

    /// Runs the first `cases` cases of `seed`, unless a few disagreements end the run early.
    pub fn run(&mut self, cases: u64, seed: u64) -> Report {
        let mut report = Report::new(seed);
        for number in 0..cases {
            let (case, checks) = self.draw(seed, number);
            self.run_case(&mut report, number, &case, &checks, true);
            // Each hang costs a whole timeout.
            let broken = report
                .disagreements
                .iter()
                .any(|found| found.field == BROKEN);
            if broken || report.disagreements.len() >= MOST_DISAGREEMENTS {
                break;
            }
        }
        report
    }

    fn greeting(&self) -> &Greeting {
        self.subjects[0].1.greeting()
    }

    fn draw(&self, seed: u64, number: u64) -> (Case, Vec<Check>) {
        let (mut greeting, mut case) = (self.greeting().clone(), Case::numbered(seed, number));
        if let Some(capabilities) = &greeting.capabilities {
            // The roles take turns, so that the peer can have what the implementation lacks.
            let turn = number as usize % greeting.roles.len().max(1);
            let role = greeting.roles.get(turn).copied();
            case = capabilities.adapt(case, role.unwrap_or(Role::Client));
            greeting.roles = role.into_iter().collect();
        }
        // Only what reaches the implementation is tampered with, so the coverage is its own.
        for receiver in Role::BOTH {
            if !greeting.roles.contains(&receiver) {
                case = case.sparing(receiver.peer());
            }
        }
        let checks = Check::planned(&greeting, &case, number);
        (case, checks)
    }

    /// Runs one saved case as it is, under the profile that it names.
    pub fn replay(mut self, replay: &Replay) -> Result<Report, Error> {
        self.profile = replay.profile()?;
        replay
            .case
            .check()
            .map_err(|problem| Error::Input(problem.into()))?;
        let greeting = self.greeting();
        let offered = match replay.check {
            Check::SameRandomness(role) => {
                greeting.fixed_randomness && greeting.roles.contains(&role)
            }
            Check::AgainstSpecification(role) => greeting.roles.contains(&role),
            Check::KeySchedule => greeting.key_schedule,
        };
        if !offered {
            return Err(Error::Input(format!(
                "the implementation does not offer this case's check: {}",
                replay.check.name()
            )));
        }
        if !replay.check.is_within(greeting, &replay.case) {
            return Err(Error::Input(
                "this case is beyond the implementation's capabilities".into(),
            ));
        }
        let mut report = Report::new(replay.seed);
        self.run_case(
            &mut report,
            replay.number,
            &replay.case,
            &[replay.check],
            false,
        );
        Ok(report)
    }

    pub(crate) fn run_case(
        &mut self,
        report: &mut Report,
        number: u64,
        case: &Case,
        checks: &[Check],
        shrink: bool,
    ) {
        let logs = Logs::of_specification(&self.profile, case);
        let mut compared = false;
        for subject in 0..self.subjects.len() {
            let (name, mut fields) = (self.subjects[subject].0, BTreeMap::new());
            for &check in checks {
                let finding = match self.check(subject, &mut fields, check, case, &logs) {
                    Outcome::NotApplicable => continue,
                    Outcome::Unsupported(reason) => {
                        *report.unsupported.entry(reason).or_default() += 1;
                        continue;
                    }
                    Outcome::Agreed => None,
                    Outcome::Disagreed(finding) => Some(finding),
                };
                compared = true;
                *report.checks.entry(check.name()).or_default() += 1;
                if let Some(finding) = finding {
                    let (case, finding) = if shrink {
                        self.shrink(subject, check, case, finding)
                    } else {
                        (case.clone(), finding)
                    };
                    report.disagreements.push(Disagreement {
                        seed: report.seed,
                        case: number,
                        subject: name,
                        check: check.name(),
                        during: finding.during,
                        field: finding.difference.field,
                        specification: finding.difference.expected,
                        implementation: finding.difference.found,
                        replay: Replay::new((report.seed, number), check, &self.profile, case),
                    });
                    break;
                }
            }
            report.count(name, fields);
        }
        if !compared {
            report.skipped += 1;
            return;
        }
        report.cases += 1;
        for tag in coverage::reached(case, &logs) {
            *report.coverage.entry(tag).or_default() += 1;
        }
    }

    pub(crate) fn check(
        &mut self,
        subject: usize,
        compared: &mut BTreeMap<String, u64>,
        check: Check,
        case: &Case,
        logs: &Logs,
    ) -> Outcome {
        check.run(
            &mut Comparer {
                profile: &self.profile,
                compared,
            },
            &mut *self.subjects[subject].1,
            case,
            logs,
        )
    }

    /// The plainest case that differs in the same field.
    fn shrink(
        &mut self,
        subject: usize,
        check: Check,
        case: &Case,
        mut finding: Finding,
    ) -> (Case, Finding) {
        // Trying a hang again and again would take too long; a crash is quick to repeat.
        let mut hung = finding.difference.found.starts_with(NO_ANSWER);
        let case = case.clone().shrunk(|smaller| {
            if hung || !check.is_within(self.greeting(), smaller) {
                return false;
            }
            let logs = Logs::of_specification(&self.profile, smaller);
            let Outcome::Disagreed(again) =
                self.check(subject, &mut BTreeMap::new(), check, smaller, &logs)
            else {
                return false;
            };
            hung = again.difference.found.starts_with(NO_ANSWER);
            let same = !hung && again.difference.field == finding.difference.field;
            if same {
                finding = again;
            }
            same
        });
        (case, finding)
    }
}
