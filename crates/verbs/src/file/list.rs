//! A table as a numbered list, pasted from a book or a blog: "1. Frogs", "2-3: Rain".

use super::cells::SEPARATORS;
use crate::{Given, Inputs, Misuse};

const MARKS: [char; 3] = ['.', ')', ':'];

/// The rows, unless the text is no such list. Lines above the first number are its title, and any later line with no
/// number carries on the row above. Once the first number has a mark after it, a bare one is part of a row's text.
pub(super) fn read(text: &str) -> Option<Result<Inputs, Misuse>> {
    let (mut rows, mut marked, mut unclear): (Vec<(&str, String)>, _, _) = (Vec::new(), false, None);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let first_word = line.split(' ').next().unwrap_or_default();
        let has_mark = first_word.strip_suffix(MARKS).is_some_and(is_range);
        if line.starts_with(|c: char| c.is_ascii_digit()) && (has_mark || !marked) {
            marked |= rows.is_empty() && has_mark;
            rows.push(numbered(line)?);
        } else if let Some((range, text)) = rows.last_mut() {
            unclear = unclear.or(follows(first_word, range).then_some(line));
            *text = format!("{text} {line}");
        }
    }
    if let Some(line) = unclear {
        let hint = "put a full stop after its number, or join it to the line above";
        return Some(Err(Misuse::new(format!("\"{line}\" may be a new row or the rest of the one above"), hint)));
    }
    let row = |(range, text): (&str, String)| {
        let fields = [("range", range.to_owned()), ("text", text)];
        ("row".to_owned(), Given::Group(fields.map(|(key, value)| (key.to_owned(), Given::Text(value))).into()))
    };
    (rows.len() > 1).then(|| Ok(rows.into_iter().map(row).collect()))
}

fn is_range(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit() || "-–+".contains(c))
}

/// Whether a word is a range that starts just after another.
fn follows(word: &str, range: &str) -> bool {
    let number = |text: Option<&str>| text?.parse::<u64>().ok();
    let (start, end) = (number(word.split(['-', '–', '+']).next()), number(range.rsplit(['-', '–']).next()));
    is_range(word) && start.zip(end).is_some_and(|(start, end)| start.checked_sub(1) == Some(end))
}

/// A line's range and text, unless it is a spreadsheet's row or its range has spaces in it.
fn numbered(line: &str) -> Option<(&str, String)> {
    let (label, text) = line.split_once(' ')?;
    let (range, text) = (label.trim_end_matches(MARKS), text.trim_start());
    let goes_on = range == label && (text.starts_with(['-', '–']) || text.starts_with("to "));
    let is_cell = text.bytes().next().is_some_and(|first| SEPARATORS.contains(&first));
    (is_range(range) && !goes_on && !is_cell).then(|| (range, text.to_owned()))
}
