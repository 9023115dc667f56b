//! The program's account of itself: shell completions and the command reference.

use clap::Command;
use clap_complete::Shell;
use domesday_verbs::envelope;
use domesday_verbs::line::Detail;

use crate::app::{App, Done};
use crate::{args, help};

const PREFACE: &str = "# Commands

`domesday manual` prints this page, from the same definitions that the program parses. Exit 0 is success, 1 a refusal
or a failed check, and 2 bad usage. Every command takes `--json` and `--campaign NAME`. Those that write an entry also
take these:

| Option | Meaning |
|---|---|";

pub fn completions(app: &mut App, shell: Shell) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::command(Detail::Completion), "domesday", &mut script);
    app.out.line(String::from_utf8_lossy(&script).trim_end())
}

pub fn reference(app: &mut App) -> Done {
    let mut root = args::command(Detail::Help(None)).term_width(100);
    root.build();
    app.out.line(PREFACE)?;
    for flag in envelope() {
        app.out.line(format_args!("| `--{}` | {} |", flag.name, flag.about()))?;
    }
    app.out.line(format_args!("\n{}", block(&root)))?;
    let own = ("Each system's own commands", help::system_commands(&root).collect());
    for (heading, commands) in help::sections(&root).into_iter().chain([own]) {
        app.out.line(format_args!("\n## {heading}"))?;
        commands.into_iter().try_for_each(|command| page(app, command))?;
    }
    Ok(())
}

fn page(app: &mut App, command: &Command) -> Done {
    let mut own = command.get_subcommands().filter(|own| own.get_name() != "help" && !own.is_hide_set()).peekable();
    if own.peek().is_some() {
        return own.try_for_each(|own| page(app, own));
    }
    let is_everywhere = |arg: &clap::Arg| arg.get_help_heading() == Some("For any command") || arg.get_id() == "help";
    let brief =
        command.clone().mut_args(|arg| if is_everywhere(&arg) { arg.hide(true) } else { arg.hide_env_values(true) });
    app.out.line(format_args!("\n### {}\n\n{}", command.get_bin_name().unwrap_or_default(), block(&brief)))
}

fn block(command: &Command) -> String {
    let text = command.clone().render_help().to_string();
    format!("```text\n{}\n```", text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}
