import pytest
from scenes import refusal, start, street

import townsfolk as tf

USUAL, POLICY = {"care": 0.2, "speed": 0.8}, {"care": 0.9, "speed": 0.1}


def team(**settings):
    """Every activity but `idle` serves both goals, and is chosen anew every five minutes."""
    return (
        street(approaches_per_hour=0, **settings)
        .activity("check", anywhere=True, minutes=5, goals={"care": 0.9, "speed": 0.5})
        .activity("rush", anywhere=True, minutes=5, goals={"care": 0.5, "speed": 0.9})
        .role("clerk", constraints=USUAL)
        .role("tool", constraints=USUAL, role_type="ai_tool")
        .agent("Ada", role="clerk", at=(0, 0), goals={"care": 1, "speed": 3})
        .agent("Bo", role="clerk", at=(20, 0), constraints={"speed": 1})
        .agent("Cy", role="tool", at=(40, 0), goals={"care": 1})
    )


def slow(builder):
    return start(builder, clock=tf.Clock(seconds_per_tick=300))


def constraints(sim):
    return [agent.constraints for agent in sim.agents]


def test_constraints_come_from_the_role_unless_an_agent_has_its_own():
    sim = start(team())
    assert constraints(sim) == [USUAL, {"speed": 1}, USUAL]
    assert sim.agent("Ada").tendency == {"care": 0.25, "speed": 0.75}
    assert sim.agent("Cy").tendency == USUAL


def test_a_scheduled_intervention_covers_a_role_at_its_time():
    sim = slow(team().intervention(at="08:10", roles="clerk", constraints=POLICY, operator="board"))
    sim.step(2)
    assert sim.interventions == []
    sim.step(3)
    assert constraints(sim) == [POLICY, POLICY, USUAL]
    assert [
        (i.id, i.time.minute, i.agent, i.old, i.new, i.operator) for i in sim.interventions
    ] == [(0, 10, "Ada", USUAL, POLICY, "board"), (0, 10, "Bo", {"speed": 1}, POLICY, "board")]


def test_undo_appends_a_record_and_revokes_the_first():
    sim = start(team())
    before = constraints(sim)
    sim.submit(tf.Intervene(roles="clerk", agents="Cy", constraints=POLICY, note="audit"))
    sim.step()
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.submit(tf.Undo(id=0, operator="chair"))
    sim.step()
    assert constraints(sim) == before[1:]
    assert [(i.id, i.agent, i.revoked, i.undoes, i.note) for i in sim.interventions] == [
        *((0, name, True, None, "audit") for name in ("Ada", "Bo", "Cy")),
        *((1, name, False, 0, "") for name in ("Bo", "Cy")),
    ]
    assert "already" in refusal(lambda: sim.submit(tf.Undo(id=0)))
    assert "no intervention 2" in refusal(lambda: sim.submit(tf.Undo(id=2)))


def test_an_undone_intervention_never_comes_back_unless_its_undoing_is_undone():
    sim = start(team())
    before = constraints(sim)
    sim.submit(tf.Intervene(roles="clerk", constraints=POLICY))
    sim.intervene("Ada", {"speed": 1})

    def undo(id_):
        sim.step()
        sim.submit(tf.Undo(id=id_))
        sim.step()
        return constraints(sim)

    assert undo(0) == before
    assert undo(1) == before
    assert undo(2)[:2] == [POLICY, POLICY]
    assert {each.id for each in sim.interventions if each.revoked} == {1, 2}


def test_an_intervention_is_checked():
    sim = start(team())
    assert "'clerk'" in refusal(lambda: sim.submit(tf.Intervene(roles="clark", constraints=POLICY)))
    assert "`agents` or `roles`" in refusal(lambda: tf.Intervene(constraints=POLICY))
    assert "care" in refusal(lambda: sim.intervene("Ada", {"care": -1}))
    [problem] = tf.check(team().intervention(at="9:00", agents="Adda", constraints=POLICY).build())[
        :1
    ]
    assert (problem.field, problem.warning) == ("interventions[0].agents", False)


def test_no_score_changes_at_that_tick_and_behaviour_follows_later():
    control, treated = sims = slow(team()), slow(team())
    for sim in sims:
        sim.step(20)
    treated.intervene("Ada", POLICY)
    scores = []
    for sim in sims:
        [question] = [asked for asked in sim.turn() if isinstance(asked, tf.Choose)]
        scores.append({name: term.tolist() for name, term in question.terms.items()})
    assert scores[0] == scores[1]
    assert any(scores[0]["tendency"])
    curve = treated.follow("Ada")
    for sim in sims:
        sim.step(20)
    assert [sample.activity for sample in curve[:2]] == ["rush", "rush"]
    assert (control.agent("Ada").activity, treated.agent("Ada").activity) == ("rush", "check")


def test_weight_alone_raises_no_goal_and_a_tenth_of_the_persona_remains():
    sim = slow(team())
    sim.submit(tf.Intervene(roles=["clerk", "tool"], constraints={"care": 1, "thrift": 99}))
    sim.step(30)
    assert sim.agent("Ada").tendency == pytest.approx({"care": 0.925, "speed": 0.075, "thrift": 0})
    assert sim.agent("Cy").tendency == pytest.approx({"care": 0.92, "speed": 0.08, "thrift": 0})


def test_somebody_without_goals_gains_them_by_experience():
    sim = slow(team().agent("Di", at=(10, 4)))
    sim.intervene("Di", POLICY)
    sim.submit(tf.Direct(agent="Di", activity="check"))
    sim.step(30)
    tendency = sim.agent("Di").tendency
    assert sum(tendency.values()) == pytest.approx(1)
    assert tendency["care"] > 0.8


def test_following_gives_every_sample_and_changes_nothing():
    sim, unwatched = start(team(tendency_window=5)), start(team(tendency_window=5))
    own, everybody = sim.follow("Ada"), sim.follow()
    for each in (sim, unwatched):
        each.step(30)
    assert [(s.time.minute, s.samples) for s in own] == [(5 * n + 1, n + 1) for n in range(6)]
    assert [sample.alpha for sample in own] == pytest.approx([0.8, 0.6, 0.4, 0.2, 0.1, 0.1])
    assert (own[-1].activity, own[-1].alignment) == ("rush", {"care": 0.5, "speed": 0.9})
    assert own[-1].tendency == sim.agent("Ada").tendency
    assert {sample.agent for sample in everybody} == {"Ada", "Bo", "Cy"}
    assert sim.digest() == unwatched.digest()


def test_a_restored_run_keeps_its_log_its_schedule_and_its_curve():
    builder = team().intervention(at="08:40", agents="Ada", constraints=POLICY)
    sim, twin = slow(builder), slow(builder)
    sim.intervene("Bo", {"tact": 1, "care": 1})
    sim.step(5)
    twin.restore(sim.snapshot())
    curves = sim.follow(), twin.follow()
    for each in (sim, twin):
        each.step(8)
    assert curves[0] == curves[1] != []
    assert twin.interventions == sim.interventions
    assert [entry.agent for entry in twin.interventions] == ["Bo", "Ada"]
