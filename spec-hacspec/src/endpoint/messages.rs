//! Giving whole handshake messages to the state machines, and carrying out what they ask.

use alloc::boxed::Box;

use super::{
    Action, ClientInputs, Endpoint, Phase, ServerInputs, Settings, Transition, sending, update_keys,
};
use crate::alert::{Refusal, internal_error, present};
use crate::base::list::{List, try_fold};
use crate::connected::{Notice, read_notice};
use crate::crypto::Crypto;
use crate::key_schedule::Role;
use crate::message::{
    CERTIFICATE, CLIENT_HELLO, END_OF_EARLY_DATA, FINISHED, KEY_UPDATE, SERVER_HELLO,
};
use crate::output::{Output, TrafficKey};
use crate::record::reader::{Reader, change_read_key, spans_key_change, update_read_key};
use crate::record::reassembly::{Reassembled, first_message};
use crate::record::writer::{
    Writing, change_write_key, drop_write_key, may_update, write_change_cipher_spec, write_message,
};
use crate::{client, server};

/// What [`super::Input::Message`] would take, if anything is there to take or to refuse.
pub fn next_message<B>(
    settings: &Settings,
    endpoint: &Endpoint<B>,
) -> Option<Result<Reassembled, Refusal>> {
    match first_message(&settings.limits, &endpoint.reader.fragments) {
        Some(Ok(message)) => {
            if message.rest.is_empty()
                || !ends_epoch(settings, &endpoint.phase, message.message_type)
            {
                Some(Ok(message))
            } else {
                Some(Err(spans_key_change()))
            }
        }
        other => other,
    }
}

/// Whether the peer's next record may be under another key (RFC 9846, section 5.1).
fn ends_epoch<B>(settings: &Settings, phase: &Phase<B>, sent: u8) -> bool {
    let by_role = match settings.role {
        Role::Client => sent == CERTIFICATE,
        Role::Server => {
            sent == settings.profile.kem_encapsulation_type
                || (sent == CERTIFICATE && awaits_early_certificate(phase))
        }
    };
    let is_hello = sent == CLIENT_HELLO || sent == SERVER_HELLO;
    by_role || is_hello || sent == END_OF_EARLY_DATA || sent == FINISHED || sent == KEY_UPDATE
}

fn awaits_early_certificate<B>(phase: &Phase<B>) -> bool {
    match phase {
        Phase::Server(_, state) => matches!(**state, server::State::WaitEarlyCertificate(_, _)),
        _ => false,
    }
}

pub fn take_message<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
) -> Transition<B> {
    let next = present(
        next_message(settings, &endpoint),
        internal_error("no message is waiting"),
    )?;
    let message = next?;
    let mut endpoint = endpoint;
    endpoint.reader.fragments = message.rest;
    let raw = c.literal(&message.raw);
    if super::is_connected(&endpoint.phase) {
        after_handshake(c, settings, endpoint, &raw)
    } else {
        advance_handshake(c, settings, endpoint, &raw)
    }
}

fn advance_handshake<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    raw: &B,
) -> Transition<B> {
    let (phase, outputs) = step_machine(c, endpoint.phase, raw)?;
    let (endpoint, actions) = carry_out(c, settings, Endpoint { phase, ..endpoint }, outputs)?;
    Ok(release_early_data(endpoint, actions))
}

type Stepped<B> = Result<(Phase<B>, List<Output<B>>), Refusal>;

fn step_machine<B: Clone, C: Crypto<B>>(c: &C, phase: Phase<B>, raw: &B) -> Stepped<B> {
    match phase {
        Phase::Client(inputs, state) => step_client(c, inputs, *state, raw),
        Phase::Server(inputs, state) => step_server(c, inputs, *state, raw),
        _ => Err(internal_error("the handshake is over")),
    }
}

fn step_client<B: Clone, C: Crypto<B>>(
    c: &C,
    inputs: Box<ClientInputs<B>>,
    state: client::State<B>,
    raw: &B,
) -> Stepped<B> {
    let (state, outputs) = client::step(c, &inputs.config, &inputs.randomness, state, raw);
    let phase = client_phase(inputs, state)?;
    Ok((phase, outputs))
}

fn step_server<B: Clone, C: Crypto<B>>(
    c: &C,
    inputs: Box<ServerInputs<B>>,
    state: server::State<B>,
    raw: &B,
) -> Stepped<B> {
    let (state, outputs) = server::step(c, &inputs.config, &inputs.randomness, state, raw);
    let phase = server_phase(inputs, state)?;
    Ok((phase, outputs))
}

pub fn client_phase<B>(
    inputs: Box<ClientInputs<B>>,
    state: client::State<B>,
) -> Result<Phase<B>, Refusal> {
    match state {
        client::State::Failed(refusal) => Err(refusal),
        client::State::Connected(connection) => Ok(Phase::Connected(Box::new(connection))),
        waiting => Ok(Phase::Client(inputs, Box::new(waiting))),
    }
}

