//! The file that `SSLKEYLOGFILE` names (RFC 9850), with the labels that KEMTLS adds.

use std::collections::HashMap;

use kemtls_oracle::spec::key_schedule::{Label, label_text};
use kemtls_oracle::{Bytes, Epoch};

use crate::role::Role;

/// A client and a server that share a file may each log their own, and a hello may be replayed.
const MAX_VALUES: usize = 4;

/// A traffic secret's place in the protocol.
#[derive(Debug, PartialEq, Eq)]
pub struct Purpose {
    pub logged_as: &'static str,
    pub label: Label,
    pub sender: Role,
    pub epoch: Epoch,
}

impl Purpose {
    pub fn name(&self) -> String {
        label_text(&self.label).escape_ascii().to_string()
    }
}

#[rustfmt::skip]
pub const PURPOSES: [Purpose; 8] = {
    use {Epoch::*, Label::*, Role::*};
    const fn of(logged_as: &'static str, label: Label, sender: Role, epoch: Epoch) -> Purpose {
        Purpose { logged_as, label, sender, epoch }
    }
    [
        of("CLIENT_EARLY_HANDSHAKE_TRAFFIC_SECRET", ClientEarlyHandshakeTraffic, Client, EarlyHandshake),
        of("CLIENT_EARLY_TRAFFIC_SECRET",           ClientEarlyTraffic,          Client, EarlyData),
        of("CLIENT_HANDSHAKE_TRAFFIC_SECRET",       ClientHandshakeTraffic,      Client, Handshake),
        of("SERVER_HANDSHAKE_TRAFFIC_SECRET",       ServerHandshakeTraffic,      Server, Handshake),
        of("CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET",  ClientAuthenticatedTraffic,  Client, AuthenticatedHandshake),
        of("SERVER_AUTH_HANDSHAKE_TRAFFIC_SECRET",  ServerAuthenticatedTraffic,  Server, AuthenticatedHandshake),
        of("CLIENT_TRAFFIC_SECRET_0",               ClientApplicationTraffic,    Client, Application),
        of("SERVER_TRAFFIC_SECRET_0",               ServerApplicationTraffic,    Server, Application),
    ]
};

pub type Secret = (&'static Purpose, Bytes);

/// The secrets of each connection, by its ClientHello's random.
pub struct KeyLog(HashMap<Vec<u8>, Vec<Secret>>);

impl KeyLog {
    /// Other lines are ignored, as RFC 9850 asks, unless there are only such lines.
    pub fn parse(text: &str) -> Result<KeyLog, &'static str> {
        let lines = text
            .lines()
            .map(|line| line.trim().trim_start_matches('\u{feff}'));
        let lines: Vec<_> = lines
            .filter(|it| !it.is_empty() && !it.starts_with('#'))
            .collect();
        let entries: Vec<_> = lines.iter().filter_map(|line| entry(line)).collect();
        if entries.is_empty() && !lines.is_empty() {
            return Err("not a key log: no line has a label, a client random and a secret");
        }
        let mut log = HashMap::<_, Vec<Secret>>::new();
        for (label, random, value) in entries {
            let Some(purpose) = PURPOSES.iter().find(|it| it.logged_as == label) else {
                continue;
            };
            let (known, secret) = (log.entry(random).or_default(), (purpose, value.into()));
            let values = known.iter().filter(|it| it.0 == purpose).count();
            if values < MAX_VALUES && !known.contains(&secret) {
                known.push(secret);
            }
        }
        Ok(KeyLog(log))
    }

    pub fn secrets(&self, random: &[u8]) -> &[Secret] {
        self.0.get(random).map_or(&[], Vec::as_slice)
    }
}

fn entry(line: &str) -> Option<(&str, Vec<u8>, Vec<u8>)> {
    let [label, random, secret] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((label, hex::decode(random).ok()?, hex::decode(secret).ok()?))
}
