//! Ties the specification to the hand-written models.
//!
//! The specification's own state machines run on symbolic terms. Each run becomes a Tamarin lemma
//! and a ProVerif query: the model has a run that sends exactly these messages and accepts exactly
//! these keys. The two printers only translate notation. Every label, transcript range and message
//! order comes from the run, and a printer refuses a term that its model has no notation for.

mod notation;
mod proverif;
mod run;
mod scenario;
mod tamarin;
mod term;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use scenario::Scenario;

/// The generated files, by path below `models/`.
pub fn generate() -> Result<BTreeMap<String, String>, String> {
    let mut files = BTreeMap::new();
    for scenario in Scenario::all() {
        let name = scenario.name;
        let sides = run::run(&scenario).map_err(|cause| format!("{name}: {cause}"))?;
        let theory = tamarin::theory(&scenario, &sides)
            .map_err(|cause| format!("{name}, Tamarin: {cause}"))?;
        let queries = proverif::file(&scenario, &sides)
            .map_err(|cause| format!("{name}, ProVerif: {cause}"))?;
        files.extend([
            (format!("tamarin/tie/{name}.spthy"), theory),
            (format!("proverif/tie/{name}.pv"), queries),
        ]);
    }
    Ok(files)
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
