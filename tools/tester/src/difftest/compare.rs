//! Finding the first field in which two answers differ.

use std::collections::BTreeMap;
use std::fmt::Debug;

use kemtls_oracle::Profile;
use kemtls_oracle::record::{HANDSHAKE, HEADER};

use crate::difftest::conversation::records;
use crate::difftest::protocol::{Hex, Reply};
use kemtls_oracle::fields::{Field, message_name};

/// Every secret, with each after those that it depends on.
pub const SECRETS: [&str; 20] = [
    "SSe",
    "SSs",
    "Early",
    "c e hs traffic",
    "c e traffic",
    "e exp master",
    "Handshake",
    "c hs traffic",
    "s hs traffic",
    "Authenticated Handshake",
    "c ahs traffic",
    "s ahs traffic",
    "SSc",
    "Main",
    "client finished key",
    "server finished key",
    "c ap traffic",
    "s ap traffic",
    "exp master",
    "res master",
];

pub struct Difference {
    pub field: String,
    pub expected: String,
    pub found: String,
}

impl Difference {
    pub fn new(
        field: impl Into<String>,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Self {
        Self {
            field: field.into(),
            expected: expected.into(),
            found: found.into(),
        }
    }

    /// Long values are shown from near their first difference.
    fn of_bytes(field: impl Into<String>, expected: &[u8], found: &[u8]) -> Self {
        const SHOWN: usize = 48;
        let common = expected
            .iter()
            .zip(found)
            .take_while(|(a, b)| a == b)
            .count();
        let show = |bytes: &[u8]| match bytes.len() {
            0 => "nothing".into(),
            1..=SHOWN => hex::encode(bytes),
            length => format!(
                "{} (from byte {common} of {length})",
                hex::encode(&bytes[common..length.min(common + 16)])
            ),
        };
        Self::new(field, show(expected), show(found))
    }
}

pub type Verdict = Result<(), Difference>;

/// Compares answers, and counts what it has compared.
pub struct Comparer<'a> {
    pub profile: &'a Profile,
    pub compared: &'a mut BTreeMap<String, u64>,
}

