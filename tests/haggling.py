"""Small negotiation configs, and a model that makes the moves that it is told to."""

import re

import numpy as np

import townsfolk as tf


def party(name, utility_class, **strategy):
    return {"name": name, "utility_class": utility_class, "strategy": strategy}


def sale(budget=1000, floor=700, asking=1200, **keys):
    buyer = party("Bea", "BuyerAgent", max_price=budget)
    seller = party("Sam", "NegotiationCoachSellerAgent", floor=floor, asking_price=asking)
    return {"agents": [buyer, seller], "max_messages": 8} | keys


def job(**keys):
    """Its frontier is (17, 0), (15, 4), (10, 7), (5, 10) and (0, 13)."""
    issues = {"food": {"units": 3}, "start": {"options": ["May", "June"]}}
    agents = [
        {"name": "A", "values": {"food": 5, "start": {"May": 2, "June": 0}}, "reserve": 5},
        {"name": "B", "values": {"food": 3, "start": {"May": 0, "June": 4}}, "reserve": 5},
    ]
    return {"issues": issues, "agents": agents} | keys


class Offering:
    """A mind that offers some packages in turn, and accepts as soon as it may."""

    def __init__(self, *packages):
        self.packages = iter(packages)

    def answer(self, question):
        if not isinstance(question, tf.Speak):
            return None
        if "accept_price" in question.describe(0):
            move = np.array([question.moves.index("accept_price")])
            return tf.Utterance(move, question.some_line(move))
        move = np.array([question.moves.index("offer_price")])
        package = question.packages[0].package(next(self.packages))
        return tf.Utterance(move, question.some_line(move), price=np.array([package]))


def debate(**keys):
    return {"agents": [{"name": "Pro"}, {"name": "Con"}], "max_messages": 3} | keys


def learning(config, **keys):
    """Its first agent improves."""
    config["agents"][0] |= {"self_improve": True} | keys
    return config


def asks_for(call, key):
    return key in call.schema.get("properties", {})


def turn(call, *moves, price=0):
    """The first of some moves that a prompt lists, by the word that begins each."""
    if not asks_for(call, "move"):
        return None
    listed = {word: int(n) for n, word in re.findall(r"^(\d)\. (\w+)", call.prompt, re.MULTILINE)}
    move = next(listed[word] for word in moves if word in listed)
    return {"move": move, "price": price, "say": f"Line {call.prompt.count(chr(10))}."}


def agreeing(price):
    return lambda call: turn(call, "accept", "offer", "speak", price=price)


def proposing(package, *moves):
    """The first of some moves that is listed, with a package."""

    def reply(call):
        chosen = turn(call, *moves or ("accept", "offer"))
        return chosen and {"move": chosen["move"], "package": package, "say": chosen["say"]}

    return reply
