//! The honest handshakes, which find out what the peer supports.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use kemtls_oracle::Profile;
use kemtls_oracle::names::{GROUPS, SUITES, variant};
use kemtls_oracle::spec::server::ClientAuth;

use crate::conformance::case::{Flow, Rule, Target};
use crate::conformance::conversation::Pace;
use crate::conformance::credentials::Credentials;
use crate::conformance::diagnosis::{Diagnosis, Search};
use crate::conformance::observation::{Ending, Observation, Sign};
use crate::conformance::peer::{Manners, Meeting, Peer};
use crate::conformance::reference::Reference;
use crate::conformance::scenario::{Plan, Script};
use crate::conformance::tamper::{Record, Tamper, Wire};
use crate::conformance::traits::{Traits, declined, hint, prerequisites, took};
use crate::conformance::verdict::{Outcome, Trial, Verdict};
use crate::role::Role;
use crate::tls::named;

/// For one failed handshake, and for all together, in timeouts.
const DIAGNOSIS_TIME: u32 = 3;
const ALL_DIAGNOSIS_TIME: u32 = 5;

/// A fatal alert where a case has its fault.
pub(crate) const ABORT: Tamper = Tamper::Wire(Wire::Behind(Record::Protected(21, &[2, 40])));

pub(crate) struct Probe {
    pub verdict: Verdict,
    /// The handshake, if the flow's cases can run.
    pub baseline: Option<Observation>,
    pub time: Duration,
}

/// The peer, and all that is known of it.
pub(crate) struct Survey {
    pub peer: Peer,
    pub ours: Credentials,
    pub traits: Traits,
    pub manners: Manners,
    pub probes: HashMap<Flow, Probe>,
    /// The profile that the first diagnosis to find one arrived at.
    pub fitting_profile: Option<Profile>,
    pub timeout: Duration,
    /// What the user says that a server demands of clients.
    pub stated_client_auth: Option<ClientAuth>,
    diagnosis_time_left: Duration,
    peer_speaks_tls: bool,
}

impl Survey {
    pub fn new(peer: Peer, ours: Credentials, timeout: Duration) -> Survey {
        Survey {
            peer,
            traits: Traits::unknown(&ours),
            ours,
            manners: Manners::USUAL,
            probes: HashMap::new(),
            fitting_profile: None,
            timeout,
            stated_client_auth: None,
            diagnosis_time_left: timeout * ALL_DIAGNOSIS_TIME,
            peer_speaks_tls: true,
        }
    }

    /// The handshakes that every other one depends on.
    pub fn begin(&mut self) {
        self.probe(Flow::Full);
        if self.ours.role == Role::Server {
            self.probe(Flow::Anonymous);
        }
    }

    pub fn script(&self, plan: Plan) -> Script {
        Script::new(&self.ours, &self.traits, plan)
    }

    pub fn pace(&self, expects_alert: bool) -> Pace {
        Pace {
            timeout: self.timeout,
            connect_timeout: self.timeout,
            expects_alert,
            hangs_up: self.manners.hangs_up,
        }
    }

    pub fn meet(&self, script: &Script, pace: Pace) -> Meeting {
        let meeting = self.peer.meet(script, pace, self.manners);
        // A server that exits after each client may take the next connection down with it.
        let was_dropped =
            meeting.seen.ending == Ending::Closed && meeting.seen.first_bytes.is_empty();
        let is_honest = matches!(script.tamper, Tamper::Honest);
        if was_dropped && (is_honest || !pace.expects_alert || !meeting.seen.fired) {
            return self.peer.meet(script, pace, self.manners);
        }
        meeting
    }

    pub fn probe(&mut self, flow: Flow) {
        if self.probes.contains_key(&flow) {
            return;
        }
        let needed = prerequisites(self.ours.role, flow);
        needed.iter().for_each(|earlier| self.probe(*earlier));
        let missing = needed.iter().find_map(|earlier| self.absence(*earlier));
        let silent = self.absence(Flow::Full).filter(|_| !self.peer_speaks_tls);
        let obstacle = self.traits.obstacle(&self.ours, flow).map(String::from);
        let probe = match silent.or(missing).or(obstacle) {
            Some(reason) => Probe {
                verdict: Verdict::skip(reason),
                baseline: None,
                time: Duration::ZERO,
            },
            None => self.shake_hands(flow),
        };
        self.probes.insert(flow, probe);
    }

    /// Why a flow's cases cannot run.
    pub fn absence(&self, flow: Flow) -> Option<String> {
        let probe = self.probes.get(&flow).filter(|it| it.baseline.is_none())?;
        Some(match probe.verdict.outcome {
            Outcome::Skip => probe.verdict.detail.clone(),
            _ => format!("the honest {} handshake failed", flow.name()),
        })
    }

    fn shake_hands(&mut self, flow: Flow) -> Probe {
        let start = Instant::now();
        let script = self.script(Plan::honest(flow));
        let mut meeting = self.meet(&script, self.pace(false));
        if flow == Flow::Full {
            meeting = self.get_acquainted(&script, meeting);
        }
        let seen = &meeting.seen;
        if flow == Flow::Requested {
            self.traits.learn_certificate(seen);
        }
        let (verdict, usable) = if let Some(reason) = declined(&self.ours, flow, seen) {
            (Verdict::skip(reason), false)
        } else if (self.ours.role, flow) == (Role::Server, Flow::Anonymous) {
            self.learn_policy(seen)
        } else if self.works(flow, &script, seen) {
            (Verdict::pass(summary(seen)), true)
        } else {
            (self.explain(flow, &script, &meeting), false)
        };
        Probe {
            verdict,
            baseline: usable.then_some(meeting.seen),
            time: start.elapsed(),
        }
    }

