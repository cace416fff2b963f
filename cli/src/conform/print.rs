//! The text forms of the case list and of the results.

use kemtls_tester::conformance::{Case, CaseResult, Outcome, Remark, Report, Untested};
use serde_json::json;

use crate::outcome;

const REMARKS: [(Remark, &str); 3] = [
    (Remark::OtherAlert, "Refused with another alert"),
    (Remark::NoAlert, "Refused with no alert"),
    (
        Remark::OtherChoice,
        "Legal, but not as in the specification",
    ),
];

pub fn cases(cases: &[Case], as_json: bool) -> outcome::Outcome {
    if as_json {
        let entry =
            |it: &Case| json!({"id": it.id(), "demand": it.demand(), "source": it.source()});
        return outcome::print_json(&json!({"cases": cases.iter().map(entry).collect::<Vec<_>>()}));
    }
    let width = cases.iter().map(|case| case.id().len()).max().unwrap_or(0);
    let line = |it: &Case| format!("{:width$}  {}  {}\n", it.id(), it.demand(), it.source());
    outcome::print(cases.iter().map(line).collect::<String>())
}

/// The most pressing comes last, where a terminal leaves it in view.
pub fn results(report: &Report, verbose: bool) -> String {
    let having = |outcome, remark| {
        let cases = report.cases.iter();
        cases.filter(move |case| case.outcome == outcome && case.remark == remark)
    };
    let mut text = String::new();
    if verbose {
        text += &section("Passed", having(Outcome::Pass, None));
        text += &section("Skipped", having(Outcome::Skip, None));
    }
    text += &untested(&report.untested);
    for (remark, title) in REMARKS {
        text += &section(title, having(Outcome::Pass, Some(remark)));
    }
    let failed = report.cases.iter().filter(|it| it.outcome == Outcome::Fail);
    text += &section("Failed", failed);
    text += &fitting_profile(report);

    let passed = report.count(Outcome::Pass);
    let remarks = match passed - having(Outcome::Pass, None).count() {
        0 => String::new(),
        count => format!(" ({count} with a remark)"),
    };
    let (failed, skipped) = (report.count(Outcome::Fail), report.count(Outcome::Skip));
    text + &format!("{passed} passed{remarks}, {failed} failed, {skipped} skipped\n")
}

pub fn fitting_profile(report: &Report) -> String {
    report.profile.as_ref().map_or(String::new(), |profile| {
        format!("# This profile fits the peer. Save it, and run again with --profile.\n{profile}\n")
    })
}

fn section<'a>(title: &str, cases: impl Iterator<Item = &'a CaseResult>) -> String {
    let lines = cases.map(|case| format!("  {}\n      {}\n", case.id, case.detail));
    titled(title, lines.collect())
}

fn untested(all: &[Untested]) -> String {
    let line = |it: &Untested| match it.cases {
        0 => format!("{:5}  {}\n", "", it.reason),
        count => format!("{count:5}  {}\n", it.reason),
    };
    titled("Not tested", all.iter().map(line).collect())
}

fn titled(title: &str, lines: String) -> String {
    match lines.is_empty() {
        true => lines,
        false => format!("{title}\n{lines}\n"),
    }
}
