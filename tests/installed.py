"""Runs the main job with another installation: `python -m tests.installed COMMAND FOLDER`."""

import sys
from pathlib import Path

from benchmarks.servers import Server
from tests.calls import analysed
from tests.files import example_wav

if __name__ == "__main__":
    command, folder = sys.argv[1:]
    with Server(Path(folder), {}, command) as server:
        url, body = analysed(server.client, audio=example_wav())
        assert body["analysis"]["summary"]["totals"]["ornaments"] == 5
        server.client.get(f"{url}/figure.png").raise_for_status()
    print(f"{command} ran the main job.")
