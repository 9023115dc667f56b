//! Conversions and names for each kind of command and event.

use std::fmt::Write;

use heck::ToUpperCamelCase;
use prost_reflect::{FieldDescriptor, MessageDescriptor};

use crate::{module, path};

/// Commands and events are trees of `oneof kind`. Each leaf gets a conversion to the root's kind, and each level a
/// `name` that gives its leaf's field name. `wrapped` is the Rust that lifts a `union` called VALUE to the root's kind.
pub fn write(
    code: &mut String,
    root: &MessageDescriptor,
    union: &MessageDescriptor,
    wrapped: &str,
) -> std::fmt::Result {
    let (root_kind, kind) = (format!("{}::Kind", module(root)), format!("{}::Kind", module(union)));
    let mut names = String::new();
    for (field, message) in kinds(union) {
        let variant = format!("{kind}::{}", field.name().to_upper_camel_case());
        let lifted = if union == root {
            format!("{variant}(VALUE)")
        } else {
            wrapped.replace("VALUE", &format!("{} {{ kind: Some({variant}(VALUE)) }}", path(union)))
        };
        if kinds(&message).is_empty() {
            let (leaf, lifted) = (path(&message), lifted.replace("VALUE", "value"));
            writeln!(code, "impl From<{leaf}> for {root_kind} {{ fn from(value: {leaf}) -> Self {{ {lifted} }} }}")?;
            writeln!(names, "{variant}(_) => {:?},", field.name())?;
        } else {
            write(code, root, &message, &lifted)?;
            writeln!(names, "{variant}(inner) => inner.kind.as_ref().map_or(\"\", |kind| kind.name()),")?;
        }
    }
    writeln!(code, "impl {kind} {{ pub fn name(&self) -> &'static str {{ match self {{ {names} }} }} }}")
}

fn kinds(message: &MessageDescriptor) -> Vec<(FieldDescriptor, MessageDescriptor)> {
    let in_kind = |field: &FieldDescriptor| field.containing_oneof().is_some_and(|oneof| oneof.name() == "kind");
    let typed = |field: FieldDescriptor| Some((field.clone(), field.kind().as_message()?.clone()));
    message.fields().filter(in_kind).filter_map(typed).collect()
}
