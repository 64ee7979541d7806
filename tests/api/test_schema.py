import subprocess
import sys

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import TypeAdapter

from app.api.segment_schemas import segment_schema
from app.settings import ServerSettings
from app.store import Store
from app.store.tables import Base
from core.catalogue import RESULT_KINDS
from tests.calls import analysed, items
from tests.files import SYLLABLES, example_wav


def test_the_migrations_build_the_tables_that_the_code_expects(tmp_path, own_backing):
    store = Store(ServerSettings(data_dir=tmp_path, **own_backing[0]))
    store.migrate()
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
    store.engine.dispose()


def test_openapi_describes_features_with_their_units(client):
    document = client.get("/openapi.json").json()
    features = document["components"]["schemas"]["ModulatingFeatures"]["properties"]
    extent = features["extent_semitones"]
    assert extent["x-unit"] == "semitones"
    assert "half of peak to trough" in extent["description"]
    upload = document["paths"]["/v1/recordings"]["post"]
    assert list(upload["requestBody"]["content"]) == ["multipart/form-data"]
    assert list(upload["responses"]["4XX"]["content"]) == ["application/problem+json"]


def test_the_docs_page_needs_no_internet(client):
    response = client.get("/docs")
    assert "swagger-ui-bundle.js" in response.text
    assert "://" not in response.text


def test_the_api_loads_no_compiler_or_model():
    code = (
        "import sys, app.cli.server; print({'numba', 'librosa', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_stored_segments_are_just_what_the_schema_describes(client):
    url, _ = analysed(client, audio=example_wav(), syllables=SYLLABLES)
    for kind in RESULT_KINDS:
        found, schema = items(client, f"{url}/{kind}"), TypeAdapter(list[segment_schema(kind)])
        assert found or kind == "flags"
        assert schema.dump_python(schema.validate_python(found)) == found
