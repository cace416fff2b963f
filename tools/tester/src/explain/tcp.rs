//! From segments, in any order and with repeats, to each connection's two byte streams.

use std::collections::HashMap;
use std::net::SocketAddr;

use crate::explain::capture::Segment;

pub struct Stream {
    pub sender: SocketAddr,
    /// Up to the first byte that the capture lacks.
    pub bytes: Vec<u8>,
    pub has_gap: bool,
    /// Lengths of `bytes`, each with the packet by which that much had arrived.
    arrivals: Vec<(usize, usize)>,
}

impl Stream {
    /// The packet by which the first `length` bytes had all arrived.
    pub fn packet_at(&self, length: usize) -> usize {
        let index = self.arrivals.partition_point(|(end, _)| *end < length);
        self.arrivals.get(index).map_or(0, |(_, packet)| *packet)
    }
}

/// One direction of a connection.
struct Flow<'a> {
    sender: SocketAddr,
    syn: Option<u32>,
    data: Vec<&'a Segment<'a>>,
}

impl Flow<'_> {
    fn assemble(self) -> Stream {
        let first = self.data.first().map_or(0, |segment| segment.sequence);
        let origin = self.syn.map_or(first, |syn| syn.wrapping_add(1));
        // Sequence numbers wrap, and a capture is far shorter than half their range.
        let offset = |segment: &Segment| {
            let sequence = segment.sequence.wrapping_add(segment.is_syn.into());
            i64::from(sequence.wrapping_sub(origin).cast_signed())
        };
        let mut data = self.data;
        data.sort_by_key(|segment| offset(segment));
        let lowest = data.first().filter(|_| self.syn.is_none());
        let start = lowest.map_or(0, |segment| offset(segment));
        let mut stream = Stream {
            sender: self.sender,
            bytes: Vec::new(),
            has_gap: false,
            arrivals: Vec::new(),
        };
        let mut latest = 0;
        for segment in data {
            let Ok(known) = usize::try_from(start + stream.bytes.len() as i64 - offset(segment))
            else {
                stream.has_gap = true;
                break;
            };
            if let Some(new) = segment.payload.get(known..).filter(|new| !new.is_empty()) {
                latest = latest.max(segment.packet);
                stream.bytes.extend_from_slice(new);
                stream.arrivals.push((stream.bytes.len(), latest));
            }
        }
        stream
    }
}

/// In the order of their first packets.
pub fn connections(segments: &[Segment]) -> Vec<[Stream; 2]> {
    let (mut all, mut current) = (Vec::<[Flow; 2]>::new(), HashMap::<_, usize>::new());
    for segment in segments {
        let ends = [segment.from.min(segment.to), segment.from.max(segment.to)];
        let side = usize::from(segment.from != ends[0]);
        // The same two ports may be used again.
        let starts_anew = |flow: &Flow| {
            let is_in_use = flow.syn.is_some() || !flow.data.is_empty();
            segment.is_syn && is_in_use && flow.syn != Some(segment.sequence)
        };
        let known = current.get(&ends).copied();
        let index = known.filter(|&it| !starts_anew(&all[it][side]));
        let index = index.unwrap_or_else(|| {
            current.insert(ends, all.len());
            all.push(ends.map(|sender| Flow {
                sender,
                syn: None,
                data: Vec::new(),
            }));
            all.len() - 1
        });
        let flow = &mut all[index][side];
        if segment.is_syn {
            flow.syn = Some(segment.sequence);
        }
        if !segment.payload.is_empty() {
            flow.data.push(segment);
        }
    }
    all.into_iter().map(|it| it.map(Flow::assemble)).collect()
}
