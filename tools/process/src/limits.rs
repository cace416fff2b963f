//! Runs a program under limits on its time, its memory and its output.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::group::{Group, Members};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Measuring memory reads the whole process table, so it is done less often.
const MEMORY_INTERVAL: Duration = Duration::from_millis(500);
const LOGS: [&str; 2] = ["stdout.txt", "stderr.txt"];
const MAX_PRINTED_MIB: u64 = 256;
/// Tamarin's graphs are far larger than what it prints, and are not read into memory whole.
const MAX_WRITTEN_MIB: u64 = 4096;
/// What a shell and the dynamic loader exit with when they cannot run a program.
const CANNOT_RUN: [i32; 2] = [126, 127];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} cannot start: {cause}", program.display())]
    CannotStart { program: PathBuf, cause: String },
    #[error(transparent)]
    Scratch(#[from] io::Error),
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Resident memory of the prover and its children.
    pub memory_mib: u64,
}

pub struct Finished {
    /// Standard output, then standard error. Nothing, if there was too much.
    pub output: String,
    /// The limit that the run broke.
    pub stopped: Option<String>,
    /// How it ended, if it ended by itself with an error.
    pub crashed: Option<String>,
    pub cpu_seconds: f64,
    pub peak_mib: u64,
}

/// Output goes to files in `scratch`: a pipe could be held open by a child that outlives the prover.
pub fn run(command: &mut Command, scratch: &Path, limits: Limits) -> Result<Finished, Error> {
    let [stdout, stderr] = LOGS.map(|name| File::create(scratch.join(name)));
    // Tamarin cannot read or print a theory in an ASCII locale.
    command.env(
        "LC_ALL",
        if cfg!(target_os = "macos") {
            "en_US.UTF-8"
        } else {
            "C.UTF-8"
        },
    );
    command.stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);
    let program = command.get_program().into();
    let (mut child, group) = match Group::spawn(command) {
        Ok(started) => started,
        Err(cause) => {
            let cause = cause.to_string();
            return Err(Error::CannotStart { program, cause });
        }
    };

    let (exited, exit) = mpsc::channel::<()>();
    let (usage, stopped) = thread::scope(|scope| {
        let group = &*group.0;
        let watchdog = scope.spawn(move || watch(group, scratch, limits, &exit));
        let usage = child.wait4();
        drop(exited);
        (usage, watchdog.join().expect("the watchdog does not panic"))
    });
    drop(group);
    let usage = usage?;

    let excess = excess_output(scratch);
    let mut output = String::new();
    for name in LOGS.iter().filter(|_| excess.is_none()) {
        output += &String::from_utf8_lossy(&fs::read(scratch.join(name))?);
    }
    let stopped = stopped.or(excess);
    let crashed = (stopped.is_none() && !usage.status.success())
        .then(|| format!("ended with {}: {}", usage.status, last_words(&output)));
    let cannot_run = CANNOT_RUN.map(Some).contains(&usage.status.code());
    match crashed {
        Some(cause) if cannot_run => Err(Error::CannotStart { program, cause }),
        _ => Ok(Finished {
            output,
            stopped,
            crashed,
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
            peak_mib: usage.rusage.maxrss >> 20,
        }),
    }
}

fn watch(
    group: &Members,
    scratch: &Path,
    limits: Limits,
    exit: &mpsc::Receiver<()>,
) -> Option<String> {
    let start = Instant::now();
    let (mut measured, mut resident_mib) = (start, 0);
    while exit.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if measured.elapsed() >= MEMORY_INTERVAL {
            (measured, resident_mib) = (Instant::now(), group.resident_bytes() >> 20);
        }
        let reason = if start.elapsed() >= limits.time {
            Some(format!("timed out after {} s", limits.time.as_secs_f64()))
        } else if resident_mib >= limits.memory_mib {
            Some(format!(
                "reached the memory cap of {} MiB",
                limits.memory_mib
            ))
        } else {
            excess_output(scratch)
        };
        if reason.is_some() {
            group.kill();
            return reason;
        }
    }
    None
}

fn excess_output(scratch: &Path) -> Option<String> {
    let (mut printed, mut written) = (0, 0);
    for entry in fs::read_dir(scratch).into_iter().flatten().flatten() {
        let size = entry.metadata().map_or(0, |metadata| metadata.len());
        written += size;
        if LOGS.iter().any(|name| entry.file_name() == *name) {
            printed += size;
        }
    }
    if printed > MAX_PRINTED_MIB << 20 {
        Some(format!(
            "printed more than the limit of {MAX_PRINTED_MIB} MiB"
        ))
    } else if written > MAX_WRITTEN_MIB << 20 {
        Some(format!(
            "wrote more than the limit of {MAX_WRITTEN_MIB} MiB"
        ))
    } else {
        None
    }
}

/// The part of a failed run's output that most likely names the cause.
fn last_words(output: &str) -> String {
    const LINES: usize = 6;
    let lines = output
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric));
    let is_complaint = |line: &&str| {
        ["WARNING", "File \"", "error:", "(line "]
            .iter()
            .any(|mark| line.contains(mark))
    };
    let from_complaint = lines.clone().skip_while(|line| !is_complaint(line));
    let mut chosen: Vec<_> = from_complaint.take(LINES).collect();
    if chosen.is_empty() {
        chosen.extend(lines.rev().take(LINES));
        chosen.reverse();
    }
    let words = chosen.join(" ");
    let printable = |it: char| if it.is_control() { ' ' } else { it };
    words.chars().take(500).map(printable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, seconds: u64, memory_mib: u64) -> Result<Finished, Error> {
        let scratch = tempfile::tempdir().unwrap();
        let limits = Limits {
            time: Duration::from_secs(seconds),
            memory_mib,
        };
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(scratch.path());
        run(&mut command, scratch.path(), limits)
    }

    #[test]
    fn each_limit_stops_a_run() {
        let hog = "hoard=$(head -c 40000000 /dev/zero | tr '\\0' x); sleep 600; echo ${#hoard}";
        let sparse = "dd if=/dev/null of=graphs bs=1048576 seek=4097";
        for (script, seconds, memory_mib, reason) in [
            ("sleep 600", 1, 1024, "timed out after 1 s"),
            (hog, 300, 20, "reached the memory cap of 20 MiB"),
            ("yes", 300, 1024, "printed more than the limit of 256 MiB"),
            (sparse, 300, 1024, "wrote more than the limit of 4096 MiB"),
        ] {
            let finished = shell(script, seconds, memory_mib).unwrap();
            assert_eq!(finished.stopped.as_deref(), Some(reason));
            assert_eq!((finished.output.as_str(), finished.crashed), ("", None));
        }
    }

    #[test]
    fn an_error_exit_is_reported_with_its_cause() {
        let crashed = |script| shell(script, 300, 1024).map(|finished| finished.crashed);
        assert_eq!(crashed("true").unwrap(), None);
        assert_eq!(
            crashed(r"printf 'no\033maude\n' >&2; exit 3")
                .unwrap()
                .unwrap(),
            "ended with exit status: 3: no maude"
        );
        let missing = crashed("exec ./no-such-program");
        assert!(matches!(missing, Err(Error::CannotStart { .. })));
    }
}
