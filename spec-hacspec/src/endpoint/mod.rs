//! One end of a connection: either state machine, behind the record layer.
//!
//! The caller gives each thing that happens to [`step`], and carries out the [`Action`]s in order.
//! After a record it gives [`Input::Message`] for as long as [`messages::next_message`] has one.

pub mod messages;

use alloc::boxed::Box;

use crate::alert::{Refusal, description, is_present, require};
use crate::base::bytes::Bytes;
use crate::base::copy;
use crate::base::list::List;
use crate::connected::Connection;
use crate::crypto::Crypto;
use crate::key_schedule::Role;
use crate::output::SecretName;
use crate::profile::Profile;
use crate::record::protection::{epoch_of, is_application};
use crate::record::reader::{
    Arrival, Reader, Record, data_before_finished, new_reader, read_record,
};
use crate::record::writer::{
    Batch, Writer, drop_write_key, new_writer, records_left, write_alert, write_data,
    write_key_update,
};
use crate::record::{CLOSE_NOTIFY, Limits};
use crate::{client, server};

const WARNING: u8 = 1;
const FATAL: u8 = 2;

/// What stays the same for a connection's life.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Settings {
    pub role: Role,
    pub profile: Profile,
    pub limits: Limits,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Endpoint<B> {
    pub phase: Phase<B>,
    pub reader: Reader<B>,
    pub writer: Writer<B>,
}

/// The configuration and the randomness are dropped with the handshake.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Phase<B> {
    Client(Box<ClientInputs<B>>, Box<client::State<B>>),
    Server(Box<ServerInputs<B>>, Box<server::State<B>>),
    Connected(Box<Connection<B>>),
    Failed(Failure),
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct ClientInputs<B> {
    pub config: client::Config<B>,
    pub randomness: client::Randomness<B>,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct ServerInputs<B> {
    pub config: server::Config<B>,
    pub randomness: server::Randomness<B>,
}

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Failure {
    Refused(Refusal),
    /// The peer sent an alert with this description.
    Received(u8),
    /// The transport ended before close_notify.
    Truncated,
}

pub enum Input<'a> {
    Record(Record<'a>),
    /// Take the next whole handshake message.
    Message,
    EndOfStream,
    /// The user has so many bytes of data to send.
    Write(usize),
    /// Move to the next write key, and perhaps ask the peer to do the same.
    KeyUpdate(bool),
    Close,
    /// A record's header was refused, or the caller cannot go on.
    Abort(Refusal),
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Action<B> {
    Send(Batch<B>),
    /// So many bytes at the start of the decrypted record are the peer's data.
    Deliver(usize),
    /// 0-RTT data, which may be a replay.
    DeliverEarly(List<Bytes>),
    /// For key logs and testers.
    Secret(SecretName, B),
}

pub type Transition<B> = Result<(Endpoint<B>, List<Action<B>>), Refusal>;

fn begin<B>(phase: Phase<B>) -> Endpoint<B> {
    Endpoint {
        phase,
        reader: new_reader(),
        writer: new_writer(),
    }
}

/// With the first flight.
pub fn start_client<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    inputs: Box<ClientInputs<B>>,
) -> Transition<B> {
    let (state, outputs) = client::start(c, &inputs.config, &inputs.randomness);
    let phase = messages::client_phase(inputs, state)?;
    messages::carry_out(c, settings, begin(phase), outputs)
}

pub fn start_server<B>(inputs: Box<ServerInputs<B>>) -> Endpoint<B> {
    begin(Phase::Server(
        inputs,
        Box::new(server::State::WaitClientHello),
    ))
}

/// A step that is refused has no effect but to send the alert and forget every key.
pub fn step<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    input: Input,
) -> (Endpoint<B>, List<Action<B>>) {
    let spare = alert_writer(&endpoint.reader, copy(&endpoint.writer));
    match attempt(c, settings, endpoint, input) {
        Ok(next) => next,
        Err(refusal) => {
            let alert = write_alert(&settings.limits, spare, FATAL, description(&refusal.alert));
            (fail(Failure::Refused(refusal)), sending(alert))
        }
    }
}

/// Before ServerHello, a client cannot expect the server to have its early keys.
fn alert_writer<B>(reader: &Reader<B>, writer: Writer<B>) -> Writer<B> {
    if is_present(&reader.protection) {
        writer
    } else {
        drop_write_key(writer)
    }
}

pub fn fail<B>(failure: Failure) -> Endpoint<B> {
    let mut endpoint = begin(Phase::Failed(failure));
    endpoint.writer.closed = true;
    endpoint
}

