"""Passwords, which are set through invitations and exchanged for sessions."""

import hashlib
import secrets
import unicodedata
from threading import BoundedSemaphore

from sqlalchemy import delete

from app.store import Store, users
from app.store.database import Session
from app.store.tables import Token, User

SCRYPT = {"n": 1 << 15, "r": 8, "p": 3, "maxmem": 64 << 20}
# Each hash takes 32 MB.
_hashing = BoundedSemaphore(4)


def invite(db: Session, user: User) -> str:
    """Its code. It replaces any earlier invitation."""
    db.execute(delete(Token).where(Token.user_id == user.id, Token.kind == "invitation"))
    return users.create_token(db, user, "invitation", "invitation")[1]


def accept(store: Store, code: str, password: str) -> str | None:
    """Set the password, end the user's other sessions, and give a new one."""
    hashed = _hash(password, secrets.token_hex(16))
    with store.writing() as db:
        user = users.authenticate(db, code, "invitation")
        if user is None:
            return None
        user.password_hash = hashed
        db.execute(delete(Token).where(Token.user_id == user.id, Token.kind != "api"))
        return users.create_token(db, user, "browser", "session")[1]


def sign_in(store: Store, name: str, password: str) -> str | None:
    with store.reading() as db:
        user = users.named(db, name)
    # An unknown name takes as long as a wrong password.
    stored = (user.password_hash if user else None) or ":"
    if not secrets.compare_digest(_hash(password, stored.split(":")[0]), stored) or user is None:
        return None
    with store.writing() as db:
        return users.create_token(db, user, "browser", "session")[1]


def _hash(password: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", password).encode()
    with _hashing:
        return f"{salt}:{hashlib.scrypt(typed, salt=salt.encode(), **SCRYPT).hex()}"
