"""The bot's check accepts honest dice, and nothing else."""

import struct
import unittest

from domesday.v1.campaign_pb2 import Event
from domesday.v1.entry_pb2 import Entry, Header, Part
from domesday.v1.ledger_service_pb2 import ExecuteRequest, Stake

import fair

SEED, NONCE, CAMPAIGN = b"s" * 32, b"n" * 32, b"c" * 16
SENT = ExecuteRequest(stake=Stake(counter=3, commitment=fair.sha256(SEED), nonce=NONCE))


def entry(seed: bytes, shift: int) -> Entry:
    stream = fair.words(fair.sha256(b"domesday dice v1\0" + CAMPAIGN + struct.pack(">IQ", 2, 3) + seed + NONCE))
    event = Event()
    event.roll.sides = 20
    event.roll.faces.append(fair.face(stream, 20) + shift)
    part = Part(seed=seed, events=[event]).SerializeToString()
    return Entry(header=Header(seat=2, counter=3, open_hash=fair.sha256(part)).SerializeToString(), open=part)


class Fair(unittest.TestCase):
    def test_the_keystream_is_that_of_rfc_8439(self) -> None:
        self.assertEqual(next(fair.words(bytes(32))), 0xADE0B876)

    def test_a_changed_face_or_seed_is_caught(self) -> None:
        fair.check(entry(SEED, 0), SENT, CAMPAIGN, 2)
        with self.assertRaisesRegex(fair.Unfair, "not the seed's"):
            fair.check(entry(SEED, 1), SENT, CAMPAIGN, 2)
        with self.assertRaisesRegex(fair.Unfair, "committed to"):
            fair.check(entry(b"x" * 32, 0), SENT, CAMPAIGN, 2)
