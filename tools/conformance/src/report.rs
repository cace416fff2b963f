//! The results, as data and as JUnit XML.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use kemtls_oracle::Profile;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde::Serialize;

use crate::case::{Case, Role};
use crate::verdict::Verdict;

const FORMAT_VERSION: u32 = 1;
const BEYOND_EVERY_CASE: &str =
    "no case covers revocation, exported keys, timing, or what the peer tells its application";

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The peer did what it must, perhaps with a [`Remark`].
    Pass,
    /// It accepted what it must refuse, refused what it must accept, stalled or crashed.
    Fail,
    /// It does not offer the feature, or the case cannot tell.
    Skip,
}

/// A way of conforming that differs from the specification's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remark {
    /// It refused with another alert.
    OtherAlert,
    /// It refused by hanging up.
    NoAlert,
    /// The texts leave a choice, and it made the other one.
    OtherChoice,
}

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
    /// In the order of [`crate::cases`].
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
        let mut xml = Writer::new_with_indent(out, b' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let totals = [
            ("name", format!("kemtls conform {}", self.role)),
            ("tests", self.cases.len().to_string()),
            ("failures", self.count(Outcome::Fail).to_string()),
            ("errors", "0".into()),
            ("skipped", self.count(Outcome::Skip).to_string()),
            ("time", seconds(self.cases.iter().map(|it| it.time).sum())),
        ];
        let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
        let suite = |xml: &mut Writer<_>| {
            let element = xml.create_element("testsuite").with_attributes(totals());
            let cases =
                |xml: &mut Writer<_>| (self.cases.iter()).try_for_each(|it| write_case(xml, it));
            element.write_inner_content(cases).map(drop)
        };
        let root = xml.create_element("testsuites").with_attributes(totals());
        root.write_inner_content(suite)?;
        xml.get_mut().write_all(b"\n")
    }
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

fn write_case<W: io::Write>(xml: &mut Writer<W>, case: &CaseResult) -> io::Result<()> {
    let class = case.id.split('/').take(2).collect::<Vec<_>>().join(".");
    let element = xml.create_element("testcase").with_attributes([
        ("name", case.id.as_str()),
        ("classname", &class),
        ("time", &seconds(case.time)),
    ]);
    let message = ("message", case.detail.as_str());
    let content = |xml: &mut Writer<W>| {
        let child = match case.outcome {
            Outcome::Pass => xml.create_element("system-out"),
            Outcome::Fail => xml.create_element("failure").with_attribute(message),
            Outcome::Skip => xml.create_element("skipped").with_attribute(message),
        };
        child
            .write_text_content(BytesText::new(&case.detail))
            .map(drop)
    };
    element.write_inner_content(content).map(drop)
}
