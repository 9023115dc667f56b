//! A table as a numbered list, pasted from a book or a blog: "1. Frogs", "2-3: Rain".

use super::cells::SEPARATORS;
use crate::{Given, Inputs};

/// The rows, unless the text is no such list. Lines above the first number are its title, and any later line with no
/// number carries on the row above.
pub(super) fn read(text: &str) -> Option<Inputs> {
    let mut rows: Vec<(&str, String)> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with(|c: char| c.is_ascii_digit()) {
            rows.push(numbered(line)?);
        } else if let Some((_, text)) = rows.last_mut() {
            *text = format!("{text} {line}");
        }
    }
    let row = |(range, text): (&str, String)| {
        let fields = [("range", range.to_owned()), ("text", text)];
        ("row".to_owned(), Given::Group(fields.map(|(key, value)| (key.to_owned(), Given::Text(value))).into()))
    };
    (rows.len() > 1).then(|| rows.into_iter().map(row).collect())
}

/// A line's range and text, unless it is a spreadsheet's row or its range has spaces in it.
fn numbered(line: &str) -> Option<(&str, String)> {
    let (label, text) = line.split_once(' ')?;
    let (range, text) = (label.trim_end_matches(['.', ')', ':']), text.trim_start());
    let is_range = range.chars().all(|c| c.is_ascii_digit() || "-–+".contains(c));
    let goes_on = range == label && (text.starts_with(['-', '–']) || text.starts_with("to "));
    let is_cell = text.bytes().next().is_some_and(|first| SEPARATORS.contains(&first));
    (is_range && !goes_on && !is_cell).then(|| (range, text.to_owned()))
}
