//! Finds the reading of the drafts under which a failed honest handshake works.
//!
//! Each candidate is first played against the recording of the failure. One under which more of the
//! peer's bytes make sense is a lead, and one under which fewer do is refuted. The rest differ only in
//! what the peer refused, so it is asked again. The search keeps any change that takes the handshake
//! further, and goes on from there. A match is reported only if a whole handshake completed under it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use kemtls_oracle::Profile;
use kemtls_oracle::profile::validate;

use crate::conformance::case::Flow;
use crate::conformance::conversation::{Pace, converse};
use crate::conformance::credentials::Credentials;
use crate::conformance::memo::Memo;
use crate::conformance::observation::{Ending, Observation};
use crate::conformance::peer::{Meeting, Playback};
use crate::conformance::reading::{Departure, Reading};
use crate::conformance::scenario::Script;
use crate::conformance::slip::{Site, Slip};
use crate::conformance::slips;
use crate::conformance::suspects::{Symptom, clues, profile_changes, symptom};
use crate::conformance::value::Value;

const MAX_DEPARTURES: usize = 12;

/// One step of the search.
type Move = Vec<Departure>;

pub(crate) struct Diagnosis {
    pub reading: Reading,
    /// The handshake completed under the reading. Otherwise it only got further.
    pub is_complete: bool,
    first_wrong: Option<Value>,
}

impl Diagnosis {
    pub fn describe(&self, base: &Profile) -> String {
        let differences = self.reading.differences(base).join("; ");
        let finding = match self.is_complete {
            true => format!("The handshake completes if {differences}"),
            false => format!("The handshake gets further, but not through, if {differences}"),
        };
        match self.first_wrong {
            Some(value) => format!("The first wrong value is {value}. {finding}"),
            None => finding,
        }
    }
}

pub(crate) struct Search<'a> {
    pub ours: &'a Credentials,
    pub flow: Flow,
    pub script: &'a Script,
    pub pace: Pace,
    pub deadline: Instant,
    /// Several changes to the profile at once, and not only one after another.
    pub tries_combinations: bool,
    pub meet: &'a dyn Fn(&Script) -> Meeting,
    pub works: &'a dyn Fn(&Script, &Observation) -> bool,
}

struct Replay {
    seen: Observation,
    flights: Vec<Vec<u8>>,
}

/// A move, and what came of it.
struct Advance {
    change: Move,
    meeting: Meeting,
    works: bool,
    /// More than the peer's alert changed.
    is_firm: bool,
}

/// The time is up, or the peer has gone.
struct Stop;

