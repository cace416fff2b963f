//! Reading files as people save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// The file's contents, unless it has more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let mut contents = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut contents))
        .map_err(|error| Error::in_file(path, error))?;
    if contents.len() as u64 > limit {
        return Err(Error::in_file(
            path,
            format!("it is larger than the limit of {} KiB", limit >> 10),
        ));
    }
    Ok(contents)
}

/// UTF-8, or UTF-16 after a byte-order mark, with every line ending as LF. Bytes that are neither
/// become U+FFFD, which does no harm in a comment.
pub fn decode_text(contents: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match contents {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Hexadecimal in either case. White space and colons are ignored, and so is a leading `0x`.
pub fn parse_hex(text: &str) -> Option<Vec<u8>> {
    let text = text.trim_start();
    let text = text
        .strip_prefix("0x")
        .or(text.strip_prefix("0X"))
        .unwrap_or(text);
    hex::decode(text.replace(|c: char| c.is_whitespace() || c == ':', "")).ok()
}
