"""The host's frames: cut to size, escaped, sealed, and padded so that the board's queue never fills."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from boards.link.protocol import BYTE_CLOCKS, CHECKSUM_BYTES, QUEUE_BYTES, Control, LinkSettings
from synth.errors import InputError

# With its control bytes and its checksum, a frame stays below half of the queue.
BODY_BYTES = QUEUE_BYTES // 2 - 16
TRAILER_BYTES = CHECKSUM_BYTES + 1
HOST_SPEED_MARGIN = 1.03

_RESERVED = re.compile(b"[%c-\xff]" % Control.RUN)


def escape(data: bytes) -> bytes:
    return _RESERVED.sub(lambda found: bytes([Control.ESCAPE, found[0][0] & 0x7F]), data)


class Frame(NamedTuple):
    """`wire` is answered by `answer_bytes` and a trailer; `checksum` is the one that it carries."""

    wire: bytes
    answer_bytes: int
    checksum: int


class Framer:
    """Makes the frames that follow one RESET; their checksum runs on from each to the next."""

    def __init__(self, settings: LinkSettings) -> None:
        self._traffic = traffic = settings.traffic
        self._bit_clocks = settings.bit_clocks
        self._checksum = 0
        # Two frames' replies fit the bridge's buffer, so that one can be read while the next is made.
        self._answer_limit = max(1, (settings.buffer_bytes // 2 - TRAILER_BYTES) // traffic.answer_bytes)
        symbol_clocks = traffic.symbol_bytes * BYTE_CLOCKS + traffic.symbol_clocks
        self._symbol_clocks = self._item_clocks(symbol_clocks, traffic.answers_symbols)
        self._end_clocks = self._item_clocks(BYTE_CLOCKS + traffic.end_clocks, traffic.answers_end)

    def _item_clocks(self, working: int, answered: bool) -> int:
        if not answered:
            return working
        # The board works on an item while the last byte of the answer before it waits and leaves.
        sending = 10 * self._bit_clocks * self._traffic.answer_bytes
        return sending + max(0, working - (9 + 10 * self._traffic.buffered) * self._bit_clocks)

    def _padded(self, wire: bytes, clocks: int) -> bytes:
        length = math.ceil(HOST_SPEED_MARGIN * clocks / (10 * self._bit_clocks))
        return wire.ljust(length, bytes([Control.IDLE]))

    def _sealed(self, body: bytes, answer_bytes: int, clocks: int) -> Frame:
        body += bytes([Control.CHECK])
        self._checksum = zlib.crc32(body, self._checksum)
        wire = body + escape(self._checksum.to_bytes(CHECKSUM_BYTES, "little"))
        clocks += (2 + wire.count(Control.ESCAPE)) * BYTE_CLOCKS + TRAILER_BYTES * 10 * self._bit_clocks
        return Frame(self._padded(wire, clocks), answer_bytes, self._checksum)

    def greeting(self, nonce: bytes) -> Frame:
        return self._sealed(escape(nonce), 0, len(nonce) * BYTE_CLOCKS)

    def load(self, image: bytes) -> Frame:
        """One frame, however long: it is padded piece by piece."""
        byte_clocks = BYTE_CLOCKS + self._traffic.load_clocks
        size = BODY_BYTES // 2
        pieces = [
            bytes([Control.LOAD]),
            *(escape(image[at : at + size]) for at in range(0, len(image), size)),
        ]
        self._checksum = zlib.crc32(b"".join(pieces), self._checksum)
        paced = b"".join(self._padded(piece, len(piece) * byte_clocks) for piece in pieces)
        closing = self._sealed(b"", 0, 0)
        return closing._replace(wire=paced + closing.wire)

    def strings(self, strings: Iterable[Sequence[int]]) -> Iterator[Frame]:
        """Frames as full as they may be: a frame holds many strings, and a string may span frames."""
        traffic, width = self._traffic, self._traffic.symbol_bytes
        body, symbols, ends = bytearray(), 0, 0

        def answers() -> int:
            return symbols * traffic.answers_symbols + ends * traffic.answers_end

        def close() -> Frame:
            nonlocal body, symbols, ends
            clocks = symbols * self._symbol_clocks + ends * self._end_clocks
            frame = self._sealed(bytes([Control.RUN]) + body, answers() * traffic.answer_bytes, clocks)
            body, symbols, ends = bytearray(), 0, 0
            return frame

        for string in strings:
            data, at = self._encode(string), 0
            while at < len(data):
                room = BODY_BYTES - len(body)
                count = min(room, len(data) - at) // width
                if traffic.answers_symbols:
                    count = min(count, self._answer_limit - answers())
                while len(piece := escape(data[at : at + count * width])) > room:
                    count = count * room // len(piece)
                body += piece
                symbols, at = symbols + count, at + count * width
                if at < len(data):
                    yield close()
            if len(body) == BODY_BYTES or answers() == self._answer_limit:
                yield close()
            body.append(Control.END)
            ends += 1
        if body:
            yield close()

    def _encode(self, string: Sequence[int]) -> bytes:
        width = self._traffic.symbol_bytes
        try:
            if width == 1:
                return bytes(iter(string))
            return b"".join([int(word).to_bytes(width, "little") for word in string])
        except ValueError, OverflowError:
            raise InputError(
                f"a string holds a word that is negative or wider than {8 * width} bits"
            ) from None