impl Search<'_> {
    pub fn run(&self, failed: Meeting) -> Option<Diagnosis> {
        let (mut best, mut path, mut is_complete) = (failed, Vec::new(), false);
        let mut firm_steps = 0;
        while !is_complete
            && path.len() < MAX_DEPARTURES
            && let Ok(Some(advance)) = self.step(&path, &best)
        {
            path.extend(advance.change);
            if advance.is_firm {
                firm_steps = path.len();
            }
            (best, is_complete) = (advance.meeting, advance.works);
        }
        path.truncate(firm_steps);
        if is_complete {
            self.drop_needless(&mut path);
        }
        let reading = self.reading(&path);
        (reading != self.script.reading).then(|| Diagnosis {
            first_wrong: self.first_wrong(&reading, &best),
            reading,
            is_complete,
        })
    }

    fn reading(&self, path: &[Departure]) -> Reading {
        let base = self.script.reading.clone();
        path.iter().copied().fold(base, Reading::with)
    }

    fn replay(&self, reading: Reading, meeting: &Meeting, memo: &Arc<Memo>) -> Replay {
        let mut script = self.script.under(reading);
        (script.coins, script.memo) = (meeting.coins, Some(memo.clone()));
        let mut playback = Playback::new(&meeting.record);
        let seen = converse(&script, &mut playback, self.pace);
        Replay {
            seen,
            flights: playback.flights,
        }
    }

    /// Where the specification's values and the peer's part. Other code points alone make none wrong.
    fn first_wrong(&self, reading: &Reading, meeting: &Meeting) -> Option<Value> {
        let mut ours = self.script.reading.clone();
        ours.profile = Profile {
            auth_secret: ours.profile.auth_secret,
            client_finished_label: ours.profile.client_finished_label,
            server_finished_label: ours.profile.server_finished_label,
            ..reading.profile.clone()
        };
        let [ours, theirs] =
            [ours, reading.clone()].map(|it| self.replay(it, meeting, &Arc::default()).seen.trace);
        let (_, (value, _)) = ours
            .iter()
            .zip(&theirs)
            .find(|(ours, theirs)| ours != theirs)?;
        Some(*value)
    }

    fn step(&self, path: &[Departure], best: &Meeting) -> Result<Option<Advance>, Stop> {
        let reading = self.reading(path);
        let (singles, combinations): (Vec<_>, Vec<_>) =
            profile_changes(self.flow, &reading, &best.seen)
                .into_iter()
                .partition(|it| it.len() == 1);
        let slips = slips::all(&best.seen.trace, &best.seen.transcript, &reading.profile);
        // One slip can mimic another for a flight or two, so there has to be a way back.
        let replacing =
            (slips.iter().copied().map(Departure::OnlySlip)).filter(|_| !reading.slips.is_empty());
        let slips = replacing.chain(slips.iter().copied().map(Departure::Slip));
        let clues = clues(self.ours, &best.seen).into_iter();
        let mut rounds = vec![
            clues
                .chain(singles)
                .chain(slips.map(|it| vec![it]))
                .collect(),
        ];
        rounds.extend(self.tries_combinations.then_some(combinations));

        let mut hint = None;
        for changes in rounds {
            let (advance, doubtful) = self.sift(path, best, changes)?;
            let advance = match advance {
                None => self.ask(path, best, doubtful)?,
                found => found,
            };
            match advance {
                Some(advance) if advance.is_firm => return Ok(Some(advance)),
                advance => hint = hint.or(advance),
            }
        }
        Ok(hint)
    }

    /// Plays each change against the recording, and follows the leads. What the recording cannot
    /// judge comes back likeliest first, with the changes that send the same bytes together.
    fn sift(
        &self,
        path: &[Departure],
        best: &Meeting,
        changes: Vec<Move>,
    ) -> Result<(Option<Advance>, Vec<Vec<Move>>), Stop> {
        let memo = Arc::default();
        let before = self.replay(self.reading(path), best, &memo);
        let (mut advance, mut doubtful) = (None::<Advance>, HashMap::new());
        for (index, change) in changes.into_iter().enumerate() {
            let reading = self.reading(&[path, &change].concat());
            if validate(&reading.profile).is_err() {
                continue;
            }
            self.check_time()?;
            let after = self.replay(reading, best, &memo);
            if self.progress(&after.seen) > self.progress(&before.seen) {
                // Several may explain this much, and only one the rest.
                if (advance.as_ref()).is_some_and(|it| self.fails_alike(path, &change, it)) {
                    continue;
                }
                let record = advance.as_ref().map_or(&before.seen, |it| &it.meeting.seen);
                let found = self.attempt(path, change)?;
                if found.works {
                    return Ok((Some(found), Vec::new()));
                } else if self.progress(&found.meeting.seen) > self.progress(record)
                    || self.fails_later(&found, record)
                {
                    advance = Some(found);
                }
            } else if self.is_untested(&change, &before, &after) {
                let rank = (rank(&change, &before.seen, &after.seen), index);
                let (_, alike) = doubtful.entry(after.flights).or_insert((rank, Vec::new()));
                alike.push(change);
            }
        }
        let mut doubtful: Vec<_> = doubtful.into_values().collect();
        doubtful.sort_by_key(|(rank, _)| *rank);
        Ok((advance, doubtful.into_iter().map(|it| it.1).collect()))
    }

    /// Tries doubtful changes on the peer. One that only earns another alert is the last resort.
    fn ask(
        &self,
        path: &[Departure],
        best: &Meeting,
        doubtful: Vec<Vec<Move>>,
    ) -> Result<Option<Advance>, Stop> {
        let mut hint = None;
        for alike in doubtful {
            for change in alike {
                let mut found = self.attempt(path, change)?;
                let seen = &found.meeting.seen;
                let has_moved = self.reach(seen) > self.reach(&best.seen);
                let is_unmoved = seen.ending == best.seen.ending && !has_moved;
                found.is_firm = found.works || has_moved || changes_messages(&found.change);
                if found.works || has_moved || self.fails_later(&found, &best.seen) {
                    if found.is_firm {
                        return Ok(Some(found));
                    }
                    hint.get_or_insert(found);
                }
                if is_unmoved {
                    break;
                }
            }
        }
        Ok(hint)
    }

    /// Whether a change would only repeat a connection that has been made.
    fn fails_alike(&self, path: &[Departure], change: &[Departure], known: &Advance) -> bool {
        let replay = |change| {
            self.replay(
                self.reading(&[path, change].concat()),
                &known.meeting,
                &Arc::default(),
            )
        };
        let (then, now) = (replay(&known.change), replay(change));
        now.flights == then.flights && self.progress(&now.seen) <= self.progress(&then.seen)
    }

    /// Whether the recording cannot tell what the peer would make of a change.
    fn is_untested(&self, change: &[Departure], before: &Replay, after: &Replay) -> bool {
        let Some((last, accepted)) = before.flights.split_last() else {
            return false;
        };
        let changes_last_flight = after
            .flights
            .get(accepted.len())
            .is_some_and(|it| it != last)
            && after.flights.starts_with(accepted);
        // The peer's answer to other messages proves nothing about our keys.
        let is_refuted =
            !changes_messages(change) && self.progress(&after.seen) < self.progress(&before.seen);
        let peer_refused = !matches!(before.seen.ending, Ending::MessageRefused(_));
        changes_last_flight && peer_refused && !is_refuted
            || changes_messages(change) && after.flights.first() != before.flights.first()
    }

    fn attempt(&self, path: &[Departure], change: Move) -> Result<Advance, Stop> {
        self.check_time()?;
        let script = self.script.under(self.reading(&[path, &change].concat()));
        let meeting = (self.meet)(&script);
        if matches!(meeting.seen.ending, Ending::Unreachable(_)) {
            return Err(Stop);
        }
        Ok(Advance {
            works: (self.works)(&script, &meeting.seen),
            is_firm: true,
            change,
            meeting,
        })
    }

    fn check_time(&self) -> Result<(), Stop> {
        if Instant::now() > self.deadline {
            Err(Stop)
        } else {
            Ok(())
        }
    }

    /// How much of what the peer sent made sense. An alert that can be read counts.
    fn progress(&self, seen: &Observation) -> impl Ord + use<> {
        let refused = usize::from(matches!(seen.ending, Ending::MessageRefused(_)));
        let session = seen.session.as_ref();
        let on_track =
            session.is_some_and(|it| it.stored_key_accepted == self.flow.uses_stored_key());
        let is_readable = !matches!(seen.ending, Ending::Unreadable(_));
        (
            on_track,
            2 * seen.messages.len() - refused,
            seen.records_read,
            is_readable,
        )
    }

    /// [`Self::progress`] but for how the connection ended. A peer that gives up may first send
    /// ChangeCipherSpec, so records count only after the handshake.
    fn reach(&self, seen: &Observation) -> impl Ord + use<> {
        let ending = match seen.ending {
            Ending::MessageRefused(_) => seen.ending.clone(),
            _ => Ending::Closed,
        };
        self.progress(&Observation {
            ending,
            records_read: seen.records_read * usize::from(seen.connected),
            ..seen.clone()
        })
    }

    /// The checks on one flight fail in the order of [`Symptom`].
    fn fails_later(&self, attempt: &Advance, before: &Observation) -> bool {
        let after = &attempt.meeting.seen;
        // Any wrong key gives a bad record, so that is no gain if the change was to a key.
        let is_telling = (attempt.change.iter()).all(|it| changes_messages(&[*it]))
            || symptom(before) == Symptom::BadRecord;
        is_telling && symptom(after) > symptom(before) && self.reach(after) >= self.reach(before)
    }

    /// A peer that fails now and then must not be blamed for whatever was being tried at the time.
    fn drop_needless(&self, path: &mut Vec<Departure>) {
        for index in (0..path.len()).rev() {
            let without = [&path[..index], &path[index + 1..]].concat();
            let script = self.script.under(self.reading(&without));
            if (self.works)(&script, &(self.meet)(&script).seen) {
                *path = without;
            }
        }
    }
}

