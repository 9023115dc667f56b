//! A command written out as the line that would give it.

use domesday_schema::{pb, reflect};
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};

use crate::{Flag, envelope, verbs};

/// The command as it would be typed after `domesday`. One that only the server writes is just its name.
pub fn spell_out(command: &pb::Command) -> String {
    let whole = reflect::dynamic(command);
    let mut forms = verbs().iter().flat_map(|verb| verb.forms.iter().map(move |form| (verb, form)));
    let Some((verb, form, message)) = forms.find_map(|(verb, form)| Some((verb, form, within(&whole, &form.path)?)))
    else {
        return command.kind.as_ref().map_or("", |kind| kind.name()).replace('_', " ");
    };
    let flags = form.flags();
    let positional = form.positional().filter_map(|(name, _)| flags.iter().find(|flag| flag.name == name));
    let mut words = vec![verb.name.clone()];
    for flag in positional {
        let stated = values(message, flag);
        // Entry 0 is a number that the encoding leaves out.
        let zero = (stated.is_empty() && flag.field.default_value().as_u64().is_some()).then(|| "0".to_owned());
        words.extend(stated.iter().map(|value| quoted(value)).chain(zero));
    }
    words.extend(form.system.iter().filter(|_| verb.takes_system()).map(|system| format!("--system {system}")));
    words.extend(form.named_flags().iter().flat_map(|flag| named(message, flag)));
    words.extend(envelope().iter().flat_map(|flag| named(&whole, flag)));
    words.join(" ")
}

fn within<'a>(message: &'a DynamicMessage, path: &[FieldDescriptor]) -> Option<&'a DynamicMessage> {
    path.iter().try_fold(message, |message, field| stated(message, field)?.as_message())
}

fn stated<'a>(message: &'a DynamicMessage, field: &FieldDescriptor) -> Option<&'a Value> {
    message.fields().find(|(own, _)| own == field).map(|(_, value)| value)
}

fn named(message: &DynamicMessage, flag: &Flag) -> Vec<String> {
    let word = |value: String| {
        if flag.is_switch() { format!("--{}", flag.name) } else { format!("--{} {}", flag.name, quoted(&value)) }
    };
    values(message, flag).into_iter().map(word).collect()
}

fn values(message: &DynamicMessage, flag: &Flag) -> Vec<String> {
    let text = |value: &Value| value.as_message().map_or_else(|| reflect::text(&flag.field, value), shorthand);
    match within(message, &flag.within).and_then(|message| stated(message, &flag.field)) {
        None => Vec::new(),
        Some(Value::List(list)) if matches!(list[0], Value::String(_) | Value::Message(_)) => {
            list.iter().map(text).collect()
        }
        Some(Value::List(list)) => vec![list.iter().map(text).collect::<Vec<_>>().join(",")],
        Some(value) => vec![text(value)],
    }
}

fn shorthand(message: &DynamicMessage) -> String {
    let mut pieces = Vec::new();
    for (place, flag) in Flag::all_of(&message.descriptor()).iter().enumerate() {
        pieces.extend(
            values(message, flag)
                .into_iter()
                .map(|value| if place == 0 { value } else { format!("{}={value}", flag.name) }),
        );
    }
    pieces.join(", ")
}

/// A word as a shell would need it, so that a pasted line runs nothing that the text names.
fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-+_.,:/=%".contains(c)) {
        word.to_owned()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}
