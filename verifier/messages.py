"""The fields that docs/protocol.md lists, as protobuf messages. Enums are read as numbers."""

from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, message_factory

# The classes are made at run time, so their fields have no static types.
Decoded: TypeAlias = Any

FIELDS = {
    "Entry": "1 header bytes, 2 open bytes, 3 sealed bytes",
    "Header": "1 version uint32, 2 index uint64, 3 seat uint32, 4 counter uint64, 5 next_commitment bytes,"
    " 6 label int32, 7 audience int32, 8 open_hash bytes, 9 sealed_hash bytes",
    "Part": "1 command Command, 2 seed bytes, 3 nonce bytes, 4 events Event[]",
    "Command": "2 faces uint32[], 16 found Found, 19 reopen_seat Empty, 24 resume Continue",
    "Found": "3 id bytes, 4 key bytes",
    "Continue": "1 checkpoint string, 2 key bytes, 4 salt bytes",
    "Event": "3 roll Roll",
    "Roll": "1 purpose string, 2 sides uint32, 3 faces uint32[]",
    "ExportHead": "1 checkpoint string, 2 reader uint32",
    "Empty": "",
}


def describe() -> descriptor_pb2.FileDescriptorProto:
    file = descriptor_pb2.FileDescriptorProto(name="domesday.proto", syntax="proto3")
    for message_name, fields in FIELDS.items():
        message = file.message_type.add(name=message_name)
        for number, name, written in (field.split() for field in fields.split(",") if field):
            kind = written.removesuffix("[]")
            field = message.field.add(name=name, number=int(number))
            field.label = field.LABEL_OPTIONAL if kind == written else field.LABEL_REPEATED
            if kind in FIELDS:
                field.type, field.type_name = field.TYPE_MESSAGE, kind
            else:
                field.type = field.Type.Value(f"TYPE_{kind.upper()}")
    return file


CLASSES = message_factory.GetMessages([describe()])


def decode(name: str, data: bytes) -> Decoded:
    return CLASSES[name].FromString(data)
