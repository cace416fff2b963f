//! The notes, cut at their headings. A finding is a numbered section of `findings.md`.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::Claim;

pub const FINDINGS: &str = "findings";

#[derive(Default)]
pub struct Section {
    /// The note's file name, without `.md`.
    pub note: String,
    pub heading: String,
    /// Without markup.
    pub text: String,
    /// The Markdown of its block quotes, which in a finding are the proposed wording.
    pub quotes: Vec<String>,
    /// The Markdown of a finding's lists, which say what its proposals fix and break.
    pub results: Vec<String>,
    codes: Vec<String>,
}

impl Section {
    pub fn all_of(note: &str, markdown: &str) -> Vec<Self> {
        let markdown = without_front_matter(markdown);
        let (mut sections, mut in_heading) = (Vec::<Self>::new(), false);
        // The claims that a proposal changes are not the finding's evidence.
        let mut in_results = false;
        for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            if let Event::Start(Tag::Heading { .. }) = event {
                in_heading = true;
                sections.push(Self {
                    note: note.to_owned(),
                    ..Self::default()
                });
            }
            let Some(section) = sections.last_mut() else {
                continue;
            };
            match event {
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Text(text) | Event::Code(text) if in_heading => section.heading += &text,
                Event::Text(text) => section.text += &text,
                Event::Start(Tag::List(_)) if note == FINDINGS => {
                    in_results = true;
                    section.results.push(markdown[range].to_owned());
                }
                Event::End(TagEnd::List(_)) => in_results = false,
                Event::Code(code) if in_results => section.text += &code,
                Event::Code(code) => {
                    section.text += &code;
                    section.codes.push(code.into_string());
                }
                Event::SoftBreak
                | Event::End(TagEnd::Paragraph | TagEnd::TableCell | TagEnd::Item) => {
                    section.text.push(' ')
                }
                Event::Start(Tag::BlockQuote(_)) => section.quotes.push(markdown[range].to_owned()),
                _ => {}
            }
        }
        sections
    }

    /// Its path on the site.
    pub fn target(&self) -> String {
        format!("notes/{}.html#{}", self.note, slug(&self.heading))
    }

    pub fn is_finding(&self) -> bool {
        self.note == FINDINGS && self.heading.starts_with(|it: char| it.is_ascii_digit())
    }

    /// A note leaves out the variant where it means every one.
    pub fn cites(&self, claim: &Claim) -> bool {
        self.codes
            .iter()
            .any(|code| *code == claim.id || code == claim.property())
    }
}

/// The anchor that GitHub gives a heading, so that links between notes work in both places.
pub fn slug(heading: &str) -> String {
    let kept = heading
        .chars()
        .filter(|&character| character.is_alphanumeric() || "-_ ".contains(character));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// A kramdown-rfc draft keeps its text between these two markers.
pub fn without_front_matter(markdown: &str) -> &str {
    let middle = markdown
        .split_once("\n--- middle\n")
        .map_or(markdown, |(_, middle)| middle);
    middle.split("\n--- back\n").next().unwrap_or(middle)
}
