//! `kemtls difftest`, and `kemtls adapter`, which is its other end.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kemtls_oracle::profile;
use kemtls_tester::difftest::{Error, Replay, Report, Tester};
use serde::Serialize;

use crate::outcome::{self, Failure, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compare an implementation with the specification on honest and hostile handshakes
    Difftest(Difftest),
    /// Offer the library to `difftest --against`, as JSON lines on stdin and stdout
    Adapter {
        /// Act as an implementation whose randomness cannot be set
        #[arg(long)]
        own_randomness: bool,
    },
}

#[derive(clap::Args)]
pub struct Difftest {
    /// How many cases to run
    #[arg(long, value_name = "N", default_value_t = 1000)]
    cases: u64,
    /// The seed that the cases are drawn from
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Fill the drafts' gaps as this file says
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Test the adapter that this command starts, instead of our two implementations
    #[arg(long, value_name = "COMMAND")]
    against: Option<String>,
    /// How long the adapter may take over one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "against", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// Write the first disagreement's shrunk case to this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Run only the case that --save wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "seed", "profile", "save"])]
    replay: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Difftest(options) => difftest(&options),
        Command::Adapter { own_randomness } => {
            kemtls_tester::difftest::serve(io::stdin().lock(), io::stdout().lock(), !own_randomness)
                .map_err(failure)
        }
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::MissingAdapter(_) => Failure::missing_tool(error),
        _ => Failure::input(error),
    }
}

#[derive(Serialize)]
struct Timed<'a> {
    #[serde(flatten)]
    report: &'a Report,
    seconds: f64,
}

fn difftest(options: &Difftest) -> Outcome {
    if let Some(path) = options.save.as_deref().filter(|path| path.exists()) {
        return Err(Failure::input(format!(
            "{}: the file exists, and is not overwritten",
            path.display()
        )));
    }
    outcome::clean_up_on_signal()?;
    let started = Instant::now();
    let report = test(options).map_err(failure)?;
    let seconds = started.elapsed().as_secs_f64();
    let saved = match (&options.save, report.disagreements.first()) {
        (Some(path), Some(first)) => save(path, &first.replay),
        _ => Ok(()),
    };
    if options.json {
        outcome::print_json(&Timed {
            report: &report,
            seconds,
        })?;
    } else {
        outcome::print(summary(&report, seconds))?;
    }
    saved?;
    let Some(first) = report.disagreements.first() else {
        return if report.passed() {
            Ok(())
        } else {
            Err(Failure::check(match report.unsupported.is_empty() {
                true => "no case was compared, so nothing is shown",
                false => {
                    "no case was compared: the adapter declined all, and should state its capabilities"
                }
            }))
        };
    };
    let advice = match &options.save {
        Some(path) => format!("; repeat it with --replay {}", path.display()),
        None if options.replay.is_none() => "; keep the shrunk case with --save FILE".into(),
        None => String::new(),
    };
    Err(Failure::check(format!(
        "seed {}, case {} ({}): the first difference is in {}{advice}",
        first.seed, first.case, first.subject, first.field
    )))
}

fn test(options: &Difftest) -> Result<Report, Error> {
    let profile = options
        .profile
        .as_deref()
        .map_or(Ok(profile::standard()), profile::load)?;
    let replay = options.replay.as_deref().map(Replay::load).transpose()?;
    let tester = match &options.against {
        Some(command) => Tester::against(command, Duration::from_secs(options.timeout))?,
        None => Tester::builtin(),
    };
    match replay {
        Some(replay) => tester.replay(&replay),
        None => Ok(tester
            .with_profile(profile)?
            .run(options.cases, options.seed)),
    }
}

fn save(path: &Path, replay: &Replay) -> Outcome {
    let write = || {
        writeln!(
            File::create_new(path)?,
            "{}",
            serde_json::to_string_pretty(replay)?
        )
    };
    write().map_err(|error| Failure::input(format!("{}: {error}", path.display())))
}

fn summary(report: &Report, seconds: f64) -> String {
    let mut text = String::new();
    let mut line = |line: String| _ = writeln!(text, "{line}");
    for disagreement in &report.disagreements {
        line(format!("{disagreement}\n"));
    }
    line(format!(
        "{} cases, {} disagreements, {} skipped (seed {}, {seconds:.1} s)",
        report.cases,
        report.disagreements.len(),
        report.skipped,
        report.seed,
    ));
    let subjects: Vec<_> = report.subjects.keys().copied().collect();
    if !subjects.is_empty() {
        line(format!("  {:<10} {}", "tested", subjects.join(", ")));
    }
    let groups = [
        ("checks", &report.checks, ""),
        ("flights", &report.coverage, "flight "),
        ("completed", &report.coverage, "variant "),
        ("declined", &report.unsupported, ""),
    ];
    for (title, counts, prefix) in groups {
        let entries: Vec<_> = counts
            .iter()
            .filter_map(|(name, count)| Some(format!("{count} {}", name.strip_prefix(prefix)?)))
            .collect();
        if !entries.is_empty() {
            line(format!(
                "  {title:<10} {}",
                entries.join(", ").replace(char::is_control, " ")
            ));
        }
    }
    let secrets = report
        .compared
        .keys()
        .filter(|field| field.starts_with("secret "))
        .count();
    let others = report
        .compared
        .keys()
        .filter(|field| field.starts_with(char::is_lowercase) && !field.starts_with("secret "));
    let messages = report
        .compared
        .keys()
        .filter(|field| field.starts_with(char::is_uppercase))
        .count();
    let fields: String = others.map(|field| format!(", {field}")).collect();
    line(format!(
        "  {:<10} {secrets} secrets, {messages} kinds of message{fields}",
        "compared"
    ));
    text
}
