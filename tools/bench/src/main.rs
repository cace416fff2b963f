//! Benchmarks of KEMTLS beside rustls's TLS 1.3. docs/performance.md has the method.

mod bulk;
mod bytes;
mod cpu;
mod difftest;
mod exchange;
#[cfg(target_os = "linux")]
mod latency;
mod loopback;
mod measure;
mod microcontroller;
mod peer;
mod plot;
mod report;
mod scaling;
mod setup;
mod tunnel;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::ScopedJoinHandle;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use report::Report;

/// Measures KEMTLS beside TLS 1.3, prints tables, and writes bench.json and plots.
#[derive(Parser)]
struct Arguments {
    /// What to measure. By default, everything but the microcontroller.
    parts: Vec<Part>,
    /// Take this many times as many samples.
    #[arg(long, default_value_t = 1, value_name = "FACTOR", value_parser = clap::value_parser!(u8).range(1..=100))]
    effort: u8,
    /// Where bench.json and bench/ go.
    #[arg(long, default_value = "target", value_name = "DIR")]
    out: PathBuf,
    /// What delays, paces and drops packets. By default netem, if the kernel has it.
    #[arg(long)]
    emulator: Option<Emulator>,
    /// The child process of the memory measurement.
    #[arg(long, hide = true)]
    hold: Option<String>,
    /// A child process of the tunnel.
    #[arg(long, hide = true)]
    tunnel_end: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// The ratios of handshakes and bulk data to their baselines.
    Ratios,
    /// CPU time of every variant.
    Cpu,
    /// Handshakes per second over loopback TCP.
    Tcp,
    /// Idle memory, and ten times the connections and the chain.
    Scaling,
    /// A tunnel's CPU time for 1 GB, and its memory at 1,000 and 10,000 connections.
    Tunnel,
    /// Differential-test cases per second.
    Difftest,
    /// Bytes on the wire.
    Bytes,
    /// Latency on emulated links. Needs Linux, iproute2 and the right to make network namespaces.
    Latency,
    /// The client on a Cortex-M4. Needs qemu-system-arm.
    Microcontroller,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emulator {
    /// The kernel's, on a veth pair.
    Netem,
    /// A thread of this program, between two TUN devices.
    UserSpace,
}

#[cfg(target_os = "linux")]
impl Emulator {
    fn name(self) -> &'static str {
        match self {
            Self::Netem => "netem",
            Self::UserSpace => "user-space",
        }
    }
}

impl Part {
    fn run(self, report: &mut Report, arguments: &Arguments) -> Result<()> {
        let effort = arguments.effort.into();
        match self {
            Self::Ratios => cpu::ratios(report, effort).and_then(|()| bulk::run(report, effort)),
            Self::Cpu => cpu::variants(report, effort),
            Self::Tcp => loopback::run(report, effort),
            Self::Scaling => {
                scaling::connections(report).and_then(|()| scaling::chain_size(report, effort))
            }
            Self::Tunnel => tunnel::run(report, effort),
            Self::Difftest => difftest::run(report, effort),
            Self::Bytes => bytes::run(report),
            #[cfg(target_os = "linux")]
            Self::Latency => latency::run(report, effort, arguments.emulator),
            #[cfg(not(target_os = "linux"))]
            Self::Latency => {
                report.skip("latency", "only Linux has network namespaces".into());
                Ok(())
            }
            Self::Microcontroller => microcontroller::run(report),
        }
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("kemtls-bench: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    if let Some(crowd) = &arguments.hold {
        return scaling::hold(crowd);
    }
    if let Some(orders) = &arguments.tunnel_end {
        return tunnel::end(orders);
    }
    if cfg!(debug_assertions) {
        eprintln!("This is not a release build, so its times mean nothing.");
    }
    let wanted = |part: &&Part| match &arguments.parts[..] {
        [] => **part != Part::Microcontroller,
        parts => parts.contains(part),
    };
    let mut report = Report::new(&arguments.out)?;
    let mut parts = Part::value_variants().iter().filter(wanted);
    let result = parts.try_for_each(|part| {
        let description = part.to_possible_value().expect("no part is hidden");
        eprintln!("Measuring: {}", description.get_name());
        part.run(&mut report, &arguments)
    });
    // What was measured before a failure is kept.
    report.finish().and(result)
}

/// Waits for a thread, and passes on its panic.
fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
