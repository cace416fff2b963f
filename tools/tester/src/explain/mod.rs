//! Shows the KEMTLS connections in a packet capture, and says where one departs from the
//! specification. `docs/explain.md` is the manual.

mod capture;
mod cast;
mod describe;
mod judge;
mod key_log;
mod opening;
mod report;
mod tcp;

use std::path::Path;

use kemtls_oracle::{Error, Profile, file};

pub use crate::explain::judge::Outcome;
use crate::explain::key_log::KeyLog;
use crate::explain::opening::Exchange;
pub use crate::explain::report::{Connection, Entry, Report};

const MAX_CAPTURE: u64 = 256 << 20;
const MAX_KEY_LOG: u64 = 64 << 20;

/// Reads a pcap or pcapng file with the secrets of a key log. An error means that a file is unusable.
pub fn explain(capture: &Path, key_log: &Path, profile: &Profile) -> Result<Report, Error> {
    let log = file::decode_text(&file::read(key_log, MAX_KEY_LOG)?);
    let log = KeyLog::parse(&log).map_err(|cause| Error::in_file(key_log, cause))?;
    let contents = file::read(capture, MAX_CAPTURE)?;
    let packets = capture::read(&contents).map_err(|cause| Error::in_file(capture, cause))?;

    let streams = tcp::connections(&packets.segments).into_iter();
    let exchanges = streams.filter_map(|streams| Exchange::open(streams, &log, profile));
    let connections: Vec<_> = exchanges.map(|it| Connection::of(&it, profile)).collect();
    if connections.is_empty() {
        let cause = format!(
            "no TCP connection in its {} packets starts with a ClientHello{}",
            packets.count,
            packets
                .damage
                .map(|it| format!("; {it}"))
                .unwrap_or_default()
        );
        return Err(Error::in_file(capture, cause));
    }
    Ok(Report::new(connections, packets.damage))
}
