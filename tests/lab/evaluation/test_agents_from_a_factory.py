"""Episodes are kept by a hash of the agent, which must tell similar agents apart."""

from tasks import always, errand

from townsfolk import lab


def wrapped(inner):
    def agent(prompt):
        return inner(prompt) if prompt else agent(prompt)

    return agent


def test_two_agents_that_differ_only_in_a_captured_function_play_their_own_episodes():
    agents = {"two": wrapped(always(2)), "five": wrapped(always(5))}
    result = lab.evaluate(agents, errand(score="agent.fish", reference=100), 1)
    assert [result[name].episode("errand", 0).raw for name in agents] == [2, 5]
