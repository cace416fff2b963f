//! Text from a ledger, a record or a prover, made safe to show.

use std::fmt::Display;

/// Whether a character can break a line, drive a terminal or reorder what a reader sees, or has no
/// place in XML.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{fffe}'..='\u{ffff}'
        )
}

/// The text with a space for each unprintable character.
pub fn one_line(text: impl Display) -> String {
    text.to_string().replace(is_unprintable, " ")
}

/// As [`one_line`], but line feeds and tabs stay.
pub fn printable(text: impl Display) -> String {
    let is_replaced = |character| is_unprintable(character) && !matches!(character, '\n' | '\t');
    text.to_string().replace(is_replaced, " ")
}
