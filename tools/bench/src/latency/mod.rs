//! What a client waits for, over real TCP on slow, distant and lossy links.

mod link;
mod network;
mod series;

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::exchange::Timeline;
use crate::measure::Samples;
use crate::report::{Report, Table, rounded};
use crate::setup::{Algorithms, Endpoints, Protocol};
use crate::{Emulator, join, plot, row};
use link::Link;
use network::Network;

// From the KEMTLS-PDK paper.
const NEAR: Link = Link::new("31.1 ms, 1000 Mbit/s", 31_100, 1e9);
const FAR: Link = Link::new("195.6 ms, 10 Mbit/s", 195_600, 1e7);
// From Gonzalez and Wiggers, "KEMTLS vs. Post-Quantum TLS: Performance On Embedded Systems".
const LTE_M: Link = Link::new("LTE-M", 120_000, 1e6);
const NB_IOT: Link = Link::new("NB-IoT", 3_000_000, 46e3);

const LOSSY_PROTOCOLS: [Protocol; 3] = [Protocol::KEMTLS, Protocol::Tls, Protocol::PDK];

#[derive(Clone, Copy)]
struct Experiment {
    protocol: Protocol,
    algorithms: Algorithms,
    link: Link,
    /// The initial congestion window, in segments.
    window: u8,
    count: usize,
}

struct Outcome {
    experiment: Experiment,
    timelines: Vec<Timeline>,
}

impl Outcome {
    fn millis(&self, event: fn(&Timeline) -> Duration) -> Samples {
        self.timelines
            .iter()
            .map(|timeline| event(timeline).as_secs_f64() * 1e3)
            .collect()
    }
}

/// The emulator that was asked for, or else the first that works here.
fn choose(wanted: Option<Emulator>) -> Result<Emulator> {
    let probe = |emulator| Network::new(emulator, NEAR, 10).map(|_| emulator);
    match wanted {
        Some(emulator) => probe(emulator),
        None => probe(Emulator::Netem).or_else(|_| probe(Emulator::UserSpace)),
    }
}

pub fn run(report: &mut Report, effort: usize, wanted: Option<Emulator>) -> Result<()> {
    let emulator = match choose(wanted) {
        Ok(emulator) => emulator,
        Err(error) => {
            report.skip("latency", format!("{error:#}"));
            return Ok(());
        }
    };
    let mut method = Table::new("latency_method", &["emulator"]);
    method.push(row![emulator.name()]);
    report.add(&method);

    let (links, windows, losses) = (links(effort), windows(effort), losses(effort));
    // They mostly sleep, so all run at once.
    let experiments = links.iter().chain(&windows).chain(&losses);
    let outcomes: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = experiments
            .zip(0..)
            .map(|(&experiment, seed)| scope.spawn(move || conduct(experiment, emulator, seed)))
            .collect();
        threads.into_iter().map(join).collect::<Result<_>>()
    })?;
    let (on_links, rest) = outcomes.split_at(links.len());
    let (by_window, by_loss) = rest.split_at(windows.len());
    report.add(&tabulate("latency", on_links));
    report.add(&tabulate("latency_by_window", by_window));
    report.add(&tabulate("latency_by_loss", by_loss));

    let series = LOSSY_PROTOCOLS.map(|protocol| {
        let own = by_loss
            .iter()
            .filter(|outcome| outcome.experiment.protocol == protocol);
        let point = |outcome: &Outcome| {
            (
                f64::from(outcome.experiment.link.loss_percent),
                outcome.millis(|time| time.has_response).mean(),
            )
        };
        (protocol.name(), own.map(point).collect())
    });
    plot::lines(
        &report.path("loss.svg"),
        [
            "packets lost in each direction (%)",
            "mean time to the response (ms)",
        ],
        &series,
    )
}

fn links(effort: usize) -> Vec<Experiment> {
    let mut experiments = Vec::new();
    for (link, algorithms, count) in [
        (NEAR, Algorithms::LEVEL_1, 40),
        (FAR, Algorithms::LEVEL_1, 15),
        (LTE_M, Algorithms::LEVEL_3, 15),
        (NB_IOT, Algorithms::LEVEL_3, 2),
    ] {
        for protocol in Protocol::ALL {
            // The paper's links get the paper's level 1, but rustls has no MLKEM512.
            let group = match protocol {
                Protocol::Kemtls(_) => algorithms.group,
                _ => Algorithms::LEVEL_3.group,
            };
            let algorithms = Algorithms {
                group,
                ..algorithms
            };
            experiments.push(Experiment {
                protocol,
                algorithms,
                link,
                window: 10,
                count: count * effort,
            });
        }
    }
    experiments
}

/// With an intermediate CA, the server's first flight is near the usual window of 10 segments.
fn windows(effort: usize) -> Vec<Experiment> {
    let mut experiments = Vec::new();
    for algorithms in [Algorithms::LEVEL_3, Algorithms::LEVEL_5].map(Algorithms::with_intermediate)
    {
        for protocol in [Protocol::KEMTLS, Protocol::Tls] {
            for window in [10, 12, 20, 40] {
                experiments.push(Experiment {
                    protocol,
                    algorithms,
                    link: FAR,
                    window,
                    count: 10 * effort,
                });
            }
        }
    }
    experiments
}

fn losses(effort: usize) -> Vec<Experiment> {
    let mut experiments = Vec::new();
    for protocol in LOSSY_PROTOCOLS {
        for loss_percent in [0, 1, 3, 5, 10] {
            let (algorithms, link) = (
                Algorithms::LEVEL_3.with_intermediate(),
                Link {
                    loss_percent,
                    ..NEAR
                },
            );
            experiments.push(Experiment {
                protocol,
                algorithms,
                link,
                window: 10,
                count: 100 * effort,
            });
        }
    }
    experiments
}

fn conduct(experiment: Experiment, emulator: Emulator, seed: u64) -> Result<Outcome> {
    let Experiment {
        protocol,
        algorithms,
        link,
        window,
        count,
    } = experiment;
    let timelines = series::measure(
        &Endpoints::new(protocol, algorithms)?,
        &Network::new(emulator, link, window)?,
        count,
        seed,
    )?;
    Ok(Outcome {
        experiment,
        timelines,
    })
}

fn tabulate(name: &'static str, outcomes: &[Outcome]) -> Table {
    let columns = &[
        "link",
        "loss_percent",
        "window",
        "handshake",
        "algorithms",
        "runs",
        "tcp_ms",
        "can_send_ms",
        "authenticated_ms",
        "response_ms",
        "response_mean_ms",
        "response_p95_ms",
    ];
    let mut table = Table::new(name, columns);
    for outcome in outcomes {
        let Experiment {
            protocol,
            algorithms,
            link,
            window,
            count,
        } = outcome.experiment;
        let median = |event| rounded(outcome.millis(event).median(), 1);
        let response = outcome.millis(|time| time.has_response);
        table.push(row![
            link.name,
            link.loss_percent,
            window,
            protocol.name(),
            algorithms.name(),
            count,
            median(|time| time.tcp_connected),
            median(|time| time.can_send),
            median(|time| time.server_authenticated),
            rounded(response.median(), 1),
            rounded(response.mean(), 1),
            rounded(response.percentile(95), 1),
        ]);
    }
    table
}
