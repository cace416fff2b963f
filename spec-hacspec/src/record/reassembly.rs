//! From the contents of handshake records to whole messages.

use super::Limits;
use crate::alert::{Alert, Refusal, refusal};
use crate::base::bytes::Bytes;
use crate::base::number::plus;

/// A whole handshake message.
pub struct Reassembled {
    pub message_type: u8,
    pub raw: Bytes,
    /// What follows it in the same record.
    pub rest: Bytes,
}

/// The message at the front, if all of it is there. One that is too long is refused by its header.
pub fn first_message(limits: &Limits, fragments: &Bytes) -> Option<Result<Reassembled, Refusal>> {
    let (message_type, body) = fragments.take_u8()?;
    let (length, _body) = body.take_length(3)?;
    if length <= limits.message_size {
        whole_message(message_type, length, fragments)
    } else {
        Some(Err(refusal(
            Alert::DecodeError,
            "a handshake message is over the size limit",
        )))
    }
}

fn whole_message(
    message_type: u8,
    length: usize,
    fragments: &Bytes,
) -> Option<Result<Reassembled, Refusal>> {
    let (raw, rest) = fragments.take(plus(4, length))?;
    Some(Ok(Reassembled {
        message_type,
        raw,
        rest,
    }))
}
