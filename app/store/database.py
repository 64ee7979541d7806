"""Connections and transactions, alike on SQLite and PostgreSQL."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import InvalidatePoolError, OperationalError, TimeoutError
from sqlalchemy.orm import Session
from sqlalchemy.pool import ConnectionPoolEntry

from core.errors import InputError

__all__ = ["UNAVAILABLE", "Database", "Session"]

UNAVAILABLE = (OperationalError, TimeoutError)
MIGRATION_LOCK = 0x6D656C6F
TRUSTED_SECONDS = 0.1


class Database:
    def __init__(self, url: str | URL) -> None:
        is_sqlite = make_url(url).get_backend_name() == "sqlite"
        self.engine = create_engine(
            url,
            json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
            json_deserializer=from_json,
            isolation_level="SERIALIZABLE" if is_sqlite else "REPEATABLE READ",
            pool_use_lifo=True,
            pool_size=10,
            max_overflow=20,
            hide_parameters=True,
        )
        if is_sqlite:
            self._writer, self._glancer = self.engine.execution_options(writes=True), self.engine
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            self._writer = self.engine.execution_options(isolation_level="READ COMMITTED")
            self._glancer = self.engine.execution_options(isolation_level="AUTOCOMMIT")
            event.listen(self.engine, "checkout", self._ping_if_idle)

    @contextmanager
    def reading(self, *, one_query: bool = False) -> Iterator[Session]:
        """Sees one moment, however long it reads. One query does so without a transaction."""
        with Session(self._glancer if one_query else self.engine) as session:
            yield session
            # A rollback would make psycopg forget the statements that it has prepared.
            session.expunge_all()
            session.commit()

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits if the block ends well. Its rows stay readable afterwards."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def disconnect(self) -> None:
        """Before a fork. Connections are made again when they are needed."""
        self.engine.dispose()

    def check(self) -> None:
        with self.engine.connect() as connection:
            connection.execute(text("SELECT 1"))

    def require_current(self) -> None:
        """So that a command does not take a mistyped folder for an empty lab."""
        from alembic.migration import MigrationContext
        from alembic.script import ScriptDirectory

        self._require_reachable()
        with self.engine.connect() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
        if found != ScriptDirectory(str(files("migrations"))).get_current_head():
            raise InputError(
                "The database is empty or of another version. Check --data-dir and "
                "MELOGRAPH_DATABASE_URL, and use the version of Melograph that serves it."
            )

    def migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        self._require_reachable()
        config = Config()
        config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
        with self._writer.begin() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def _require_reachable(self) -> None:
        try:
            self.check()
        except UNAVAILABLE as error:
            raise InputError(
                f"The database is unavailable. Check MELOGRAPH_DATABASE_URL. {error}"
            ) from error

    def _ping_if_idle(self, connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
        """Notices a restart. `pool_pre_ping` would add a round trip to every busy read."""
        last, entry.info["taken"] = entry.info.get("taken"), time.monotonic()
        if last and entry.info["taken"] - last > TRUSTED_SECONDS:
            try:
                self.engine.dialect.do_ping(connection)
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout = 60000", "journal_mode = WAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that turns writer fails at once if another has written. One that starts so waits.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
