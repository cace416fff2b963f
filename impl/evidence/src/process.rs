//! Runs a program under a time limit and a memory cap.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait4::Wait4;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Resident memory of the prover and its children.
    pub memory_mib: u64,
}

pub struct Finished {
    /// Standard output, then standard error.
    pub output: String,
    /// Why the run cannot be trusted, if it was stopped or exited with an error.
    pub failure: Option<String>,
    pub cpu_seconds: f64,
    pub peak_mib: u64,
}

/// Output goes to files in `scratch`: a pipe could be held open by a child that outlives the prover.
pub fn run(command: &mut Command, scratch: &Path, limits: Limits) -> io::Result<Finished> {
    let logs = [scratch.join("stdout.txt"), scratch.join("stderr.txt")];
    // Tamarin cannot read or print a theory in an ASCII locale.
    command.env(
        "LC_ALL",
        if cfg!(target_os = "macos") {
            "en_US.UTF-8"
        } else {
            "C.UTF-8"
        },
    );
    command
        .stdin(Stdio::null())
        .stdout(File::create(&logs[0])?)
        .stderr(File::create(&logs[1])?);
    let mut child = command.spawn()?;

    let pid = Pid::from_u32(child.id());
    let (exited, exit) = mpsc::channel::<()>();
    let watchdog = thread::spawn(move || watch(pid, limits, &exit));
    let usage = child.wait4();
    drop(exited);
    let stopped = watchdog.join().expect("the watchdog does not panic");
    let usage = usage?;

    let mut output = String::new();
    for log in &logs {
        output.push_str(&String::from_utf8_lossy(&fs::read(log)?));
    }
    let crashed = || format!("ended with {}: {}", usage.status, last_words(&output));
    Ok(Finished {
        failure: stopped.or_else(|| (!usage.status.success()).then(crashed)),
        cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        peak_mib: usage.rusage.maxrss >> 20,
        output,
    })
}

fn watch(pid: Pid, limits: Limits, exit: &mpsc::Receiver<()>) -> Option<String> {
    let start = Instant::now();
    let mut system = System::new();
    while exit.recv_timeout(POLL_INTERVAL.min(limits.time)) == Err(RecvTimeoutError::Timeout) {
        let memory_only = ProcessRefreshKind::nothing().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, memory_only);
        let family = family(&system, pid);
        let reason = if start.elapsed() >= limits.time {
            format!("timed out after {} s", limits.time.as_secs_f64())
        } else if family.iter().map(|process| process.memory()).sum::<u64>() >> 20
            >= limits.memory_mib
        {
            format!("reached the memory cap of {} MiB", limits.memory_mib)
        } else {
            continue;
        };
        for process in family {
            process.kill();
        }
        return Some(reason);
    }
    None
}

/// A process and its descendants, such as Tamarin's Maude.
fn family(system: &System, pid: Pid) -> Vec<&sysinfo::Process> {
    let children = system
        .processes()
        .values()
        .filter(|process| process.parent() == Some(pid));
    system
        .process(pid)
        .into_iter()
        .chain(children.flat_map(|child| family(system, child.pid())))
        .collect()
}

/// The part of a failed run's output that most likely names the cause.
fn last_words(output: &str) -> String {
    const LINES: usize = 6;
    let lines: Vec<_> = output
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect();
    let complaint = |line: &&str| {
        ["WARNING", "File \"", "error:", "(line "]
            .iter()
            .any(|mark| line.contains(mark))
    };
    let first = lines
        .iter()
        .position(complaint)
        .unwrap_or(lines.len().saturating_sub(LINES));
    lines[first..]
        .iter()
        .take(LINES)
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(400)
        .collect()
}
