//! Compares what a peer did with what the specification did in its place.

use kemtls_oracle::spec::alert::description;
use kemtls_oracle::spec::extension::{key_share, key_shares};
use kemtls_oracle::spec::message::Message;
use kemtls_oracle::{Alert, Bytes, Profile};
use serde::Serialize;

use crate::conformance::case::Rule;
use crate::conformance::observation::{Ending, Milestone, Observation, Sign, alert_name};
use crate::conformance::reference::Expectation;
use crate::conformance::scenario::Plan;
use crate::conformance::tamper::Choice;

const BAD_RECORD_MAC: u8 = 20;
const DECRYPT_ERROR: u8 = 51;
/// bad_certificate to certificate_unknown, and unknown_ca: verifiers differ on which fits.
const CERTIFICATE_ALERTS: [u8; 6] = [42, 43, 44, 45, 46, 48];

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

#[derive(Clone)]
pub(crate) struct Verdict {
    pub outcome: Outcome,
    pub remark: Option<Remark>,
    pub detail: String,
}

impl Verdict {
    fn new(outcome: Outcome, remark: Option<Remark>, detail: impl Into<String>) -> Verdict {
        Verdict {
            outcome,
            remark,
            detail: detail.into(),
        }
    }

    pub fn pass(detail: impl Into<String>) -> Verdict {
        Verdict::new(Outcome::Pass, None, detail)
    }

    pub fn fail(detail: impl Into<String>) -> Verdict {
        Verdict::new(Outcome::Fail, None, detail)
    }

    pub fn skip(detail: impl Into<String>) -> Verdict {
        Verdict::new(Outcome::Skip, None, detail)
    }

    fn remark(remark: Remark, detail: impl Into<String>) -> Verdict {
        Verdict::new(Outcome::Pass, Some(remark), detail)
    }
}

/// One case's connection, with all that it is judged against.
pub(crate) struct Trial<'a> {
    pub plan: Plan,
    pub rule: Rule,
    pub profile: &'a Profile,
    pub expected: &'a Expectation,
    pub seen: &'a Observation,
    /// The flow's honest handshake with this peer.
    pub baseline: &'a Observation,
    /// Makes a connection with a fatal alert in place of the fault.
    pub control: &'a dyn Fn() -> Observation,
}