pub fn sending<B>(batch: Option<Batch<B>>) -> List<Action<B>> {
    match batch {
        Some(batch) => List::of(Action::Send(batch)),
        None => List::empty(),
    }
}

fn attempt<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    input: Input,
) -> Transition<B> {
    if is_ignored(&endpoint, &input) {
        Ok((endpoint, List::empty()))
    } else {
        match input {
            Input::Record(record) => receive(settings, endpoint, record),
            Input::Message => messages::take_message(c, settings, endpoint),
            Input::EndOfStream => Ok((fail(Failure::Truncated), List::empty())),
            Input::Write(length) => write(c, settings, endpoint, length),
            Input::KeyUpdate(request_update) => update_keys(c, settings, endpoint, request_update),
            Input::Close => Ok(close(settings, endpoint)),
            Input::Abort(refusal) => Err(refusal),
        }
    }
}

/// Nothing follows a failure, and nothing is read after close_notify.
fn is_ignored<B>(endpoint: &Endpoint<B>, input: &Input) -> bool {
    match (&endpoint.phase, input) {
        (Phase::Failed(_), _) => true,
        (_, Input::Record(_)) => endpoint.reader.closed,
        (_, Input::EndOfStream) => endpoint.reader.closed,
        _ => false,
    }
}

pub fn is_connected<B>(phase: &Phase<B>) -> bool {
    matches!(phase, Phase::Connected(_))
}

/// RFC 9846, section 5: ChangeCipherSpec may come only now.
fn is_in_handshake<B>(phase: &Phase<B>) -> bool {
    match phase {
        Phase::Client(_, _) => true,
        Phase::Server(_, state) => !matches!(**state, server::State::WaitClientHello),
        _ => false,
    }
}

fn receive<B: Clone>(settings: &Settings, endpoint: Endpoint<B>, record: Record) -> Transition<B> {
    let in_handshake = is_in_handshake(&endpoint.phase);
    let (reader, arrival) = read_record(&settings.limits, in_handshake, endpoint.reader, record)?;
    let endpoint = Endpoint { reader, ..endpoint };
    match arrival {
        Arrival::Nothing => Ok(messages::release_early_data(endpoint, List::empty())),
        Arrival::Alert(description) => Ok((read_alert(endpoint, description), List::empty())),
        Arrival::Data(length) => deliver(endpoint, length),
    }
}

/// Before the handshake is complete, close_notify is a failure too.
fn read_alert<B>(endpoint: Endpoint<B>, description: u8) -> Endpoint<B> {
    if description == CLOSE_NOTIFY && is_connected(&endpoint.phase) {
        let reader = Reader {
            closed: true,
            ..endpoint.reader
        };
        Endpoint { reader, ..endpoint }
    } else {
        fail(Failure::Received(description))
    }
}

fn deliver<B>(endpoint: Endpoint<B>, length: usize) -> Transition<B> {
    require(is_connected(&endpoint.phase), data_before_finished())?;
    Ok((endpoint, List::of(Action::Deliver(length))))
}

/// An application key that has reached its limit is updated instead, and the caller writes again.
/// The key of 0-RTT data cannot be, so that data ends there.
fn write<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    length: usize,
) -> Transition<B> {
    let writer = &endpoint.writer;
    if is_application(&epoch_of(&writer.protection)) && records_left(&settings.limits, writer) == 0
    {
        update_keys(c, settings, endpoint, false)
    } else {
        send_data(settings, endpoint, length)
    }
}

fn send_data<B: Clone>(settings: &Settings, endpoint: Endpoint<B>, length: usize) -> Transition<B> {
    let (writer, batch) = write_data(&settings.limits, endpoint.writer, length)?;
    Ok((Endpoint { writer, ..endpoint }, sending(batch)))
}

pub fn update_keys<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    request_update: bool,
) -> Transition<B> {
    let limits = &settings.limits;
    let (writer, batch) = write_key_update(
        c,
        &settings.profile,
        limits,
        endpoint.writer,
        request_update,
    )?;
    Ok((Endpoint { writer, ..endpoint }, sending(batch)))
}

fn close<B: Clone>(settings: &Settings, endpoint: Endpoint<B>) -> (Endpoint<B>, List<Action<B>>) {
    let spare = alert_writer(&endpoint.reader, copy(&endpoint.writer));
    let alert = write_alert(&settings.limits, spare, WARNING, CLOSE_NOTIFY);
    let mut endpoint = endpoint;
    endpoint.writer.closed = true;
    (endpoint, sending(alert))
}
