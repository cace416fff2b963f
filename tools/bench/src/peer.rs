//! One interface over our connections and rustls's, so that the same code drives both.

use std::io::{self, ErrorKind, Read, Write};
use std::ops::DerefMut;

use anyhow::{Result, ensure};

/// The size of a socket read.
pub const READ_SIZE: usize = 64 * 1024;

pub trait Peer: Send {
    /// Reads once from the transport and processes what came. rustls needs no `scratch`.
    fn receive(&mut self, transport: &mut dyn Read, scratch: &mut [u8]) -> Result<()>;

    /// Hands every pending byte to the transport.
    fn transmit(&mut self, transport: &mut dyn Write) -> Result<()>;

    /// Encrypts `data`, or returns false if there is no application key yet.
    fn send(&mut self, data: &[u8]) -> Result<bool>;

    /// Takes decrypted data. 0 is none for now.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize>;

    /// Whether the peer's Finished has been checked.
    fn is_connected(&self) -> bool;
}

/// The library and the independent implementation have the same methods.
macro_rules! kemtls_peer {
    ($connection:ty) => {
        impl Peer for $connection {
            fn receive(&mut self, transport: &mut dyn Read, scratch: &mut [u8]) -> Result<()> {
                let count = transport.read(scratch)?;
                ensure!(count > 0, "the peer hung up");
                Ok(self.read_tls(&scratch[..count])?)
            }

            fn transmit(&mut self, transport: &mut dyn Write) -> Result<()> {
                transport.write_all(self.pending_tls())?;
                self.consume_tls(self.pending_tls().len());
                Ok(())
            }

            fn send(&mut self, data: &[u8]) -> Result<bool> {
                let written = self.implicit_writer().map(|mut writer| writer.write(data));
                Ok(written.transpose()?.is_some())
            }

            fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
                Ok(<$connection>::read(self, buffer))
            }

            fn is_connected(&self) -> bool {
                self.state() == kemtls::State::Connected
            }
        }
    };
}

kemtls_peer!(kemtls::Connection);
kemtls_peer!(kemtls_independent::Connection);

/// A rustls client or server connection.
pub struct Rustls<C>(pub C);

impl<C, Side: 'static> Peer for Rustls<C>
where
    C: DerefMut<Target = rustls::ConnectionCommon<Side>> + Send,
{
    fn receive(&mut self, transport: &mut dyn Read, _: &mut [u8]) -> Result<()> {
        ensure!(self.0.read_tls(transport)? > 0, "the peer hung up");
        self.0.process_new_packets()?;
        Ok(())
    }

    fn transmit(&mut self, transport: &mut dyn Write) -> Result<()> {
        while self.0.wants_write() {
            self.0.write_tls(transport)?;
        }
        Ok(())
    }

    fn send(&mut self, data: &[u8]) -> Result<bool> {
        if self.is_connected() {
            self.0.writer().write_all(data)?;
        }
        Ok(self.is_connected())
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        match io::Read::read(&mut self.0.reader(), buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(0),
            result => Ok(result?),
        }
    }

    fn is_connected(&self) -> bool {
        !self.0.is_handshaking()
    }
}
