//! What each stage is called, and which may carry data.

use crate::Stage;

pub(crate) trait Staged {
    fn is_early(&self) -> bool;
    fn is_application(&self) -> bool;
    /// The key schedule's label, and the key log's.
    fn labels(&self) -> (&'static str, &'static str);
}

impl Staged for Stage {
    fn is_early(&self) -> bool {
        matches!(self, Self::ClientEarlyHandshake | Self::ClientEarlyData)
    }

    fn is_application(&self) -> bool {
        matches!(self, Self::ClientApplication | Self::ServerApplication)
    }

    fn labels(&self) -> (&'static str, &'static str) {
        match self {
            Self::ClientEarlyHandshake => {
                ("c e hs traffic", "CLIENT_EARLY_HANDSHAKE_TRAFFIC_SECRET")
            }
            Self::ClientEarlyData => ("c e traffic", "CLIENT_EARLY_TRAFFIC_SECRET"),
            Self::ClientHandshake => ("c hs traffic", "CLIENT_HANDSHAKE_TRAFFIC_SECRET"),
            Self::ServerHandshake => ("s hs traffic", "SERVER_HANDSHAKE_TRAFFIC_SECRET"),
            Self::ClientAuthHandshake => ("c ahs traffic", "CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET"),
            Self::ServerAuthHandshake => ("s ahs traffic", "SERVER_AUTH_HANDSHAKE_TRAFFIC_SECRET"),
            Self::ClientApplication => ("c ap traffic", "CLIENT_TRAFFIC_SECRET_0"),
            Self::ServerApplication => ("s ap traffic", "SERVER_TRAFFIC_SECRET_0"),
            _ => ("plaintext", ""),
        }
    }
}