fn server_phase<B>(
    inputs: Box<ServerInputs<B>>,
    state: server::State<B>,
) -> Result<Phase<B>, Refusal> {
    match state {
        server::State::Failed(refusal) => Err(refusal),
        server::State::Connected(connection) => Ok(Phase::Connected(Box::new(connection))),
        waiting => Ok(Phase::Server(inputs, Box::new(waiting))),
    }
}

pub fn carry_out<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    outputs: List<Output<B>>,
) -> Transition<B> {
    try_fold(outputs, (endpoint, List::empty()), |done, output| {
        apply(c, settings, done, output)
    })
}

fn apply<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    done: (Endpoint<B>, List<Action<B>>),
    output: Output<B>,
) -> Transition<B> {
    let (endpoint, actions) = done;
    let Endpoint {
        phase,
        reader,
        writer,
    } = endpoint;
    match output {
        Output::Send(epoch, raw) => {
            let writing = write_message(&settings.limits, writer, &epoch, c.bytes_of(&raw));
            written(phase, reader, actions, writing)
        }
        Output::SendChangeCipherSpec => {
            written(phase, reader, actions, write_change_cipher_spec(writer))
        }
        Output::Secret(name, secret) => {
            let endpoint = Endpoint {
                phase,
                reader,
                writer,
            };
            Ok((endpoint, actions.push(Action::Secret(name, secret))))
        }
        Output::WriteKey(key) => write_with(
            Endpoint {
                phase,
                reader,
                writer,
            },
            actions,
            key,
        ),
        Output::ReadKey(key) => read_with(
            Endpoint {
                phase,
                reader,
                writer,
            },
            actions,
            key,
        ),
        Output::DropEarlyKeys => {
            let writer = drop_write_key(writer);
            Ok((
                Endpoint {
                    phase,
                    reader,
                    writer,
                },
                actions,
            ))
        }
        Output::SkipEarlyRecords => {
            let reader = Reader {
                skipped: Some(0),
                ..reader
            };
            Ok((
                Endpoint {
                    phase,
                    reader,
                    writer,
                },
                actions,
            ))
        }
    }
}

fn written<B>(
    phase: Phase<B>,
    reader: Reader<B>,
    actions: List<Action<B>>,
    writing: Writing<B>,
) -> Transition<B> {
    let (writer, batch) = writing?;
    Ok((
        Endpoint {
            phase,
            reader,
            writer,
        },
        actions.concat(sending(batch)),
    ))
}

fn write_with<B>(
    endpoint: Endpoint<B>,
    actions: List<Action<B>>,
    key: TrafficKey<B>,
) -> Transition<B> {
    let writer = change_write_key(endpoint.writer, key)?;
    Ok((Endpoint { writer, ..endpoint }, actions))
}

fn read_with<B>(
    endpoint: Endpoint<B>,
    actions: List<Action<B>>,
    key: TrafficKey<B>,
) -> Transition<B> {
    let reader = change_read_key(endpoint.reader, key)?;
    Ok((Endpoint { reader, ..endpoint }, actions))
}

/// Anyone can send a client's certificate, so 0-RTT data that came with one waits for that client's
/// Finished, and is dropped without it.
fn may_deliver_early_data<B>(phase: &Phase<B>) -> bool {
    match phase {
        Phase::Server(_, state) => server::has_anonymous_early_data(state),
        Phase::Connected(_) => true,
        _ => false,
    }
}

pub fn release_early_data<B>(
    endpoint: Endpoint<B>,
    actions: List<Action<B>>,
) -> (Endpoint<B>, List<Action<B>>) {
    if !endpoint.reader.held.is_empty() && may_deliver_early_data(&endpoint.phase) {
        let actions = actions.push(Action::DeliverEarly(endpoint.reader.held));
        let reader = Reader {
            held: List::empty(),
            ..endpoint.reader
        };
        (Endpoint { reader, ..endpoint }, actions)
    } else {
        (endpoint, actions)
    }
}

fn after_handshake<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    raw: &B,
) -> Transition<B> {
    let notice = read_notice(c, &settings.profile, &settings.role, raw)?;
    match notice {
        Notice::Nothing => Ok((endpoint, List::empty())),
        Notice::KeyUpdate(requested) => follow_key_update(c, settings, endpoint, requested),
    }
}

/// RFC 9846, section 4.7.3.
fn follow_key_update<B: Clone, C: Crypto<B>>(
    c: &C,
    settings: &Settings,
    endpoint: Endpoint<B>,
    requested: bool,
) -> Transition<B> {
    let reader = update_read_key(c, endpoint.reader)?;
    let mut endpoint = Endpoint { reader, ..endpoint };
    endpoint.writer.awaits_update = false;
    if requested && may_update(&endpoint.writer) {
        update_keys(c, settings, endpoint, false)
    } else {
        Ok((endpoint, List::empty()))
    }
}
