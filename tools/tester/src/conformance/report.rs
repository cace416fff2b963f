//! The results, as data and as JUnit XML.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use kemtls_oracle::Profile;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use crate::conformance::case::Case;
use crate::conformance::verdict::{Outcome, Remark, Verdict};
use crate::role::Role;

const FORMAT_VERSION: u32 = 1;
const BEYOND_EVERY_CASE: &str =
    "no case covers revocation, exported keys, timing, or what the peer tells its application";

/// The result of one case.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// See [`Case::id`].
    pub id: String,
    /// Pass, fail or skip.
    pub outcome: Outcome,
    /// What happened, in one line with no control characters.
    pub detail: String,
    /// See [`Case::source`].
    pub source: &'static str,
    /// How the peer differed, if it conforms all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<Remark>,
    #[serde(skip)]
    time: Duration,
}

impl CaseResult {
    pub(crate) fn new(case: &Case, verdict: Verdict, time: Duration, strict: bool) -> CaseResult {
        // A client's own words are in the detail, and XML cannot hold these even when escaped.
        let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        CaseResult {
            id: case.id().into(),
            outcome: match verdict.remark {
                Some(_) if strict => Outcome::Fail,
                _ => verdict.outcome,
            },
            detail: format!(
                "{} [{}]",
                verdict.detail.replace(is_unsafe, " "),
                case.source()
            ),
            source: case.source(),
            remark: verdict.remark,
            time,
        }
    }
}

/// Something that a run did not test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Untested {
    /// How many cases it stands for. 0 is something that no case covers.
    pub cases: usize,
    /// What, or why.
    pub reason: String,
}

fn untested(cases: &[CaseResult], total: usize) -> Vec<Untested> {
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    for case in cases.iter().filter(|case| case.outcome == Outcome::Skip) {
        let source = format!(" [{}]", case.source);
        let reason = case.detail.strip_suffix(&source).unwrap_or(&case.detail);
        *reasons.entry(reason).or_default() += 1;
    }
    let left_out = ("left out by --case", total - cases.len());
    let all = (reasons.into_iter())
        .chain(Some(left_out).filter(|(_, count)| *count > 0))
        .chain([(BEYOND_EVERY_CASE, 0)]);
    all.map(|(reason, cases)| Untested {
        cases,
        reason: reason.into(),
    })
    .collect()
}

/// The results of a run. It serializes to what `kemtls conform --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    role: &'static str,
    /// In the order of [`crate::conformance::cases`].
    pub cases: Vec<CaseResult>,
    /// What the run says nothing about.
    pub untested: Vec<Untested>,
    /// The text of a profile file that fits the peer, if a diagnosis found one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

impl Report {
    pub(crate) fn new(
        role: Role,
        cases: Vec<CaseResult>,
        total: usize,
        profile: Option<&Profile>,
    ) -> Report {
        Report {
            version: FORMAT_VERSION,
            role: role.name(),
            untested: untested(&cases, total),
            cases,
            profile: profile.map(kemtls_oracle::profile::to_toml),
        }
    }

    /// How many cases ended in this way.
    pub fn count(&self, outcome: Outcome) -> usize {
        let cases = self.cases.iter();
        cases.filter(|case| case.outcome == outcome).count()
    }

    /// No case failed, and at least one passed.
    pub fn is_success(&self) -> bool {
        self.count(Outcome::Fail) == 0 && self.count(Outcome::Pass) > 0
    }

    /// Writes the results as JUnit XML.
    pub fn write_junit(&self, out: impl io::Write) -> io::Result<()> {
        let name = format!("kemtls conform {}", self.role);
        let time = self.cases.iter().map(|it| it.time).sum();
        let mut suite = TestSuite::new(&name);
        suite
            .set_time(time)
            .add_test_cases(self.cases.iter().map(test_case));
        let mut report = quick_junit::Report::new(&name);
        report.set_time(time).add_test_suite(suite);
        report.serialize(out).map_err(io::Error::other)
    }
}

fn test_case(result: &CaseResult) -> TestCase {
    let mut status = match result.outcome {
        Outcome::Pass => TestCaseStatus::success(),
        Outcome::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Outcome::Skip => TestCaseStatus::skipped(),
    };
    status
        .set_message(&result.detail)
        .set_description(&result.detail);
    let class = result.id.split('/').take(2).collect::<Vec<_>>().join(".");
    let mut case = TestCase::new(&result.id, status);
    case.set_classname(class).set_time(result.time);
    if result.outcome == Outcome::Pass {
        case.set_system_out(&result.detail);
    }
    case
}
