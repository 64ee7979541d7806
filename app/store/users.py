"""Users and their tokens. Only a token's hash is kept."""

import secrets
import unicodedata
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import bindparam, delete, select, update

from app.store import access
from app.store.database import Session
from app.store.errors import Conflict, NotFound
from app.store.paging import Rows, Window, paged
from app.store.tables import Collection, Desk, Member, Recording, Token, TokenKind, User, now
from core.errors import InputError

ADMIN = "admin"
LIFETIMES = {"session": timedelta(days=30), "invitation": timedelta(days=7)}
FROM_ENVIRONMENT = "MELOGRAPH_ADMIN_TOKEN"
BEARER = (
    select(User)
    .join(Token)
    .where(Token.digest == bindparam("digest"), Token.kind == bindparam("kind"))
    .where(Token.revoked_at.is_(None))
    .where(Token.expires_at.is_(None) | (Token.expires_at > bindparam("now")))
)


def authenticate(db: Session, secret: str, kind: TokenKind = "api") -> User | None:
    return db.scalar(BEARER, {"digest": _digest(secret), "kind": kind, "now": now()})


def forget(db: Session, secret: str) -> None:
    db.execute(delete(Token).where(Token.digest == _digest(secret)))


def named(db: Session, name: str) -> User | None:
    """In any letter case, so that no two users look alike."""
    return db.scalar(select(User).where(User.key == key_of(name)))


def existing(db: Session, name: str) -> User:
    if user := named(db, name):
        return user
    raise InputError(f"There is no user {name[:60]!r}. An admin can add one.")


def member_named(db: Session, collection: Collection, name: str) -> User:
    """A present member, or a former one whose work is still there."""
    worked = select(Desk.user_id).join(Recording).where(Recording.collection_id == collection.id)
    belongs = select(Member.user_id).where(Member.collection_id == collection.id)
    known = db.scalars(select(User).where(User.id.in_(belongs) | User.id.in_(worked))).all()
    if user := next((user for user in known if user.key == key_of(name)), None):
        return user
    names = ", ".join(sorted(user.name for user in known))
    raise InputError(f"The collection has no annotator {name[:60]!r}. It has {names}.")


def everyone(db: Session, window: Window) -> Rows[User]:
    return paged(db, select(User), User.id, window)


def key_of(name: str) -> str:
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).casefold().strip()


def create_user(db: Session, name: str, *, is_admin: bool = False) -> User:
    if named(db, name):
        raise Conflict(f"There is already a user {name!r}.")
    personal = Collection(name=f"{name}'s recordings")
    db.add(personal)
    db.flush()
    user = User(name=name, key=key_of(name), is_admin=is_admin, personal_collection_id=personal.id)
    db.add(user)
    db.flush()
    db.add(Member(user_id=user.id, collection_id=personal.id, role="owner"))
    db.flush()
    return user


def create_token(db: Session, user: User, name: str, kind: TokenKind = "api") -> tuple[Token, str]:
    secret = f"mg_{secrets.token_urlsafe(32)}"
    expires_at = now() + LIFETIMES[kind] if kind in LIFETIMES else None
    token = Token(
        user_id=user.id, name=name, kind=kind, digest=_digest(secret), expires_at=expires_at
    )
    db.add(token)
    db.flush()
    return token, secret


def holder(db: Session, caller: User, name: str | None) -> User:
    """Whose tokens a call is about. Only an admin may name someone else."""
    if name is None or key_of(name) == caller.key:
        return caller
    access.require_admin(caller)
    return existing(db, name)


def tokens(db: Session, user: User, window: Window) -> Rows[Token]:
    return paged(db, select(Token).where(Token.user_id == user.id), Token.id, window)


def revoke(db: Session, caller: User, token_id: str) -> None:
    token = access.find(db, Token, token_id)
    if token.user_id != caller.id and not caller.is_admin:
        raise NotFound("token")
    token.revoked_at = token.revoked_at or now()


def disable(db: Session, caller: User, name: str) -> None:
    """Their work stays. A new token or invitation lets them in again."""
    access.require_admin(caller)
    user = existing(db, name)
    if user.id == caller.id:
        raise Conflict("You cannot disable yourself. Another admin can.")
    user.password_hash = None
    valid = (Token.user_id == user.id, Token.revoked_at.is_(None))
    db.execute(update(Token).where(*valid).values(revoked_at=now()))


def ensure_admin(db: Session, configured: str | None) -> tuple[User, bool, str | None]:
    """The first user, whether it is new, and its token if one had to be generated.

    A configured token replaces the one that was configured before.
    """
    known = named(db, ADMIN)
    admin = known or create_user(db, ADMIN, is_admin=True)
    if configured and not db.scalar(select(Token).where(Token.digest == _digest(configured))):
        db.execute(delete(Token).where(Token.user_id == admin.id, Token.name == FROM_ENVIRONMENT))
        db.add(Token(user_id=admin.id, name=FROM_ENVIRONMENT, digest=_digest(configured)))
    generated = None if known or configured else create_token(db, admin, "first start")[1]
    return admin, known is None, generated


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
