"""How often a random split of the jingju recordings gives a finding, and how long studies take."""

import csv
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import data_folder, files, read_pitch, read_segments
from benchmarks.servers import Server, peak_megabytes, until
from core.layers import Layers
from core.pipeline import analyse
from core.progress import unreported
from core.stats.contrasts import Contrasts
from core.stats.corpus import Performance, units_of
from core.stats.inference import false_discovery
from core.stats.measurements import COMPARED, measure

SPLITS, LARGE = 200, 1000


def performances(data: Path) -> list[Performance]:
    found = []
    for row in csv.DictReader((data / "jingju/recordings.csv").read_text().splitlines()):
        name = row["recording"]
        path = data / f"jingju/pitch/{name}.csv"
        result = analyse(
            layers=Layers(
                pitch=read_pitch(path),
                syllables=read_segments(data / f"jingju/syllables/{name}.csv", "syllables"),
            )
        )
        rows: dict[str, Any] = {
            kind: [(s.start, s.end, s.type, s.label, {}, vars(s.features)) for s in segments]
            for kind, segments in result.results.items()
        }
        seconds = result.summary.voiced_seconds
        found.append(
            Performance(
                name,
                name,
                row,
                name,
                None,
                {},
                {},
                seconds,
                rows.__getitem__,
                partial(read_pitch, path),
            )
        )
    return found


def false_findings(corpus: Sequence[Performance]) -> None:
    measured, singers = measure(corpus, COMPARED, unreported), units_of(corpus, "singer")[0]
    random, recordings = np.random.default_rng(0), [one.name for one in corpus]
    print("| Split by | Any finding | Any pooled KS with q under 0.05 |")
    for name, halved in (("recording", recordings), ("singer", singers)):
        ours = pooled = 0
        for _ in range(SPLITS):
            order = random.permutation(sorted(set(halved))).tolist()
            groups = ["ab"[order.index(one) % 2] for one in halved]
            findings = Contrasts(corpus, groups, singers, measured).findings(0.05)[0]
            ours += any(finding["significant"] for finding in findings)
            p = [test["p"] for one in findings if (test := one["pooled"].get("ks", {}).get("b"))]
            pooled += false_discovery(np.array(p)).min() <= 0.05
        print(f"| {name} | {ours / SPLITS:.1%} | {pooled / SPLITS:.1%} |")


def timing(data: Path, server: Server) -> None:
    def compare(collection: str) -> None:
        began = time.perf_counter()
        request = {"collection": collection, "kind": "comparison", "group_by": "role"}
        study = server.job("/v1/studies", json=request)
        count = sum(group["recordings"] for group in study["result"]["groups"].values())
        print(
            f"{count} recordings: {time.perf_counter() - began:.1f} s, with "
            f"{peak_megabytes(server.pool())} MB in the worker"
        )

    small, large = (
        server.client.post("/v1/collections", json={"name": name}).json()["id"] for name in "ab"
    )
    importing = ["import", data / "jingju", "--collection", small, "--url", server.url]
    server.run(*importing).check_returncode()
    compare(small)
    tracks = files(data, "jingju/pitch/*.csv")
    for number in range(LARGE):
        metadata = f'{{"role": {number % 2}, "singer": {number // 4 * 2 + number % 2}}}'
        track = {"pitch": tracks[number % len(tracks)].read_bytes()}
        server.client.post(
            "/v1/recordings", files=track, data={"collection": large, "metadata": metadata}
        ).raise_for_status()
    until(server.is_idle, 1800)
    compare(large)


def main() -> None:
    data = data_folder(__doc__)
    false_findings(performances(data))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), {}) as server:
        timing(data, server)


if __name__ == "__main__":
    main()
