//! Records on their way in.

use super::protection::{
    Protection, epoch_of, is_application, is_early_data, start_using, updated,
};
use super::{
    ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, HEADER_LENGTH, Limits, MAX_FRAGMENT,
    USER_CANCELED,
};
use crate::alert::{
    Alert, Refusal, internal_error, is_present, present, refusal, require, unexpected_message,
};
use crate::base::buffer::{last_nonzero, length, prefix};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::List;
use crate::base::number::{plus, successor};
use crate::codec::vectors::whole;
use crate::crypto::Crypto;
use crate::output::{Epoch, TrafficKey, rank};

/// One whole record.
pub enum Record<'a> {
    /// The outer type and the body of a record that is not protected.
    Plaintext(u8, &'a [u8]),
    /// The TLSInnerPlaintext of one that decrypted under [`Reader::protection`].
    Decrypted(&'a [u8]),
    /// The length of the body of one that did not, or for which there is no key.
    Undecryptable(usize),
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Reader<B> {
    pub protection: Option<Protection<B>>,
    /// Handshake bytes that have not gone to the state machine.
    pub fragments: Bytes,
    /// While declined early records are being skipped, how many bytes have been.
    pub skipped: Option<usize>,
    /// The peer has shown that it has a handshake key, so its alerts must be protected.
    pub peer_has_keys: bool,
    pub empty_records: usize,
    /// Bytes of 0-RTT data so far.
    pub early_data: usize,
    /// 0-RTT data that the application may not have yet.
    pub held: List<Bytes>,
    /// The peer has sent close_notify.
    pub closed: bool,
}

/// What a record leaves for the endpoint to act on.
pub enum Arrival {
    Nothing,
    Alert(u8),
    /// So many bytes at the start of the record are data, under an application key.
    Data(usize),
}

pub type Reading<B> = Result<(Reader<B>, Arrival), Refusal>;

pub fn new_reader<B>() -> Reader<B> {
    Reader {
        protection: None,
        fragments: Bytes::empty(),
        skipped: None,
        peer_has_keys: false,
        empty_records: 0,
        early_data: 0,
        held: List::empty(),
        closed: false,
    }
}

pub fn spans_key_change() -> Refusal {
    unexpected_message("a handshake record spans a key change")
}

/// RFC 9846, section 5.1: no handshake bytes carry over from one key to the next.
pub fn change_read_key<B>(reader: Reader<B>, key: TrafficKey<B>) -> Result<Reader<B>, Refusal> {
    require(reader.fragments.is_empty(), spans_key_change())?;
    let protection = start_using(key);
    Ok(Reader {
        protection,
        ..reader
    })
}

pub fn update_read_key<B: Clone, C: Crypto<B>>(
    c: &C,
    reader: Reader<B>,
) -> Result<Reader<B>, Refusal> {
    let protection = present(
        copy(&reader.protection),
        internal_error("there is no key to update"),
    )?;
    change_read_key(reader, updated(c, &protection.key))
}

/// `in_handshake` says that the first ClientHello is past, and the peer's Finished is not.
pub fn read_record<B: Clone>(
    limits: &Limits,
    in_handshake: bool,
    reader: Reader<B>,
    record: Record,
) -> Reading<B> {
    match record {
        Record::Plaintext(outer_type, body) => {
            if outer_type == CHANGE_CIPHER_SPEC {
                read_change_cipher_spec(limits, in_handshake, reader, body)
            } else if outer_type == ALERT {
                read_plaintext_alert(limits, reader, body)
            } else {
                read_plaintext_handshake(limits, reader, outer_type, body)
            }
        }
        Record::Decrypted(inner) => read_decrypted(limits, reader, inner),
        Record::Undecryptable(length) => match reader.skipped {
            Some(skipped) => skip(limits, reader, plus(skipped, plus(HEADER_LENGTH, length))),
            None => Err(undecryptable(&reader)),
        },
    }
}

fn read_change_cipher_spec<B>(
    limits: &Limits,
    in_handshake: bool,
    reader: Reader<B>,
    body: &[u8],
) -> Reading<B> {
    require(
        Bytes::of(body).equal(&Bytes::of_u8(1)) && in_handshake && reader.fragments.is_empty(),
        unexpected_message("ChangeCipherSpec is malformed or out of place"),
    )?;
    count_empty_record(limits, reader)
}

fn read_plaintext_alert<B>(limits: &Limits, reader: Reader<B>, body: &[u8]) -> Reading<B> {
    require(
        !reader.peer_has_keys,
        unexpected_message("the peer sent an unprotected alert"),
    )?;
    read_content(limits, reader, ALERT, body, length(body))
}

fn read_plaintext_handshake<B>(
    limits: &Limits,
    reader: Reader<B>,
    outer_type: u8,
    body: &[u8],
) -> Reading<B> {
    require(
        outer_type == HANDSHAKE && !is_present(&reader.protection),
        unexpected_message("the peer sent an unprotected handshake record"),
    )?;
    let reader = Reader {
        skipped: None,
        ..reader
    };
    read_content(limits, reader, HANDSHAKE, body, length(body))
}

/// P10. A record that is skipped uses no sequence number.
fn skip<B>(limits: &Limits, reader: Reader<B>, skipped: usize) -> Reading<B> {
    require(
        skipped <= limits.skipped_early_data,
        unexpected_message("the client sent too many early records that we declined"),
    )?;
    let skipped = Some(skipped);
    Ok((Reader { skipped, ..reader }, Arrival::Nothing))
}

fn before_any_key() -> Refusal {
    unexpected_message("a protected record came before any key")
}

fn undecryptable<B>(reader: &Reader<B>) -> Refusal {
    if is_present(&reader.protection) {
        refusal(Alert::BadRecordMac, "a record did not decrypt")
    } else {
        before_any_key()
    }
}

fn read_decrypted<B>(limits: &Limits, reader: Reader<B>, inner: &[u8]) -> Reading<B> {
    let mut reader = reader;
    let protection = present(reader.protection, before_any_key())?;
    let sequence = present(
        successor(protection.sequence),
        internal_error("the record numbers ran out"),
    )?;
    reader.peer_has_keys =
        reader.peer_has_keys || rank(&Epoch::Handshake) <= rank(&protection.key.epoch);
    reader.protection = Some(Protection {
        sequence,
        ..protection
    });
    reader.skipped = None;

    require(
        length(inner) <= plus(MAX_FRAGMENT, 1),
        refusal(
            Alert::RecordOverflow,
            "the plaintext of a record is too long",
        ),
    )?;
    let no_type = unexpected_message("a protected record has no valid content type");
    let (end, content_type) = present(last_nonzero(inner), copy(&no_type))?;
    require(
        ALERT <= content_type && content_type <= APPLICATION_DATA,
        no_type,
    )?;
    read_content(limits, reader, content_type, inner, end)
}

/// The content is the first `length` bytes of `buffer`.
fn read_content<B>(
    limits: &Limits,
    reader: Reader<B>,
    content_type: u8,
    buffer: &[u8],
    length: usize,
) -> Reading<B> {
    require(
        content_type == HANDSHAKE || reader.fragments.is_empty(),
        unexpected_message("a record interrupts a handshake message"),
    )?;
    require(
        content_type == APPLICATION_DATA || length != 0,
        unexpected_message("a handshake or alert record is empty"),
    )?;
    if content_type == HANDSHAKE {
        Ok((
            add_fragment(reader, &prefix(buffer, length)),
            Arrival::Nothing,
        ))
    } else if content_type == ALERT {
        read_alert(limits, reader, &prefix(buffer, length))
    } else {
        read_data(limits, reader, buffer, length)
    }
}

fn add_fragment<B>(reader: Reader<B>, fragment: &Bytes) -> Reader<B> {
    let mut reader = reader;
    reader.fragments = reader.fragments.append(fragment);
    reader.empty_records = 0;
    reader
}

/// The level is ignored.
fn take_alert(content: &Bytes) -> Option<u8> {
    let (_level, rest) = content.take_u8()?;
    whole(rest.take_u8())
}

fn read_alert<B>(limits: &Limits, reader: Reader<B>, content: &Bytes) -> Reading<B> {
    let description = present(
        take_alert(content),
        refusal(Alert::DecodeError, "an alert is malformed"),
    )?;
    if description == USER_CANCELED {
        count_empty_record(limits, reader)
    } else {
        Ok((reader, Arrival::Alert(description)))
    }
}

pub fn data_before_finished() -> Refusal {
    unexpected_message("the peer sent data before its Finished")
}

fn read_data<B>(limits: &Limits, reader: Reader<B>, buffer: &[u8], length: usize) -> Reading<B> {
    let epoch = epoch_of(&reader.protection);
    require(
        is_application(&epoch) || is_early_data(&epoch),
        data_before_finished(),
    )?;
    if length == 0 {
        count_empty_record(limits, reader)
    } else if is_early_data(&epoch) {
        hold_early_data(limits, reader, prefix(buffer, length))
    } else {
        let reader = Reader {
            empty_records: 0,
            ..reader
        };
        Ok((reader, Arrival::Data(length)))
    }
}

fn hold_early_data<B>(limits: &Limits, reader: Reader<B>, data: Bytes) -> Reading<B> {
    let mut reader = reader;
    reader.early_data = plus(reader.early_data, data.len());
    require(
        reader.early_data <= limits.early_data,
        unexpected_message("the client sent more 0-RTT data than we take"),
    )?;
    reader.held = reader.held.push(data);
    reader.empty_records = 0;
    Ok((reader, Arrival::Nothing))
}

fn count_empty_record<B>(limits: &Limits, reader: Reader<B>) -> Reading<B> {
    let empty_records = plus(reader.empty_records, 1);
    require(
        empty_records <= limits.empty_records,
        unexpected_message("the peer sent too many empty records"),
    )?;
    Ok((
        Reader {
            empty_records,
            ..reader
        },
        Arrival::Nothing,
    ))
}
