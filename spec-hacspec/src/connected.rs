//! The application secrets, and what happens after the handshake.

use crate::alert::{Alert, require};
use crate::base::copy;
use crate::base::list::List;
use crate::crypto::Crypto;
use crate::handshake::{Progress, Session, derive, encode, traffic_key};
use crate::key_schedule::{Label, updated_traffic_secret};
use crate::message::Message;
use crate::output::{Epoch, Output, TrafficKey};
use crate::profile::Profile;

/// Both Finished messages are done, so the peer has confirmed all of this.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Connection<B> {
    pub session: Session<B>,
    /// The whole handshake, through the later Finished.
    pub transcript: List<B>,
    pub main: B,
    pub exporter: B,
    pub read_key: TrafficKey<B>,
    pub write_key: TrafficKey<B>,
    /// We have asked for a KeyUpdate, and none has come since.
    pub awaits_update: bool,
}

/// What the server's Finished fixes.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct ServerSecrets<B> {
    pub key: TrafficKey<B>,
    pub exporter: B,
}

/// `c ap traffic`. The transcript ends with the client's Finished (P6).
pub fn client_application_key<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: &Progress<B>,
) -> (TrafficKey<B>, List<Output<B>>) {
    traffic_key(
        c,
        progress,
        Epoch::Application,
        Label::ClientApplicationTraffic,
    )
}

/// `s ap traffic` and `exp master`. The transcript ends with the server's Finished (P6).
pub fn server_secrets<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: &Progress<B>,
) -> (ServerSecrets<B>, List<Output<B>>) {
    let (key, traffic) = traffic_key(
        c,
        progress,
        Epoch::Application,
        Label::ServerApplicationTraffic,
    );
    let (exporter, accepted) = derive(
        c,
        key.suite,
        &progress.secret,
        Label::ExporterMain,
        &progress.transcript,
    );
    (ServerSecrets { key, exporter }, traffic.concat(accepted))
}

/// `res master`. The transcript ends with the later Finished.
pub fn connect<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: Progress<B>,
    exporter: B,
    read_key: TrafficKey<B>,
    write_key: TrafficKey<B>,
) -> (Connection<B>, List<Output<B>>) {
    let (_, outputs) = derive(
        c,
        progress.session.suite,
        &progress.secret,
        Label::ResumptionMain,
        &progress.transcript,
    );
    let connection = Connection {
        session: progress.session,
        transcript: progress.transcript,
        main: progress.secret,
        exporter,
        read_key,
        write_key,
        awaits_update: false,
    };
    (connection, outputs)
}

fn updated<B, C: Crypto<B>>(c: &C, key: &TrafficKey<B>) -> TrafficKey<B> {
    TrafficKey {
        epoch: Epoch::Application,
        suite: key.suite,
        secret: updated_traffic_secret(c, key.suite, &key.secret),
    }
}

/// RFC 9846, section 4.7.3: a request is not repeated while one is unanswered.
pub fn send_key_update<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    connection: Connection<B>,
    request_update: bool,
) -> Result<(Connection<B>, List<Output<B>>), Alert> {
    let request = if request_update && !connection.awaits_update {
        1
    } else {
        0
    };
    let raw = encode(c, profile, &Message::KeyUpdate(request))?;
    let write_key = updated(c, &connection.write_key);
    let outputs =
        List::of(Output::Send(Epoch::Application, raw)).push(Output::WriteKey(copy(&write_key)));
    let awaits_update = request_update || connection.awaits_update;
    let connection = Connection {
        write_key,
        ..connection
    };
    Ok((
        Connection {
            awaits_update,
            ..connection
        },
        outputs,
    ))
}

pub fn read_key_update<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    connection: Connection<B>,
    request: u8,
) -> Result<(Connection<B>, List<Output<B>>), Alert> {
    require(request <= 1, Alert::IllegalParameter)?;
    let read_key = updated(c, &connection.read_key);
    let outputs = List::of(Output::ReadKey(copy(&read_key)));
    let connection = Connection {
        read_key,
        ..connection
    };
    let connection = Connection {
        awaits_update: false,
        ..connection
    };
    let (connection, answer) = answer_key_update(c, profile, connection, request == 1)?;
    Ok((connection, outputs.concat(answer)))
}

fn answer_key_update<B: Clone, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    connection: Connection<B>,
    requested: bool,
) -> Result<(Connection<B>, List<Output<B>>), Alert> {
    if requested {
        send_key_update(c, profile, connection, false)
    } else {
        Ok((connection, List::empty()))
    }
}
