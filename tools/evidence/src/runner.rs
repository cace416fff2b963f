//! Runs provers side by side, one start per model.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use kemtls_process::Folder;
use tempfile::TempDir;

use crate::assumptions::Assumptions;
use crate::job::{Demand, Job};
use crate::tool::{Purpose, Request};
use crate::vetting;
use crate::{
    Check, Claim, Error, Finding, Limits, Model, Project, Prover, Record, Result, Tool, Verdict,
};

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
                && self.names().iter().all(|name| {
                    let result = record.results.get(name);
                    result.is_some_and(|result| !result.lacks_witness(record.prover))
                })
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
        let (name, demand) = (check.name.clone(), Demand::of(claim));
        let witness = check.witness.clone().filter(|_| mutant.is_none());
        let is_only_trace = claim.expected == Verdict::Attack && claim.checks.len() == 1;
        let film = (is_only_trace && check.prover == Prover::Lean && mutant.is_none())
            .then(|| (name.clone(), claim.variant().to_owned()));
        match self.jobs.iter_mut().find(|job| job.covers(check, mutant)) {
            Some(job) => {
                job.demands.insert(name, demand);
                job.witnesses.extend(witness);
                job.films.extend(film);
            }
            None => self.jobs.push(Job {
                tool: tool.clone(),
                model: load()?,
                mutant: mutant.map(String::from),
                demands: [(name, demand)].into(),
                witnesses: witness.into_iter().collect(),
                films: film.into_iter().collect(),
            }),
        }
        Ok(())
    }

    /// Each result is recorded before `progress` hears of it, so neither an interruption nor a
    /// blocked stderr loses what has finished.
    pub fn run(
        self,
        project: &Project,
        options: &Options,
        progress: &dyn Fn(&str),
    ) -> Result<Runs> {
        self.run_each(project, options, progress, &mut |_| Ok(()))
    }

    /// `take` gets each model's results as soon as they are there.
    pub fn run_each(
        mut self,
        project: &Project,
        options: &Options,
        progress: &dyn Fn(&str),
        take: &mut dyn FnMut(&Record) -> Result<()>,
    ) -> Result<Runs> {
        if options.only_stale {
            self.jobs.retain(|job| !job.is_recorded(project));
        }
        if options.record {
            for job in &self.jobs {
                Record::check_replaceable(project, job)?;
            }
        }
        let pins = &Assumptions::load(project)?;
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
                        let run = run_job(&job, project, pins, options).map(|record| (job, record));
                        let failed = run.is_err();
                        if sender.send(Event::Finished(Box::new(run))).is_err() || failed {
                            break;
                        }
                    }
                });
            }
            collect(events, total, progress, take)
        })
    }
}

enum Event {
    Started(String),
    Finished(Box<Result<(Job, Record)>>),
}

fn collect(
    events: mpsc::Receiver<Event>,
    total: usize,
    progress: &dyn Fn(&str),
    take: &mut dyn FnMut(&Record) -> Result<()>,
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
                let (job, record) = (*run)?;
                take(&record)?;
                let title = job.title();
                running.retain(|(other, _)| *other != title);
                progress(&format!(
                    "[{}/{total}] {title}: {}",
                    runs.finished.len() + 1,
                    tally(&record)
                ));
                runs.finished.push((job, record));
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

fn run_job(job: &Job, project: &Project, pins: &Assumptions, options: &Options) -> Result<Record> {
    let ask = |scratch: &Path| {
        let request = Request {
            model: &job.model,
            names: &job.names(),
            equivalence: job.demands.values().any(Demand::is_equivalence),
            purpose: match job.mutant {
                Some(_) => Purpose::Mutant,
                None => Purpose::Claims,
            },
            limits: options.limits,
            scratch,
        };
        let answer = vetting::ask(job, &request, pins)?;
        let mut record = Record::of(job, &answer);
        if options.record {
            // Only records are drawn, and a film takes seconds.
            for (theorem, variant, trace) in job.tool.film(&job.films, &request)? {
                if let Some(result) = record.results.get_mut(&theorem) {
                    result.variants.insert(variant, trace);
                }
            }
            record.clone().save(project)?;
        }
        Ok(record)
    };
    match &options.keep {
        Some(parent) => {
            let prefix = job.title().replace([' ', '/'], "-") + "-";
            let kept = fs::create_dir_all(parent)
                .and_then(|()| TempDir::with_prefix_in(prefix, parent))
                .map_err(|cause| Error::file(parent, cause))?;
            ask(&kept.keep())
        }
        None => ask(Folder::new().map_err(Error::scratch)?.path()),
    }
}

fn tally(record: &Record) -> String {
    let results = || record.results.values();
    let count = |wanted: Finding| results().filter(|it| it.finding == wanted).count();
    let (proved, traces) = (count(Finding::Proved), count(Finding::TraceFound));
    let unknown = record.results.len() - proved - traces;
    let seconds: f64 = results().map(|result| result.cpu_seconds).sum();
    format!(
        "{proved} proved, {traces} with a trace, {unknown} unknown ({seconds:.1} s, {} MiB)",
        record.peak_mib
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
