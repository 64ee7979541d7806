import re

import pytest

from tests.calls import analysed, correct, items, layer_of, ok, refusal, upload
from tests.corpora import teachable
from tests.files import SYLLABLES, example_wav

NOWHERE = "0" * 24


def requests(ids):
    """A valid request for every route that needs more than its address."""
    return {
        "edit_collection": {"json": {"name": "x"}},
        "set_member": {"json": {"role": "owner"}},
        "upload_metadata": {"files": {"table": b"name,a\nupload,1\n"}},
        "upload_recording": {
            "files": {"audio": example_wav()},
            "data": {"collection": ids["collection_id"]},
        },
        "edit_recording": {"json": {"name": "x"}},
        "upload_layers": {"files": {"syllables": b"start,end\n1,2\n"}},
        "edit_layer": {"json": {"checked": True}},
        "add_comment": {"json": {"text": "x"}},
        "correct": {"json": {"layer": ids["layer_id"], "edits": [{"op": "delete", "index": 0}]}},
        "switch_layer": {"json": {"layer": None, "replaces": None}},
        "exclude": {"json": {"start": 0, "end": 1}},
        "evaluate_layers": {"params": {"reference": ids["layer_id"], "estimate": ids["layer_id"]}},
        "search_collection": {"files": {"audio": example_wav()}, "params": {"wait": 60}},
        "teach_model": {"json": {"collection": ids["collection_id"]}},
        "list_recordings": {"params": {"collection": ids["collection_id"]}},
        "list_models": {"params": {"collection": ids["collection_id"]}},
        "start_study": {
            "json": {"collection": ids["collection_id"], "kind": "comparison", "group_by": "seed"}
        },
        "list_studies": {"params": {"collection": ids["collection_id"]}},
        "list_jobs": {"params": {"recording": ids["recording_id"]}},
    }


ABOUT_NO_COLLECTION = {
    "health",
    "readiness",
    "metrics",
    "get_me",
    "create_user",
    "disable_user",
    "list_users",
    "create_token",
    "list_tokens",
    "create_collection",
    "list_collections",
    "preview_files",
    "pair_files",
    "invite_user",
    "sign_in",
    "sign_out",
    "accept_invitation",
}


def walk(client, ids):
    """The answer to every route that concerns a collection."""
    answers = {}
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if (name := operation["operationId"]) not in ABOUT_NO_COLLECTION:
                words = {
                    "name": "admin",
                    "kind": "notes",
                    "part": "counts",
                    "image_format": "svg",
                    "table": "notes",
                    "file_format": "csv" if "table" in path else "jams",
                }
                answers[name, method] = client.request(
                    method, path.format(**ids, **words), **requests(ids).get(name, {})
                )
    return answers


@pytest.fixture
def ids(client, collection):
    teachable(client, collection)
    _, body = analysed(client, audio=example_wav(), syllables=SYLLABLES, collection=collection)
    return {
        "collection_id": collection,
        "recording_id": body["id"],
        "layer_id": layer_of(body["analysis"], "syllables"),
        "job_id": body["job"]["id"],
        "model_id": ok(client.post("/v1/models?wait=120", json={"collection": collection}))["id"],
        "study_id": ok(
            client.post(
                "/v1/studies?wait=120",
                json={"collection": collection, "kind": "comparison", "group_by": "seed"},
            )
        )["id"],
        "token_id": items(client, "/v1/tokens")[0]["id"],
    }


def test_on_every_route_a_stranger_learns_nothing_and_a_viewer_changes_nothing(ids, member):
    stranger = member(None)
    real, unreal = walk(stranger, ids), walk(stranger, dict.fromkeys(ids, NOWHERE))
    assert len(real) > 45
    for route, answer in real.items():
        assert refusal(answer, 404) == refusal(unreal[route], 404), route
    for listing in ("collections", "recordings", "jobs", "models", "studies"):
        assert not re.search("|".join(ids.values()), stranger.get(f"/v1/{listing}").text)
    chosen = upload(
        stranger, audio=example_wav(), settings={"elements": {"model": ids["model_id"]}}
    )
    assert "no such model" in refusal(chosen, 404)

    for (name, method), answer in walk(member("viewer"), ids).items():
        if name == "get_pitch_values":
            continue  # The layer is not a pitch track.
        assert answer.status_code == (
            404 if name == "revoke_token" else 200 if method == "get" or "search" in name else 403
        ), name


def test_a_blind_collection_hides_other_peoples_work_on_every_route(
    client, collection, ids, member
):
    url, annotator = f"/v1/recordings/{ids['recording_id']}", member("annotator")
    hidden = ok(client.get(f"{url}/analysis"))
    ok(client.post(f"{url}/layers/{layer_of(hidden, 'pitch')}/comments", json={"text": "For all"}))
    ok(
        member("annotator").post(
            f"{url}/layers/{layer_of(hidden, 'pitch')}/comments", json={"text": "妈"}
        )
    )
    ok(client.patch(f"/v1/collections/{collection}", json={"blind": True}))
    assert "blind" in refusal(annotator.get(f"{url}/syllables"), 409)
    refusal(annotator.post(f"{url}/analyses", json={"layers": {"syllables": ids["layer_id"]}}), 404)
    own = ok(annotator.post(f"{url}/analyses?wait=60"))["analysis"]
    assert own["provenance"]["supplied"] == []
    refusal(annotator.get(f"{url}/syllables", params={"analysis": hidden["id"]}), 404)
    assert [
        c["text"] for c in items(annotator, f"{url}/layers/{layer_of(own, 'pitch')}/comments")
    ] == ["For all"]
    for route, answer in walk(annotator, ids).items():
        assert not re.search(
            f"妈|{ids['layer_id']}|{ids['model_id']}|{ids['job_id']}|{ids['study_id']}", answer.text
        ), route

    answer = correct(annotator, url, layer_of(own, "notes"), {"op": "delete", "index": 0})
    mine = ok(answer)["layer"]["id"]
    assert mine in client.get(f"{url}/layers").text
    assert mine not in member("annotator").get(f"{url}/layers").text


def test_a_revoked_token_and_a_removed_member_lose_access_at_once(
    server, client, collection, member
):
    user = member("annotator")
    token = ok(user.post("/v1/tokens", json={"name": "laptop"}))
    laptop = server.client_for(token["token"])
    assert ok(laptop.get("/v1/me"))["name"] == user.name
    ok(user.delete(f"/v1/tokens/{token['id']}"))
    refusal(laptop.get("/v1/me"), 401)
    ok(client.delete(f"/v1/collections/{collection}/members/{user.name}"))
    refusal(user.get(f"/v1/collections/{collection}"), 404)


def test_only_an_admin_makes_users_and_a_collection_keeps_an_owner(client, collection, member):
    user = member("annotator")
    refusal(user.post("/v1/users", json={"name": "x"}), 403)
    refusal(user.post("/v1/tokens", json={"user": "admin"}), 403)
    refusal(client.post("/v1/users", json={"name": user.name.upper()}), 409)
    refusal(client.put(f"/v1/collections/{collection}/members/admin", json={"role": "viewer"}), 409)


def test_crediting_an_upload_lets_no_stranger_in(client, collection, member):
    fields = {"audio": example_wav(), "syllables": SYLLABLES, "collection": collection}
    assert "not a member" in refusal(upload(client, annotator=member(None).name, **fields), 409)
    refusal(upload(member("annotator"), annotator="admin", **fields), 403)
