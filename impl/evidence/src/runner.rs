//! Runs provers side by side, one start per model.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::prover::{Answer, Request};
use crate::{Check, Claim, Error, Finding, Kind, Limits, Model, Project, Record, Result, Tool};

const HEARTBEAT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// For each start of a prover.
    pub limits: Limits,
    pub jobs: NonZeroUsize,
    /// Store the results in the project.
    pub record: bool,
    /// Leave out the runs whose results are all recorded and current.
    pub only_stale: bool,
    /// Keep each run's copy of the model and the prover's whole output below this folder.
    pub keep: Option<PathBuf>,
}

impl Options {
    pub const DEFAULT_SECONDS: u64 = 1800;
    pub const DEFAULT_MEMORY_MIB: u64 = 8192;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits {
                time: Duration::from_secs(Self::DEFAULT_SECONDS),
                memory_mib: Self::DEFAULT_MEMORY_MIB,
            },
            jobs: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            record: false,
            only_stale: false,
            keep: None,
        }
    }
}

pub(crate) struct Job {
    pub tool: Tool,
    pub model: Model,
    pub mutant: Option<String>,
    pub equivalence: bool,
    pub names: BTreeSet<String>,
}

pub(crate) struct Run {
    pub job: Job,
    pub answer: Answer,
}

impl Job {
    fn covers(&self, check: &Check, mutant: Option<&str>) -> bool {
        (self.tool.prover, &self.model.entry, self.mutant.as_deref())
            == (check.prover, &check.model, mutant)
    }

    fn is_recorded(&self, project: &Project) -> bool {
        let record = Record::load(
            project,
            self.tool.prover,
            &self.model.entry,
            self.mutant.as_deref(),
        );
        record.ok().flatten().is_some_and(|record| {
            record.model_hash == self.model.hash()
                && self
                    .names
                    .iter()
                    .all(|name| record.results.contains_key(name))
        })
    }

    fn title(&self) -> String {
        let mutant = self
            .mutant
            .as_ref()
            .map(|name| format!(" with {name}"))
            .unwrap_or_default();
        format!("{} {}{mutant}", self.tool.prover, self.model.entry)
    }
}

/// The jobs to run. Claims about one model share a job, since each start repeats the precomputation.
#[derive(Default)]
pub(crate) struct Plan {
    jobs: Vec<Job>,
}

impl Plan {
    pub fn add(
        &mut self,
        tool: &Tool,
        (claim, check): (&Claim, &Check),
        mutant: Option<&str>,
        load: impl FnOnce() -> Result<Model>,
    ) -> Result<()> {
        let name = check.name.clone();
        match self.jobs.iter_mut().find(|job| job.covers(check, mutant)) {
            Some(job) => drop(job.names.insert(name)),
            None => self.jobs.push(Job {
                tool: tool.clone(),
                model: load()?,
                mutant: mutant.map(String::from),
                equivalence: claim.kind == Kind::Equivalence,
                names: BTreeSet::from([name]),
            }),
        }
        Ok(())
    }

    /// Each result is recorded as it arrives, so an interrupted run keeps what it finished.
    pub fn run(
        mut self,
        project: &Project,
        options: &Options,
        progress: &dyn Fn(&str),
    ) -> Result<Runs> {
        if options.only_stale {
            self.jobs.retain(|job| !job.is_recorded(project));
        }
        self.jobs.sort_by_key(|job| job.tool.prover);
        let total = self.jobs.len();
        let queue = Mutex::new(self.jobs.into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let (sender, events) = mpsc::channel();
        thread::scope(|scope| {
            for sender in vec![sender; options.jobs.get().min(total)] {
                scope.spawn(move || {
                    while let Some(job) = next() {
                        if sender.send(Event::Started(job.title())).is_err() {
                            break;
                        }
                        drop(sender.send(Event::Finished(Box::new(run_job(job, options)))));
                    }
                });
            }
            collect(events, total, project, options, progress)
        })
    }
}

enum Event {
    Started(String),
    Finished(Box<Result<Run>>),
}

fn collect(
    events: mpsc::Receiver<Event>,
    total: usize,
    project: &Project,
    options: &Options,
    progress: &dyn Fn(&str),
) -> Result<Runs> {
    let mut runs = Runs::default();
    let mut running: Vec<(String, Instant)> = Vec::new();
    loop {
        match events.recv_timeout(HEARTBEAT) {
            Ok(Event::Started(title)) => {
                if runs.finished.is_empty() {
                    progress(&format!("[0/{total}] {title}: started"));
                }
                running.push((title, Instant::now()));
            }
            Ok(Event::Finished(run)) => {
                let run = (*run)?;
                let (title, record) = (run.job.title(), Record::of(&run));
                running.retain(|(other, _)| *other != title);
                progress(&format!(
                    "[{}/{total}] {title}: {}",
                    runs.finished.len() + 1,
                    tally(&run.answer)
                ));
                if options.record {
                    record.clone().save(project)?;
                }
                runs.finished.push((run.job, record));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                for (title, start) in &running {
                    progress(&format!(
                        "[{}/{total}] {title}: running for {} s",
                        runs.finished.len(),
                        start.elapsed().as_secs()
                    ));
                }
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(runs),
        }
    }
}

fn run_job(job: Job, options: &Options) -> Result<Run> {
    let parent = options.keep.clone().unwrap_or_else(std::env::temp_dir);
    let scratch = fs::create_dir_all(&parent)
        .and_then(|()| {
            let prefix = job.title().replace([' ', '/'], "-") + "-";
            tempfile::Builder::new()
                .prefix(&prefix)
                .disable_cleanup(options.keep.is_some())
                .tempdir_in(&parent)
        })
        .map_err(|cause| Error::file(&parent, cause))?;
    let answer = job.tool.ask(&Request {
        model: &job.model,
        names: &job.names,
        equivalence: job.equivalence,
        mutant: job.mutant.is_some(),
        limits: options.limits,
        scratch: scratch.path(),
    });
    Ok(Run { job, answer })
}

fn tally(answer: &Answer) -> String {
    let count = |wanted: Finding| {
        answer
            .findings
            .values()
            .filter(|finding| **finding == wanted)
            .count()
    };
    let (proved, traces) = (count(Finding::Proved), count(Finding::TraceFound));
    let unknown = answer.findings.len() - proved - traces;
    format!(
        "{proved} proved, {traces} with a trace, {unknown} unknown ({:.1} s, {} MiB)",
        answer.cpu_seconds, answer.peak_mib
    )
}

#[derive(Default)]
pub(crate) struct Runs {
    finished: Vec<(Job, Record)>,
}

impl Runs {
    pub fn record(&self, check: &Check, mutant: Option<&str>) -> Option<&Record> {
        self.finished
            .iter()
            .find(|(job, _)| job.covers(check, mutant))
            .map(|(_, record)| record)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.finished.iter().map(|(_, record)| record)
    }
}
