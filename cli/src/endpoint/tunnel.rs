//! The plain side of a tunnel.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use kemtls::tokio::Stream;
use ppp::v2::{Builder, Command, Protocol, Type, Version};
use socket2::SockRef;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::roster::Seat;
use super::socket::{self, Transport};
use super::summary::ClientName;

/// A connection whose peer sees a reset, even if this process is killed, unless both directions
/// were carried to their end.
pub struct Plain(TcpStream);

impl Plain {
    pub fn new(socket: TcpStream) -> io::Result<Self> {
        SockRef::from(&socket).set_linger(Some(Duration::ZERO))?;
        socket::tune(&socket).map(|()| Self(socket))
    }

    /// Sends a header of the PROXY protocol, version 2.
    pub async fn introduce<A>(
        &mut self,
        stream: &Stream<Transport<'_>, A>,
        client: SocketAddr,
    ) -> io::Result<()> {
        const IS_TLS: u8 = 1;
        const HAS_CERTIFICATE: u8 = 2 | 4;
        let connection = stream.connection();
        let name = ClientName::of(connection);
        // Flags, and a number that is 0 only if a certificate was verified.
        let mut tls = match name {
            Some(_) => vec![IS_TLS | HAS_CERTIFICATE, 0, 0, 0, 0],
            None => vec![IS_TLS, 0, 0, 0, 1],
        };
        let common_name = name.and_then(|name| name.common_name);
        for (kind, value) in [
            (Type::SSLVersion, Some("KEMTLS")),
            (Type::SSLCommonName, common_name.as_deref()),
        ] {
            if let Some(value) = value {
                tls.extend(ppp::v2::WriteToHeader::to_bytes(&(kind, value.as_bytes()))?);
            }
        }
        let addresses = (client, stream.get_ref().socket.local_addr()?);
        let mut header =
            Builder::with_addresses(Version::Two | Command::Proxy, Protocol::Stream, addresses);
        let requested = connection.server_name().map(str::as_bytes);
        for (kind, value) in [
            (Type::ALPN, connection.alpn_protocol()),
            (Type::Authority, requested),
            (Type::SSL, Some(&tls[..])),
        ] {
            if let Some(value) = value {
                header = header.write_tlv(kind, value)?;
            }
        }
        self.0.write_all(&header.build()?).await
    }

    pub async fn relay<A>(
        mut self,
        stream: &mut Stream<Transport<'_>, A>,
        seat: &Seat,
    ) -> io::Result<()> {
        seat.unless_dismissed(kemtls::tokio::relay(stream, &mut self.0))
            .await?;
        SockRef::from(&self.0).set_linger(None)
    }
}
