//! Settings or a character from a spreadsheet: a key and its value on each row.

use super::cells::{Cells, Grid};
use crate::{Given, Inputs, Misuse, plain};

const KEY_HEADINGS: [&str; 7] = ["key", "setting", "field", "option", "name", "property", "stat"];
const VALUE_HEADINGS: [&str; 2] = ["value", "values"];

/// A row with no value is a title or was left blank. A row with no key carries on the list above it.
pub(super) fn read(grid: &Grid) -> Result<Inputs, Misuse> {
    let header = grid.rows.iter().enumerate().find_map(|(place, row)| Some((place + 1, headings(row)?)));
    let first_pair = || grid.rows.iter().find_map(|row| Some((0, (row.filled.first()?.0, row.filled.get(1)?.0))));
    let Some((start, (keys, values))) = header.or_else(first_pair) else { return Ok(Inputs::new()) };
    // Columns that the header names, such as "Notes", are the GM's own.
    let headed = |column| start > 0 && grid.rows[start - 1].at(column).is_some();

    let mut inputs = Inputs::new();
    for row in grid.rows[start..].iter().filter(|row| headings(row).is_none() && !row.first().starts_with('#')) {
        let stray = row.filled.iter().find(|&&(column, _)| column != keys && column != values && !headed(column));
        if let Some((_, stray)) = stray.filter(|_| row.filled.len() > 1 || !inputs.is_empty()) {
            let hint = "put one key and one value on each row, and quote a value that holds the separator";
            return Err(row.fault(format!("\"{stray}\" is neither a key nor a value"), hint));
        }
        let key = row.at(keys).map(|key| key.trim_end_matches(':').to_owned());
        let key = key.or_else(|| inputs.last().map(|(above, _)| above.clone()));
        inputs.extend(key.zip(row.at(values).map(|value| Given::Text(value.to_owned()))));
    }
    Ok(inputs)
}

pub(super) fn has_header(grid: &Grid) -> bool {
    grid.rows.iter().any(|row| headings(row).is_some())
}

/// The columns of the keys and of the values, if this row is a header.
fn headings(row: &Cells) -> Option<(usize, usize)> {
    let column = |words: &[&str]| row.filled.iter().find(|(_, cell)| words.contains(&plain(cell).as_str()));
    Some((column(&KEY_HEADINGS)?.0, column(&VALUE_HEADINGS)?.0))
}
