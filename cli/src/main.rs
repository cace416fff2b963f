//! The `kemtls` command: argument parsing and printing.

// These macros panic on a closed or full stream; `outcome` has what to use.
#![deny(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro)]

mod conform;
mod difftest;
mod endpoint;
mod evidence;
mod explain;
mod outcome;
mod pki;
mod profile;
mod vectors;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use outcome::Outcome;

/// Formal models, an executable specification and a reference implementation of KEMTLS.
#[derive(Parser)]
#[command(name = "kemtls", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "Exit status: 0 success; 1 the check or the handshake failed; \
                           2 bad usage or input; 3 a needed tool is missing.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Evidence(evidence::Command),
    #[command(flatten)]
    Endpoint(endpoint::Command),
    #[command(flatten)]
    Pki(pki::Command),
    #[command(flatten)]
    Difftest(difftest::Command),
    #[command(flatten)]
    Vectors(vectors::Command),
    #[command(flatten)]
    Conform(conform::Command),
    /// Show a capture's handshakes, and say where one departs from the specification
    Explain(explain::Explain),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run(arguments.command),
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => outcome::written(help.print()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Evidence(command) => evidence::run(command),
        Command::Endpoint(command) => endpoint::run(command),
        Command::Pki(command) => pki::run(command),
        Command::Difftest(command) => difftest::run(command),
        Command::Vectors(command) => vectors::run(command),
        Command::Conform(command) => conform::run(command),
        Command::Explain(options) => explain::run(options),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "kemtls", &mut script);
    outcome::print(String::from_utf8_lossy(&script))
}
