//! Claims and mutants as text.

use kemtls_evidence::chart::Chart;
use kemtls_evidence::{Kill, Outcome, Prover, Source, Status, Verdict};

use crate::outcome::one_line;

/// Left-aligned columns, two spaces apart.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        one_line(cells.trim_end()) + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn claims(claims: &[Status]) -> String {
    if let [claim] = claims {
        return one_claim(claim);
    }
    let mut provers = Prover::ALL.to_vec();
    provers.retain(|prover| {
        claims
            .iter()
            .any(|claim| claim.result(*prover).is_some() || claim.open.contains_key(prover))
    });
    let header = ["claim", "expected"]
        .map(String::from)
        .into_iter()
        .chain(provers.iter().map(Prover::to_string));
    let mut rows = vec![header.collect()];
    for claim in claims {
        let cells = provers.iter().map(|&prover| match claim.result(prover) {
            Some(result) => cell(result, claim.expected),
            None if claim.open.contains_key(&prover) => "open".into(),
            None => "-".into(),
        });
        rows.push(
            [claim.id.clone(), claim.expected.to_string()]
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let results: Vec<_> = claims
        .iter()
        .flat_map(|claim| claim.results.iter().map(|result| (result, claim.expected)))
        .collect();
    let good = results
        .iter()
        .filter(|(result, expected)| result.is(*expected))
        .count();
    let open: usize = claims.iter().map(|claim| claim.open.len()).sum();
    let seconds: f64 = results.iter().map(|(result, _)| result.cpu_seconds).sum();
    let recorded = results
        .iter()
        .any(|(result, _)| result.source == Source::Recorded);
    format!(
        "{}\n{} claims: {good} of {} results as expected, {open} open, {seconds:.0} CPU-seconds{}\n",
        table(&rows),
        claims.len(),
        results.len(),
        if recorded {
            " (recorded, not re-run)"
        } else {
            ""
        },
    )
}

fn cell(result: &Outcome, expected: Verdict) -> String {
    match result.verdict {
        _ if result.stale => "STALE".into(),
        verdict if verdict == expected => verdict.to_string(),
        verdict => verdict.to_string().to_uppercase(),
    }
}

fn one_claim(claim: &Status) -> String {
    let mut text = format!(
        "{}\n{}\nExpected: {}\n",
        claim.id, claim.statement, claim.expected
    );
    for result in &claim.results {
        let Outcome {
            prover,
            version,
            model,
            name,
            ..
        } = result;
        let source = if result.source == Source::Recorded {
            ", recorded, not re-run"
        } else {
            ""
        };
        text += &format!(
            "\n{prover} {}: {}{source}\n  {name} in {model}\n",
            one_line(version),
            one_line(result.describe())
        );
        if let Some(note) = &result.build_note {
            text += &format!("  build: {}\n", one_line(note));
        }
        if let Some(chart) = Chart::of_result(result) {
            text += &format!("\n{}", chart.text());
        }
    }
    for (prover, reason) in &claim.open {
        text += &format!("\n{prover}: open. {}\n", one_line(reason));
    }
    for (prover, reason) in &claim.absent {
        text += &format!("\n{prover}: not expressed. {}\n", one_line(reason));
    }
    text
}

pub fn kill_matrix(kills: &[Kill]) -> String {
    let mut cells: Vec<_> = kills
        .iter()
        .map(|kill| (&kill.mutant, &kill.claim))
        .collect();
    cells.sort();
    cells.dedup();
    let mut rows = vec![
        ["mutant", "claim", "tamarin", "proverif", "lean"]
            .map(String::from)
            .to_vec(),
    ];
    for (mutant, claim) in cells {
        let verdicts = Prover::ALL.map(|prover| {
            let kill = kills.iter().find(|kill| {
                (&kill.mutant, &kill.claim, kill.outcome.prover) == (mutant, claim, prover)
            });
            kill.map_or("-".into(), |kill| cell(&kill.outcome, Verdict::Attack))
        });
        rows.push(
            [mutant.clone(), claim.clone()]
                .into_iter()
                .chain(verdicts)
                .collect(),
        );
    }
    let killed = kills.iter().filter(|kill| kill.problem().is_none()).count();
    let seconds: f64 = kills.iter().map(|kill| kill.outcome.cpu_seconds).sum();
    format!(
        "{}\n{killed} of {} expected attacks found, {seconds:.0} CPU-seconds\n",
        table(&rows),
        kills.len()
    )
}
