//! Finds a lemma, a query, a theorem or a step of the specification in its source file.

use regex_lite::{Regex, escape};

use crate::{Check, Prover};

pub struct Excerpt<'a> {
    pub path: &'a str,
    pub first_line: usize,
    pub text: &'a str,
}

type Files<'a> = dyn Iterator<Item = (&'a String, &'a String)> + 'a;

/// The paragraphs that state a claim, with the comment above. Conditionals can make it several.
pub fn statement<'a>(files: &mut Files<'a>, check: &Check) -> Vec<Excerpt<'a>> {
    let word = check.name.rsplit('.').next().unwrap_or_default();
    let name = escape(word);
    let (marker, end) = match check.prover {
        Prover::Tamarin => (
            format!(r"(?m)^(lemma|diffLemma) {name}\b"),
            r"\n\n|\n#|\nend\b",
        ),
        Prover::ProVerif => (format!(r"\bclaim_{name}\b"), r"\n\n"),
        Prover::Lean => (format!(r"(?m)^theorem (\w+\.)*{name}\s"), r"\n\n"),
    };
    let mut excerpts = find(files, word, &marker, end);
    // Several ProVerif queries share one paragraph that only declares their variables.
    excerpts.retain(|excerpt| check.prover != Prover::ProVerif || excerpt.text.contains('('));
    excerpts
}

/// The function with this step's name, and those whose doc comments name the step.
pub fn step<'a>(files: &mut Files<'a>, step: &str) -> Vec<Excerpt<'a>> {
    find(
        files,
        step,
        &format!(r"(?m)^(/// .*\b|(pub )?fn ){}", escape(step)),
        r"\n\}\n",
    )
}

/// Only files with `word` in them are searched, since the patterns are slow.
fn find<'a>(files: &mut Files<'a>, word: &str, marker: &str, end: &str) -> Vec<Excerpt<'a>> {
    let [marker, end] =
        [marker, end].map(|pattern| Regex::new(pattern).expect("names are escaped"));
    let mut excerpts = Vec::new();
    for (path, text) in files.filter(|(_, text)| text.contains(word)) {
        let mut done = 0;
        while let Some(found) = marker.find_at(text, done) {
            let start = text[..found.start()]
                .rfind("\n\n")
                .map_or(0, |blank| blank + 2)
                .max(done);
            done = end.find_at(text, found.end()).map_or(text.len(), |end| {
                // A closing brace belongs to the function.
                if end.as_str().contains('}') {
                    end.end()
                } else {
                    end.start()
                }
            });
            let first_line = text[..start].matches('\n').count() + 1;
            excerpts.push(Excerpt {
                path,
                first_line,
                text: text[start..done].trim_end(),
            });
        }
    }
    excerpts
}

#[cfg(test)]
#[test]
fn each_step_in_the_ledger_is_a_function_of_the_specification() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let project = crate::Project::at(root.as_ref()).unwrap();
    let sources = project.read_folder("spec-hacspec/src", "rs").unwrap();
    let claims = project.ledger().unwrap().claims;
    let names: std::collections::BTreeSet<_> = claims.iter().flat_map(|it| &it.steps).collect();
    assert!(!names.is_empty());
    for name in names {
        let is_it = |excerpt: &Excerpt| excerpt.text.contains(&format!("fn {name}<"));
        assert!(step(&mut sources.iter(), name).iter().any(is_it), "{name}");
    }
}
