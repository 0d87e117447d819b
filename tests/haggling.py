"""Small negotiation configs, and a model that makes the moves that it is told to."""

import re


def party(name, utility_class, **strategy):
    return {"name": name, "utility_class": utility_class, "strategy": strategy}


def sale(budget=1000, floor=700, asking=1200, **keys):
    buyer = party("Bea", "BuyerAgent", max_price=budget)
    seller = party("Sam", "NegotiationCoachSellerAgent", floor=floor, asking_price=asking)
    return {"agents": [buyer, seller], "max_messages": 8} | keys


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
