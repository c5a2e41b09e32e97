import zlib

from hypothesis import given, settings
from hypothesis import strategies as st

from boards.link.frames import Framer
from boards.link.protocol import LinkSettings, Traffic


def link(symbol_bytes, answer_bytes):
    traffic = Traffic(
        symbol_bytes=symbol_bytes,
        answer_bytes=answer_bytes,
        answers_symbols=True,
        answers_end=True,
        symbol_clocks=6,
        end_clocks=6,
    )
    return LinkSettings(design_id=0, baud=3_000_000, bit_clocks=4, buffer_bytes=512, traffic=traffic)


def unescape(data):
    first, *rest = data.split(b"\xfc")
    return first + b"".join(bytes([part[0] | 0x80]) + part[1:] for part in rest)


def test_the_example_of_the_manual():
    (frame,) = Framer(link(1, 1)).strings([[1, 0xFF]])
    body = bytes.fromhex("f8 01 fc 7f fa fb")
    assert frame.wire.rstrip(b"\xff") == body + zlib.crc32(body).to_bytes(4, "little")
    assert frame.answer_bytes == 3


@settings(max_examples=60)
@given(st.sampled_from([1, 3, 64]), st.sampled_from([1, 7, 64]), st.data())
def test_frames_hold_the_strings_and_keep_their_bounds(symbol_bytes, answer_bytes, data):
    top = 256**symbol_bytes - 1
    runs = st.tuples(st.sampled_from([0, top]) | st.integers(0, top), st.integers(0, 300))
    strings = [[word] * length for word, length in data.draw(st.lists(runs, max_size=5))]
    bodies, checksum = b"", 0
    for frame in Framer(link(symbol_bytes, answer_bytes)).strings(strings):
        wire = frame.wire.rstrip(b"\xff")
        body, check = wire.split(b"\xfb")
        checksum = zlib.crc32(body + b"\xfb", checksum)
        assert unescape(check) == checksum.to_bytes(4, "little")
        assert len(wire) < 256 and frame.answer_bytes + 5 <= 256
        assert len(frame.wire) >= 1.02 * (frame.answer_bytes + 5)
        bodies += body.removeprefix(b"\xf8")
    wanted = [b"".join(word.to_bytes(symbol_bytes, "little") for word in words) for words in strings]
    assert [unescape(part) for part in bodies.split(b"\xfa")] == [*wanted, b""]
