//! The results of a run: Markdown on stdout as they come, and one JSON file.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::measure::Samples;

/// Makes the cells of a row.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$(serde_json::json!($cell)),*] };
}

/// Rounds to `decimals` places.
pub fn rounded(value: f64, decimals: i32) -> Value {
    if decimals == 0 {
        return json!(value.round() as i64);
    }
    let scale = 10f64.powi(decimals);
    json!((value * scale).round() / scale)
}

/// Rows whose column names are also their keys in the JSON file.
pub struct Table {
    name: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Value>>,
}

impl Table {
    pub fn new(name: &'static str, columns: &'static [&'static str]) -> Self {
        Self {
            name,
            columns,
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, row: Vec<Value>) {
        assert_eq!(row.len(), self.columns.len(), "a row of {}", self.name);
        self.rows.push(row);
    }

    fn to_json(&self) -> Vec<Map<String, Value>> {
        let keys = || self.columns.iter().map(|&column| column.to_owned());
        self.rows
            .iter()
            .map(|row| keys().zip(row.iter().cloned()).collect())
            .collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |cell: &Value| match cell {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let mut lines = vec![
            self.columns
                .iter()
                .map(|&column| column.to_owned())
                .collect::<Vec<_>>(),
        ];
        lines.extend(self.rows.iter().map(|row| row.iter().map(text).collect()));
        let width = |column: usize| {
            lines
                .iter()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.columns.len()).map(width).collect();
        lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        writeln!(f, "## {}\n", self.name)?;
        for line in lines {
            for (cell, &width) in line.iter().zip(&widths) {
                write!(f, "| {cell:width$} ")?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub struct Report {
    version: u32,
    ratios: BTreeMap<&'static str, Value>,
    machine: Value,
    figures: BTreeMap<&'static str, Vec<Map<String, Value>>>,
    skipped: BTreeMap<&'static str, String>,
    #[serde(skip)]
    targets: Table,
    #[serde(skip)]
    folder: PathBuf,
}

impl Report {
    /// `folder` gets `bench.json`, and everything else in `bench/`.
    pub fn new(folder: &Path) -> Result<Self> {
        let files = folder.join("bench");
        fs::create_dir_all(&files).with_context(|| format!("cannot make {}", files.display()))?;
        Ok(Self {
            version: 1,
            ratios: BTreeMap::new(),
            machine: machine(),
            figures: BTreeMap::new(),
            skipped: BTreeMap::new(),
            targets: Table::new(
                "targets",
                &["ratio", "median", "p10", "p90", "at_most", "met"],
            ),
            folder: folder.canonicalize()?,
        })
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join("bench").join(file)
    }

    pub fn ratio(&mut self, name: &'static str, rounds: &Samples, at_most: f64) {
        let [low, median, high] =
            [10, 50, 90].map(|percent| rounded(rounds.percentile(percent), 3));
        self.targets.push(row![
            name,
            median,
            low,
            high,
            at_most,
            rounds.median() <= at_most
        ]);
        self.ratios.insert(name, rounded(rounds.median(), 4));
    }

    pub fn add(&mut self, table: &Table) {
        println!("{table}");
        self.figures.insert(table.name, table.to_json());
    }

    pub fn skip(&mut self, part: &'static str, reason: String) {
        eprintln!("SKIPPED: {part}, because {reason}");
        self.skipped.insert(part, reason);
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.ratios.is_empty() {
            println!("{}", self.targets);
            self.figures
                .insert(self.targets.name, self.targets.to_json());
        }
        let path = self.folder.join("bench.json");
        fs::write(&path, serde_json::to_string_pretty(&self)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("Wrote {}", path.display());
        Ok(())
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn machine() -> Value {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let (processors, load) = (read("/proc/cpuinfo"), read("/proc/loadavg"));
    let model = processors
        .lines()
        .find_map(|line| line.strip_prefix("model name"));
    json!({
        "processor": model.map(|model| model.trim_start_matches(['\t', ' ', ':'])),
        "architecture": std::env::consts::ARCH,
        "system": std::env::consts::OS,
        "cores": cores(),
        "load_at_start": load.split(' ').next().and_then(|load| load.parse::<f64>().ok()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_in_markdown_and_json() {
        let mut table = Table::new("t", &["name", "us"]);
        table.push(row!["pdk", rounded(1.26, 1)]);
        assert_eq!(
            table.to_string(),
            "## t\n\n| name | us  |\n| ---- | --- |\n| pdk  | 1.3 |\n"
        );
        assert_eq!(json!(table.to_json()), json!([{"name": "pdk", "us": 1.3}]));
    }
}
