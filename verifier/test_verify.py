"""Forges the export in $EXPORT in ways that its last 32 bytes do not show, and expects each to be named."""

import os
import unittest
from collections.abc import Callable
from pathlib import Path

from messages import Decoded, decode
from verify import MAGIC, VERIFIED, dice, digest, records, verify

FILE = Path(os.environ["EXPORT"]).read_bytes()


def framed(parts: list[bytes]) -> bytes:
    body = MAGIC + b"".join(len(part).to_bytes(4, "big") + part for part in parts)
    return body + digest(body)


def forged(change: Callable[[Decoded, Decoded], object]) -> bytes:
    """Changes the first open, verified roll, and makes its header's hash fit."""
    head, *rest = records(FILE)
    for index, record in enumerate(rest):
        entry = decode("Entry", record)
        header, part = decode("Header", entry.header), decode("Part", entry.open)
        if header.label == VERIFIED and part.events and part.events[0].roll.faces:
            change(header, part)
            entry.open = part.SerializeToString()
            header.open_hash = digest(entry.open)
            entry.header = header.SerializeToString()
            return framed([head, *rest[:index], entry.SerializeToString(), *rest[index + 1 :]])
    raise AssertionError("the export has no roll")


class Forgeries(unittest.TestCase):
    def test_each_forgery_is_named(self) -> None:
        verify(FILE)
        head, *rest = records(FILE)
        signed = decode("ExportHead", head)
        note = signed.checkpoint
        signed.checkpoint = note[:-20] + ("B" if note[-20] == "A" else "A") + note[-19:]
        cases = {
            "should show": forged(lambda _, part: part.events[0].roll.faces.insert(0, 0)),
            "was promised": forged(lambda _, part: setattr(part, "seed", bytes(32))),
            "wrongly labelled": forged(lambda _, part: part.ClearField("nonce")),
            "skips or repeats": forged(lambda header, _: setattr(header, "counter", 99)),
            "not that of these entries": framed([head, *rest[:-1]]),
            "another version or index": framed([head, *rest[:2], *rest[3:]]),
            "signature is false": framed([signed.SerializeToString(), *rest]),
            "last 32 bytes": FILE[:-1],
        }
        for fault, file in cases.items():
            with self.subTest(fault), self.assertRaisesRegex(ValueError, fault):
                verify(file)

    def test_the_dice_of_the_page(self) -> None:
        page = (Path(__file__).parent.parent / "docs/protocol.md").read_text()
        key = bytes.fromhex(page.split("| dice key | `")[1][:64])
        self.assertIn(f"`{', '.join(map(str, dice(key, [2**31 + 1] * 4)))}`", page)
