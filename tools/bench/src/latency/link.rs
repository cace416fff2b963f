//! A link in user space, with delay, a rate and loss, between two TUN devices.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, ppoll};
use tun_rs::SyncDevice;

pub const MTU: usize = 1500;

/// The same in both directions.
#[derive(Clone, Copy)]
pub struct Link {
    pub name: &'static str,
    pub round_trip: Duration,
    pub bits_per_second: f64,
    /// Each packet is lost independently.
    pub loss_percent: u8,
}

impl Link {
    pub const fn new(name: &'static str, round_trip_micros: u64, bits_per_second: f64) -> Self {
        Self {
            name,
            round_trip: Duration::from_micros(round_trip_micros),
            bits_per_second,
            loss_percent: 0,
        }
    }

    /// Carries packets between the devices until `stop` is set.
    pub fn carry(self, devices: [&SyncDevice; 2], seed: u64, stop: &AtomicBool) -> Result<()> {
        const STOP_CHECK: Duration = Duration::from_millis(200);
        let mut directions = [0, 1].map(|index| Direction::new(self, 2 * seed + index));
        let mut packet = [0; MTU];
        while !stop.load(Ordering::Relaxed) {
            for (from, direction) in directions.iter_mut().enumerate() {
                loop {
                    match devices[from].recv(&mut packet) {
                        Ok(length) => direction.enter(&packet[..length], Instant::now()),
                        Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                        Err(error) => return Err(error.into()),
                    }
                }
                while let Some(packet) = direction.leave(Instant::now()) {
                    devices[1 - from].send(&packet)?;
                }
            }
            let next = directions.iter().filter_map(Direction::next_arrival).min();
            let wait = next.map_or(STOP_CHECK, |due| {
                due.saturating_duration_since(Instant::now())
                    .min(STOP_CHECK)
            });
            let mut readable = devices.map(|device| PollFd::new(device.as_fd(), PollFlags::POLLIN));
            match ppoll(&mut readable, Some(wait.into()), None) {
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

/// A queue without a limit, then the wire.
struct Direction {
    link: Link,
    random: fastrand::Rng,
    busy_until: Instant,
    in_flight: VecDeque<(Instant, Vec<u8>)>,
}

impl Direction {
    fn new(link: Link, seed: u64) -> Self {
        Self {
            link,
            random: fastrand::Rng::with_seed(seed),
            busy_until: Instant::now(),
            in_flight: VecDeque::new(),
        }
    }

    fn enter(&mut self, packet: &[u8], now: Instant) {
        let sending =
            Duration::from_secs_f64(packet.len() as f64 * 8.0 / self.link.bits_per_second);
        self.busy_until = self.busy_until.max(now) + sending;
        if self.random.u8(..100) >= self.link.loss_percent {
            self.in_flight
                .push_back((self.busy_until + self.link.round_trip / 2, packet.to_vec()));
        }
    }

    fn next_arrival(&self) -> Option<Instant> {
        self.in_flight.front().map(|&(due, _)| due)
    }

    fn leave(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.next_arrival().filter(|&due| due <= now)?;
        self.in_flight.pop_front().map(|(_, packet)| packet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINK: Link = Link::new("test", 100_000, 8000.0);

    #[test]
    fn packets_queue_for_the_rate_and_then_take_half_a_round_trip() {
        let mut direction = Direction::new(LINK, 0);
        let start = Instant::now();
        direction.enter(&[1; 1000], start);
        direction.enter(&[2; 500], start);
        let mut at = |millis| {
            direction
                .leave(start + Duration::from_millis(millis))
                .map(|packet| packet[0])
        };
        assert_eq!(
            [at(1049), at(1050), at(1549), at(1550)],
            [None, Some(1), None, Some(2)]
        );
    }

    #[test]
    fn the_stated_share_of_packets_is_lost() {
        for (loss_percent, arriving) in [(0, 10_000..=10_000), (10, 8900..=9100)] {
            let mut direction = Direction::new(
                Link {
                    loss_percent,
                    ..LINK
                },
                1,
            );
            (0..10_000).for_each(|_| direction.enter(&[0], Instant::now()));
            assert!(arriving.contains(&direction.in_flight.len()));
        }
    }
}
