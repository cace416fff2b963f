//! From a pcap or pcapng file to TCP segments.

use std::net::{IpAddr, SocketAddr};

use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice};
use pcap_parser::data::{PacketData, get_packetdata};
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, LegacyPcapSlice, Linktype, PcapBlockOwned, PcapNGSlice};

pub struct Segment<'a> {
    /// Counted from 1, as Wireshark does.
    pub packet: usize,
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub sequence: u32,
    pub is_syn: bool,
    pub payload: &'a [u8],
}

#[derive(Default)]
pub struct Packets<'a> {
    pub count: usize,
    pub segments: Vec<Segment<'a>>,
    /// Why a part of the file could not be read.
    pub damage: Option<String>,
}

pub fn read(contents: &[u8]) -> Result<Packets<'_>, &'static str> {
    let mut packets = Packets::default();
    if let Ok(file) = LegacyPcapSlice::from_slice(contents) {
        let links = vec![file.header.network];
        packets.add_blocks(file.map(Result::ok), links);
    } else if let Ok(file) = PcapNGSlice::from_slice(contents) {
        packets.add_blocks(file.map(Result::ok), Vec::new());
    } else {
        return Err("not a pcap or pcapng file; if it is compressed, unpack it first");
    }
    Ok(packets)
}

impl<'a> Packets<'a> {
    /// `links` has the link type of each interface.
    fn add_blocks(
        &mut self,
        blocks: impl Iterator<Item = Option<PcapBlockOwned<'a>>>,
        mut links: Vec<Linktype>,
    ) {
        for block in blocks {
            match block {
                None => {
                    self.damage = Some(format!(
                        "the file is cut or damaged after packet {}",
                        self.count
                    ));
                    return;
                }
                Some(PcapBlockOwned::Legacy(packet)) => self.add(links.first(), packet.data),
                Some(PcapBlockOwned::NG(Block::SectionHeader(_))) => links.clear(),
                Some(PcapBlockOwned::NG(Block::InterfaceDescription(it))) => {
                    links.push(it.linktype)
                }
                Some(PcapBlockOwned::NG(Block::EnhancedPacket(packet))) => {
                    let frame = &packet.data[..packet.packet_data().len()];
                    self.add(links.get(packet.if_id as usize), frame);
                }
                Some(PcapBlockOwned::NG(Block::SimplePacket(packet))) => {
                    self.add(links.first(), &packet.data[..packet.packet_data().len()]);
                }
                Some(_) => {}
            }
        }
    }

    fn add(&mut self, link: Option<&Linktype>, frame: &'a [u8]) {
        self.count += 1;
        let Some(&link) = link else { return };
        let sliced = match get_packetdata(frame, link, frame.len()) {
            Some(PacketData::L2(frame)) => LaxSlicedPacket::from_ethernet(frame).ok(),
            Some(PacketData::L3(kind, rest)) => {
                Some(LaxSlicedPacket::from_ether_type(EtherType(kind), rest))
            }
            Some(PacketData::Unsupported(_)) => {
                self.damage = Some(format!("packets of link type {} cannot be read", link.0));
                None
            }
            Some(PacketData::L4(..)) | None => None,
        };
        self.segments
            .extend(sliced.and_then(|it| segment(self.count, it)));
    }
}

fn segment(packet: usize, sliced: LaxSlicedPacket<'_>) -> Option<Segment<'_>> {
    let TransportSlice::Tcp(tcp) = sliced.transport? else {
        return None;
    };
    let (from, to): (IpAddr, IpAddr) = match sliced.net? {
        LaxNetSlice::Ipv4(ip) => (
            ip.header().source().into(),
            ip.header().destination().into(),
        ),
        LaxNetSlice::Ipv6(ip) => (
            ip.header().source().into(),
            ip.header().destination().into(),
        ),
        LaxNetSlice::Arp(_) => return None,
    };
    Some(Segment {
        packet,
        from: (from, tcp.source_port()).into(),
        to: (to, tcp.destination_port()).into(),
        sequence: tcp.sequence_number(),
        is_syn: tcp.syn(),
        payload: tcp.payload(),
    })
}
