"""Random inputs of every kind, each with a random part of its optional fields."""

from datetime import timedelta

import numpy as np

import townsfolk as tf
from townsfolk.components.space import Grid
from townsfolk.inputs.answers import LateSay, SetRatings
from townsfolk.inputs.conversations import Talk
from townsfolk.inputs.governance import SetAlignments
from townsfolk.inputs.things import SetAmount
from townsfolk.worlds.compile.activities import activities_of


class Slow:
    """Puts off every answer that can wait, so that inputs can give it."""

    def answer(self, question):
        if isinstance(question, tf.Choose):
            return tf.Choice(np.full(len(question.agents), tf.LATER))
        if isinstance(question, tf.Weigh):
            return tf.Verdict(np.full(len(question.agents), tf.LATER))
        return None


def fields_by_kind(sim, dice):
    """For each class: the fields that it needs, and those that may be left out."""
    agent, other = dice.sample(list(sim.agents), 2)
    talkers = [name for talk in sim.conversations.active() for name in talk.agents] or [agent.id]
    slow = [each.id for each in sim.agents if each.mind == "slow"] or [agent.id]
    known = other.known_places or [each.address for each in sim.scenario.places]
    place, (x, y) = dice.choice(known), agent.position
    activity = dice.choice([*activities_of(sim.scenario)])
    role, word = dice.choice([*sim.scenario.roles]), f"word {dice.getrandbits(20)}"
    tiles = [(max(x + dice.randint(-2, 2), 0), max(y + dice.randint(-2, 2), 0)) for _ in range(6)]
    height, width = sim.world[Grid].blocked.shape
    felt = {"importance": dice.randint(1, 10), "valence": dice.uniform(-1, 1)}
    signed = {"operator": "Op", "note": word}
    block = {"begins": sim.now, "ends": sim.now + timedelta(hours=1), "activity": activity}
    parties = [
        {"agent": agent.id, "side": "buyer", "limit": 9},
        {"agent": other.name, "side": "seller", "limit": 4},
    ]
    thing = dice.choice([*sim.scenario.things] or [word])
    effects = [
        {"make": thing, "amount": "random(0, 4)"},
        {
            "news": word,
            "urgent": dice.random() < 0.3,
            "valence": -1,
            "minutes": 3,
            "when": "random() < 0.2",
        },
        {"remember": word, "importance": 9},
        {dice.choice(["open", "close"]): place},
        {"send": agent.name, "to": place},
    ]
    story = dice.choice([event.id for event in sim.scenario.story] or [word])
    assembly = dice.choice([*sim.scenario.assemblies] or [word])
    ballot = {"agent": agent.id, "assembly": assembly, "choice": dice.choice([3, "yes", "abstain"])}
    public_acts = [{"act": "tell", "text": word}, {"act": "deny", "news": story}, {"act": "opine"}]
    acts = [
        *public_acts,
        {"act": dice.choice(["promise", "request"]), "place": place, "at": f"{sim.now.hour}:50"},
        {"act": dice.choice(["give", "promise", "request"]), "thing": thing},
        {"act": dice.choice(["tell", "deny", "invite", "promise"]), "news": "party"},
        {"act": "attempt", "description": word, "intent": "unkind"},
        {"act": "propose_alliance", "purpose": word, "secret": dice.random() < 0.5},
        dice.choice(["ask", "accept", "refuse", "praise", "insult", "leave"]),
    ]
    return {
        Talk: (
            {"player": agent.id, "agent": other.name, "text": word, "minutes": 20},
            {"acts": dice.sample(acts, 1)},
        ),
        LateSay: (
            {"agent": dice.choice(talkers), "text": word, "stated": dice.sample(acts, 2)},
            {},
        ),
        tf.Tell: (
            {"agents": agent.id, "text": word},
            {"about": other.name, "place": place, "kind": "thought", **felt},
        ),
        tf.SetMind: (
            {"mind": dice.choice(["rules", "slow"])},
            {"agents": agent.id, "roles": [role], "newcomers": True},
        ),
        tf.Direct: (
            {"agent": dice.choice(slow), "activity": dice.choice([activity, "idle"])},
            {"place": place, "if_waiting": True, "doing": word, "minutes": 20},
        ),
        tf.AddAgent: (
            {"name": word, "at": (x, y)},
            {
                "home": place,
                "role": role,
                "goals": {"learning": 1},
                "routine": [{"at": "09:00", "activity": activity}],
                "memories": [{"text": word, "about": other.name}],
                "persona": {"currently": word},
                "settings": {"radius": 2},
                "no_sleep": True,
            },
        ),
        tf.RemoveAgent: ({"agent": agent.name}, {}),
        tf.Inform: ({"states": {agent.name: {"note": word}}}, {}),
        tf.Decide: ({"agent": dice.choice(slow), "yes": dice.random() < 0.5}, {}),
        tf.SetPlan: ({"agent": agent.id, "blocks": [block | {"words": word}]}, {}),
        SetRatings: ({"mind": "slow", "ratings": {word: 9}}, {}),
        SetAlignments: ({"mind": "slow", "goal": "art", "scores": {"idle": dice.random()}}, {}),
        tf.Intervene: (
            {"agents": agent.id, "constraints": {dice.choice(["health", "art"]): 1}},
            {"roles": [role], **signed},
        ),
        tf.Undo: ({"id": dice.randint(0, 2)}, signed),
        tf.SetPositions: ({"agents": [agent.id], "positions": [other.position]}, {}),
        tf.SetPlace: (
            {"address": place},
            {"capacity": 1, "hours": ("09:00", "10:00"), "appeal": 2, "roles": [role]},
        ),
        tf.SetSpeed: ({"tiles": tiles, "speed": dice.choice([0.25, 3])}, {}),
        tf.SetGate: ({"gate": word, "tiles": tiles}, {"open": dice.random() < 0.5}),
        tf.SetLink: ({"between": (tiles[0], place)}, {"minutes": dice.choice([0, 0.5, 20])}),
        tf.SetPace: ({"agents": agent, "tiles_per_minute": dice.choice([1, 30])}, {}),
        tf.AddPlace: (
            {"address": word, "tiles": [(dice.randrange(width), dice.randrange(height))]},
            {
                "activities": [activity],
                "capacity": 1,
                "hours": ("08:00", "20:00"),
                "roles": [role],
                "owner": agent.name,
                "outdoors": True,
                "holds": {thing: 3},
                "known_to": dice.choice(["all", role, agent.id]),
            },
        ),
        tf.SetTiles: ({"tiles": tiles}, {"blocked": dice.random() < 0.5}),
        tf.SetSettings: ({"settings": {"decay_rate": dice.uniform(0, 3)}}, {}),
        tf.SetTickLength: ({"minutes": dice.choice([1 / 60, 1, 10])}, {}),
        tf.StartConversation: ({}, {"agents": [agent.id, other.id], "topic": word, "size": 3}),
        tf.StopConversations: ({}, {"agents": [dice.choice(talkers)]}),
        tf.Say: ({"agent": dice.choice(talkers)}, {"text": word, "move": "praise"}),
        tf.StartBargain: ({"good": "lamp", "parties": parties}, {"max_messages": 4}),
        tf.Attempt: (
            {"agent": agent.id, "description": word},
            {"target": other.id, "difficulty": 5, "success": {"feeling": 9}},
        ),
        tf.AddStory: (
            {"id": word, "text": word, "targets": agent.name},
            {
                "place": place,
                "about": other.name,
                "gathering": {"place": place, "at": "19:00", "until": "20:00"},
                "urgent": True,
                "effects": effects[-1],
                **felt,
            },
        ),
        tf.Announce: (
            {"text": word, "at": (x, y)},
            {"minutes": 5, "place": place, "urgent": True, **felt},
        ),
        tf.Give: ({"giver": agent.id, "receiver": other.name, "thing": thing}, {"amount": 2}),
        tf.Apply: ({"effects": dice.sample(effects, 2)}, {"agents": "all", "places": place}),
        tf.Interrupt: ({"agents": [agent.id, role]}, {"wake": True}),
        tf.SetOpinion: (
            {"agents": [agent.id, role], "topic": "fee", "stance": felt["valence"]},
            {},
        ),
        tf.SetBelief: ({"agents": "all", "news": story, "credence": dice.random()}, {}),
        tf.Post: (
            {"agent": agent.id, "channel": "campus", "text": word},
            {"acts": dice.sample(public_acts, 1), "replies_to": dice.randint(0, 3)},
        ),
        tf.CastVote: (ballot, {}),
        tf.TakeFloor: (ballot, {"text": word}),
        SetAmount: ({"agent": agent.id, "activity": activity, "amount": 3}, {}),
    }


def any_input(sim, dice, kind=None):
    """It may make no sense in this world, and making it may raise."""
    kinds = fields_by_kind(sim, dice)
    kind = kind or dice.choice([*kinds])
    needed, optional = kinds[kind]
    return kind(**needed, **{k: value for k, value in optional.items() if dice.random() < 0.4})
