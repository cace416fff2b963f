//! What each tester reads from records and code points.

use kemtls_oracle::record::HEADER;

/// The length of the record that `wire` starts with, header included, once its header is there.
pub fn record_length(wire: &[u8]) -> Option<usize> {
    let &[_, _, _, high, low] = wire.first_chunk()?;
    Some(HEADER + usize::from(u16::from_be_bytes([high, low])))
}

/// The name of a suite or group, or else its number.
pub fn named(table: &[(u16, &str)], code: u16) -> String {
    let known = table.iter().find(|it| it.0 == code);
    known.map_or(format!("{code:#06x}"), |it| it.1.into())
}
