//! The CPU time to encrypt, pass and decrypt 1 GB with AES-128-GCM.

use anyhow::{Result, ensure};

use crate::exchange::{Exchanged, Wire};
use crate::measure::Samples;
use crate::peer::READ_SIZE;
use crate::report::{Report, Table, rounded};
use crate::row;
use crate::setup::{Algorithms, Endpoints, Protocol};

const PAGE: usize = 4096;
const GIGABYTE: usize = 1 << 30;
const ROUNDS_PER_GIGABYTE: usize = 64;

/// An open connection, and the buffers of the application and the transport.
struct Transfer {
    connection: Exchanged,
    chunk: Vec<u8>,
    in_flight: Vec<u8>,
    scratch: Vec<u8>,
    delivered: Vec<u8>,
    /// Where the used part of each buffer starts.
    offsets: [usize; 4],
}

impl Transfer {
    fn new(protocol: Protocol, write_size: usize) -> Result<Self> {
        Ok(Self {
            connection: Wire::new().exchange(&Endpoints::new(protocol, Algorithms::LEVEL_3)?)?,
            chunk: (0..PAGE + write_size)
                .map(|index| (index % 251) as u8)
                .collect(),
            in_flight: Vec::new(),
            scratch: vec![0; PAGE + READ_SIZE],
            delivered: vec![0; PAGE + write_size],
            offsets: [0; 4],
        })
    }

    /// Zen 3 copies 30 times more slowly to an address that is, within its page, up to 31 bytes past
    /// the source. Neighbouring buffers of whole pages lie just so, which would then decide the result.
    fn move_buffers(&mut self, random: &mut fastrand::Rng) {
        self.offsets = [(); 4].map(|()| random.usize(..PAGE));
    }

    fn send(&mut self, bytes: usize) -> Result<()> {
        let Exchanged { client, server, .. } = &mut self.connection;
        let (size, offsets) = (self.chunk.len() - PAGE, self.offsets);
        let chunk = &self.chunk[offsets[0]..][..size];
        let scratch = &mut self.scratch[offsets[1]..][..READ_SIZE];
        let delivered = &mut self.delivered[offsets[2]..][..size];
        for _ in 0..bytes / size {
            self.in_flight.resize(offsets[3], 0);
            server.send(chunk)?;
            server.transmit(&mut self.in_flight)?;
            let (mut input, mut count) = (&self.in_flight[offsets[3]..], 0);
            while !input.is_empty() {
                client.receive(&mut input, scratch)?;
                count += client.read(&mut delivered[count..])?;
            }
            ensure!(count == size, "data was lost");
        }
        ensure!(delivered == chunk, "the data arrived changed");
        Ok(())
    }
}

pub fn run(report: &mut Report, effort: usize) -> Result<()> {
    let meter = Wire::new().meter;
    let mut random = fastrand::Rng::with_seed(1);
    let mut table = Table::new(
        "bulk",
        &["write_bytes", "kemtls_s_per_gb", "rustls_s_per_gb"],
    );
    for write_size in [1024, 16 * 1024, 64 * 1024] {
        let mut transfers = [
            Transfer::new(Protocol::KEMTLS, write_size)?,
            Transfer::new(Protocol::Tls, write_size)?,
        ];
        let mut seconds = [Samples::default(), Samples::default()];
        for _ in 0..ROUNDS_PER_GIGABYTE * effort {
            for (transfer, seconds) in transfers.iter_mut().zip(&mut seconds) {
                transfer.move_buffers(&mut random);
                let (result, micros) = meter.time(|| transfer.send(GIGABYTE / ROUNDS_PER_GIGABYTE));
                result?;
                seconds.0.push(micros / 1e6 * ROUNDS_PER_GIGABYTE as f64);
            }
        }
        let [ours, theirs] = seconds;
        table.push(row![
            write_size,
            rounded(ours.median(), 3),
            rounded(theirs.median(), 3)
        ]);
        // One full record for each write.
        if write_size == 16 * 1024 {
            report.ratio("bulk_time_vs_rustls", &ours.over(&theirs), 1.05);
        }
    }
    report.add(&table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_of_several_records_arrive_whole() {
        for protocol in [Protocol::KEMTLS, Protocol::Tls] {
            let mut transfer = Transfer::new(protocol, 64 * 1024).unwrap();
            transfer.send(128 * 1024).unwrap();
            assert_eq!(transfer.delivered[..64 * 1024], transfer.chunk[..64 * 1024]);
        }
    }
}
