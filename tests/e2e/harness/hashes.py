"""The proofs of work, written from their specifications for clarity alone."""

import hashlib
import struct
from collections import namedtuple
from fractions import Fraction

WORD = 0xFFFFFFFF
DIFFICULTY_1 = 0xFFFF << 208

IV = (0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
      0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19)
PI = (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0, 0x082EFA98,
      0xEC4E6C89, 0x452821E6, 0x38D01377, 0xBE5466CF, 0x34E90C6C, 0xC0AC29B7, 0xC97C50DD,
      0x3F84D5B5, 0xB5470917)
SIGMA = [[int(digit, 16) for digit in row] for row in (
    "0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8",
    "905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a",
    "6fe9b308c2d714a5", "a2847615fb9e3cd0")]
BLAKE3_PERMUTATION = (2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8)
COLUMNS_THEN_DIAGONALS = ((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15),
                          (0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14))


def rotate_right(word, bits):
    return (word >> bits | word << 32 - bits) & WORD


def mix_round(v, words):
    """The round that BLAKE-256 and BLAKE3 have in common: it takes in sixteen words."""
    words = iter(words)
    for a, b, c, d in COLUMNS_THEN_DIAGONALS:
        for first, second in (16, 12), (8, 7):
            v[a] = v[a] + v[b] + next(words) & WORD
            v[d] = rotate_right(v[d] ^ v[a], first)
            v[c] = v[c] + v[d] & WORD
            v[b] = rotate_right(v[b] ^ v[c], second)


def blake256(message, rounds=14):
    padded = bytearray(message + b"\x80" + bytes((55 - len(message)) % 64))
    padded[-1] |= 1
    padded += struct.pack(">Q", 8 * len(message))
    chain = IV
    for start in range(0, len(padded), 64):
        m = struct.unpack_from(">16I", padded, start)
        bits = 8 * min(start + 64, len(message)) if start < len(message) else 0
        low, high = bits & WORD, bits >> 32
        v = [*chain, *PI[:4], PI[4] ^ low, PI[5] ^ low, PI[6] ^ high, PI[7] ^ high]
        for number in range(rounds):
            order = SIGMA[number % 10]
            mix_round(v, [m[order[i]] ^ PI[order[i ^ 1]] for i in range(16)])
        chain = [chain[i] ^ v[i] ^ v[i + 8] for i in range(8)]
    return struct.pack(">8I", *chain)


def blake256_8(message):
    return blake256(message, rounds=8)


def blake3(message):
    """Of one chunk, which is up to 1024 bytes."""
    assert len(message) <= 1024
    chunk_start, chunk_end, root = 1, 2, 8
    chain = IV
    for start in range(0, max(len(message), 1), 64):
        block = message[start:start + 64]
        flags = chunk_start if start == 0 else 0
        if start + 64 >= len(message):
            flags |= chunk_end | root
        m = struct.unpack("<16I", block.ljust(64, b"\0"))
        v = [*chain, *IV[:4], 0, 0, len(block), flags]
        for _ in range(7):
            mix_round(v, m)
            m = [m[i] for i in BLAKE3_PERMUTATION]
        chain = [v[i] ^ v[i + 8] for i in range(8)]
    return struct.pack("<8I", *chain)


def sha256(message):
    return hashlib.sha256(message).digest()


def sha256d(message):
    return sha256(sha256(message))


def sha1_padded(message):
    return bytes(12) + hashlib.sha1(message).digest()


Algorithm = namedtuple("Algorithm", "hash coinbase_hash header_size nonce_offset")

ALGORITHMS = {
    "blake": Algorithm(blake256, sha256d, 80, 76),
    "blakecoin": Algorithm(blake256_8, sha256, 80, 76),
    "vanilla": Algorithm(blake256_8, sha256d, 80, 76),
    "sha1": Algorithm(sha1_padded, sha256d, 80, 76),
    "sha256d": Algorithm(sha256d, sha256d, 80, 76),
    "decred": Algorithm(blake3, None, 180, 140),
}
BITCOIN_FAMILY = [name for name, algo in ALGORITHMS.items() if algo.header_size == 80]


def proof_of_work(algo, header):
    """The number that is compared with a target."""
    return int.from_bytes(ALGORITHMS[algo].hash(header), "little")


def target_of(difficulty, difficulty_1=DIFFICULTY_1):
    return min(difficulty_1 // Fraction(difficulty), 2**256 - 1)


def swap32(data):
    """Reverses the bytes of each 32-bit word."""
    return b"".join(data[i:i + 4][::-1] for i in range(0, len(data), 4))