impl Comparer<'_> {
    fn count(&mut self, field: &str) {
        match self.compared.get_mut(field) {
            Some(count) => *count += 1,
            None => _ = self.compared.insert(field.into(), 1),
        }
    }

    /// `found` is `None` if the implementation does not report this field.
    fn value<T: PartialEq + Debug>(
        &mut self,
        field: &str,
        expected: &Option<T>,
        found: &Option<T>,
    ) -> Verdict {
        let Some(value) = found else { return Ok(()) };
        self.count(field);
        if expected == found {
            return Ok(());
        }
        let show = |value: &T| format!("{value:?}").replace('"', "");
        Err(Difference::new(
            field,
            expected.as_ref().map_or("nothing".into(), show),
            show(value),
        ))
    }

    pub fn bytes(&mut self, field: &str, expected: Option<&Hex>, found: Option<&Hex>) -> Verdict {
        let Some(found) = found else { return Ok(()) };
        self.count(field);
        let expected = expected.map_or(&[][..], |bytes| bytes);
        if *expected == **found {
            Ok(())
        } else {
            Err(Difference::of_bytes(field, expected, found))
        }
    }

    /// The fields that say whether and how the connection goes on.
    pub fn progress(&mut self, expected: &Reply, found: &Reply) -> Verdict {
        let state = match (expected.state.as_deref(), found.state.as_deref()) {
            (Some(waiting), Some("Handshaking")) if waiting.starts_with("Wait") => &expected.state,
            _ => &found.state,
        };
        self.value("state", &expected.state, state)
            .map_err(|difference| Difference {
                expected: with_alert(difference.expected, expected),
                found: with_alert(difference.found, found),
                ..difference
            })?;
        let alert = |code: Option<u8>| code.map(kemtls::Alert);
        self.value(
            "alert_sent",
            &alert(expected.alert_sent),
            &alert(found.alert_sent),
        )?;
        self.value(
            "alert_received",
            &alert(expected.alert_received),
            &alert(found.alert_received),
        )?;
        self.value("peer_closed", &expected.peer_closed, &found.peer_closed)?;
        self.value("refused", &expected.refused, &found.refused)
    }

    /// What the application gets, as far as it does not depend on randomness.
    pub fn results(&mut self, expected: &Reply, found: &Reply) -> Verdict {
        self.bytes("data", expected.data.as_ref(), found.data.as_ref())?;
        self.bytes(
            "early_data",
            expected.early_data.as_ref(),
            found.early_data.as_ref(),
        )?;
        let Some(session) = &found.session else {
            return Ok(());
        };
        self.count("session");
        if expected.session == found.session {
            return Ok(());
        }
        let (expected, found) = (
            serde_json::json!(expected.session),
            serde_json::json!(session),
        );
        let mut fields = found.as_object().into_iter().flatten();
        let (name, value) = fields
            .find(|(name, value)| expected[name] != **value)
            .expect("the sessions differ");
        Err(Difference::new(
            format!("session.{name}"),
            expected[name].to_string(),
            value.to_string(),
        ))
    }

    pub fn behaviour(&mut self, expected: &Reply, found: &Reply) -> Verdict {
        self.progress(expected, found)?;
        self.results(expected, found)
    }

    /// The specification, facing the implementation, behaves as it does facing itself.
    pub fn peer(&mut self, expected: &Reply, found: &Reply) -> Verdict {
        self.count("its peer's behaviour");
        let mut uncounted = Comparer {
            profile: self.profile,
            compared: &mut BTreeMap::new(),
        };
        uncounted
            .behaviour(expected, found)
            .map_err(|difference| Difference {
                field: format!("its peer's {}", difference.field),
                ..difference
            })
    }

    /// `expected` gives the specification's value under a name, if there is one to compare with.
    pub fn secrets<'s>(
        &mut self,
        expected: impl Fn(&str) -> Option<&'s Hex>,
        found: &BTreeMap<String, Hex>,
    ) -> Verdict {
        if let Some(name) = found.keys().find(|name| !SECRETS.contains(&name.as_str())) {
            return Err(Difference::new("secrets", "a name from the manual", name));
        }
        for name in SECRETS {
            if let Some((found, expected)) = found
                .get(name)
                .and_then(|found| Some((found, expected(name)?)))
            {
                self.bytes(&format!("secret {name}"), Some(expected), Some(found))?;
            }
        }
        Ok(())
    }

    /// Either the Finished messages or the others: the former depend on the secrets, and the
    /// secrets on the latter.
    pub fn messages(&mut self, expected: &Reply, found: &Reply, finished: bool) -> Verdict {
        let (Some(expected), Some(found)) = (&expected.messages, &found.messages) else {
            return Ok(());
        };
        let names = |list: &[Hex]| {
            list.iter()
                .map(|message| message_name(self.profile, message))
                .collect::<Vec<_>>()
        };
        let (expected_names, found_names) = (names(expected), names(found));
        for (position, (ours, theirs)) in expected.iter().zip(found).enumerate() {
            if (expected_names[position] == "Finished") == finished {
                self.count(expected_names[position]);
                if ours != theirs {
                    return Err(self.in_message(ours, theirs));
                }
            }
        }
        if expected.len() == found.len() {
            return Ok(());
        }
        Err(Difference::new(
            "messages",
            format!("[{}]", expected_names.join(", ")),
            format!("[{}]", found_names.join(", ")),
        ))
    }

    fn in_message(&self, expected: &[u8], found: &[u8]) -> Difference {
        let [expected, found] = [expected, found].map(|it| Field::parse(self.profile, it));
        let first = expected.mismatches(&found).swap_remove(0);
        Difference::of_bytes(first.path, &first.expected, &first.found)
    }

    pub fn wire(&mut self, expected: &Reply, found: &Reply) -> Verdict {
        self.count("wire");
        if expected.wire == found.wire {
            return Ok(());
        }
        let (expected, found) = (records(&expected.wire), records(&found.wire));
        let position = expected
            .iter()
            .zip(&found)
            .take_while(|(a, b)| a == b)
            .count();
        let [expected, found] =
            [expected, found].map(|records| records.get(position).copied().unwrap_or_default());
        Err(
            match (
                expected.split_at_checked(HEADER),
                found.split_at_checked(HEADER),
            ) {
                (Some(([HANDSHAKE, ..], ours)), Some(([HANDSHAKE, ..], theirs)))
                    if ours != theirs =>
                {
                    self.in_message(ours, theirs)
                }
                _ => Difference::of_bytes("record", expected, found),
            },
        )
    }
}

fn with_alert(state: String, reply: &Reply) -> String {
    match reply.alert_sent {
        Some(alert) => format!("{state}, having sent {}", kemtls::Alert(alert)),
        None => state,
    }
}
