//! Ties the specification to the hand-written models.
//!
//! The specification's own state machines run on symbolic terms. Each run becomes a Tamarin lemma
//! and a ProVerif query: the model has a run that sends exactly these messages and accepts exactly
//! these keys, and none that takes what the specification refuses. The two printers only translate
//! notation. Every label, transcript range, message order and decision comes from the run, and a
//! printer refuses a term that its model has no notation for.

mod case;
mod cases;
mod notation;
mod proverif;
mod run;
mod tamarin;
mod term;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use case::Case;
use run::Side;

/// The generated files, by path below `models/`.
pub fn generate() -> Result<BTreeMap<String, String>, String> {
    let mut files = BTreeMap::new();
    let mut add = |name: &str, theory: notation::Text, queries: notation::Text| {
        let theory = theory.map_err(|cause| format!("{name}, Tamarin: {cause}"))?;
        let queries = queries.map_err(|cause| format!("{name}, ProVerif: {cause}"))?;
        files.insert(format!("tamarin/tie/{name}.spthy"), theory);
        files.insert(format!("proverif/tie/{name}.pv"), queries);
        Ok::<(), String>(())
    };
    for (case, sides) in runs(cases::honest_runs())? {
        let theory = tamarin::honest_run(&case, &sides);
        add(case.name, theory, proverif::honest_run(&case, &sides))?;
    }
    let runs = runs(cases::branches())?;
    add(
        "branches",
        tamarin::branches(&runs),
        proverif::branches(&runs),
    )?;
    Ok(files)
}

fn runs(cases: Vec<Case>) -> Result<Vec<(Case, [Side; 2])>, String> {
    let run = |case: Case| match run::run(&case) {
        Ok(sides) => Ok((case, sides)),
        Err(cause) => Err(format!("{}: {cause}", case.title())),
    };
    cases.into_iter().map(run).collect()
}

/// One line for each file below `models` that is not what the specification gives now.
pub fn outdated(models: &Path) -> Result<Vec<String>, String> {
    let is_current = |name: &str, text: &str| {
        let stored = fs::read_to_string(models.join(name));
        stored.is_ok_and(|stored| {
            stored
                .trim_start_matches('\u{feff}')
                .lines()
                .eq(text.lines())
        })
    };
    let outdated = generate()?
        .into_iter()
        .filter(|(name, text)| !is_current(name, text));
    Ok(outdated
        .map(|(name, _)| {
            format!("{name} is not what the specification generates; run `kemtls tie --write`")
        })
        .collect())
}

#[cfg(test)]
mod tests;
