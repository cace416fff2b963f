//! The five bytes in front of each record (RFC 9846, sections 5.1 and 5.2).

use super::{APPLICATION_DATA, CHANGE_CIPHER_SPEC, MAX_FRAGMENT};
use crate::alert::{Alert, Refusal, internal_error, present, refusal, require, unexpected_message};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::profile::TLS_1_2;

/// 256 bytes more than the content.
const MAX_CIPHERTEXT: usize = 0x4100;

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub struct Header {
    /// `APPLICATION_DATA` for every protected record.
    pub outer_type: u8,
    /// Of the body that follows.
    pub length: usize,
}

pub fn put_header(outer_type: u8, length: usize) -> Result<Bytes, Refusal> {
    let length = present(
        Bytes::of_length(2, length),
        internal_error("a record of ours is too long"),
    )?;
    Ok(Bytes::of_u8(outer_type)
        .concat(&Bytes::of_u16(TLS_1_2))
        .concat(&length))
}

/// The version is ignored.
fn take_header(input: &Bytes) -> Option<Header> {
    let (outer_type, rest) = input.take_u8()?;
    let (_version, rest) = rest.take_u16()?;
    let (length, _rest) = rest.take_length(2)?;
    Some(Header { outer_type, length })
}

/// The checks that need not wait for the body.
pub fn read_header(input: &Bytes) -> Result<Header, Refusal> {
    let not_tls = unexpected_message("the peer sent something that is not a TLS record");
    let header = present(take_header(input), copy(&not_tls))?;
    let outer_type = header.outer_type;
    require(
        CHANGE_CIPHER_SPEC <= outer_type && outer_type <= APPLICATION_DATA,
        not_tls,
    )?;
    require(
        header.length <= longest_body(outer_type),
        refusal(Alert::RecordOverflow, "a record is too long"),
    )?;
    Ok(header)
}

fn longest_body(outer_type: u8) -> usize {
    if outer_type == APPLICATION_DATA {
        MAX_CIPHERTEXT
    } else {
        MAX_FRAGMENT
    }
}
