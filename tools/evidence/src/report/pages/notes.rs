//! A page of proofs-notes/, with its claim ids turned into links.

use maud::{PreEscaped, html};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd};

use crate::report::layout::Page;

pub fn title(markdown: &str) -> &str {
    let heading = markdown
        .lines()
        .find_map(|line| line.strip_prefix("title: ").or(line.strip_prefix("# ")));
    heading.unwrap_or("Notes").trim_matches('"')
}

/// The anchor that GitHub gives a heading, so that links between notes work in both places.
pub fn slug(heading: &str) -> String {
    let kept = heading
        .chars()
        .filter(|&character| character.is_alphanumeric() || "-_ ".contains(character));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

pub fn render(page: &Page, markdown: &str) -> String {
    let events: Vec<_> =
        Parser::new_ext(without_front_matter(markdown), Options::ENABLE_TABLES).collect();
    let mut rendered = Vec::new();
    let mut link_kept = None;
    for (index, event) in events.iter().cloned().enumerate() {
        rendered.push(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Code(id) if link_kept.is_none() && page.evidence.ledger.claim(&id).is_some() => {
                Event::InlineHtml(page.claim_link(&id).into_string().into())
            }
            Event::Start(Tag::Heading {
                level,
                classes,
                attrs,
                ..
            }) => Event::Start(Tag::Heading {
                level,
                id: Some(slug(&heading_text(&events[index..])).into()),
                classes,
                attrs,
            }),
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }) => {
                let target = destination(page, &dest_url);
                link_kept = Some(target.is_some());
                let Some(target) = target else { continue };
                Event::Start(Tag::Link {
                    link_type,
                    dest_url: CowStr::from(target),
                    title,
                    id,
                })
            }
            Event::End(TagEnd::Link) if link_kept.take() != Some(true) => continue,
            // An image would be loaded from elsewhere; its description stays.
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => continue,
            other => other,
        });
    }
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, rendered.into_iter());
    page.frame(title(markdown), &html! { article { (PreEscaped(body)) } })
}

/// A kramdown-rfc draft keeps its text between these two markers.
fn without_front_matter(markdown: &str) -> &str {
    let middle = markdown
        .split_once("\n--- middle\n")
        .map_or(markdown, |(_, middle)| middle);
    middle.split("\n--- back\n").next().unwrap_or(middle)
}

fn heading_text(events: &[Event]) -> String {
    let inside = events
        .iter()
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    inside
        .filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.as_ref()),
            _ => None,
        })
        .collect()
}

/// Where a link leads on the site. One to any other file of the checkout becomes plain text.
fn destination(page: &Page, url: &str) -> Option<String> {
    if url.starts_with("https://") || url.starts_with('#') {
        return Some(url.to_owned());
    }
    let (file, anchor) = url.split_at(url.find('#').unwrap_or(url.len()));
    if let Some(note) = file
        .strip_suffix(".md")
        .filter(|note| page.evidence.notes.contains_key(*note))
    {
        return Some(format!("{note}.html{anchor}"));
    }
    file.strip_prefix("../")
        .filter(|path| page.evidence.sources.contains_key(*path))
        .map(|path| page.source_url(path))
}