impl Trial<'_> {
    pub fn verdict(&self) -> Verdict {
        let seen = self.seen;
        if seen.crashed() {
            Verdict::fail(format!("crashed: {}", seen.story()))
        } else if !seen.fired {
            Verdict::fail(format!("did not get as far as the case: {}", seen.story()))
        } else if self.plan.tamper.spoils_chain()
            && seen.acknowledged(self.profile).contains(&"early_auth")
        {
            Verdict::fail("accepted what it must refuse: it acknowledged early_auth")
        } else if self.expected.refuses() {
            self.of_refusal()
        } else {
            self.of_acceptance()
        }
    }

    fn of_acceptance(&self) -> Verdict {
        let (seen, expected) = (self.seen, &self.expected.seen);
        let is_dropped = seen.signs().is_empty() && !self.baseline.signs().is_empty()
            || seen.exit_failed() && self.baseline.signs().contains(&Sign::Success);
        if !seen.completed() || is_dropped {
            let stalled = seen.ending == Ending::Silent && !seen.connected;
            return match self.rule {
                Rule::Either if !stalled => Verdict::remark(
                    Remark::OtherChoice,
                    format!("refused, where the specification goes on: {}", seen.story()),
                ),
                _ => Verdict::fail(format!("did not accept what it must: {}", seen.story())),
            };
        }
        let due = expected.acknowledged(self.profile);
        let mut granted = seen.acknowledged(self.profile).into_iter();
        let is_update = |message: &Message<Bytes>| matches!(message, Message::KeyUpdate(_));
        match granted.find(|extension| !due.contains(extension)) {
            Some(_) if self.plan.chooses(Choice::Replay) => {
                Verdict::remark(Remark::OtherChoice, "accepted the same 0-RTT data twice")
            }
            // Whether these are taken is up to the server's configuration.
            Some(_) if self.plan.chooses(Choice::OfferEarlyRecords) => Verdict::pass("accepted"),
            Some(extension) => {
                Verdict::fail(format!("acknowledged {extension}, which it must not"))
            }
            None if seen.signs().contains(&Sign::Echo) && !expected.echoed => {
                Verdict::fail("delivered data that it must ignore")
            }
            None if seen.echoed && expected.sent(is_update) && !seen.sent(is_update) => {
                Verdict::fail("sent more data without the KeyUpdate that was requested")
            }
            None => Verdict::pass("accepted"),
        }
    }

    fn of_refusal(&self) -> Verdict {
        let (seen, expected) = (self.seen, &self.expected.seen);
        let retry_counts = self.plan.flow.retries();
        let due = expected.milestone(retry_counts);
        let went_on = seen.milestone(retry_counts) > due;
        if seen.signs().contains(&Sign::Echo) {
            return self.accepted("it delivered the data that followed");
        }
        match seen.ending {
            Ending::Alert(code) if self.is_expected(code) && !went_on => {
                Verdict::pass(format!("refused with {}", alert_name(code)))
            }
            // These two after a further flight mean that it tripped over its own leniency.
            Ending::Alert(BAD_RECORD_MAC | DECRYPT_ERROR) if went_on => self.went_on(),
            Ending::Alert(code) if went_on => Verdict::remark(
                Remark::OtherAlert,
                format!(
                    "refused with {}, but only after a further flight",
                    alert_name(code)
                ),
            ),
            _ if went_on => self.went_on(),
            Ending::Alert(code) => self.other_alert(&alert_name(code)),
            Ending::Unreadable(_) | Ending::MessageRefused(_) if same_kind(seen, expected) => {
                Verdict::pass("the two sides' keys differ, as they must")
            }
            Ending::Unreadable(_) => self.other_alert("a record under a key that we do not have"),
            Ending::Closed | Ending::Silent if due == Milestone::Finished && seen.connected => {
                self.after_last_message()
            }
            Ending::Closed => self.no_alert(),
            Ending::Silent => Verdict::fail(format!(
                "neither refused nor went on{}: {}",
                self.instead(),
                seen.story()
            )),
            _ => Verdict::fail(format!("answered wrongly: {}", seen.story())),
        }
    }

    /// No handshake message is left to give the peer away, and it sent no alert.
    fn after_last_message(&self) -> Verdict {
        let usual = self.baseline.signs();
        // An echo would have settled it, so only the other signs are compared.
        let shows_all = |seen: &Observation| {
            let signs = seen.signs();
            (usual.iter()).all(|sign| *sign == Sign::Echo || signs.contains(sign))
                && (seen.ending == Ending::Silent) == (self.baseline.ending == Ending::Silent)
        };
        if self.seen.ending == Ending::Silent && self.baseline.ending != Ending::Silent {
            Verdict::fail(format!("neither refused nor hung up{}", self.instead()))
        } else if !shows_all(self.seen) {
            self.no_alert()
        } else if !shows_all(&(self.control)()) {
            self.accepted("it ended the connection as it ends an honest one")
        } else if usual.contains(&Sign::Echo) {
            self.no_alert()
        } else {
            Verdict::skip("cannot tell: the peer ends in the same way whatever it is sent here")
        }
    }

    fn is_expected(&self, code: u8) -> bool {
        let expected = self.expected.alert().map(|alert| description(&alert));
        expected.is_none_or(|expected| match CERTIFICATE_ALERTS.contains(&expected) {
            true => CERTIFICATE_ALERTS.contains(&code) || code == DECRYPT_ERROR,
            false => code == expected,
        })
    }

    fn instead(&self) -> String {
        let name = match self.expected.alert() {
            None => return String::new(),
            // All that the stand-in's pins can say of a chain that was tampered with.
            Some(Alert::UnknownCa) => "a certificate alert".into(),
            Some(alert) => alert_name(description(&alert)),
        };
        format!(", where the specification sends {name}")
    }

    fn went_on(&self) -> Verdict {
        self.accepted(match self.seen.milestone(true) {
            Milestone::Finished => "it went on to send Finished",
            Milestone::KemEncapsulation => "it went on to send KEMEncapsulation",
            Milestone::ServerHello => "it went on to send ServerHello",
            _ => "it went on to send a second ClientHello",
        })
    }

    fn accepted(&self, evidence: &str) -> Verdict {
        match self.rule {
            Rule::Either => {
                Verdict::remark(Remark::OtherChoice, format!("accepted{}", self.instead()))
            }
            _ => Verdict::fail(format!(
                "accepted what it must refuse: {evidence}{}",
                self.instead()
            )),
        }
    }

    fn other_alert(&self, what: &str) -> Verdict {
        let detail = format!("refused with {what}{}", self.instead());
        Verdict::remark(Remark::OtherAlert, detail)
    }

    fn no_alert(&self) -> Verdict {
        match self.expected.seen.ending {
            Ending::Closed => Verdict::pass("hung up"),
            _ => Verdict::remark(
                Remark::NoAlert,
                format!("hung up{}{}", self.instead(), self.seen.last_words()),
            ),
        }
    }
}

fn same_kind(left: &Observation, right: &Observation) -> bool {
    std::mem::discriminant(&left.ending) == std::mem::discriminant(&right.ending)
}

/// Judges two connections in which the tester used the same randomness.
pub(crate) fn freshness(first: &Observation, second: &Observation) -> Option<Verdict> {
    let earlier = random_values(first);
    let mut later = random_values(second).into_iter();
    let (name, _) = later.find(|value| earlier.contains(value))?;
    Some(Verdict::fail(format!("sent the same {name} twice")))
}

fn random_values(seen: &Observation) -> Vec<(&'static str, Bytes)> {
    let mut values = Vec::new();
    if let Some(hello) = seen.client_hello() {
        let shares = key_shares(&hello.extensions).map_or(Vec::new(), |list| list.0.clone());
        values.push(("hello random", hello.random.clone()));
        values.extend(shares.into_iter().map(|share| ("key share", share.value)));
    }
    if let Some(hello) = seen.server_hello() {
        values.push(("hello random", hello.random.clone()));
        values.extend(key_share(&hello.extensions).map(|share| ("key share", share.value.clone())));
    }
    for message in seen.decoded() {
        if let Message::KemEncapsulation(sent) = message {
            values.push(("encapsulation", sent.encapsulation.clone()));
        }
    }
    values
}
