"""Names the ornament in each transitional region, or measures those that a person named."""

from collections.abc import Callable
from typing import NamedTuple

from core.contour import Contour
from core.layers import Segment, Segments, Timeline
from core.notes.regions import LONGEST_JOIN, Region
from core.ornaments import glissando, mordent, portamento, slide
from core.ornaments.transition import Transition, transition_at
from core.settings import OrnamentSettings


class Rule(NamedTuple):
    applies: Callable[[Transition], bool]
    measure: Callable[[Transition], object]
    features: type


RULES = {
    "mordent": Rule(mordent.is_mordent, mordent.measure, mordent.MordentFeatures),
    "glissando": Rule(glissando.is_glissando, glissando.measure, glissando.GlissandoFeatures),
    "portamento": Rule(portamento.is_portamento, portamento.measure, portamento.PortamentoFeatures),
    "slide": Rule(slide.is_slide, slide.measure, slide.SlideFeatures),
}
"""The first rule that applies names the ornament."""


def find_ornaments(
    contour: Contour, regions: list[Region], settings: OrnamentSettings
) -> list[Segment]:
    ornaments = []
    for region in regions:
        # What is left of an ornament beside an exclusion would pass for a slide.
        if region.held or contour.is_cut_at(region.start) or contour.is_cut_at(region.end):
            continue
        transition = transition_at(contour, region.span, region.before, region.after, settings)
        for name, rule in RULES.items():
            if transition and rule.applies(transition):
                ornaments.append(transition.span.measured(rule.measure(transition), name))
                break
    return ornaments


def measure_ornaments(
    contour: Contour, ornaments: Segments, regions: list[Region], settings: OrnamentSettings
) -> list[Segment]:
    held = [region for region in regions if region.held]
    timeline = Timeline([region.span for region in held])
    measured = []
    for ornament in ornaments:
        earlier = timeline.indices(ornament.start - LONGEST_JOIN, ornament.start)
        later = timeline.indices(ornament.end, ornament.end + LONGEST_JOIN)
        before = held[earlier[-1]].cut_to(0, ornament.start, contour) if earlier else None
        after = held[later[0]].cut_to(ornament.end, float("inf"), contour) if later else None
        transition = transition_at(contour, ornament, before, after, settings)
        rule = RULES[str(ornament.type)]
        features = rule.measure(transition) if transition else rule.features(ornament.duration)
        measured.append(ornament.measured(features))
    return measured
