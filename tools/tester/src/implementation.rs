//! This project's two implementations behind one type.

use std::sync::Arc;

use kemtls::pki_types::ServerName;
use kemtls::{
    Alert, CipherSuite, ClientConfig, EarlyDataStatus, Error, NamedGroup, Peer, Replayable,
    ServerConfig, State, Variant,
};
use kemtls_independent::{self as independent, Fault};

/// Which handshake code runs. Both take the library's settings and providers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implementation {
    /// The `kemtls` crate, which runs the specification.
    Library,
    /// The hand-written one, perhaps with a planted fault.
    Independent(Option<Fault>),
}

impl Implementation {
    /// The two, with no fault.
    pub const BOTH: [Self; 2] = [Self::Library, Self::Independent(None)];

    /// `library` or `independent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Library => "library",
            Self::Independent(_) => "independent",
        }
    }

    /// Starts a handshake with the server called `name`.
    pub fn client(
        self,
        config: ClientConfig,
        name: ServerName<'static>,
    ) -> Result<Connection, Error> {
        Ok(Connection(match self {
            Self::Library => End::Client(kemtls::ClientConnection::new(Arc::new(config), name)?),
            Self::Independent(fault) => {
                let config = Arc::new(independent::ClientConfig::new(config, fault)?);
                End::IndependentClient(independent::ClientConnection::new(config, name)?)
            }
        }))
    }

    /// Waits for a ClientHello.
    pub fn server(self, config: ServerConfig) -> Result<Connection, Error> {
        Ok(Connection(match self {
            Self::Library => End::Server(kemtls::ServerConnection::new(Arc::new(config))?),
            Self::Independent(fault) => {
                let config = Arc::new(independent::ServerConfig::new(config, fault)?);
                End::IndependentServer(independent::ServerConnection::new(config)?)
            }
        }))
    }
}

/// A connection of either implementation, in either role.
pub struct Connection(End);

#[allow(clippy::large_enum_variant)]
enum End {
    Client(kemtls::ClientConnection),
    Server(kemtls::ServerConnection),
    IndependentClient(independent::ClientConnection),
    IndependentServer(independent::ServerConnection),
}

/// The two implementations have the same methods, but share no trait.
macro_rules! any_end {
    ($end:expr, $it:ident => $call:expr) => {
        match $end {
            End::Client($it) => $call,
            End::Server($it) => $call,
            End::IndependentClient($it) => $call,
            End::IndependentServer($it) => $call,
        }
    };
}

macro_rules! delegate {
    (
        readers { $($reader:ident -> $read:ty;)* }
        actions { $($action:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)* }
    ) => {
        $(
            #[doc = concat!("As [`kemtls::Connection::", stringify!($reader), "`].")]
            pub fn $reader(&self) -> $read {
                any_end!(&self.0, it => it.$reader())
            }
        )*
        $(
            #[doc = concat!("As [`kemtls::Connection::", stringify!($action), "`].")]
            pub fn $action(&mut self, $($argument: $type),*) $(-> $result)? {
                any_end!(&mut self.0, it => it.$action($($argument),*))
            }
        )*
    };
}

impl Connection {
    delegate! {
        readers {
            state -> State;
            is_handshaking -> bool;
            error -> Option<&Error>;
            received_alert -> Option<Alert>;
            peer_closed -> bool;
            peer -> Peer<'_>;
            variant -> Option<Variant>;
            cipher_suite -> Option<CipherSuite>;
            group -> Option<NamedGroup>;
            alpn_protocol -> Option<&[u8]>;
            retried -> bool;
            early_data_status -> EarlyDataStatus;
        }
        actions {
            read_tls(bytes: &[u8]) -> Result<(), Error>;
            take_early_data() -> Option<Replayable>;
            send_close_notify();
            refresh_traffic_keys() -> Result<(), Error>;
            refresh_write_key() -> Result<(), Error>;
            export_keying_material(output: &mut [u8], label: &[u8], context: Option<&[u8]>) -> Result<(), Error>;
        }
    }

    /// All that waits to be sent.
    pub fn take_tls(&mut self) -> Vec<u8> {
        any_end!(&mut self.0, it => {
            let wire = it.pending_tls().to_vec();
            it.consume_tls(wire.len());
            wire
        })
    }

    /// All the application data that has arrived.
    pub fn take_plaintext(&mut self) -> Vec<u8> {
        any_end!(&mut self.0, it => {
            let data = it.plaintext().to_vec();
            it.consume_plaintext(data.len());
            data
        })
    }

    /// Writes to an explicitly authenticated peer. `None` if there is no such writer.
    pub fn write(&mut self, data: &[u8]) -> Option<Result<(), Error>> {
        any_end!(&mut self.0, it => Some(it.writer()?.write(data)))
    }

    /// The same, to a peer that may be only implicitly authenticated.
    pub fn write_implicit(&mut self, data: &[u8]) -> Option<Result<(), Error>> {
        any_end!(&mut self.0, it => Some(it.implicit_writer()?.write(data)))
    }

    /// The same for 0-RTT data, with how much of it was taken.
    pub fn write_early(&mut self, data: &[u8]) -> Option<Result<usize, Error>> {
        match &mut self.0 {
            End::Client(it) => Some(it.early_data()?.write_replayable(data)),
            End::IndependentClient(it) => Some(it.early_data()?.write_replayable(data)),
            End::Server(_) | End::IndependentServer(_) => None,
        }
    }
}
