"""New versions of a layer. An edit never replaces work that its author has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from app.store import access, analyses, desks, layers
from app.store.database import Session
from app.store.desks import Choice, Urgency
from app.store.errors import Conflict
from app.store.tables import Document, Job, Layer, Recording, User
from core.corrections import Edit, Offset
from core.corrections.pitch import Retrack
from core.layers import Content, LayerKind
from core.pitch import check_installed
from core.supplied import fit_layer


@dataclass(frozen=True)
class Editor:
    """A person at work on a recording, which is locked."""

    db: Session
    user: User
    recording: Recording
    as_reference: bool | None = None
    """By default, the reference follows the edits of an owner who is working on it."""
    is_awaited: bool = False

    @property
    def choice(self) -> Choice:
        return desks.choice_of(self.db, self.user, self.recording)

    def check_current(self, kind: LayerKind, base: Layer | None) -> None:
        in_use = self.choice.layers.get(kind)
        if in_use is base:
            return
        newer = (
            in_use
            if in_use and in_use.author_id == self.user.id
            else base and self._successor(base)
        )
        if newer:
            raise Conflict(
                f"This edit is based on an outdated version of the {kind}, and was not made. "
                f"Layer {newer.id} is newer. Edit that one, or restore the version that you want."
            )

    def _successor(self, base: Layer) -> Layer | None:
        """Its author's next version. Other people's versions are branches of their own."""
        own = select(Layer).where(Layer.parent_id == base.id, Layer.author_id == base.author_id)
        return self.db.scalar(
            own.where(access.seen(self.user.id, Layer, self.recording.collection_id)).limit(1)
        )

    def save(
        self,
        kind: LayerKind,
        base: Layer | None,
        content: Content,
        edits: Sequence[Edit],
        notices: list[str],
    ) -> tuple[Layer, Job]:
        self.check_current(kind, base)
        fit_layer(kind, content, self.recording.duration)
        moved = sum(edit.seconds for edit in edits if isinstance(edit, Offset))
        done = [edit.model_dump(exclude_unset=True) for edit in edits]
        return self._add(kind, base, content, done, (base.offset if base else 0) + moved, notices)

    def restore(self, version: Layer) -> tuple[Layer, Job]:
        """As a new version, so that the one it replaces stays in the history."""
        parent = self.choice.layers.get(version.kind, version)
        done = [{"op": "restore", "layer": version.id}]
        return self._add(version.kind, parent, layers.draft_of(version), done, version.offset, [])

    def switch(self, kind: LayerKind, layer: Layer | None, replaced: str | None) -> Job:
        """Use another layer, or None for the automatic step, without making a version."""
        in_use = self.choice.layers.get(kind)
        if (in_use.id if in_use else None) != replaced:
            raise Conflict(
                f"You are using other {kind} by now: "
                f"{in_use.id if in_use else 'the automatic ones'}. Nothing was changed."
            )
        return self.analyse(self.choice.using({kind: layer}))

    def _add(
        self,
        kind: LayerKind,
        parent: Layer | None,
        content: Content,
        edits: list[Document],
        offset: float,
        notices: list[str],
    ) -> tuple[Layer, Job]:
        layer = layers.new_layer(
            kind,
            content,
            recording_id=self.recording.id,
            parent_id=parent and parent.id,
            author_id=self.user.id,
            audience=self.user.id,
            pitch_id=self.pitch_in_view(),
            edits=edits,
            offset=offset,
            notices=notices,
        )
        self.db.add(layer)
        self.db.flush()
        return layer, self.analyse(self.choice.using({kind: layer}))

    def pitch_in_view(self) -> str | None:
        if chosen := self.choice.layers.get("pitch"):
            return chosen.id
        seen = analyses.default(self.db, self.user, self.recording, own_first=True)
        return seen.layers["pitch"].id if seen else None

    def analyse(self, choice: Choice, urgency: Urgency | None = None) -> Job:
        as_reference = self.as_reference
        if as_reference is None:
            as_reference = desks.holds_reference(self.db, self.user, self.recording)
        urgency = urgency or Urgency(follows_edits=True, is_awaited=self.is_awaited)
        return desks.submit(
            self.db, self.user, self.recording, choice, as_reference=as_reference, urgency=urgency
        )

    def defer(self, base: Layer, edits: Sequence[Edit]) -> Job:
        """Leave edits that need the tracker to a worker, which checks the version again."""
        self.check_current(base.kind, base)
        # A short stretch is too little for `auto`, so its choice for the whole recording stands.
        made = layers.ancestry(self.db, base)[-1].algorithm
        usual: Document = {"channel": self.choice.settings.pitch.channel}
        if made and (name := made["name"].split("@")[0]) in ("yin", "melody"):
            usual["tracker"] = name
        for edit in edits:
            if isinstance(edit, Retrack):
                check_installed(edit)
        job = Job(
            kind="correction",
            queue="interactive",
            collection_id=self.recording.collection_id,
            recording_id=self.recording.id,
            author_id=self.user.id,
            audience=self.user.id,
            arguments={
                "layer": base.id,
                "edits": [
                    (usual if isinstance(edit, Retrack) else {})
                    | edit.model_dump(exclude_unset=True)
                    for edit in edits
                ],
                "reference": self.as_reference,
            },
        )
        self.db.add(job)
        self.db.flush()
        return job


def editor(
    db: Session, user: User, recording_id: str, as_reference: bool | None, is_awaited: bool
) -> Editor:
    recording = access.recording(db, user, recording_id, "owner" if as_reference else "annotator")
    return Editor(db, user, recording, as_reference, is_awaited)
