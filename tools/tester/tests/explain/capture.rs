//! A connection of our library, recorded and written out as a capture.

use std::fs;
use std::sync::Arc;

use etherparse::PacketBuilder;
use kemtls::{ClientConfig, KeyLogFile, ServerConfig};
use kemtls_issuer::TestPki;
use kemtls_oracle::{Error, profile};
use kemtls_tester::Implementation;
use kemtls_tester::explain::{Report, explain};

/// Near the end of their range, so that every stream wraps.
const FIRST_SEQUENCE: u32 = u32::MAX - 700;

#[derive(Clone)]
pub struct Recording {
    /// Whether the client sent it, and one whole record.
    pub records: Vec<(bool, Vec<u8>)>,
    pub key_log: String,
}

impl Recording {
    /// A handshake, data both ways, a key update, and close_notify. The client is `by`'s.
    pub fn of(by: Implementation, mut client: ClientConfig, server: ServerConfig) -> Recording {
        let log = tempfile::NamedTempFile::new().unwrap();
        client.common.key_log = Some(Arc::new(KeyLogFile::open(log.path()).unwrap()));
        let mut client = by.client(client, TestPki::server_name()).unwrap();
        client.write_early(b"early").transpose().unwrap();
        let server = Implementation::Library.server(server).unwrap();
        let (mut sides, mut records) = ([client, server], Vec::new());
        for turn in 0..16 {
            let side = &mut sides[turn % 2];
            match turn {
                8 => _ = side.refresh_traffic_keys(),
                10 | 11 => _ = side.write(&[b'x'; 20_000]),
                12 | 13 => side.send_close_notify(),
                _ => {}
            }
            let flight = side.take_tls();
            let mut rest = &flight[..];
            while let [_, _, _, high, low, ..] = *rest {
                let record = rest
                    .split_off(..5 + usize::from(u16::from_be_bytes([high, low])))
                    .unwrap();
                let receiver = &mut sides[1 - turn % 2];
                _ = receiver.read_tls(record);
                receiver.take_plaintext();
                records.push((turn % 2 == 0, record.to_vec()));
            }
        }
        let key_log = fs::read_to_string(log.path()).unwrap();
        Recording { records, key_log }
    }

    /// IP packets: the two SYNs, and then segments of at most 1,000 bytes.
    pub fn packets(&self, is_ipv6: bool) -> Vec<Vec<u8>> {
        let mut sequences = [FIRST_SEQUENCE; 2];
        let chunks =
            (self.records.iter()).flat_map(|(from, it)| it.chunks(1000).map(|it| (*from, it)));
        let segments = [(true, &[][..]), (false, &[])].into_iter().chain(chunks);
        let packet = |(from_client, payload): (bool, &[u8])| {
            let (from, to) = if from_client { (1, 2) } else { (2, 1) };
            let ip = match is_ipv6 {
                true => PacketBuilder::ipv6([from; 16], [to; 16], 64),
                false => PacketBuilder::ipv4([192, 0, 2, from], [192, 0, 2, to], 64),
            };
            let sequence = &mut sequences[usize::from(from_client)];
            let tcp = ip.tcp(from.into(), to.into(), *sequence, 1000);
            *sequence = sequence.wrapping_add(payload.len().max(1) as u32);
            let mut packet = Vec::new();
            let tcp = if payload.is_empty() { tcp.syn() } else { tcp };
            tcp.write(&mut packet, payload).unwrap();
            packet
        };
        segments.map(packet).collect()
    }

    pub fn explain(&self) -> Report {
        explain_files(&pcap(RAW, &self.packets(false)), self.key_log.as_bytes()).unwrap()
    }
}

/// A link type, and the header that it puts before an IPv4 packet.
pub type Link = (u32, &'static [u8]);

pub const RAW: Link = (101, &[]);
pub const LINKS: [Link; 5] = [
    RAW,
    (0, &[2, 0, 0, 0]),
    (1, &[0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 2, 8, 0]),
    (113, &[0, 0, 3, 4, 0, 6, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0]),
    (
        276,
        &[8, 0, 0, 0, 0, 0, 0, 1, 3, 4, 0, 6, 0, 0, 0, 0, 0, 0, 0, 0],
    ),
];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub fn pcap((link, header): Link, packets: &[Vec<u8>]) -> Vec<u8> {
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, link]);
    for packet in packets {
        let length = (header.len() + packet.len()) as u32;
        file.extend([&words(&[0, 0, length, length]), header, packet].concat());
    }
    file
}

pub fn pcapng((link, header): Link, packets: &[Vec<u8>]) -> Vec<u8> {
    let block = |kind, mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u32 + 12;
        [words(&[kind, length]), body, words(&[length])].concat()
    };
    let mut file = block(0x0a0d_0d0a, words(&[0x1a2b_3c4d, 1, u32::MAX, u32::MAX]));
    file.extend(block(1, words(&[link, 0])));
    for packet in packets {
        let length = (header.len() + packet.len()) as u32;
        file.extend(block(
            6,
            [&words(&[0, 0, 0, length, length]), header, packet].concat(),
        ));
    }
    file
}

pub fn explain_files(capture: &[u8], key_log: &[u8]) -> Result<Report, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["capture.pcap", "keys.log"].map(|name| folder.path().join(name));
    fs::write(&paths[0], capture).unwrap();
    fs::write(&paths[1], key_log).unwrap();
    explain(&paths[0], &paths[1], &profile::standard())
}
