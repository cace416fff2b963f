use super::exceptions;
use crate::files::regex;
use crate::syntax::{split, squeezed, unwrapped, without_comments, words};
use crate::{Model, Prover};

/// Predicates that a model may define to shorten the search for a witness. They only remove traces.
const SMALL_RUN: &str = "OneSessionPerRole()";
const QUIET_RUN: &str = "NothingRevealed()";

/// Captures a lemma's name and formula.
fn lemma() -> &'static regex_lite::Regex {
    regex!(r#"\blemma\s+(\w+)[^"]*"([^"]*)""#)
}

/// Each lemma's name and formula, in every file and every branch of a conditional.
pub fn lemmas(model: &Model) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for text in model.files.values() {
        let code = without_comments(Prover::Tamarin, text);
        let named = lemma().captures_iter(&code);
        found.extend(named.map(|parts| (parts[1].to_owned(), squeezed(&parts[2]))));
    }
    found
}

/// A copy of the model with witnesses just before the wanted lemmas, and so under the same conditionals.
pub fn with_witnesses(model: &Model, is_wanted: impl Fn(&str) -> bool) -> Model {
    let defines = |predicate: &str| {
        let definition = format!("{predicate} <=>");
        let mut texts = model.files.values();
        texts.any(|text| squeezed(text).contains(&definition))
    };
    let (small, quiet) = (defines(SMALL_RUN), defines(QUIET_RUN));
    let mut copy = model.clone();
    for text in copy.files.values_mut() {
        let code = without_comments(Prover::Tamarin, text);
        let found: Vec<_> = lemma().captures_iter(&code).collect();
        for parts in found.iter().rev().filter(|parts| is_wanted(&parts[1])) {
            let start = parts.get(0).map_or(0, |whole| whole.start());
            let witnesses = witnesses(&squeezed(&parts[2])).unwrap_or_default();
            for (number, witness) in witnesses.iter().enumerate() {
                let mut formula = witness.text.clone();
                if small {
                    formula += &format!(" & {SMALL_RUN}");
                }
                if quiet && !witness.needs_a_reveal {
                    formula += &format!(" & {QUIET_RUN}");
                }
                let name = format!("{}{}__{number}", super::PREMISE, &parts[1]);
                text.insert_str(
                    start,
                    &format!("lemma {name}: exists-trace \"{formula}\"\n"),
                );
            }
        }
    }
    copy
}

struct Witness {
    text: String,
    needs_a_reveal: bool,
}

/// One for each implication of `All ... ==> ...`, a conjunction of those, or `not Ex ...`.
fn witnesses(formula: &str) -> Option<Vec<Witness>> {
    let formula = unwrapped(formula);
    let (variables, premise, conclusion) = if let Some(body) = quantified(formula, "All") {
        let [premise, conclusion] = split(body.1, "==>").try_into().ok()?;
        (body.0, premise, conclusion)
    } else if let Some(negated) = formula.strip_prefix("not") {
        let (variables, premise) = quantified(unwrapped(negated), "Ex")?;
        (variables, premise, "F")
    } else {
        let parts = Some(split(formula, "&")).filter(|parts| parts.len() > 1)?;
        let each: Option<Vec<_>> = parts.into_iter().map(witnesses).collect();
        return Some(each?.into_iter().flatten().collect());
    };

    let is_knowledge = |atom: &&str| regex!(r"^(Known|KU?)\s*\(").is_match(atom);
    let (known, steps): (Vec<_>, Vec<_>) = split(unwrapped(premise), "&")
        .into_iter()
        .partition(is_knowledge);
    let names_a_step = |text: &str| {
        let mut actions = regex!(r"(\w+)\s*\([^@&|]*\)\s*@").captures_iter(text);
        actions.any(|action| !action[1].starts_with("Reveal"))
    };
    let mut alternatives = split(unwrapped(conclusion), "|");
    alternatives.retain(|alternative| *alternative != "F");
    let excused = exceptions(&alternatives, !known.is_empty(), names_a_step);

    let mut body = steps.join(" & ");
    let needs_a_reveal = words(&body).any(|word| word.starts_with("Reveal"));
    // The time point `#k` and the message `k` are two variables.
    let marked = regex!(r"@\s*#?").replace_all(&body, "#").into_owned();
    let is_used = |variable: &&str| {
        let mut names = regex!(r"#?\w+").find_iter(&marked);
        names.any(|name| name.as_str() == variable.trim_start_matches(['~', '$']))
    };
    let variables: Vec<_> = variables.split_whitespace().filter(is_used).collect();
    for exception in excused {
        body += &format!(" & not ({exception})");
    }
    Some(vec![Witness {
        text: format!("Ex {}. {body}", variables.join(" ")),
        needs_a_reveal,
    }])
}

/// The variables and the body.
fn quantified<'a>(formula: &'a str, quantifier: &str) -> Option<(&'a str, &'a str)> {
    let rest = formula.strip_prefix(quantifier)?.strip_prefix(' ')?;
    rest.split_once('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(formula: &str) -> Option<Vec<String>> {
        Some(witnesses(formula)?.into_iter().map(|it| it.text).collect())
    }

    #[test]
    fn a_witness_is_the_premise_without_knowledge_and_without_the_exceptions() {
        for (formula, witness) in [
            (
                "All s k #a #k. Accept(s, k) @ #a & K(k) @ #k ==> Revealed(s) | Weak(s)",
                "Ex s k #a. Accept(s, k) @ #a & not (Revealed(s)) & not (Weak(s))",
            ),
            (
                "All c #f. Finish(c) @ #f ==> (Ex #r. Reveal(c) @ #r) | (Ex #t. Sent(c) @ #t)",
                "Ex c #f. Finish(c) @ #f & not ((Ex #r. Reveal(c) @ #r))",
            ),
            (
                "All a b #i. Same(a, b) @ #i ==> a = b | b = 'x'",
                "Ex a b #i. Same(a, b) @ #i",
            ),
            (
                "not (Ex k #a #k. Accept(k) @ #a & K(k) @ #k)",
                "Ex k #a. Accept(k) @ #a",
            ),
        ] {
            assert_eq!(texts(formula).unwrap(), [witness]);
        }
        let both = "(All #i. A() @ #i ==> F) & (All #j. B() @ #j ==> F)";
        assert_eq!(texts(both).unwrap(), ["Ex #i. A() @ #i", "Ex #j. B() @ #j"]);
        assert_eq!(texts("T"), None);
    }
}
