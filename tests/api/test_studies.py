import io

import numpy as np
import pytest
from pyarrow import parquet

from core.synthesis import STEP, Phrase
from tests.calls import analysed, correct, items, layer_of, ok, refusal, study
from tests.corpora import fill, vibrato
from tests.files import tony_pitch

CHAO = {"1": [5, 5], "2": [3, 5], "3": [2, 1, 4], "4": [5, 1]}


def test_a_comparison_finds_the_planted_difference_and_keeps_its_inputs(client, collection):
    (first, body), (second, _), *_ = fill(client, collection)
    analysed(client, pitch=vibrato(6, 0), collection=collection)
    url, result = study(client, collection, kind="comparison", group_by="style")
    findings = {finding["feature"]: finding for finding in result["findings"]}
    rate, extent = (
        findings[f"elements.modulating.{name}"] for name in ("rate_hz", "extent_semitones")
    )
    assert rate["q"] < 0.05 < extent["q"]
    assert rate["effects"][0]["difference_low"] < -2 < rate["effects"][0]["difference_high"]
    assert rate["pooled"]["ks"]["旦<b>"]["statistic"] == 1
    assert (
        result["left_out"]["recordings without style"],
        result["automatic_share"]["elements"],
    ) == (1, 1)
    typical = rate["groups"]["sheng"]["examples"]["typical"]
    (element,) = items(
        client,
        f"/v1/recordings/{typical['recording']}/elements",
        start=typical["start"],
        end=typical["end"],
    )
    assert element["features"]["rate_hz"] == typical["value"]

    report = client.get(f"{url}/report").text
    assert "旦&lt;b&gt;" in report
    assert "10 singers" in report
    assert client.get(f"{url}/figures/features.png").content.startswith(b"\x89PNG")
    assert (
        len(parquet.read_table(io.BytesIO(client.get(f"{url}/tables/units.parquet").content))) == 10
    )
    assert "findings" in refusal(client.get(f"{url}/tables/nothing.csv"), 422)

    assert not ok(client.get(url))["outdated"]
    ok(correct(client, first, layer_of(body["analysis"], "notes"), {"op": "delete", "index": 0}))
    client.delete(second)
    later = ok(client.get(url))
    assert [one["state"] for one in later["inputs"][:3]] == ["superseded", "deleted", "current"]
    assert later["result"] == result


def test_many_takes_by_two_singers_a_group_prove_nothing(client, collection):
    fill(client, collection, singers=2, takes=3)
    result = study(client, collection, kind="comparison", group_by="style")[1]
    assert (result["significant"], result["conclusive"]) == (0, False)
    assert "too few independent units" in result["warnings"][0]


def test_an_impossible_comparison_says_what_is_available(client, collection):
    def refused(**request):
        return refusal(
            client.post(
                "/v1/studies", json={"collection": collection, "kind": "comparison", **request}
            ),
            422,
        )

    assert "no analysed recordings" in refused(group_by="style")
    fill(client, collection, singers=1)
    assert "Style, singer" in refused(group_by="role")
    assert "needs two groups" in refused(group_by="style", where={"Style": "sheng"})
    assert "agreement" in refused(kind="other")
    assert "nobody has any" in refused(kind="agreement")


def test_annotators_are_compared_and_a_comparison_is_repeated_on_each(client, collection, member):
    one, other = member("annotator"), member("annotator")
    for url, _ in fill(client, collection, singers=4):
        ok(
            one.post(
                f"{url}/layers?wait=60", files={"notes": b"start,end\n0,1.1\n1.1,2.3\n2.3,3.5\n"}
            )
        )
        ok(other.post(f"{url}/layers?wait=60", files={"notes": b"start,end\n0,1.1\n1.1,3.5\n"}))
    url, result = study(client, collection, kind="agreement")
    assert (result["pairs"][0]["recordings"], result["pairs"][0]["onset_f_measure"]) == (
        8,
        pytest.approx(0.8),
    )
    assert result["passages"][0]["start"] < 2.3 < result["passages"][0]["end"]
    assert result["units"]["in_several_groups"] == 8
    assert one.name in client.get(f"{url}/report").text
    _, result = study(client, collection, kind="comparison", group_by="style", per_annotator=True)
    findings = result["findings"]
    rate = next(
        finding for finding in findings if finding["feature"] == "elements.modulating.rate_hz"
    )
    assert {name: again["survives"] for name, again in rate["annotators"].items()} == {
        one.name: True,
        other.name: True,
    }


def test_where_takes_every_spelling_that_makes_one_group(client, collection):
    for seed, metadata in enumerate([{"role": "dan"}, {"Role": " Dan"}, {"role": "jing"}, {}]):
        analysed(client, pitch=vibrato(6, seed), collection=collection, metadata=metadata)
    where = {"ROLE": ["dan", "Jing"]}
    _, result = study(client, collection, kind="comparison", group_by="role", where=where)
    assert {name: one["recordings"] for name, one in result["groups"].items()} == {
        "dan": 2,
        "jing": 1,
    }


