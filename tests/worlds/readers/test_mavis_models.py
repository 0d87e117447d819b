"""The model that a MAVIS folder's config.json names."""

import pytest
from minded import KEY, exchanges_of, serving, stored_in

import townsfolk as tf


@pytest.mark.parametrize("provider", ["Ollama", "openai"])
def test_its_model_is_called_and_no_key_is_sent_or_stored(hamlet, tmp_path_factory, provider):
    run = tmp_path_factory.mktemp("runs") / "run"
    with serving() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv(f"{provider.upper()}_API_KEY", KEY)
        llm = {"provider": provider, "model": "small", "base_url": server.url, "api_key": KEY}
        scenario = tf.load(hamlet({"name": "Ida"}, config={"agent": {"think": {"llm": llm}}}))
        sim = tf.Simulation(scenario, mind="model")
        with sim.record(run):
            passed = exchanges_of(sim, 1)
    assert {(each.model, each.fallback) for each in passed} == {("small", "")}
    assert not any(KEY in str(call.headers) for call in server.requests)
    assert KEY.encode() not in stored_in(run)


def test_an_address_with_a_password_is_a_warning_that_does_not_repeat_it(hamlet):
    llm = {"model": "small", "base_url": f"http://me:{KEY}@127.0.0.1/v1"}
    folder = hamlet({"name": "Ida"}, config={"agent": {"think": {"llm": llm}}})
    [problem] = [each for each in tf.check(folder) if "llm" in (each.field or "")]
    assert problem.warning
    assert KEY not in repr(problem) + tf.load(folder).model_dump_json()
