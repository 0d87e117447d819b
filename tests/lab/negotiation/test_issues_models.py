"""Negotiations over several issues, with a model on loopback."""

import jsonschema
import pytest
from haggling import asks_for, job, learning, proposing
from minded import mind_at, serving

from townsfolk.lab import negotiate

DEAL = {"food": {"A": 2, "B": 1}, "start": "June"}


@pytest.fixture
def server():
    with serving() as served:
        yield served


def test_each_is_shown_the_package_from_its_own_side_and_only_its_own_values(server):
    config = learning(job(output_variables=[{"name": "mood"}, {"name": "deal", "type": "Boolean"}]))
    config["agents"][0] |= {"values": {"food": 5.37, "start": {"May": 2, "June": 0}}}
    config["agents"][1] |= {"reserve": 6.19}
    server.reply = proposing({"food": "2", "Start": " june"})
    [episode] = negotiate(config, 1, mind=mind_at(server)).episodes
    assert (episode.terms, episode.outputs["deal"]) == (DEAL, True)
    first, second, extracting, rewriting = server.requests
    for line in (
        '- "food": 3 units to divide. Points for each unit that you get: 3.',
        '- "start": one option. Points for each: {"May": 0, "June": 4}.',
        "Points with no deal: 6.19.",
        'On the table from A: {"food": 1, "start": "June"}. Points for you: 7.',
        "After this turn, at most 23 more will be taken.",
    ):
        assert line in second.prompt.splitlines()
    assert ("5.37" in first.prompt, "5.37" in second.prompt) == (True, False)
    assert "6.19" not in first.prompt + rewriting.prompt
    assert 'they agreed on {"food": {"A": 2, "B": 1}, "start": "June"}' in extracting.prompt
    jsonschema.validate(
        {"move": 1, "package": {"food": 3, "start": "May"}, "say": ""}, first.schema
    )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"move": 1, "package": {"food": 3}, "say": ""}, first.schema)


@pytest.mark.parametrize(
    ("package", "repair", "cause"),
    [
        ({"food": 4, "start": "May"}, "package: food: it must be from 0 to 3", "illegal"),
        ({"food": 2}, "package: start: it is missing", "illegal"),
        ({"food": {"A": 2, "B": 2}, "start": "May"}, "must add up to 3", "illegal"),
        ("all of it", "package: it must be a table", "illegal"),
        (
            {"food": 0, "start": "May"},
            "worth 2 to you, which is below your reserve of 5",
            "beyond_limit",
        ),
    ],
)
def test_a_bad_package_gets_one_repair(server, package, repair, cause):
    server.reply = proposing(package)
    results = negotiate(job(max_messages=2), 1, seats={"A": mind_at(server)})
    assert repair in server.requests[1].prompt
    assert results.model["fallbacks_by_cause"] == {cause: 1}


def test_the_package_of_a_move_that_is_no_offer_is_not_read(server):
    server.reply = proposing(None, "speak")
    results = negotiate(job(max_messages=2), 1, mind=mind_at(server))
    assert [(each.act, each.terms) for each in results.episodes[0].messages] == [("tell", None)] * 2
    assert results.model["fallbacks"] == 0


def test_an_issue_whose_name_a_server_would_reject_gets_a_plain_key(server):
    agents = [{"name": name, "values": {"柴火": 2}} for name in ("小林", "小周")]
    server.reply = proposing({"issue_1": 2}, "接受对方目前的方案", "提出你的方案")
    config = {"issues": {"柴火": {"units": 3}}, "agents": agents}
    [episode] = negotiate(config, 1, mind=mind_at(server)).episodes
    assert episode.terms == {"柴火": {"小林": 2, "小周": 1}}
    assert all(asks_for(call, "package") for call in server.requests)
    assert '- "issue_1"（柴火）：共 3 份' in server.requests[0].prompt
