//! A source file, with an anchor on each line.

use maud::html;

use crate::report::layout::Page;

pub fn render(page: &Page, path: &str, text: &str) -> String {
    let body = html! {
        h1 { code { (path) } }
        pre.numbered { @for (index, line) in text.lines().enumerate() { span id={ "L" (index + 1) } { (line) } "\n" } }
    };
    page.frame(path, &body)
}
