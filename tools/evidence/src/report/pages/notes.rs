//! A page of proofs-notes/, with its claim ids turned into links.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd};

use crate::report::layout::Page;
use crate::report::sections::{slug, without_front_matter};

pub fn title(markdown: &str) -> &str {
    let heading = markdown
        .lines()
        .find_map(|line| line.strip_prefix("title: ").or(line.strip_prefix("# ")));
    heading.unwrap_or("Notes").trim_matches('"')
}

pub fn render(page: &Page, markdown: &str) -> String {
    page.frame(
        title(markdown),
        &html! { article { (fragment(page, markdown)) } },
    )
}

pub fn fragment(page: &Page, markdown: &str) -> Markup {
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
    PreEscaped(body)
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
    // The primer is in docs/, and the other notes in proofs-notes/.
    let name = file
        .trim_start_matches("../proofs-notes/")
        .trim_start_matches("../docs/");
    if let Some(note) = name
        .strip_suffix(".md")
        .filter(|note| page.evidence.notes.contains_key(*note))
    {
        return Some(page.link(&format!("notes/{note}.html{anchor}")));
    }
    file.strip_prefix("../")
        .filter(|path| page.evidence.sources.contains_key(*path))
        .map(|path| page.source_url(path))
}
