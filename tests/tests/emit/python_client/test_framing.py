"""The readers of each framing, on random bytes in random chunks."""

import importlib
import itertools
import json
import random
import unittest
from unittest import mock

from support import desk

framing, http_events = (importlib.import_module(f"{desk.__name__}._rpc.{name}") for name in ("framing", "http_events"))

SIGNS = ["\n", "\r", "\r\n", "\r\n\r\n", " ", ":", "{}", "[", "1", "2", "-", "é", "\0", "\ufeff"]
HEADERS = ["Content-Length: ", "content-length:2\r\n\r\n", "a: b\r\n"]
FIELDS = ["data: ", "data:1\n", "event: ", "id: ", "retry: "]
PIECES = [piece.encode() for piece in SIGNS + HEADERS + FIELDS]


def of_stream(framer_type):
    """Makes a function that gives the frames in some chunks, and then `None` if the reader gave up."""

    def frames_of(chunks):
        found = []
        receiver = mock.Mock(max_frame_bytes=1000, receive=found.append)
        receiver.closed = receiver.oversized = lambda *_: found.append(None)
        framer = framer_type(receiver)
        for chunk in chunks:
            framer.feed(chunk)
        framer.end()
        return found[: found.index(None) + 1] if None in found else found

    return frames_of


def of_events(chunks):
    parser = http_events.EventParser(http_events.Cursor())
    return [frame for chunk in chunks for frame in parser.feed(chunk)]


class Framings(unittest.TestCase):
    def check(self, frames_of, wrap):
        for seed in range(500):
            choose = random.Random(seed)
            texts = ["é😀" * choose.randrange(5) for _ in range(choose.randrange(3))]
            frames = [json.dumps({"text": text}, ensure_ascii=False).encode() for text in texts]
            noise = choose.choices([*PIECES, choose.randbytes(1), choose.randbytes(3)], k=choose.randrange(1, 20))
            data = b"".join([*map(wrap, frames), *noise])
            cuts = sorted(choose.sample(range(1, len(data)), choose.randrange(len(data))))
            found = frames_of([data[start:end] for start, end in itertools.pairwise([0, *cuts, len(data)])])
            self.assertEqual(found[: len(frames)], frames, seed)
            self.assertEqual(found, frames_of([data]), seed)

    def test_lines(self):
        self.check(of_stream(framing.Lines), framing.Lines.wrap)

    def test_headers(self):
        self.check(of_stream(framing.ContentLength), framing.ContentLength.wrap)

    def test_events(self):
        self.check(of_events, lambda frame: b"data: %b\r\n\r\n" % frame)
