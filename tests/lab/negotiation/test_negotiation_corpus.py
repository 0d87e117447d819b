"""NegotiationGym's own configs, unchanged."""

import json
from statistics import fmean, stdev

import pytest
from haggling import agreeing
from minded import mind_at, serving

import townsfolk as tf
from townsfolk.lab.negotiation import load_negotiation, negotiate
from townsfolk.lab.negotiation.unknown_keys import unknown_keys

pytestmark = pytest.mark.corpus


@pytest.fixture
def configs(corpus):
    paths = sorted(corpus.glob("negotiation/*.json"))
    assert paths
    return [load_negotiation(path) for path in paths]


@pytest.fixture
def laptop(corpus):
    path = corpus / "negotiation/laptop_negotiation-config_no_reflect.json"
    return json.loads(path.read_text(encoding="utf-8"))


def check_utilities(config, episode):
    for agent in config.document["config"]["agents"]:
        own = {k: episode.variables.get(str(v), v) for k, v in agent.get("strategy", {}).items()}
        match episode.price and agent.get("utility_class"), episode.price:
            case "BuyerAgent", price:
                expected = 1 - price / own["max_price"]
            case "SellerAgent", price:
                expected = min(price / own["target_price"], 1)
            case "NegotiationCoachBuyerAgent", price:
                expected = (own["budget"] - price) / own["budget"]
            case "NegotiationCoachSellerAgent", price:
                expected = (price - own["floor"]) / (own["asking_price"] - own["floor"])
            case _:
                expected = 0
        assert episode.utilities[agent["name"]] == pytest.approx(expected)


def test_those_with_prices_run_under_the_rules_and_the_others_ask_for_a_model(configs):
    assert {config.priced for config in configs} == {True, False}
    for config in configs:
        if not config.priced:
            with pytest.raises(tf.TownsfolkError, match="needs a model"):
                negotiate(config)
            continue
        results = negotiate(config)
        assert len(results.episodes) == config.document["num_runs"]
        assert load_negotiation(results.optimized).agents == config.agents
        for episode in results.episodes:
            assert episode.outputs["final_price"] == episode.price > 0
            check_utilities(config, episode)


def test_all_run_on_a_model(configs):
    def reply(call):
        price = call.schema["properties"].get("price", {})
        return agreeing(price.get("maximum", 0) - 10)(call) if price else None

    with serving() as server:
        server.reply = reply
        for config in configs:
            results = negotiate(config, 2, mind=mind_at(server, strict=True))
            for episode in results.episodes:
                assert (episode.valid, episode.deal) == (True, config.priced)
                assert [*episode.outputs] == [each.name for each in config.spec.output_variables]
                check_utilities(config, episode)
            for agent in config.spec.agents:
                prompts = {each.prompt for each in results.versions if each.agent == agent.name}
                assert (len(prompts) > 1) == agent.self_improve


def test_a_thousand_deals_keep_to_the_limits(laptop):
    deals = [each for each in negotiate(laptop, 1000).episodes if each.deal]
    assert len(deals) >= 900
    assert all(each.variables["floor"] <= each.price <= each.variables["budget"] for each in deals)
    laptop["variables"]["budget"] = {"expr": "floor - randint(1, 100)"}
    assert negotiate(laptop, 1000).figures()["deal_rate"] == 0


def test_a_trained_buyer_beats_an_untrained_one_on_new_episodes(laptop):
    laptop["config"]["agents"][0]["self_improve"] = True
    learned = negotiate(laptop, 30).optimized
    before, after = (negotiate(each, 1000, 1, learn=False).episodes for each in (laptop, learned))
    gains = [
        b.utilities["Buyer"] - a.utilities["Buyer"] for a, b in zip(before, after, strict=True)
    ]
    assert fmean(gains) - 1.96 * stdev(gains) / len(gains) ** 0.5 > 0


def test_no_key_of_theirs_gets_a_warning(configs):
    assert [problem for config in configs for problem in unknown_keys(config)] == []
