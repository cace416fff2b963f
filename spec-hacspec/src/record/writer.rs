//! Records on their way out.

use super::header::put_header;
use super::protection::{
    Protection, epoch_of, is_application, is_early_data, key_of, start_using, updated,
};
use super::{
    ALERT, APPLICATION_DATA, CHANGE_CIPHER_SPEC, HANDSHAKE, Limits, MAX_FRAGMENT, TAG_LENGTH,
};
use crate::alert::{Alert, Refusal, internal_error, present, refusal, require};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::{List, try_fold};
use crate::base::number::{Piece, below, cut, least, minus, plus, short_of_multiple, successor};
use crate::crypto::Crypto;
use crate::handshake::encode;
use crate::message::Message;
use crate::output::{Epoch, TrafficKey, rank};
use crate::profile::Profile;

/// RFC 9846, section 4.7.3. It binds only the sender.
const MAX_UPDATES: u64 = 0xffff_ffff_ffff;
const EVERY_PIECE: u64 = 0xffff_ffff_ffff_ffff;

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Writer<B> {
    pub protection: Option<Protection<B>>,
    /// The latest epoch that has had a key.
    pub newest: Epoch,
    pub updates: u64,
    /// We have asked for a KeyUpdate, and none has come since.
    pub awaits_update: bool,
    /// Bytes of 0-RTT data so far.
    pub early_data: usize,
    /// We have sent an alert, so nothing more is sent.
    pub closed: bool,
}

/// Records that carry one message, alert or write of data.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Batch<B> {
    pub content_type: u8,
    /// `None` for data, which stays in the caller's buffer.
    pub content: Option<Bytes>,
    /// `None` for plaintext.
    pub key: Option<TrafficKey<B>>,
    pub frames: List<Frame>,
}

/// One record. After its header come its piece of the content and, if there is a key, the content
/// type and the padding, all sealed with the header as additional data.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Frame {
    pub header: Bytes,
    pub piece: Piece,
    pub padding: usize,
    pub sequence: u64,
}

/// No batch comes of a writer that is closed.
pub type Writing<B> = Result<(Writer<B>, Option<Batch<B>>), Refusal>;

pub fn new_writer<B>() -> Writer<B> {
    Writer {
        protection: None,
        newest: Epoch::Plaintext,
        updates: 0,
        awaits_update: false,
        early_data: 0,
        closed: false,
    }
}

/// A new key restarts the sequence numbers, so no epoch gets a second one.
pub fn change_write_key<B>(writer: Writer<B>, key: TrafficKey<B>) -> Result<Writer<B>, Refusal> {
    require(
        rank(&writer.newest) < rank(&key.epoch),
        internal_error("a write key comes out of turn"),
    )?;
    let mut writer = writer;
    writer.newest = copy(&key.epoch);
    writer.protection = start_using(key);
    Ok(writer)
}

pub fn drop_write_key<B>(writer: Writer<B>) -> Writer<B> {
    Writer {
        protection: None,
        ..writer
    }
}

pub fn write_message<B: Clone>(
    limits: &Limits,
    writer: Writer<B>,
    epoch: &Epoch,
    raw: Bytes,
) -> Writing<B> {
    require(
        rank(epoch) == rank(&epoch_of(&writer.protection)),
        internal_error("a message of ours lacks its key"),
    )?;
    let pieces = cut(raw.len(), limits.max_fragment, EVERY_PIECE);
    write(limits, writer, HANDSHAKE, Some(raw), pieces)
}

pub fn write_change_cipher_spec<B>(writer: Writer<B>) -> Writing<B> {
    let frames = try_fold(cut(1, 1, 1), List::empty(), |frames, piece| {
        add_plaintext(CHANGE_CIPHER_SPEC, frames, piece)
    })?;
    let batch = Batch {
        content_type: CHANGE_CIPHER_SPEC,
        content: Some(Bytes::of_u8(1)),
        key: None,
        frames,
    };
    Ok(unless_closed(writer, batch))
}

/// The last record of a connection, so it uses the writer up. It is never split.
pub fn write_alert<B: Clone>(
    limits: &Limits,
    writer: Writer<B>,
    level: u8,
    description: u8,
) -> Option<Batch<B>> {
    let content = Bytes::of_u8(level).concat(&Bytes::of_u8(description));
    match write(limits, writer, ALERT, Some(content), cut(2, 2, 1)) {
        Ok((_writer, batch)) => batch,
        Err(_) => None,
    }
}

pub fn may_write_data<B>(writer: &Writer<B>) -> bool {
    let epoch = epoch_of(&writer.protection);
    !writer.closed && (is_application(&epoch) || is_early_data(&epoch))
}

/// How many more records of data the write key may protect.
pub fn records_left<B>(limits: &Limits, writer: &Writer<B>) -> u64 {
    match &writer.protection {
        Some(protection) => below(protection.sequence, limits.records_per_key),
        None => 0,
    }
}

pub fn early_data_left<B>(limits: &Limits, writer: &Writer<B>) -> usize {
    minus(limits.early_data, writer.early_data)
}

