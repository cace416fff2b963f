//! Finds the reading of the drafts under which a failed honest handshake works.
//!
//! Each candidate is first played against the recording of the failure. One under which more of the
//! peer's bytes make sense is a lead, and one under which fewer do is refuted. The rest differ only in
//! what the peer refused, so it is asked again. The search keeps any change that takes the handshake
//! further, and goes on from there. A match is reported only if a whole handshake completed under it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use kemtls_oracle::Profile;
use kemtls_oracle::profile::validate;

use crate::case::Flow;
use crate::conversation::{Pace, converse};
use crate::deviant::Memo;
use crate::observation::{Ending, Observation};
use crate::peer::{Meeting, Playback};
use crate::reading::{Departure, Reading};
use crate::scenario::{Credentials, Script};
use crate::slip::Slip;
use crate::slips;
use crate::suspects::{Symptom, clues, profile_changes, symptom};
use crate::value::Value;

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

/// A move that took the handshake further.
struct Advance {
    change: Move,
    meeting: Meeting,
    works: bool,
}

/// The time is up, or the peer has gone.
struct Stop;

impl Search<'_> {
    pub fn run(&self, failed: Meeting) -> Option<Diagnosis> {
        let (mut best, mut path, mut is_complete) = (failed, Vec::new(), false);
        while !is_complete && let Ok(Some(advance)) = self.step(&path, &best) {
            path.extend(advance.change);
            (best, is_complete) = (advance.meeting, advance.works);
        }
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
        let (reading, memo) = (self.reading(path), Arc::default());
        let before = self.replay(reading.clone(), best, &memo);
        let (singles, combinations): (Vec<_>, Vec<_>) =
            profile_changes(self.flow, &reading, &best.seen)
                .into_iter()
                .partition(|it| it.len() == 1);
        let slips = slips::all(&best.seen.trace, &best.seen.transcript, &reading.profile);
        // One slip can mimic another for a flight or two, so there has to be a way back.
        let replacing = slips
            .iter()
            .filter(|_| !reading.slips.is_empty())
            .copied()
            .map(Departure::OnlySlip);
        let slips = replacing
            .chain(slips.iter().copied().map(Departure::Slip))
            .map(|it| vec![it]);

        let mut tried = HashSet::from([before.flights.clone()]);
        let first: Vec<_> = clues(self.ours, &best.seen)
            .into_iter()
            .chain(singles)
            .chain(slips)
            .collect();
        for changes in [
            first,
            if self.tries_combinations {
                combinations
            } else {
                Vec::new()
            },
        ] {
            let (mut advance, mut doubtful) = (None::<Advance>, Vec::new());
            for change in changes {
                let reading = self.reading(&[path, &change].concat());
                if validate(&reading.profile).is_err() {
                    continue;
                }
                self.check_time()?;
                let after = self.replay(reading, best, &memo);
                let record = advance.as_ref().map_or(&before.seen, |it| &it.meeting.seen);
                if self.progress(&after.seen) > self.progress(&before.seen) {
                    // Several may explain this much, and only one the rest.
                    if !advance
                        .as_ref()
                        .is_some_and(|it| self.fails_alike(path, &change, it))
                    {
                        match self.attempt(path, change, record)? {
                            Some(found) if found.works => return Ok(Some(found)),
                            found => advance = found.or(advance),
                        }
                    }
                } else if self.is_untested(&change, &before, &after) && tried.insert(after.flights)
                {
                    doubtful.push((!fits(&change, &before.seen, &after.seen), change));
                }
            }
            if advance.is_some() {
                return Ok(advance);
            }
            doubtful.sort_by_key(|(misfits, _)| *misfits);
            for (_, change) in doubtful {
                if let Some(advance) = self.attempt(path, change, &best.seen)? {
                    return Ok(Some(advance));
                }
            }
        }
        Ok(None)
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

    /// Asks the peer, and keeps the change if it beats `record`.
    fn attempt(
        &self,
        path: &[Departure],
        change: Move,
        record: &Observation,
    ) -> Result<Option<Advance>, Stop> {
        self.check_time()?;
        let script = self.script.under(self.reading(&[path, &change].concat()));
        let meeting = (self.meet)(&script);
        if matches!(meeting.seen.ending, Ending::Unreachable(_)) {
            return Err(Stop);
        }
        let works = (self.works)(&script, &meeting.seen);
        let is_further = works || self.is_further(&change, record, &meeting.seen);
        Ok(is_further.then_some(Advance {
            change,
            meeting,
            works,
        }))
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

    /// The checks on one flight fail in the order of [`Symptom`].
    fn is_further(&self, change: &[Departure], before: &Observation, after: &Observation) -> bool {
        // Any wrong key gives a bad record, so that is no gain if the change was to a key.
        let is_telling = change.iter().all(|it| changes_messages(&[*it]))
            || symptom(before) == Symptom::BadRecord;
        let is_later = symptom(after) > symptom(before) && is_telling;
        let reach = |seen: &Observation| {
            self.progress(&Observation {
                ending: Ending::Closed,
                ..seen.clone()
            })
        };
        self.progress(after) > self.progress(before) || reach(after) >= reach(before) && is_later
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

/// Whether a change would cure the kind of failure that was seen, going by the first thing that it alters.
fn fits(change: &[Departure], before: &Observation, after: &Observation) -> bool {
    let differing = before
        .trace
        .iter()
        .zip(&after.trace)
        .filter(|(ours, theirs)| ours != theirs);
    let mut altered = differing.map(|((value, _), _)| *value);
    let is_first_use = |value: &Value| matches!(value, Value::VerifyData(_) | Value::Records(..));
    let alters_finished = matches!(altered.find(is_first_use), Some(Value::VerifyData(_)));
    match symptom(before) {
        Symptom::Unclear => !matches!(change, [Departure::Slip(Slip(..))]),
        Symptom::BadRecord => !changes_messages(change),
        Symptom::BadFinished => alters_finished,
    }
}
