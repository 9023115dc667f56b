//! What a correction does to a sheet. It goes by field numbers, which never change.

use domesday_schema::pb::corrected::{self, Step};
use domesday_schema::pb::{self, Character};
use domesday_schema::reflect;
use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value};

/// A path or a value that does not fit the sheet can only come from a forged ledger, and changes nothing.
pub(crate) fn apply(sheet: &mut Character, corrected: &pb::Corrected) {
    let mut message = reflect::dynamic(sheet);
    if let Some(edited) = edit(&mut message, corrected).and_then(|()| message.transcode_to().ok()) {
        *sheet = edited;
    }
}

fn edit(sheet: &mut DynamicMessage, corrected: &pb::Corrected) -> Option<()> {
    let (last, way) = corrected.path.split_last()?;
    let holder = way.iter().try_fold(sheet, descend)?;
    let field = holder.descriptor().get_field(last.field)?;
    let value = match &corrected.value {
        Some(value) => Some(typed(value, &field.kind())?),
        None => None,
    };
    let Some(place) = last.place.map(|place| place as usize) else {
        return match value {
            Some(value) => holder.try_set_field(&field, value).ok(),
            None => holder.take_field(&field).map(drop),
        };
    };
    let list = holder.get_field_mut(&field).as_list_mut()?;
    match value {
        Some(value) if place == list.len() => list.push(value),
        Some(value) => *list.get_mut(place)? = value,
        None => drop((place < list.len()).then(|| list.remove(place))?),
    }
    Some(())
}

fn descend<'a>(message: &'a mut DynamicMessage, step: &Step) -> Option<&'a mut DynamicMessage> {
    let value = message.get_field_by_number_mut(step.field)?;
    match step.place {
        Some(place) => value.as_list_mut()?.get_mut(place as usize)?.as_message_mut(),
        None => value.as_message_mut(),
    }
}

fn typed(value: &corrected::Value, kind: &Kind) -> Option<Value> {
    use corrected::Value::{Number, Text};
    Some(match (value, kind) {
        (Text(text), Kind::String) => Value::String(text.clone()),
        (&Number(number), Kind::Bool) => Value::Bool(number != 0),
        (&Number(number), Kind::Enum(_)) => Value::EnumNumber(number.try_into().ok()?),
        (&Number(number), Kind::Uint32) => Value::U32(number.try_into().ok()?),
        (&Number(number), Kind::Uint64) => Value::U64(number.try_into().ok()?),
        (&Number(number), Kind::Int32 | Kind::Sint32) => Value::I32(number.try_into().ok()?),
        (&Number(number), Kind::Int64 | Kind::Sint64) => Value::I64(number),
        _ => return None,
    })
}
