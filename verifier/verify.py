"""Checks a Domesday export's hashes, signatures, seed chains and dice, as docs/protocol.md gives them.

It shares no code with Domesday, and knows none of the rules. Usage: python verify.py EXPORT
"""

import struct
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from google.protobuf.message import DecodeError

from messages import Decoded, decode

MAGIC = b"domesday export 1\n"
EVERYONE = 1
NO_DICE, VERIFIED, SERVER, TABLE = range(4)


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def digest(*parts: bytes) -> bytes:
    return sha256(b"".join(parts)).digest()


def records(file: bytes) -> Iterator[bytes]:
    require(file.startswith(MAGIC), "it is not an export")
    require(digest(file[:-32]) == file[-32:], "its last 32 bytes are not the hash of the rest")
    start, end = len(MAGIC), len(file) - 32
    while start < end:
        stop = start + 4 + int.from_bytes(file[start : start + 4], "big")
        require(stop <= end, "a record is cut short")
        yield file[start + 4 : stop]
        start = stop


def dice(key: bytes, sides: list[int]) -> Iterator[int]:
    stream = Cipher(algorithms.ChaCha20(key, bytes(16)), mode=None).encryptor()
    for n in sides:
        require(n > 0, "a die has no sides")
        while (word := int.from_bytes(stream.update(bytes(4)), "little")) >= 2**32 - 2**32 % n:
            pass
        yield word % n + 1


@dataclass
class Ledger:
    """What the entries so far add up to."""

    campaign: bytes = b""
    origin: str = ""
    key: bytes = b""
    size: int = 0
    # The hashes of the tree's largest whole subtrees, from left to right.
    peaks: list[bytes] = field(default_factory=list)
    counters: dict[int, int] = field(default_factory=dict)
    commitments: dict[int, bytes] = field(default_factory=dict)
    dice: int = 0
    unseen: int = 0

    def add(self, entry: Decoded) -> None:
        header, open_part = decode("Header", entry.header), decode("Part", entry.open)
        require(header.version == 1 and header.index == self.size, "it has another version or index")
        require(header.open_hash == digest(entry.open), "its open part has another hash")
        require(not entry.sealed or header.sealed_hash == digest(entry.sealed), "its sealed part has another hash")
        require(bool(header.sealed_hash) != (header.audience == EVERYONE), "its audience does not fit its parts")
        require(header.counter == self.counters.get(header.seat, 0), "it skips or repeats a turn of its seat")
        require(len(header.next_commitment) == (32 if header.seat else 0), "its commitment has the wrong length")
        if header.audience == EVERYONE:
            self.check_dice(header, open_part)
        else:
            require(header.seat in self.commitments, "it is sealed, and its seat had no seed")
            require(not any(event.HasField("roll") for event in open_part.events), "it has dice outside its seal")
            if entry.sealed:
                self.check_dice(header, decode("Part", entry.sealed))
            else:
                self.unseen += 1
        self.follow_origin(open_part.command)
        if header.seat:
            self.counters[header.seat] = header.counter + 1
            self.commitments[header.seat] = header.next_commitment
        self.peaks.append(digest(b"\0", entry.header))
        self.size += 1
        while len(self.peaks) > self.size.bit_count():
            self.peaks[-2:] = [digest(b"\1", *self.peaks[-2:])]

    def check_dice(self, header: Decoded, part: Decoded) -> None:
        promised = self.commitments.get(header.seat)
        require((digest(part.seed) if part.seed else None) == promised, "its seed is not the one that was promised")
        require({len(part.seed), len(part.nonce)} <= {0, 32}, "its seed or nonce has the wrong length")
        void = header.seat in self.counters and not promised
        require(part.command.HasField("reopen_seat") == void, "a seat opens again after a restore, and only then")
        label = NO_DICE if not promised else TABLE if part.command.faces else VERIFIED if part.nonce else SERVER
        require(header.label == label, "its dice are wrongly labelled")
        faces = [face for event in part.events for face in event.roll.faces]
        if label in (VERIFIED, SERVER):
            turn = struct.pack(">IQ", header.seat, header.counter)
            key = digest(b"domesday dice v1\0", self.campaign, turn, part.seed, part.nonce)
            due = list(dice(key, [event.roll.sides for event in part.events for _ in event.roll.faces]))
        else:
            due = list(part.command.faces) if label == TABLE else []
        require(faces == due, f"its dice show {faces}, and should show {due}")
        self.dice += len(faces)

    def follow_origin(self, command: Decoded) -> None:
        if self.size == 0:
            require(len(command.found.id) == 16, "it does not begin a campaign")
            self.campaign, self.key = command.found.id, command.found.key
            self.origin = f"domesday/{self.campaign.hex()}"
        elif command.HasField("resume"):
            self.check_note(command.resume.checkpoint)
            self.origin, self.key = f"domesday/{self.campaign.hex()}/{command.resume.salt.hex()}", command.resume.key
            self.commitments.clear()

    def key_id(self) -> bytes:
        return digest(self.origin.encode(), b"\n\1", self.key)[:4]

    def check_note(self, note: str) -> None:
        require(self.peaks, "it has no entries")
        root = self.peaks[-1]
        for left in reversed(self.peaks[:-1]):
            root = digest(b"\1", left, root)
        text = f"{self.origin}\n{self.size}\n{b64encode(root).decode()}\n"
        signature = b64decode(note.rpartition(" ")[2])[4:]
        due = f"{text}\n\u2014 {self.origin} {b64encode(self.key_id() + signature).decode()}\n"
        require(note == due, "the checkpoint is not that of these entries and their key")
        try:
            Ed25519PublicKey.from_public_bytes(self.key).verify(signature, text.encode())
        except InvalidSignature:
            raise ValueError("the checkpoint's signature is false") from None


def verify(file: bytes) -> Ledger:
    ledger, rest = Ledger(), records(file)
    head = decode("ExportHead", next(rest, b""))
    for record in rest:
        try:
            ledger.add(decode("Entry", record))
        except (ValueError, DecodeError) as fault:
            raise ValueError(f"entry {ledger.size}: {fault}") from None
    ledger.check_note(head.checkpoint)
    return ledger


def main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit(__doc__)
    try:
        ledger = verify(Path(arguments[0]).read_bytes())
    except (OSError, ValueError, DecodeError) as fault:
        sys.exit(f"{arguments[0]} does not check out: {fault}")
    key = b64encode(b"\1" + ledger.key).decode()
    print(f"{ledger.size} entries and {ledger.dice} dice check out; sealed parts not seen: {ledger.unseen}")
    print(f"signed by {ledger.origin}+{ledger.key_id().hex()}+{key}")


if __name__ == "__main__":
    main(sys.argv[1:])
