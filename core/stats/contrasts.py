"""Compares groups of performances on every feature and count. Styles and annotators both use it."""

from collections.abc import Sequence

import numpy as np

from core.stats import pooled
from core.stats.corpus import Performance, Record, plot
from core.stats.inference import Cells, effect, permutation_test
from core.stats.measurements import Measured, Measurements
from core.stats.variables import Variable, variables_of

QUANTILES = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95}
PANELS = 12
CORRELATED = [
    *(
        (f"elements.steady.{y}", f"elements.steady.{x}")
        for y, x in [
            ("slope_semitones_per_second", "median_semitones"),
            ("instability_semitones_squared", "median_semitones"),
            ("change_semitones", "duration_seconds"),
            ("instability_semitones_squared", "duration_seconds"),
        ]
    ),
    ("elements.modulating.extent_semitones", "elements.modulating.rate_hz"),
    ("ornaments.portamento.duration_seconds", "ornaments.portamento.interval_semitones"),
    ("notes.onset_displacement_seconds", "notes.onset_transition_seconds"),
    ("notes.offset_displacement_seconds", "notes.offset_transition_seconds"),
]


class Contrasts:
    def __init__(
        self,
        performances: Sequence[Performance],
        groups: Sequence[str],
        units: Sequence[str],
        found: Measurements,
    ) -> None:
        self.performances, self.found = performances, found
        self.names, self.units = sorted(set(groups)), sorted(set(units))
        group_index, unit_index = (
            {name: i for i, name in enumerate(names)} for names in (self.names, self.units)
        )
        self.group_of = np.array([group_index[name] for name in groups])
        pairs = np.column_stack([[unit_index[name] for name in units], self.group_of])
        keys, self.cell_of = np.unique(pairs, axis=0, return_inverse=True)
        self.cells = Cells(keys[:, 0], keys[:, 1])
        self.variables = variables_of(performances, found, self.cell_of)
        values = np.array([variable.cells for variable in self.variables]).reshape(-1, len(keys))
        self.verdicts = permutation_test(self.cells, values.T)

    def findings(self, alpha: float) -> tuple[list[Record], list[Record]]:
        """Those that could be tested, strongest first, and the others."""
        tested, untested = [], []
        for variable, p, q in zip(
            self.variables, self.verdicts.p.tolist(), self.verdicts.q.tolist(), strict=True
        ):
            about = {
                "feature": variable.name,
                "unit": variable.unit,
                "definition": variable.definition,
            }
            if np.isnan(p):
                reason = "It does not vary, or fewer than two groups have two units with a value."
                untested.append(about | {"reason": reason} | self._describe(variable))
            else:
                tested.append(
                    about | {"p": p, "q": q, "significant": q <= alpha} | self._describe(variable)
                )
        return sorted(tested, key=lambda finding: (finding["q"], finding["p"])), untested

    def _describe(self, variable: Variable) -> Record:
        groups, effects = {}, []
        for index, name in enumerate(self.names):
            values = variable.cells[(self.cells.groups == index) & ~np.isnan(variable.cells)]
            groups[name] = {
                "units": len(values),
                "mean": float(values.mean()) if len(values) else None,
            }
            if index and (found := effect(self.cells, variable.cells, index, 0)):
                effects.append({"group": name, "against": self.names[0], **found})
        record: Record = {"groups": groups, "effects": effects, "pooled": {}}
        if variable.family:
            record["pooled"] = {
                "chi_squared": pooled.chi_squared(list(self.count_table(variable.family).values()))
            }
        elif measured := self.found.features.get(variable.name):
            record["pooled"] = self._pool(measured, groups)
        return record

    def _pool(self, measured: Measured, groups: Record) -> Record:
        """Also adds each group's distribution and examples to `groups`."""
        sides, known, samples = self.group_of[measured.sources], ~np.isnan(measured.values), []
        for index, name in enumerate(self.names):
            rows = np.flatnonzero((sides == index) & known)
            values = np.sort(measured.values[rows])
            samples.append(values)
            groups[name] |= {"n": len(rows), "missing": int((sides == index).sum()) - len(rows)}
            if len(rows):
                quantiles = np.interp(
                    np.array(list(QUANTILES.values())) / 100 * (len(rows) - 1),
                    np.arange(len(rows)),
                    values,
                )
                groups[name] |= dict(zip(QUANTILES, quantiles.tolist(), strict=True))
                targets = {
                    "typical": groups[name]["median"],
                    "lowest": values[0],
                    "highest": values[-1],
                }
                groups[name]["examples"] = {
                    word: self._example(
                        measured, rows[np.abs(measured.values[rows] - target).argmin()]
                    )
                    for word, target in targets.items()
                }
        tests = {
            name: pooled.kolmogorov_smirnov(sample, samples[0])
            for name, sample in zip(self.names[1:], samples[1:], strict=True)
        }
        return {"ks": tests, "anova": pooled.anova(samples)}

    def _example(self, measured: Measured, row: int) -> Record:
        source, start, end = measured.places[row].tolist()
        return self.performances[int(source)].passage(start, end) | {
            "value": float(measured.values[row])
        }

    def count_table(self, family: str) -> dict[str, list[int]]:
        """Each level's count in each group."""
        return {
            level: np.bincount(self.group_of, counts).astype(int).tolist()
            for level, counts in self.found.counts[family].items()
        }

    def counts(self) -> list[Record]:
        tables = {family: self.count_table(family) for family in self.found.counts}
        return [
            {
                "family": family,
                "counts": {
                    name: {level: row[i] for level, row in table.items()}
                    for i, name in enumerate(self.names)
                },
                "chi_squared": pooled.chi_squared(list(table.values())),
            }
            for family, table in tables.items()
        ]

    def correlations(self) -> list[Record]:
        records = []
        for y, x in CORRELATED:
            if y in self.found.features:
                first, second = self.found.features[x], self.found.features[y]
                for index, name in enumerate(self.names):
                    own = self.group_of[first.sources] == index
                    if test := pooled.spearman(first.values[own], second.values[own]):
                        records.append({"group": name, "feature": y, "against": x, **test})
        return records

    def unit_table(self) -> list[Record]:
        """The values that were tested."""
        return [
            {"unit": self.units[unit], "group": self.names[group]}
            | {one.name: float(one.cells[cell]) for one in self.variables}
            for cell, (unit, group) in enumerate(
                zip(self.cells.units, self.cells.groups, strict=True)
            )
        ]

    def plots(self, findings: list[Record]) -> dict[str, Record]:
        cells = {variable.name: variable.cells for variable in self.variables}
        panels = [
            {
                "title": finding["feature"],
                "unit": finding["unit"],
                "note": f"q = {finding['q']:.2g}" if "q" in finding else "not tested",
                "groups": [
                    {
                        "name": name,
                        "points": cells[finding["feature"]][self.cells.groups == index].tolist(),
                        "box": [group[key] for key in QUANTILES] if "median" in group else None,
                    }
                    for index, (name, group) in enumerate(finding["groups"].items())
                ],
            }
            for finding in findings[:PANELS]
        ]
        bars = [{"title": one["family"], "counts": one["counts"]} for one in self.counts()]
        boxes = (
            "Each dot is a unit. Boxes span the quartiles of all segments, and whiskers the 5th to "
            "95th percentile."
        )
        return {
            "features": plot("groups", panels, boxes),
            "counts": plot("shares", bars, "Shares of all segments in each group."),
        }


def finding_tables(findings: list[Record]) -> dict[str, list[Record]]:
    tests, distributions = [], []
    for finding in findings:
        head = {key: finding.get(key) for key in ("feature", "unit", "p", "q", "significant")}
        for found in finding["effects"] or [{}]:
            figures = finding["pooled"] | {
                "ks": finding["pooled"].get("ks", {}).get(found.get("group"))
            }
            flat = {
                f"pooled_{test}_{key}": values[key]
                for test, values in figures.items()
                if values
                for key in ("statistic", "p")
            }
            tests.append(head | found | flat)
        distributions += [
            {"feature": finding["feature"], "group": name}
            | {k: v for k, v in group.items() if k != "examples"}
            for name, group in finding["groups"].items()
        ]
    return {"findings": tests, "distributions": distributions}
