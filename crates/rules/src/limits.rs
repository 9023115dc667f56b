//! The bounds on every field of every command, read from the descriptors. Deciders can count on them.

use domesday_schema::{pb, reflect};
use prost::Message;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, Value};

use crate::Refusal;
use crate::refusal::ensure;

/// The most that one command may weigh.
pub const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_NAME_CHARS: usize = 200;
const MAX_PROSE_BYTES: usize = 64 << 10;
pub(crate) const MAX_LIST: usize = 1000;
/// Leaves room for what the rules add by themselves, so that a sheet always fits in a message and can be undone.
const MAX_SHEET_BYTES: usize = 1 << 20;

pub(crate) fn check(command: &pb::Command) -> Result<(), Refusal> {
    if command.encoded_len() > MAX_COMMAND_BYTES {
        return Err(Refusal::invalid("ALL-08", "the command is larger than 1 MiB", "split it into several"));
    }
    check_message(&reflect::dynamic(command))
}

/// Refuses to add `addition` to a sheet that is full.
pub(crate) fn room_on(sheet: &pb::Character, addition: &impl Message) -> Result<(), Refusal> {
    let (name, fits) = (&sheet.name, sheet.encoded_len() + addition.encoded_len() <= MAX_SHEET_BYTES);
    ensure!(
        fits,
        "ALL-08",
        "{name}'s sheet would be larger than 1 MiB",
        "remove something, or keep long text in notes"
    );
    Ok(())
}

fn check_message(message: &DynamicMessage) -> Result<(), Refusal> {
    message.fields().try_for_each(|(field, value)| check_value(&field, value))
}

pub(crate) fn check_value(field: &FieldDescriptor, value: &Value) -> Result<(), Refusal> {
    let refuse =
        |fault: &str, hint: &str| Err(Refusal::invalid("ALL-08", format!("{} {fault}", reflect::flag(field)), hint));
    let size = match value {
        Value::Message(message) => return check_message(message),
        Value::List(values) if values.len() > MAX_LIST => return refuse("has more than 1,000 values", "give fewer"),
        Value::List(values) => return values.iter().try_for_each(|value| check_value(field, value)),
        Value::String(text) if text.len() > MAX_PROSE_BYTES && reflect::is_prose(field) => {
            return refuse("is longer than 64 KiB", "shorten it, or split it");
        }
        Value::String(text) if text.chars().nth(MAX_NAME_CHARS).is_some() && !reflect::is_prose(field) => {
            return refuse("is longer than 200 characters", "shorten it");
        }
        Value::String(text) if text.chars().any(crate::words::is_hidden) && !reflect::is_prose(field) => {
            return refuse("holds a line break or another control character", "write it as one plain line");
        }
        Value::EnumNumber(number) if matches!(field.kind(), Kind::Enum(known) if known.get_value(*number).is_none()) => {
            return refuse("has a value that this release does not know", "see the command's --help");
        }
        Value::U32(number) => *number,
        Value::I32(number) => number.unsigned_abs(),
        _ => return Ok(()),
    };
    match reflect::max(field) {
        max if size > max => refuse(&format!("is past its limit of {max}"), "give a smaller number"),
        _ => Ok(()),
    }
}