fn changes_messages(change: &[Departure]) -> bool {
    use Departure::*;
    change.iter().any(|departure| match departure {
        Slip(slip) | OnlySlip(slip) => slip.0.covers(Value::Fingerprint),
        _ => matches!(
            departure,
            MessageType(_)
                | StoredKeyType(_)
                | EarlyAuthType(_)
                | Acknowledgement(_)
                | EarlyDataInServerHello(_)
        ),
    })
}

/// Lower for a change that would cure the kind of failure seen, by the first thing that it alters.
fn rank(change: &[Departure], before: &Observation, after: &Observation) -> u8 {
    let pairs = before.trace.iter().zip(&after.trace);
    let mut altered = pairs
        .filter(|(ours, theirs)| ours != theirs)
        .map(|it| it.0.0);
    let is_first_use = |value: &Value| matches!(value, Value::VerifyData(_) | Value::Records(..));
    let alters_finished = matches!(altered.find(is_first_use), Some(Value::VerifyData(_)));
    match (symptom(before), change) {
        (Symptom::Unclear, [Departure::Slip(_)]) => 1,
        (Symptom::Unclear, _) => 0,
        (Symptom::BadRecord, _) if changes_messages(change) || alters_finished => 2,
        // The peer's alert could be read, so its keys are less suspect than its records.
        (Symptom::BadRecord, [Departure::Slip(Slip(Site::Records(..), _))]) => 0,
        (Symptom::BadRecord, _) => 1,
        (Symptom::BadFinished, _) => u8::from(!alters_finished),
    }
}
