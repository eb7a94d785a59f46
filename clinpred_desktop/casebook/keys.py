"""The casebook's key: made from the recovery code, and sealed under each passphrase."""

import secrets
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from clinpred_desktop.casebook.records import Person, WrappedKey
from clinpred_desktop.errors import UserError

SHORTEST_PASSPHRASE = 10
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no I, L, O or U to misread.
_MEMORY_KIB, _ITERATIONS, _LANES = 65536, 3, 4  # The second choice of RFC 9106.


def new_recovery_code() -> str:
    """150 random bits."""
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(6))


def plain_code(code: str) -> str:
    return "".join(filter(str.isalnum, code.upper())).translate(str.maketrans("OIL", "011"))


def key_from_code(code: str) -> bytes:
    """Needs nothing else, so that the code opens the database file alone."""
    return HKDF(SHA256(), 32, None, b"ClinPred casebook").derive(plain_code(code).encode())


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise UserError(
            f"The passphrase needs at least {SHORTEST_PASSPHRASE} characters.",
            "Three or four unrelated words work well.",
        )


def wrap(key: bytes, passphrase: str, person_id: str) -> WrappedKey:
    check_passphrase(passphrase)
    salt, nonce = secrets.token_bytes(16), secrets.token_bytes(12)
    cipher = _cipher(passphrase, salt, _MEMORY_KIB, _ITERATIONS)
    return WrappedKey(
        salt=salt.hex(),
        nonce=nonce.hex(),
        # Bound to the person, so that copying a sealed key cannot borrow someone else's name.
        sealed=cipher.encrypt(nonce, key, person_id.encode()).hex(),
        memory_kib=_MEMORY_KIB,
        iterations=_ITERATIONS,
    )


def unwrap(person: Person, passphrase: str) -> bytes:
    key = person.key
    try:
        cipher = _cipher(passphrase, bytes.fromhex(key.salt), key.memory_kib, key.iterations)
        return cipher.decrypt(
            bytes.fromhex(key.nonce), bytes.fromhex(key.sealed), person.id.encode()
        )
    except (InvalidTag, ValueError):
        raise UserError("That passphrase is not right.", "Check Caps Lock and try again.") from None


def _cipher(passphrase: str, salt: bytes, memory_kib: int, iterations: int) -> AESGCM:
    # Normalised, because keyboards differ in how they send an accented letter.
    secret = unicodedata.normalize("NFKC", passphrase).encode()
    kdf = Argon2id(
        salt=salt, length=32, iterations=iterations, lanes=_LANES, memory_cost=memory_kib
    )
    return AESGCM(kdf.derive(secret))
