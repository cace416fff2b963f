//! A reference in the syntax of BibTeX, kramdown-rfc or xml2rfc.

use maud::html;

use super::Citation;
use crate::files::regex;
use crate::report::TITLE;

const AUTHOR: &str = "The kemtls authors";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    BibTex,
    KramdownRfc,
    Xml2Rfc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// The claim's id, the commit and each prover's verdict.
    Short,
    /// Also the statement, the attacker, the provers' versions and the models' digests.
    Long,
}

pub(super) fn title(id: &str) -> String {
    format!("{TITLE}, claim {id}")
}

pub(super) fn anchor(id: &str) -> String {
    format!("KEMTLS-{}", id.replace('/', "."))
}

impl Citation {
    pub fn render(&self, format: Format, length: Length) -> String {
        let (pin, note) = (self.pin(length), self.note(length));
        // A draft leaves 58 columns for a reference, and a word of 64 would stick out.
        let halved = || regex!(r"(\b[0-9a-f]{32})([0-9a-f]{32}\b)").replace_all(&pin, "$1 $2");
        match format {
            Format::BibTex => self.bibtex(&pin, &note),
            Format::KramdownRfc => self.kramdown(&halved(), &note),
            Format::Xml2Rfc => self.xml(&halved(), &note),
        }
    }

    fn year(&self) -> Option<&str> {
        self.date.as_ref()?.split('-').next()
    }

    fn bibtex(&self, pin: &str, note: &str) -> String {
        let fields = [
            ("author", Some(format!("{{{AUTHOR}}}"))),
            ("title", Some(format!("{{{}}}", latex(&title(&self.id))))),
            ("year", self.year().map(latex)),
            ("howpublished", Some(latex(pin))),
            ("url", self.url.clone()),
            ("note", Some(latex(note))),
        ];
        let lines = fields
            .into_iter()
            .filter_map(|(name, value)| Some(format!("  {name} = {{{}}},\n", value?)));
        format!(
            "@misc{{{},\n{}}}\n",
            anchor(&self.id),
            lines.collect::<String>()
        )
    }

    /// An entry for `informative:` in a draft's front matter.
    fn kramdown(&self, pin: &str, note: &str) -> String {
        let mut text = format!(
            "  {}:\n    title: {}\n    author:\n      - org: {AUTHOR}\n",
            anchor(&self.id),
            yaml(&title(&self.id))
        );
        text += &format!("    date: {}\n", self.date.as_deref().unwrap_or("false"));
        if let Some(url) = &self.url {
            text += &format!("    target: {}\n", yaml(url));
        }
        // kramdown-rfc reads these two fields as Markdown.
        text + &format!(
            "    refcontent: {}\n    ann: {}\n",
            yaml(&markdown(pin)),
            yaml(&markdown(note))
        )
    }

    fn xml(&self, pin: &str, note: &str) -> String {
        let reference = html! {
            reference anchor=(anchor(&self.id)) target=[&self.url] {
                "\n  " front {
                    "\n    " title { (title(&self.id)) }
                    "\n    " author { organization { (AUTHOR) } }
                    "\n    " date year=[self.year()] {}
                    "\n  "
                }
                "\n  " refcontent { (pin) }
                "\n  " annotation { (note) }
                "\n"
            }
        };
        reference.into_string() + "\n"
    }
}

fn latex(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' => format!("\\{character}"),
        // BibTeX counts even escaped braces.
        '{' => r"\textbraceleft{}".into(),
        '}' => r"\textbraceright{}".into(),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '"' | '<' | '>' | '|' => format!("\\texttt{{{character}}}"),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

fn markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '{' | '}' | '[' | ']' | '<' | '>' | '$' | '|' => {
            format!("\\{character}")
        }
        _ => String::from(character),
    };
    text.chars().map(escape).collect()
}

fn yaml(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
