from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from pydantic import BaseModel, Field, Json

from app.api.common import Caller, Sent, TheStore
from app.api.recordings import set_metadata
from app.store import access, recordings
from app.store.arrivals import NamedFile
from core.formats import LARGEST_FILE, ReadOptions
from core.formats.metadata import read_metadata

router = APIRouter(tags=["Collections"])


class MetadataFile(Sent):
    table: UploadFile = Field(description="CSV or xlsx, with a column of recordings' names.")
    reading: Json[ReadOptions] | None = Field(None, description="JSON: its sheet or encoding.")
    dry_run: bool = False


class AppliedMetadata(BaseModel):
    key: str = Field(description="The column that names the recordings.")
    fields: dict[str, dict[str, str]] = Field(description="By recording's name.")
    unmatched: list[str] = Field(description="Rows that name no recording.")
    notices: list[str]


@router.post("/collections/{collection_id}/metadata")
def upload_metadata(
    collection_id: str,
    form: Annotated[MetadataFile, Form(media_type="multipart/form-data")],
    store: TheStore,
    user: Caller,
) -> AppliedMetadata:
    """Set recordings' metadata from a table. Empty cells and other fields stay as they are."""
    with store.writing() as db:
        access.collection(db, user, collection_id, "annotator")
        names = {row.name for row in recordings.of_collection(db, collection_id)}
    file = NamedFile(form.table.filename, form.table.file)
    table = read_metadata(
        file.file.read(LARGEST_FILE + 1), names, name=file.name, options=form.reading
    )
    with store.writing() as db:
        for row in [] if form.dry_run else recordings.of_collection(db, collection_id):
            set_metadata(row, table.fields.get(row.name, {}))
    return AppliedMetadata(**vars(table))
