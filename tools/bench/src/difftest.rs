//! The speed of the differential test.
//!
//! It runs as the `kemtls` command. Linking it would switch on the core's test-only features in
//! the code that the other benchmarks measure.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::report::{Report, Table, rounded};
use crate::row;

pub fn run(report: &mut Report, effort: usize) -> Result<()> {
    let program = env::current_exe()?.with_file_name("kemtls");
    if !program.exists() {
        report.skip("difftest", format!("{} is not built", program.display()));
        return Ok(());
    }
    let before = children_cpu_seconds()?;
    let output = Command::new(program)
        .args(["difftest", "--json", "--seed", "1", "--cases"])
        .arg((5000 * effort).to_string())
        .output()?;
    let seconds = children_cpu_seconds()? - before;
    ensure!(output.status.success(), "`kemtls difftest --seed 1` failed");
    let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let cases = result["cases"].as_u64().context("difftest gave no count")?;

    let mut table = Table::new("difftest", &["cases", "per_cpu_s"]);
    table.push(row![cases, rounded(cases as f64 / seconds, 0)]);
    report.add(&table);
    Ok(())
}

fn children_cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
