//! The words of hints and help, put for a browser. They are written for the command line, and a page has a field where
//! that has a flag, and a form or a page where it has a command.

use maud::{Markup, html};

/// "max-hp" as "Max hp".
pub(super) fn label(name: &str) -> String {
    capital(&name.replace('-', " "))
}

pub(super) fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A clause as a sentence.
pub(super) fn sentence(clause: &str) -> Markup {
    linked(clause, None)
}

/// A sentence whose commands, which stand between backticks, lead to their pages under `base`.
pub(super) fn linked(clause: &str, base: Option<&str>) -> Markup {
    html! {
        @for (place, piece) in capital(clause).split('`').enumerate() {
            @if place % 2 == 1 { (command(piece, base)) } @else { (fields(piece)) }
        }
        @if !clause.ends_with(['.', '?', '!']) { "." }
    }
}

fn command(typed: &str, base: Option<&str>) -> Markup {
    let words: Vec<_> = typed.split(' ').filter(|word| *word != "--help").collect();
    let link = |path: &str, text: &str| match base {
        Some(base) => html! { a href={ (base) (path) } { (text) } },
        None => html! { b { (text) } },
    };
    match words[..] {
        ["sheet"] => html! { b { "Sheet" } },
        ["log"] => link("", "Ledger"),
        ["member", "list"] | ["table" | "settings", "show"] => link("/table", "Table"),
        ["replay", index] => link(&format!("/entries/{index}"), &format!("Entry {index}")),
        ["rule", id] => html! { a href={ "/rules/" (id) } { (id) } },
        _ => match [2, 1].into_iter().find_map(|length| {
            let (name, rest) = words.split_at_checked(length)?;
            Some((domesday_verbs::verb(&name.join(" "))?, rest.join(" ")))
        }) {
            Some((verb, rest)) => html! {
                (link(&format!("/commands/{}", verb.name.replace(' ', "-")), &label(&verb.name)))
                @if !rest.is_empty() { " (" (fields(&rest)) ")" }
            },
            // What only a terminal can do, such as the host's `restore`.
            None => html! { code { (typed) } },
        },
    }
}

/// Text with each `--flag` as the label of its field.
fn fields(text: &str) -> Markup {
    html! {
        @for word in text.split_inclusive([' ', '(', ')', ',', ';', ':', '.']) {
            @let name = word.trim_end_matches([' ', '(', ')', ',', ';', ':', '.']);
            @match name.strip_prefix("--").filter(|flag| flag.starts_with(|c: char| c.is_ascii_lowercase())) {
                None => (word),
                Some("help") => { "form" (&word[name.len()..]) },
                Some(flag) => { b.flag { (label(flag)) } (&word[name.len()..]) },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_fields_and_commands_become_links() {
        for (hint, shown) in [
            ("raise --max-hp", r#"Raise <b class="flag">Max hp</b>."#),
            ("(default: --hp, or 10).", r#"(default: <b class="flag">Hp</b>, or 10)."#),
            ("end it with `condition end`", r#"End it with <a href="/c/1/commands/condition-end">Condition end</a>."#),
            ("`stow --fast`", r#"<a href="/c/1/commands/stow">Stow</a> (<b class="flag">Fast</b>)."#),
            ("`restate --help` lists them", r#"<a href="/c/1/commands/restate">Restate</a> lists them."#),
            ("see the command's --help", "See the command's form."),
            ("`replay 7` shows it", r#"<a href="/c/1/entries/7">Entry 7</a> shows it."#),
            ("`domesday serve --rate`", "<code>domesday serve --rate</code>."),
            ("no spell is called \"--<i>\" -- yet", "No spell is called &quot;--&lt;i&gt;&quot; -- yet."),
        ] {
            assert_eq!(linked(hint, Some("/c/1")).0, shown);
        }
    }
}
