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

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, seconds: u64, memory_mib: u64) -> Finished {
        let scratch = tempfile::tempdir().unwrap();
        let limits = Limits {
            time: Duration::from_secs(seconds),
            memory_mib,
        };
        run(
            Command::new("sh").args(["-c", script]),
            scratch.path(),
            limits,
        )
        .unwrap()
    }

    #[test]
    fn a_timeout_stops_the_children_too() {
        let finished = shell("sleep 600 & echo $!; wait", 2, 1024);
        assert_eq!(finished.failure.as_deref(), Some("timed out after 2 s"));
        let child = Pid::from_u32(finished.output.lines().next().unwrap().parse().unwrap());
        let mut system = System::new();
        let gone = (0..100).any(|_| {
            thread::sleep(Duration::from_millis(100));
            system.refresh_processes(ProcessesToUpdate::Some(&[child]), true);
            system
                .process(child)
                .is_none_or(|process| process.status() == sysinfo::ProcessStatus::Zombie)
        });
        assert!(gone);
    }

    #[test]
    fn the_memory_cap_stops_a_run() {
        let hog = "hoard=$(head -c 40000000 /dev/zero | tr '\\0' x); sleep 600; echo ${#hoard}";
        assert_eq!(
            shell(hog, 300, 20).failure.as_deref(),
            Some("reached the memory cap of 20 MiB")
        );
    }

    #[test]
    fn an_error_exit_is_reported_with_its_cause() {
        assert_eq!(shell("true", 300, 1024).failure, None);
        let failure = shell("echo no maude >&2; exit 3", 300, 1024)
            .failure
            .unwrap();
        assert!(
            failure.contains('3') && failure.ends_with("no maude"),
            "{failure}"
        );
    }
}
