"""Carries out the plan for a folder. One refused file does not hold up the others."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import Any

from app.cli.client import Client, Refused
from core.pairing.contents import Found
from core.pairing.plan import Plan, Planned
from core.progress import Progress
from core.wording import counted


class Importer:
    def __init__(
        self, client: Client, folder: Path, collection: str, plan: Plan, settings: str
    ) -> None:
        self._client, self._folder, self._plan, self._settings = client, folder, plan, settings
        self._collection = (
            client.find_collection(collection)
            or client.call("POST", "/collections", json={"name": collection})["id"]
        )
        self._jobs: dict[str, Planned] = {}
        self._known: set[Planned] = set()
        self._displaced: set[tuple[Planned, str | None]] = set()
        self._counts: Counter[str] = Counter()

    @property
    def summary(self) -> str:
        counts = self._counts
        return (
            f"{counted(counts['new'], 'recording')} and {counted(counts['layers'], 'layer')} are "
            f"new in collection {self._collection}, which had {len(self._known)} of the folder's "
            "recordings already."
        )

    def run(
        self, metadata: Mapping[str, dict[str, str]], progress: Progress, *, wait: bool
    ) -> None:
        recordings, share = self._plan.recordings, 0.5 if wait else 1.0
        for number, recording in enumerate(recordings):
            progress("uploading", share * number / len(recordings))
            try:
                self._send(recording, metadata.get(recording.name, {}))
            except (Refused, OSError) as error:
                self._plan.problems[recording.anchors[0].path] = str(error)
        for number, (job_id, recording) in enumerate(self._jobs.items() if wait else ()):
            progress("analysing", share + share * number / len(self._jobs))
            if problem := self._wait(job_id):
                self._plan.problems[recording.anchors[0].path] = problem

    def _wait(self, job_id: str) -> str | None:
        """Why the job did not succeed."""
        while True:
            job = self._client.call("GET", f"/jobs/{job_id}?wait=60")
            if job["finished_at"]:
                return (
                    None
                    if job["state"] == "succeeded"
                    else job["error"] or "Its job was cancelled."
                )

    def _send(self, recording: Planned, metadata: dict[str, str]) -> None:
        first, *rest = recording.batches()
        sound = recording.audio.path if recording.audio else first[0].name.path
        with (self._folder / sound).open("rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        known = next(
            self._client.items("/recordings", collection=self._collection, sha256=digest), None
        )
        if known:
            self._known.add(recording)
            self._complete(known, recording, metadata)
            url, rest = f"/recordings/{known['id']}/layers", [first, *rest]
        else:
            fields = {
                "collection": self._collection,
                "name": recording.name[-200:],
                "metadata": json.dumps(metadata),
                "settings": self._settings,
            }
            try:
                created = self._post("/recordings", recording, first, fields)
            except Refused:
                essential = [] if recording.audio else first[:1]
                created = self._post("/recordings", recording, essential, fields)
                rest.insert(0, first[len(essential) :])
            self._counts["new"] += 1
            url = f"/recordings/{created['id']}/layers"
        for layers in rest:
            self._add(url, recording, layers)

    def _complete(
        self, known: dict[str, Any], recording: Planned, metadata: dict[str, str]
    ) -> None:
        """Values that someone has changed on the server since are left alone."""
        stored = known["metadata"]
        if missing := {key: value for key, value in metadata.items() if key not in stored}:
            self._client.call("PATCH", f"/recordings/{known['id']}", json={"metadata": missing})
        if differing := [key for key, value in metadata.items() if stored.get(key, value) != value]:
            self._plan.remarks.append(
                f"{recording.name} keeps the server's {', '.join(differing)}, unlike the table's."
            )
        if known["name"] != recording.name:
            self._plan.remarks.append(f"{recording.name} is there already, as {known['name']}.")
        if known["reference"] is None and known["job"]:
            self._jobs[known["job"]["id"]] = recording

    def _add(self, url: str, recording: Planned, layers: list[Found]) -> None:
        try:
            if layers:
                self._post(url, recording, layers, {})
        except (Refused, OSError) as error:
            if len(layers) == 1:
                self._plan.problems[layers[0].name.path] = str(error)
            for layer in layers if len(layers) > 1 else ():
                self._add(url, recording, [layer])

    def _post(
        self, url: str, recording: Planned, layers: list[Found], fields: dict[str, str]
    ) -> Any:
        paths: dict[str, PurePosixPath] = {layer.kind: layer.name.path for layer in layers}
        if fields and recording.audio:
            paths["audio"] = recording.audio.path
        reading = {layer.kind: layer.options.model_dump(exclude_unset=True) for layer in layers}
        annotator = layers[0].annotator if layers else None
        # A batch ignores a file that it has had before, even if a new spare has just displaced it.
        is_batch = (recording, annotator) not in self._displaced
        form = {**fields, "reading": json.dumps(reading), "batch": json.dumps(is_batch)}
        if annotator:
            form["annotator"] = annotator
        with ExitStack() as stack:
            files = {
                field: (
                    path.name.encode(errors="replace").decode(),
                    stack.enter_context((self._folder / path).open("rb")),
                )
                for field, path in paths.items()
            }
            answer = self._client.call("POST", url, data=form, files=files)
        if answer["job"]:
            if recording in self._known:
                self._displaced.add((recording, annotator))
            self._jobs[answer["job"]["id"]] = recording
            self._counts["layers"] += answer.get("added", len(layers))
            self._plan.remarks += [notice for layer in layers for notice in layer.notices]
        return answer
