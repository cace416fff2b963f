//! The application secrets, and the messages that may follow the handshake.

use crate::alert::{Refusal, illegal_parameter, refused_message, require};
use crate::base::list::List;
use crate::crypto::{Crypto, message_type};
use crate::handshake::{Progress, Session, derive, traffic_key};
use crate::key_schedule::{Label, Role};
use crate::message::{KEY_UPDATE, Message, NEW_SESSION_TICKET};
use crate::output::{Epoch, Output, TrafficKey};
use crate::profile::Profile;

/// Both Finished messages are done, so the peer has confirmed all of this. The Main secret and the
/// transcript are gone, and only the record layer has the traffic keys: after a KeyUpdate, nothing
/// that is left gives an earlier one.
#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct Connection<B> {
    pub session: Session<B>,
    pub exporter: B,
}

/// `c ap traffic`. The transcript ends with the client's Finished (P6).
pub fn client_application_key<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: &Progress<B>,
) -> (TrafficKey<B>, List<Output<B>>) {
    traffic_key(
        c,
        progress.session.suite,
        &progress.secret,
        Epoch::Application,
        Label::ClientApplicationTraffic,
        &c.digest(&progress.transcript),
    )
}

/// `s ap traffic` and `exp master`. The transcript ends with the server's Finished (P6).
pub fn server_secrets<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: &Progress<B>,
) -> (TrafficKey<B>, B, List<Output<B>>) {
    let suite = progress.session.suite;
    let main = &progress.secret;
    let hash = c.digest(&progress.transcript);
    let label = Label::ServerApplicationTraffic;
    let (key, traffic) = traffic_key(c, suite, main, Epoch::Application, label, &hash);
    let (exporter, accepted) = derive(c, suite, main, Label::ExporterMain, &hash);
    (key, exporter, traffic.concat(accepted))
}

/// `res master`. The transcript ends with the later Finished.
pub fn connect<B: Clone, C: Crypto<B>>(
    c: &C,
    progress: Progress<B>,
    exporter: B,
) -> (Connection<B>, List<Output<B>>) {
    let session = progress.session;
    let hash = c.digest(&progress.transcript);
    let (_, outputs) = derive(
        c,
        session.suite,
        &progress.secret,
        Label::ResumptionMain,
        &hash,
    );
    (Connection { session, exporter }, outputs)
}

/// What a message after the handshake calls for.
pub enum Notice {
    /// A ticket: nothing here resumes.
    Nothing,
    /// With whether the peer asks us to update too.
    KeyUpdate(bool),
}

/// RFC 9846, section 4.7. `role` is the reader's.
pub fn read_notice<B, C: Crypto<B>>(
    c: &C,
    profile: &Profile,
    role: &Role,
    raw: &B,
) -> Result<Notice, Refusal> {
    match (role, c.decode(profile, raw)) {
        (_, Some(Message::KeyUpdate(request))) => read_key_update(request),
        (Role::Client, Some(Message::NewSessionTicket(_))) => Ok(Notice::Nothing),
        _ => {
            let sent = message_type(c, raw);
            let is_ticket = sent == NEW_SESSION_TICKET && matches!(role, Role::Client);
            Err(refused_message(sent, sent == KEY_UPDATE || is_ticket))
        }
    }
}

fn read_key_update(request: u8) -> Result<Notice, Refusal> {
    require(
        request <= 1,
        illegal_parameter("KeyUpdate has an unknown request"),
    )?;
    Ok(Notice::KeyUpdate(request == 1))
}
