//! Compiles the protos with `protox`, so that no `protoc` is needed.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use heck::{ToSnakeCase, ToUpperCamelCase};
use prost_reflect::{FieldDescriptor, MessageDescriptor};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files =
        fs::read_dir("proto/domesday/v1")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    fs::write(out.join("commented.bin"), compiler.encode_file_descriptor_set())?;
    let descriptors = compiler.file_descriptor_set();
    fs::write(out.join("lean.bin"), compiler.include_source_info(false).encode_file_descriptor_set())?;

    let grpc = r#"#[cfg(feature = "grpc")]"#;
    let stubs = tonic_prost_build::configure().client_mod_attribute(".", grpc).server_mod_attribute(".", grpc);
    prost_build::Config::new()
        .service_generator(stubs.build_transport(false).service_generator())
        .enable_type_names()
        .btree_map(["."])
        .bytes(["Entry", "Header", "Part", "Stake", "ImportCampaignRequest"].map(|name| format!(".domesday.v1.{name}")))
        .boxed(".domesday.v1.CharacterCreated.sheet")
        .boxed(".domesday.v1.SheetRestored.sheet")
        .type_attribute(".domesday.v1.Row", "#[derive(serde::Deserialize)] #[serde(default, deny_unknown_fields)]")
        .compile_fds(descriptors)?;

    let mut code = String::new();
    for root in ["domesday.v1.Command", "domesday.v1.Event"] {
        let root = compiler.descriptor_pool().get_message_by_name(root).ok_or("a root message is missing")?;
        write_kinds(&mut code, &root, &root, "VALUE")?;
    }
    Ok(fs::write(out.join("kinds.rs"), code)?)
}

/// Commands and events are trees of `oneof kind`. Each leaf gets a conversion to the root's kind, and each level a
/// `name` that gives its leaf's field name. `wrapped` is the Rust that lifts a `union` called VALUE to the root's kind.
fn write_kinds(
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
            write_kinds(code, root, &message, &lifted)?;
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

fn path(message: &MessageDescriptor) -> String {
    let name = message.name().to_upper_camel_case();
    message.parent_message().map_or(name.clone(), |parent| format!("{}::{name}", module(&parent)))
}

fn module(message: &MessageDescriptor) -> String {
    let name = message.name().to_snake_case();
    message.parent_message().map_or(name.clone(), |parent| format!("{}::{name}", module(&parent)))
}