/// As much of `length` bytes as the limits allow under the present key.
pub fn write_data<B: Clone>(limits: &Limits, writer: Writer<B>, length: usize) -> Writing<B> {
    require(
        may_write_data(&writer),
        internal_error("there is no key for data"),
    )?;
    let (writer, length) = count_early_data(limits, writer, length);
    let pieces = cut(length, limits.max_fragment, records_left(limits, &writer));
    write(limits, writer, APPLICATION_DATA, None, pieces)
}

fn count_early_data<B>(limits: &Limits, writer: Writer<B>, length: usize) -> (Writer<B>, usize) {
    if is_early_data(&epoch_of(&writer.protection)) {
        let length = least(length, early_data_left(limits, &writer));
        let early_data = plus(writer.early_data, length);
        (
            Writer {
                early_data,
                ..writer
            },
            length,
        )
    } else {
        (writer, length)
    }
}

pub fn may_update<B>(writer: &Writer<B>) -> bool {
    writer.updates < MAX_UPDATES
}

/// RFC 9846, section 4.7.3: a request is not repeated while one is unanswered.
pub fn write_key_update<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    limits: &Limits,
    writer: Writer<B>,
    request_update: bool,
) -> Writing<B> {
    let worn_out = refusal(
        Alert::GeneralError,
        "the connection has had all the key updates that it may",
    );
    require(may_update(&writer), copy(&worn_out))?;
    let updates = present(successor(writer.updates), worn_out)?;
    let key = present(
        key_of(&writer.protection),
        internal_error("there is no key to update"),
    )?;
    let raw = encode(
        c,
        profile,
        &key_update(request_update && !writer.awaits_update),
    )?;
    let (writer, batch) = write_message(limits, writer, &Epoch::Application, c.bytes_of(&raw))?;
    let mut writer = writer;
    writer.protection = start_using(updated(c, &key));
    writer.updates = updates;
    writer.awaits_update = writer.awaits_update || request_update;
    Ok((writer, batch))
}

fn key_update<B>(request_update: bool) -> Message<B> {
    if request_update {
        Message::KeyUpdate(1)
    } else {
        Message::KeyUpdate(0)
    }
}

fn write<B: Clone>(
    limits: &Limits,
    writer: Writer<B>,
    content_type: u8,
    content: Option<Bytes>,
    pieces: List<Piece>,
) -> Writing<B> {
    let (protection, frames) = frame(limits, &writer.protection, content_type, pieces)?;
    let batch = Batch {
        content_type,
        content,
        key: key_of(&writer.protection),
        frames,
    };
    Ok(unless_closed(
        Writer {
            protection,
            ..writer
        },
        batch,
    ))
}

fn unless_closed<B>(writer: Writer<B>, batch: Batch<B>) -> (Writer<B>, Option<Batch<B>>) {
    if writer.closed {
        (writer, None)
    } else {
        (writer, Some(batch))
    }
}

type Framing<B> = Result<(Option<Protection<B>>, List<Frame>), Refusal>;

fn frame<B: Clone>(
    limits: &Limits,
    protection: &Option<Protection<B>>,
    content_type: u8,
    pieces: List<Piece>,
) -> Framing<B> {
    match protection {
        Some(protection) => frame_protected(limits, protection, pieces),
        None => frame_plaintext(content_type, pieces),
    }
}

fn frame_plaintext<B>(content_type: u8, pieces: List<Piece>) -> Framing<B> {
    let frames = try_fold(pieces, List::empty(), |frames, piece| {
        add_plaintext(content_type, frames, piece)
    })?;
    Ok((None, frames))
}

fn add_plaintext(
    content_type: u8,
    frames: List<Frame>,
    piece: Piece,
) -> Result<List<Frame>, Refusal> {
    let header = put_header(content_type, piece.length)?;
    Ok(frames.push(Frame {
        header,
        piece,
        padding: 0,
        sequence: 0,
    }))
}

fn frame_protected<B: Clone>(
    limits: &Limits,
    protection: &Protection<B>,
    pieces: List<Piece>,
) -> Framing<B> {
    let start = (protection.sequence, List::empty());
    let (sequence, frames) = try_fold(pieces, start, |done, piece| {
        add_protected(limits, done, piece)
    })?;
    let key = copy(&protection.key);
    Ok((Some(Protection { key, sequence }), frames))
}

/// RFC 9846, sections 5.3 and 5.4: each record takes the next number, and may be padded.
fn add_protected(
    limits: &Limits,
    done: (u64, List<Frame>),
    piece: Piece,
) -> Result<(u64, List<Frame>), Refusal> {
    let (sequence, frames) = done;
    let next = present(
        successor(sequence),
        internal_error("the record numbers ran out"),
    )?;
    let typed = plus(piece.length, 1);
    let padding = least(
        short_of_multiple(typed, limits.padding),
        minus(MAX_FRAGMENT, piece.length),
    );
    let header = put_header(APPLICATION_DATA, plus(plus(typed, padding), TAG_LENGTH))?;
    Ok((
        next,
        frames.push(Frame {
            header,
            piece,
            padding,
            sequence,
        }),
    ))
}
