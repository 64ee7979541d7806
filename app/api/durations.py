"""How long requests take, counted in memory that the API's processes share.

The multiprocess mode of prometheus_client maps files, and a full disk would then kill the process.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from http import HTTPStatus

import numpy as np
from prometheus_client import Histogram
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from app.processes import SharedTable

BOUNDS, STATUSES = Histogram.DEFAULT_BUCKETS, list(HTTPStatus)


class Durations(Collector):
    def __init__(self, operations: Iterable[str], processes: int) -> None:
        self._operations = ["other", *operations]
        # A count for each bound, and then the sum of the seconds.
        self._table = SharedTable(processes, len(self._operations), len(STATUSES), len(BOUNDS) + 1)

    def observe(self, operation: str, status: int, seconds: float) -> None:
        place = self._operations.index(operation) if operation in self._operations else 0
        row = self._table.own[place, STATUSES.index(HTTPStatus(status))]
        row[bisect_left(BOUNDS, seconds)] += 1
        row[-1] += seconds

    def collect(self) -> Iterator[HistogramMetricFamily]:
        labels, table = ["operation", "status"], self._table.all.sum(axis=0)
        family = HistogramMetricFamily(
            "melograph_request_seconds", "Time to answer.", labels=labels
        )
        for operation, status in np.argwhere(table[..., -1]):
            *counts, seconds = table[operation, status]
            buckets = list(zip(map(floatToGoString, BOUNDS), np.cumsum(counts), strict=True))
            names = [self._operations[operation], str(STATUSES[status].value)]
            family.add_metric(names, buckets, seconds)
        yield family
