//! The part of a Tamarin model that its flags select. Every theory includes every rule's file, most of
//! them under a condition, so an edit to a file need not be an edit to the theory.

use std::collections::BTreeSet;
use std::path::Path;

use crate::files::regex;
use crate::model::normalise;
use crate::syntax::{squeezed, without_comments};
use crate::{Model, Prover};

const MAX_DEPTH: usize = 16;

/// Whether the prover reads one and the same theory in both models. In doubt it does not.
pub fn read_alike(one: &Model, other: &Model) -> bool {
    let alike = || selected(one).is_some_and(|text| Some(text) == selected(other));
    one.files == other.files || one.prover == Prover::Tamarin && alike()
}

/// There is none for a condition with brackets, or one inside a branch that is not taken.
fn selected(model: &Model) -> Option<String> {
    let mut reader = Reader {
        model,
        flags: BTreeSet::new(),
        text: String::new(),
    };
    reader.read(&model.entry, 0)?;
    let lines = reader.text.lines().map(str::trim);
    Some(Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n"))
}

struct Reader<'a> {
    model: &'a Model,
    flags: BTreeSet<String>,
    text: String,
}

impl Reader<'_> {
    fn read(&mut self, name: &str, depth: usize) -> Option<()> {
        let text = self.model.files.get(name).filter(|_| depth < MAX_DEPTH)?;
        let code = without_comments(Prover::Tamarin, text);
        let directive = regex!(r"#(define|include|ifdef|else|endif)(.*)");
        let mut at = 0;
        while let Some(found) = directive.captures_at(&code, at) {
            let whole = found.get(0)?;
            self.text += &code[at..whole.start()];
            at = whole.end();
            match (&found[1], squeezed(&found[2]).as_str()) {
                _ if code[at..].trim_start().starts_with(['|', '&']) => return None,
                ("define", flag) => drop(self.flags.insert(as_flag(flag)?.to_owned())),
                ("include", quoted) => {
                    let file = quoted.strip_prefix('"')?.strip_suffix('"')?;
                    self.read(
                        &normalise(&Path::new(name).with_file_name(file))?,
                        depth + 1,
                    )?;
                }
                ("ifdef", condition) if self.holds(condition)? => {}
                ("ifdef", _) => at = skip(text, at, &["#else", "#endif"])?,
                ("else", "") => at = skip(text, at, &["#endif"])?,
                ("endif", "") => {}
                _ => return None,
            }
        }
        self.text += &code[at..];
        self.text.push('\n');
        Some(())
    }

    fn holds(&self, condition: &str) -> Option<bool> {
        let mut any = false;
        for alternative in condition.split('|') {
            let mut all = true;
            for literal in alternative.split('&').map(str::trim) {
                let negated = literal.strip_prefix("not ");
                let is_set = self.flags.contains(as_flag(negated.unwrap_or(literal))?);
                all &= is_set != negated.is_some();
            }
            any |= all;
        }
        Some(any)
    }
}

fn as_flag(text: &str) -> Option<&str> {
    regex!(r"^[A-Z]\w*$").is_match(text).then_some(text)
}

/// Tamarin skips a branch as plain text: it sees no comment there, and no nesting.
fn skip(text: &str, from: usize, ends: &[&str]) -> Option<usize> {
    let next = regex!(r"#\s*(ifdef|else|endif|/[*/])").find_at(text, from)?;
    let starts_line = text[..next.start()].ends_with('\n');
    (starts_line && ends.contains(&next.as_str())).then_some(next.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(entry: &str, rules: &str) -> Model {
        let files = [("a/main.spthy", entry), ("rules.spthy", rules)];
        Model {
            prover: Prover::Tamarin,
            entry: files[0].0.into(),
            files: files.map(|(name, text)| (name.into(), text.into())).into(),
        }
    }

    #[test]
    fn an_edit_counts_where_the_flags_select_it() {
        let entry = "#define A\n// #define B\n#include \"../rules.spthy\"\n";
        for (rules, counts) in [
            ("old", true),
            ("/* old */", false),
            ("#ifdef B\nold\n#endif\n", false),
            ("#ifdef B | A\nold\n#endif\n", true),
            ("#ifdef A & not B\nold\n#endif\n", true),
            ("#ifdef A\n#else\nold\n#endif\n", false),
            ("#ifdef not A\n#else\nold\n#endif\n", true),
            ("#ifdef A\n#define B\n#endif\n#ifdef B\nold\n#endif\n", true),
            (
                "#ifdef B\n#define C\n#endif\n#ifdef C\nold\n#endif\n",
                false,
            ),
            // What is not plain is left to Tamarin.
            ("#ifdef B\n | A\nold\n#endif\n", true),
            ("#ifdef (B)\nold\n#endif\n", true),
            ("#ifdef B\n#ifdef C\n#endif\nold\n#endif\n", true),
            ("#ifdef B\n// #else\nold\n#endif\n", true),
            ("#ifdef B\nold\n", true),
            ("#include \"rules.spthy\"\n/* old */", true),
        ] {
            let edited = rules.replace("old", "new");
            let alike = read_alike(&model(entry, rules), &model(entry, &edited));
            assert_eq!(alike, !counts, "{rules}");
        }
    }
}
