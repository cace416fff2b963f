//! What a step tells the record layer and the observer, in order.

use crate::key_schedule::{Label, Role};

/// Which key protects a record. Each direction has its own.
#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum Epoch {
    Plaintext,
    /// `c e hs traffic`
    EarlyHandshake,
    /// `c e traffic`
    EarlyData,
    /// `c hs traffic`, `s hs traffic`
    Handshake,
    /// `c ahs traffic`, `s ahs traffic`
    AuthenticatedHandshake,
    /// `c ap traffic`, `s ap traffic`, and their updates
    Application,
}

/// Where an epoch stands in the order in which a party goes through them.
pub fn rank(epoch: &Epoch) -> u8 {
    match epoch {
        Epoch::Plaintext => 0,
        Epoch::EarlyHandshake => 1,
        Epoch::EarlyData => 2,
        Epoch::Handshake => 3,
        Epoch::AuthenticatedHandshake => 4,
        Epoch::Application => 5,
    }
}

#[cfg_attr(not(hax), derive(Clone, Copy, Debug, PartialEq, Eq))]
pub enum SecretName {
    SSe,
    SSs,
    SSc,
    Early,
    Handshake,
    AuthenticatedHandshake,
    Main,
    Derived(Label),
    FinishedKey(Role),
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub struct TrafficKey<B> {
    pub epoch: Epoch,
    pub suite: u16,
    pub secret: B,
}

#[cfg_attr(not(hax), derive(Clone, Debug, PartialEq, Eq))]
pub enum Output<B> {
    /// Send a handshake message under the write key, which is that of this epoch.
    Send(Epoch, B),
    SendChangeCipherSpec,
    /// The step accepted a secret. After a PDK fallback, SSs and Early are accepted anew.
    Secret(SecretName, B),
    /// Data may be written exactly while this is an EarlyData or Application key.
    WriteKey(TrafficKey<B>),
    /// Data may be read exactly while this is an EarlyData or Application key.
    ReadKey(TrafficKey<B>),
    /// HelloRetryRequest: the client writes plaintext again.
    DropEarlyKeys,
    /// P10: the client may have sent early records that the server will not read.
    SkipEarlyRecords,
}