def test_nothing_is_disputed_in_an_excluded_passage(client, collection, member):
    url, _ = analysed(client, pitch=vibrato(6, 0), collection=collection)
    notes = {"notes": b"start,end\n0,1.1\n1.3,2.3\n2.5,3.5\n"}
    for files in (notes, notes | {"exclusions": b"start,end\n1.2,2.4\n"}):
        ok(member("annotator").post(f"{url}/layers?wait=60", files=files))
    _, result = study(client, collection, kind="agreement")
    assert (result["pairs"][0]["onset_f_measure"], result["passages"]) == (1, [])


def test_a_study_is_current_although_the_reference_is_hidden(client, collection, member):
    notes = b"start,end\n0,1.1\n"
    url, _ = analysed(client, pitch=vibrato(6, 0), collection=collection)
    ok(client.post(f"{url}/layers?wait=60", files={"notes": notes}))
    ok(client.patch(f"/v1/collections/{collection}", json={"blind": True}))
    annotator = member("annotator")
    own, _ = study(annotator, collection, kind="intonation")
    assert not ok(annotator.get(own))["outdated"]
    ok(annotator.post(f"{url}/layers?wait=60", files={"notes": notes + b"1.3,2.3\n"}))
    assert ok(annotator.get(own))["outdated"]


def sing_tones(client, collection):
    """Each syllable follows its tone, at half a semitone for each Chao level."""
    tones = np.random.default_rng(0).choice(list(CHAO), 30)
    for singer in range(6):
        random, phrase, rows = np.random.default_rng(singer), Phrase(60), ["start,end,label,Tone"]
        for number, tone in enumerate(tones):
            levels = np.array(CHAO[tone]) / 2 + random.normal(0, 0.25, len(CHAO[tone]))
            curve = np.interp(
                np.linspace(0, 1, int(0.4 / STEP)), np.linspace(0, 1, len(levels)), levels
            )
            rows.append(
                f"{phrase.duration},{phrase.duration + 0.4},s{number},{tone if number else ''}"
            )
            phrase.add(60 + curve, None).rest(0.1)
        metadata = {"singer": singer, "age": 20 + singer**2, "__import__('os')": singer % 2}
        analysed(
            client,
            pitch=tony_pitch(phrase.track()),
            syllables="\n".join(rows).encode(),
            collection=collection,
            metadata=metadata,
        )


def test_tone_studies_recover_what_was_sung(client, collection):
    sing_tones(client, collection)
    asked = {
        "factors": ["age", "__import__('os')"],
        "continuous": ["age"],
        "references": {"tone_step": 0},
        "split_by": "pmi",
    }
    url, result = study(
        client, collection, kind="tones", formula="dct_2 ~ tone + (1|singer)", **asked
    )
    changes = {
        one["tone"]: one["linear_change_semitones"]
        for one in result["contours"]
        if not one["level"]
    }
    assert (changes["1"], changes["2"], changes["4"]) == pytest.approx((0, 1, -2), abs=0.2)
    steps = {term["level"]: term["estimate"] for term in result["models"][0]["terms"]}
    assert (steps["2"], steps["-4"]) == pytest.approx((-2.895, 2 * 2.895), abs=0.6)
    assert result["left_out"]["syllables without a tone"] == 6
    assert result["models"][-1]["formula"] == "dct_2 ~ tone + (1|singer)"
    assert all(
        finding["factor"].startswith("tone")
        for finding in result["findings"]
        if finding["q"] < 0.001
    )
    assert "Satterthwaite" in client.get(f"{url}/report").text

    failed = ok(
        client.post(
            "/v1/studies?wait=60",
            json={"collection": collection, "kind": "tones", "factors": ["vowel"]},
        )
    )
    assert "no field 'vowel'" in failed["job"]["error"]

    url, result = study(client, collection, kind="tone_pairs")
    assert len(result["accuracy"]) == 9
    assert all(row["accuracy"] > row["baseline"] + 0.1 for row in result["accuracy"])
    assert client.get(f"{url}/figures/accuracy.svg").is_success


def test_a_figure_is_drawn_once_and_goes_with_its_study(server, client, collection):
    analysed(client, pitch=vibrato(6, 0), collection=collection)
    url, _ = study(client, collection, kind="intonation")
    figure = client.get(f"{url}/figures/histogram.svg").content
    (kept,) = (server.data_dir / "cache" / url.split("/")[-1]).iterdir()
    assert kept.read_bytes() == figure
    ok(client.delete(url))
    assert not kept.parent.exists()
    refusal(client.get(f"{url}/figures/histogram.svg"), 404)
