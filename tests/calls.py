"""Calls to a running server, and what their answers must be like."""

import json


def upload(client, wait=120, **fields):
    """Bytes and (name, bytes) pairs go as files, and the rest as text."""
    parts = {
        name: value
        if isinstance(value, bytes | tuple)
        else (None, value if isinstance(value, str) else json.dumps(value))
        for name, value in fields.items()
    }
    return client.post("/v1/recordings", params={"wait": wait}, files=parts)


def analysed(client, **fields):
    """Upload, and give the recording's address and the answer."""
    response = upload(client, **fields)
    assert response.status_code == 201, response.text
    body = response.json()
    assert body["job"]["state"] == "succeeded", body["job"]
    return f"/v1/recordings/{body['id']}", body


def refusal(response, status):
    """The detail of a problem document with this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def items(client, url, **query):
    return ok(client.get(url, params=query))["items"]


def layer_of(analysis, kind):
    return analysis["provenance"]["layers"][kind]["id"]


def correct(client, url, layer, *edits, wait=60, **more):
    return client.post(
        f"{url}/corrections?wait={wait}", json={"layer": layer, "edits": edits, **more}
    )


def start(client, **fields):
    body = upload(client, wait=0, **fields).json()
    return f"/v1/jobs/{body['job']['id']}", f"/v1/recordings/{body['id']}"


def study(client, collection, **request):
    body = ok(client.post("/v1/studies?wait=120", json={"collection": collection, **request}))
    assert body["job"]["state"] == "succeeded", body["job"]
    return f"/v1/studies/{body['id']}", body["result"]
