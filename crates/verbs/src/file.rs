//! A command's fields from a TOML file.

use crate::{Given, Inputs, Misuse};

/// Reads the text of the file called `name`. Its keys are the command's flags.
pub fn read_file(name: &str, text: &str) -> Result<Inputs, Misuse> {
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        Misuse::new(
            format!("{name}, line {line}: {}", error.message()),
            "write each line as key = value, with text in quotes",
        )
    })?;
    Ok(inputs(table))
}

fn inputs(table: toml::Table) -> Inputs {
    let given = |value| match value {
        toml::Value::String(text) => Given::Text(text),
        toml::Value::Table(fields) => Given::Group(inputs(fields)),
        other => Given::Text(other.to_string()),
    };
    let entries = |(key, value): (String, toml::Value)| match value {
        toml::Value::Array(values) => values.into_iter().map(|value| (key.clone(), given(value))).collect(),
        toml::Value::Table(section) => inputs(section),
        value => vec![(key, given(value))],
    };
    table.into_iter().flat_map(entries).collect()
}
