//! As much of the provers' syntax as it takes to find declarations and take formulas apart.

use crate::Prover;

/// The text with a space for each byte of a comment, so that positions stay the same.
pub fn without_comments(prover: Prover, text: &str) -> String {
    let (open, close) = match prover {
        Prover::Tamarin => ("/*", "*/"),
        _ => ("(*", "*)"),
    };
    let (mut kept, mut rest, mut depth) = (String::new(), text, 0);
    while let Some(character) = rest.chars().next() {
        let is_tamarin_code = prover == Prover::Tamarin && depth == 0;
        let (length, is_code) = if rest.starts_with(open) {
            depth += 1;
            (open.len(), false)
        } else if depth > 0 && rest.starts_with(close) {
            depth -= 1;
            (close.len(), false)
        } else if is_tamarin_code && rest.starts_with("//") {
            (rest.find('\n').unwrap_or(rest.len()), false)
        } else if is_tamarin_code && character == '\'' {
            let name = rest[1..].find(['\'', '\n']);
            (name.map_or(1, |end| end + 2), true)
        } else {
            (character.len_utf8(), depth == 0)
        };
        let (piece, after) = rest.split_at(length);
        if is_code {
            kept += piece;
        } else {
            kept += &" ".repeat(length);
        }
        rest = after;
    }
    kept
}

/// Splits at each `separator` outside brackets and quoted names.
pub fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth, mut quoted) = (Vec::new(), 0, 0, false);
    for (index, character) in text.char_indices() {
        match character {
            '\'' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && index >= start && text[index..].starts_with(separator) => {
                parts.push(text[start..index].trim());
                start = index + separator.len();
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// The text without brackets around all of it.
pub fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let is_balanced = |inner: &&str| {
        let mut depth = 0;
        inner.chars().all(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth >= 0
        })
    };
    inner.filter(is_balanced).map_or(text, unwrapped)
}

/// The text with one space for each run of white space.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Identifiers and keywords.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_nest_and_names_in_quotes_are_code() {
        let visible = |prover, text| squeezed(&without_comments(prover, text));
        assert_eq!(visible(Prover::ProVerif, "a (* é (* b *) c *) d"), "a d");
        assert_eq!(
            visible(Prover::Tamarin, "f('//', '/*') /* it's */ g // h\ni"),
            "f('//', '/*') g i"
        );
    }

    #[test]
    fn only_the_outermost_level_is_split() {
        assert_eq!(
            split("a & (b & c) & f('&(')", "&"),
            ["a", "(b & c)", "f('&(')"]
        );
        assert_eq!(unwrapped(" ((a) & (b)) "), "(a) & (b)");
    }
}