    /// Learns from the first handshake, and repeats it for a client that waits for its input to end.
    fn get_acquainted(&mut self, script: &Script, mut meeting: Meeting) -> Meeting {
        let is_waiting = |seen: &Observation| {
            !seen.connected
                && matches!(seen.ending, Ending::Silent | Ending::Unreachable(_))
                && seen.exit.as_ref().is_some_and(|exit| exit.status.is_none())
        };
        if is_waiting(&meeting.seen) {
            self.manners.needs_end_of_input = true;
            meeting = self.meet(script, self.pace(false));
        }
        let seen = &meeting.seen;
        self.traits.learn(&self.ours, seen);
        self.peer_speaks_tls = !seen.messages.is_empty() || matches!(seen.ending, Ending::Alert(_));
        if seen.completed() {
            self.manners.hangs_up = seen.ending == Ending::Closed;
            self.manners.exits = seen.exit.as_ref().is_some_and(|it| it.status.is_some());
        }
        meeting
    }

    /// P8 lets a server take an empty Certificate or refuse it.
    fn learn_policy(&mut self, seen: &Observation) -> (Verdict, bool) {
        let observed = match seen.completed() {
            true => ClientAuth::Optional,
            false => ClientAuth::Required,
        };
        self.traits.client_auth = self.stated_client_auth.unwrap_or(observed);
        let plan = Plan::honest(Flow::Anonymous);
        let trial = Trial {
            plan,
            rule: Rule::Accept,
            profile: &self.ours.profile,
            expected: &Reference::new(&self.ours, &self.traits).rehearse(plan),
            seen,
            baseline: seen,
            control: &Observation::default,
        };
        let verdict = trial.verdict();
        let usable = verdict.outcome == Outcome::Pass;
        (verdict, usable)
    }

    pub fn works(&self, flow: Flow, script: &Script, seen: &Observation) -> bool {
        seen.completed() && took(flow, seen) && !seen.crashed() && !self.balked(script, seen)
    }

    /// Whether a client refused our Finished with nothing but its exit status to show for it.
    fn balked(&self, script: &Script, seen: &Observation) -> bool {
        let closes_regardless = || {
            let mut control = script.clone();
            (control.target, control.tamper) = (Target::Finished, ABORT);
            self.meet(&control, self.pace(true)).seen.close_notify
        };
        // A careful client gives up when its 0-RTT data is declined, rather than send it twice.
        seen.exit_failed()
            && !seen.early_data_was_declined()
            && !seen.signs().contains(&Sign::Echo)
            && (!seen.close_notify || closes_regardless())
    }

    fn explain(&mut self, flow: Flow, script: &Script, failed: &Meeting) -> Verdict {
        let seen = &failed.seen;
        let story = match seen.completed() && !took(flow, seen) {
            true => format!("it ended on another branch: {}", summary(seen)),
            false => seen.story(),
        };
        if let Some(hint) = hint(&self.ours, seen) {
            return Verdict::fail(format!("{story}; {hint}"));
        }
        // Every reading agrees until the hellos have been exchanged, or an early record is read.
        if seen.messages.is_empty() && !flow.uses_stored_key() || self.was_stopped_early(seen) {
            return Verdict::fail(story);
        }
        let Some(diagnosis) = self.diagnose(flow, script, failed) else {
            return Verdict::fail(match self.meet(script, self.pace(true)).seen.ending {
                Ending::Unreachable(_) => format!(
                    "{story}. It then stopped answering, so no other reading could be tried: \
                     restart it in a loop"
                ),
                _ => format!("{story}. No other reading that was tried fits"),
            });
        };
        let profile = &diagnosis.reading.profile;
        // What holds for one suite alone, such as an export of its hash's length, is no profile.
        let is_general = !matches!(flow, Flow::Suite(_) | Flow::Group(_));
        if is_general && diagnosis.is_complete && *profile != self.ours.profile {
            self.fitting_profile.get_or_insert_with(|| profile.clone());
        }
        let cause = diagnosis.describe(&self.ours.profile);
        Verdict::fail(format!("{story}. {cause}"))
    }

    fn was_stopped_early(&self, seen: &Observation) -> bool {
        let refused = matches!(seen.ending, Ending::MessageRefused(_));
        self.ours.role == Role::Client && refused && seen.session.is_none()
    }

    fn diagnose(&mut self, flow: Flow, script: &Script, failed: &Meeting) -> Option<Diagnosis> {
        let start = Instant::now();
        let mut pace = self.pace(true);
        if failed.seen.ending == Ending::Silent {
            // A peer that waits where it should refuse would leave time for hardly any reading.
            pace.timeout /= 5;
        }
        let search = Search {
            ours: &self.ours,
            flow,
            script,
            pace,
            deadline: start + self.diagnosis_time_left.min(self.timeout * DIAGNOSIS_TIME),
            // A full handshake that works rules most readings out, but not those that go by suite.
            tries_combinations: self.absence(Flow::Full).is_some()
                || matches!(flow, Flow::Full | Flow::Suite(_)),
            meet: &|script| self.meet(script, pace),
            works: &|script, seen| self.works(flow, script, seen),
        };
        let diagnosis = search.run(failed.clone());
        self.diagnosis_time_left = self.diagnosis_time_left.saturating_sub(start.elapsed());
        diagnosis
    }
}

/// The variant and algorithms of a handshake.
fn summary(seen: &Observation) -> String {
    let Some(session) = &seen.session else {
        return String::new();
    };
    format!(
        "{}, {}, {}",
        variant(session),
        named(&GROUPS, session.group),
        named(&SUITES, session.suite),
    )
}
