//! The result, as data and as text.

use std::fmt;
use std::net::SocketAddr;

use kemtls_oracle::Profile;
use kemtls_oracle::record::{APPLICATION_DATA, HANDSHAKE, HEADER};
use serde::Serialize;

use crate::explain::describe;
use crate::explain::judge::{Outcome, judge};
use crate::explain::opening::{Exchange, Record};
use crate::role::Role;

const VERSION: u32 = 1;
const NOT_CHECKED: &str = "verify_data, the derivation of the secrets, and the certificates' validity: \
                           a key log holds only traffic secrets";

/// What a capture holds. It serializes to what `kemtls explain --json` prints.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// Every TCP connection that starts with a ClientHello.
    pub connections: Vec<Connection>,
    /// Why a part of the file could not be read.
    pub damage: Option<String>,
    not_checked: &'static str,
}

/// One connection.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Connection {
    /// Where ClientHello came from.
    pub client: SocketAddr,
    /// Where it went.
    pub server: SocketAddr,
    /// Such as `pdk-mutual`, once one side has accepted the other's Finished.
    pub variant: Option<&'static str>,
    /// The verdict.
    pub outcome: Outcome,
    /// Its cause, in one line.
    pub detail: String,
    /// The packet that the verdict is about, if it is about one.
    pub packet: Option<usize>,
    /// What was sent, in order.
    pub messages: Vec<Entry>,
}

/// A handshake message, another record, or a run of like records of data.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The packet that completes it, or its first record, counted from 1.
    pub packet: usize,
    /// Its sender.
    pub from: Role,
    /// `plaintext`, a traffic secret's label, or `unknown`.
    pub key: String,
    /// Such as `ClientHello` or `application data`.
    pub name: String,
    /// Its length, without the records' overhead if they could be opened.
    pub bytes: usize,
    /// One line for each field that is worth a look.
    pub fields: Vec<String>,
}

impl Report {
    pub(crate) fn new(connections: Vec<Connection>, damage: Option<String>) -> Self {
        Report {
            version: VERSION,
            connections,
            damage,
            not_checked: NOT_CHECKED,
        }
    }

    /// Why this is no pass, unless every KEMTLS connection conforms and there is one.
    pub fn fault(&self) -> Option<String> {
        let numbered = (1..).zip(&self.connections);
        let mut kemtls = numbered
            .filter(|(_, it)| it.outcome != Outcome::Other)
            .peekable();
        if kemtls.peek().is_none() {
            return Some("no connection offers a KEM of the profile: see --profile".into());
        }
        let first = kemtls.find(|(_, it)| it.outcome != Outcome::Conforms);
        (first.map(|(number, it)| format!("connection {number} {}", it.summary())))
            .or(self.damage.clone())
    }
}

impl Connection {
    pub(crate) fn of(exchange: &Exchange, profile: &Profile) -> Self {
        let (verdict, mut messages) = (judge(exchange, profile), Vec::<Entry>::new());
        for (index, record) in exchange.records.iter().enumerate() {
            let is_bulk = matches!(record.content, None | Some((APPLICATION_DATA, _)))
                && verdict.record != Some(index);
            for entry in entries(record, profile) {
                let is_like = |it: &&mut Entry| {
                    (it.from, &it.key, &it.name) == (entry.from, &entry.key, &entry.name)
                };
                match messages.last_mut().filter(is_like).filter(|_| is_bulk) {
                    Some(run) => run.bytes += entry.bytes,
                    None => messages.push(entry),
                }
            }
        }
        Connection {
            client: exchange.client,
            server: exchange.server,
            variant: verdict.variant,
            outcome: verdict.outcome,
            detail: verdict.detail,
            packet: verdict.record.map(|index| exchange.records[index].packet),
            messages,
        }
    }

    fn summary(&self) -> String {
        let outcome = match self.outcome {
            Outcome::Conforms => "conforms",
            Outcome::Departs => "departs",
            Outcome::Failed => "failed",
            Outcome::Incomplete => "cannot be judged",
            Outcome::Other => "is not KEMTLS",
        };
        let place = self.packet.map(|it| format!(" at packet {it}"));
        format!("{outcome}{}: {}", place.unwrap_or_default(), self.detail)
    }
}

fn entries(record: &Record, profile: &Profile) -> Vec<Entry> {
    let entry = |name, bytes, fields| Entry {
        packet: record.packet,
        from: record.from,
        key: match (&record.protection, &record.content) {
            (Some(protection), _) => protection.key_name(),
            (None, Some(_)) => "plaintext".into(),
            (None, None) => "unknown".into(),
        },
        name,
        bytes,
        fields,
    };
    let length = match &record.content {
        Some((HANDSHAKE, content)) if !content.is_empty() => {
            let titled = |it: &kemtls_oracle::Bytes| {
                entry(
                    describe::message_title(profile, it),
                    it.len(),
                    describe::fields(profile, it),
                )
            };
            return record.messages.iter().map(titled).collect();
        }
        Some((_, content)) => content.len(),
        None => record.wire.len() - HEADER,
    };
    vec![entry(describe::record(record, profile), length, Vec::new())]
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (number, it) in (1..).zip(&self.connections) {
            let variant = it
                .variant
                .map(|name| format!(", {name}"))
                .unwrap_or_default();
            writeln!(
                out,
                "connection {number}: {} to {}{variant}",
                it.client, it.server
            )?;
            if it.outcome != Outcome::Other {
                writeln!(out, "  packet  from    key             message")?;
                it.messages
                    .iter()
                    .try_for_each(|entry| write!(out, "{entry}"))?;
            }
            writeln!(out, "  It {}.\n", it.summary())?;
        }
        if let Some(damage) = &self.damage {
            writeln!(out, "Not read: {damage}.")?;
        }
        writeln!(out, "Not checked: {NOT_CHECKED}.")
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Entry {
            packet,
            from,
            key,
            name,
            bytes,
            fields,
        } = self;
        let unit = if *bytes == 1 { "byte" } else { "bytes" };
        writeln!(out, "{packet:8}  {from}  {key:14}  {name}, {bytes} {unit}")?;
        fields
            .iter()
            .try_for_each(|field| writeln!(out, "{:36}{field}", ""))
    }
}
