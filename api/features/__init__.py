"""The built-in features. Each is an extension, written with the calls that users have.

A feature that a scenario is `without` stops early. Those of 0.1.0 first register their components,
since the core's kernels read them. A new feature registers nothing in a world that does not use it.
"""

from townsfolk.features.alliances import with_alliances
from townsfolk.features.assemblies import with_assemblies
from townsfolk.features.attempts import with_attempts
from townsfolk.features.bargaining import with_bargaining
from townsfolk.features.beliefs import with_beliefs
from townsfolk.features.channels import with_channels
from townsfolk.features.commitments import with_commitments
from townsfolk.features.conversation import with_conversation
from townsfolk.features.effects import with_effects
from townsfolk.features.meaning import with_meaning
from townsfolk.features.news import with_news
from townsfolk.features.opinions import with_opinions
from townsfolk.features.places import with_added_places
from townsfolk.features.reacting import with_reacting
from townsfolk.features.relationships import with_relationships
from townsfolk.features.small_talk import with_small_talk
from townsfolk.features.speech import with_speech
from townsfolk.features.terrain import with_terrain
from townsfolk.features.things import with_things
from townsfolk.features.work import with_work
from townsfolk.runtime.setup import Extension

#: In the order in which they are set up, which is also that of their systems within a phase.
FEATURES: dict[str, Extension] = {
    "conversation": with_conversation,
    "bargaining": with_bargaining,
    "relationships": with_relationships,
    "attempts": with_attempts,
    "alliances": with_alliances,
    "news": with_news,
    "work": with_work,
    "meaning": with_meaning,
    "commitments": with_commitments,
    "speech": with_speech,
    "small_talk": with_small_talk,
    "beliefs": with_beliefs,
}
#: These do nothing until a scenario or an input uses them, so there is no need to leave them out.
MECHANISMS: tuple[Extension, ...] = (
    with_added_places,
    with_terrain,
    with_things,
    with_effects,
    with_reacting,
    with_opinions,
    with_channels,
    with_assemblies,
)
