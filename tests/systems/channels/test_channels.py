import random
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from company import remembered, square, watch
from public import CORRECTION, RUMOUR, ByKey, rumoured, started
from scipy.sparse import csr_array
from speaking import OnlyAsked, paced

import townsfolk as tf
from townsfolk import lab
from townsfolk.components.channels import Posts
from townsfolk.events import Posted

#: At ticks of five minutes, everybody looks in every tick.
EAGER = {"checks_per_hour": 12, "share_chance": 1, "posts_per_day": 0}
LINE = {"Bo": ["Ada"], "Cy": ["Bo"], "Di": ["Cy"]}


class Reader:
    """Notes what each agent is shown, and posts nothing."""

    def __init__(self):
        self.shown = {}

    def answer(self, question):
        if not isinstance(question, tf.Browse):
            return None
        for index, agent in enumerate(question.agents):
            self.shown[question.glossary.name(agent)] = [post.id for post in question.read(index)]
        return question.respond([None] * len(question.agents))


def test_news_goes_along_the_follows_and_is_traced():
    sim = started(rumoured(5).channel("feed", follows=LINE, **EAGER))
    posts = watch(sim, 6, Posted)
    chain = sim.news("rumour").chain("Di")
    assert [(each.agent, each.channel) for each in chain] == [
        ("Ada", None),
        *((n, "feed") for n in LINE),
    ]
    assert "Ed" not in sim.news("rumour").known_by
    assert {(post.text, post.story, post.mind) for post in posts} == {(RUMOUR, "rumour", "rules")}
    assert [post.parent for post in posts if post.kind == "share"][:2] == [0, 0]


def test_a_doubter_replies_and_never_shares():
    builder = rumoured().story("test", CORRECTION, targets="Bo", contradicts="rumour", importance=1)
    sim = started(builder.channel("feed", follows=LINE, **EAGER))
    posts = [post for post in watch(sim, 8, Posted) if post.author != "Ada"]
    assert (posts[0].author, posts[0].kind, posts[0].text) == (
        "Bo",
        "reply",
        f"That's not true. {CORRECTION}",
    )
    assert all(post.story == "test" for post in posts)
    assert sim.news("rumour").known_by == ["Ada", "Bo"]


def test_a_denial_is_posted_and_counts_with_those_who_have_heard():
    follows = {"Bo": ["Ada"], "Cy": ["Ada", "Bo"], "Di": ["Bo"]}
    builder = rumoured().relationship("Bo", "Ada", feeling=-100).settings(scepticism=1)
    sim = started(builder.channel("feed", follows=follows, **EAGER))
    sim.step(4)
    assert next(post.acts for post in sim.channel("feed").posts if post.author == "Bo") == ["deny"]
    assert sim.news("rumour").believed_by == ["Ada"]
    assert "rumour" not in sim.agent("Di").beliefs


def test_a_broadcast_reaches_its_members_while_awake_and_only_authors_write():
    keys = {"kind": "broadcast", "authors": "Ada", "members": ["Bo", "Cy", "Ed"], **EAGER}
    builder = rumoured(rumour={"channels": "radio", "at": "08:15"})
    builder.activity("nap", sleep=True, anywhere=True, planned_only=True)
    builder.agent("Ed", at=(9, 2), routine=[{"at": "07:00", "until": "09:00", "activity": "nap"}])
    sim = started(builder.channel("radio", **keys))
    sim.step(6)
    assert sim.news("rumour").known_by == ["Ada", "Bo", "Cy"]
    sim.step(12)
    assert sim.news("rumour").known_by[-1] == "Ed"
    assert {post.author for post in sim.channel("radio").posts} == {"Ada"}
    with pytest.raises(tf.TownsfolkError, match="Bo is not among the authors"):
        sim.submit(tf.Post(agent="Bo", channel="radio", text="Hello."))


def test_direct_messages_go_only_between_those_who_know_each_other():
    builder = rumoured().relationship("Ada", "Cy").channel("mail", kind="direct", **EAGER)
    sim = started(builder)
    sim.step(6)
    assert sim.news("rumour").known_by == ["Ada", "Cy"]
    assert {frozenset((post.author, post.to)) for post in sim.channel("mail").posts} == {
        frozenset(("Ada", "Cy"))
    }
    sim.submit(tf.Post(agent="Cy", channel="mail", text="Is {that} so?", replies_to=0))
    sim.step()
    assert "Cy wrote on mail: Is {that} so?" in remembered(sim.agent("Ada"))
    for keys, message in (
        ({"to": "Bo"}, "knows no member"),
        ({}, "say whom"),
        ({"replies_to": 0}, "was not to Ada"),
    ):
        with pytest.raises(tf.TownsfolkError, match=message):
            sim.submit(tf.Post(agent="Ada", channel="mail", text="Hello.", **keys))


def oldest_first(setup):
    setup.ranking("oldest", lambda _, feed: feed.age_hours)


@pytest.mark.parametrize("ranking", ["newest", "popular", "agreeing", "oldest"])
def test_each_is_shown_what_a_plain_reference_would_show(ranking):
    dice, names = random.Random(1), [f"user {number}" for number in range(12)]
    follows = {
        name: dice.sample([n for n in names if n != name], dice.randint(0, 6)) for name in names
    }
    builder = square(0).population(names=names, at=(0, 0)).topic("tax", "Raise it.", rate=0)
    builder.channel("feed", follows=follows, ranking=ranking, reads=2, checks_per_hour=4)
    builder.channel("other", follows=3, checks_per_hour=0)
    sim, unread = (
        started(builder, mind=(reader := Reader()), extensions=[oldest_first]),
        defaultdict(int),
    )
    compared = 0
    for _ in range(40):
        for author in dice.sample(names, 4):
            count = len(sim.channel("feed").posts)
            keys = (
                {"text": "So.", "acts": ["opine"]}
                if dice.random() < 0.6 or not count
                else {"shares": dice.randrange(count)}
            )
            sim.submit(tf.Post(agent=author, channel="feed", **keys))
        reader.shown.clear()
        sim.step()
        posts = sim.channel("feed").posts
        for name, shown in reader.shown.items():
            new = [post for post in posts[unread[name] :] if post.author in follows[name]]
            # Of each account, only as many as are read.
            new = [p for p in new if sum(q.author == p.author and q.id > p.id for q in new) < 2]
            scores = {
                "newest": [0] * len(new),
                "popular": [posts[p.id if p.parent is None else p.parent].responses for p in new],
                "agreeing": [-abs(p.stance - sim.agent(name).opinions["tax"]) for p in new],
                "oldest": [-p.time.timestamp() for p in new],
            }[ranking]
            assert shown == [
                id_ for _, id_ in sorted(zip(scores, (p.id for p in new), strict=True))[::-1][:2]
            ]
            unread[name], compared = len(posts), compared + len(shown)
    assert compared > 100


def test_old_posts_are_dropped_and_memory_stays_flat():
    builder = square(0, minutes=30).population(count=40, at=(0, 0)).topic("tax", "Raise it.")
    sim, room = started(builder.channel("feed", follows=5, posts_per_day=16, lifetime_hours=3)), []
    for _ in range(3):
        sim.step(48)
        room.append(len(sim.world[Posts].author))
    assert room[0] == room[2]
    assert sim.summary()["channels"]["feed"]["posts"] > 10 * len(sim.channel("feed").posts) > 0
    with pytest.raises(tf.TownsfolkError, match="no post 0, or no longer"):
        sim.submit(tf.Post(agent=0, channel="feed", shares=0))


def followed(builder, **keys):
    channel = tf.Simulation(builder.channel("feed", **keys).build()).channel("feed")
    return [channel.follows(name) for name in ("Ada", "Bo", "Cy")]


def test_follows_come_from_graphs_ties_or_chance():
    expected = [["Bo", "Cy"], [], ["Ada"]]
    assert (
        followed(square(3), follows=nx.DiGraph([("Ada", "Bo"), ("Ada", "Cy"), ("Cy", "Ada")]))
        == expected
    )
    matrix = csr_array(np.array([[1, 1, 1], [0, 0, 0], [1, 0, 0]]))
    assert followed(square(3), follows=matrix, names=["Ada", "Bo", "Cy"]) == expected
    assert followed(square(3), follows=matrix.toarray(), names=["Ada", "Bo", "Cy"]) == expected
    for unnamed in (matrix.toarray(), nx.path_graph(3)):
        with pytest.raises(tf.TownsfolkError, match=r"^names: "):
            followed(square(3), follows=unnamed)
    assert followed(square(3).relationship("Ada", "Cy")) == [["Cy"], [], ["Ada"]]
    assert followed(square(3), follows=9) == [["Bo", "Cy"], ["Ada", "Cy"], ["Ada", "Bo"]]
    assert [len(set(own)) for own in followed(square(6), follows=4)] == [4, 4, 4]


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (['"[1, 2]"', "[]", "[0]"], {}),
        (["Bo; Cy", "", " Ada"], {}),
        (["\"['Bo', 'Cy']\"", "[]", "['Ada']"], {}),
        (['"[72,73]"', "", "71"], {"ids": "User_ID"}),
    ],
)
def test_follows_come_from_a_column(cells, keys, tmp_path):
    rows = [f"{71 + row},{name},{cells[row]}" for row, name in enumerate(("Ada", "Bo", "Cy"))]
    (table := tmp_path / "users.csv").write_text("\n".join(["user_id,username,following", *rows]))
    builder = square(0).population(table, at=(0, 0), use={"name": "username"}, keep=True)
    assert followed(builder, follows="following", **keys) == [["Bo", "Cy"], [], ["Ada"]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"follows": {"Ada": ["Bob"]}}, "no agent 'Bob'"),
        ({"follows": "friends"}, "no attribute for `follows` called 'friends'"),
        ({"kind": "direct", "follows": 3}, "only a feed has"),
        ({"kind": "broadcast"}, "needs `authors`"),
        ({"ranking": "poplar"}, "no ranking 'poplar'"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(tf.TownsfolkError, match=message):
        tf.Simulation(square().channel("feed", **keys).build())


@pytest.mark.parametrize("deferred", [False, True])
def test_a_model_reads_posts_and_answers_with_a_claim(deferred, tmp_path):
    claim = "Ada poisoned it herself."
    reply = {"action": "reply", "post": 1, "text": "And who did it?", "act": "tell", "what": claim}
    provider = ByKey(action=lambda prompt: {"action": "nothing"} if "I wrote" in prompt else reply)
    mind = OnlyAsked(tf.ModelMind(provider, deferred=deferred, strict=True), tf.Browse)
    builder = rumoured(rumour={"channels": "feed"}).channel("feed", follows=LINE, **EAGER)
    sim = paced(tf.Simulation(builder.build(), minds={"model": mind}))
    with sim.record(tmp_path / "run"):
        sim.submit(tf.SetMind(agents="Bo", mind="model"))
        posts = watch(sim, 6, Posted)
    assert f"1. Ada: {RUMOUR}" in provider.prompts[0]
    own = next(post for post in posts if post.author == "Bo")
    assert (own.text, own.kind, own.story, own.mind) == (
        "And who did it?",
        "reply",
        "claim 1",
        "model",
    )
    assert [each.agent for each in sim.news("claim 1").chain("Cy")] == ["Bo", "Cy"]
    run = tf.Run(tmp_path / "run")
    assert run.replay().matches
    lab.export(run, "posts", tmp_path / "posts.csv")
    assert "And who did it?" in (tmp_path / "posts.csv").read_text()


def test_a_model_sees_the_news_numbered_on_from_the_posts():
    reply = {"action": "reply", "post": 1, "text": "No.", "act": "deny", "what": "2"}
    provider = ByKey(action=reply)
    builder = rumoured(2, rumour={"channels": "feed"})
    builder.channel("feed", follows={"Bo": ["Ada"]}, **EAGER)
    sim = tf.Simulation(builder.build(), minds={"m": OnlyAsked(tf.ModelMind(provider), tf.Browse)})
    sim.submit(tf.SetMind(agents="Bo", mind="m"))
    own = next(post for post in watch(sim, 3, Posted) if post.author == "Bo")
    assert f"2. {RUMOUR}" in provider.prompts[0]
    assert (own.story, own.acts) == ("rumour", ["deny"])


def test_archetypes_do_as_their_shares_say():
    provider = ByKey(shares={"reason": "", "shares": [{"option": 1, "percent": 100}] * 3})
    mind = OnlyAsked(tf.ArchetypeMind(tf.ModelMind(provider)), tf.Browse)
    sim = started(
        rumoured(rumour={"channels": "feed"}).channel("feed", follows=LINE, **EAGER), mind=mind
    )
    sim.step(6)
    assert (sim.news("rumour").known_by, len(provider.prompts)) == (["Ada", "Bo"], 1)


def test_posting_a_secret_breaks_the_promise_to_keep_it():
    sim = started(rumoured(rumour={"targets": ["Ada", "Bo"]}).channel("feed", checks_per_hour=0))
    sim.talk("Ada", "Bo", "Not a word.", [{"act": "promise", "news": "rumour"}])
    sim.submit(
        tf.Post(agent="Ada", channel="feed", text="Oops.", acts=[{"act": "tell", "news": "rumour"}])
    )
    sim.step()
    assert [each.status for each in sim.agent("Ada").commitments if each.debtor == "Ada"] == [
        "broken"
    ]


def test_a_leaver_and_an_edit_of_the_channels_lose_no_post():
    sim = started(rumoured().channel("feed", follows=LINE, **EAGER))
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.step(2)
    edited = rumoured().channel("mail", kind="direct").channel("feed", follows=LINE, **EAGER)
    other = tf.Simulation(edited.build())
    other.restore(sim.snapshot())
    for each in (sim, other):
        each.submit(tf.Post(agent="Bo", channel="feed", shares=0))
        each.step(4)
    assert other.channel("feed").posts == sim.channel("feed").posts
    assert other.news("rumour").chain("Di")[0].agent == "Ada"


def test_gossip_is_posted_only_by_those_who_know_whom_it_is_about():
    builder = tf.WorldBuilder(everyday=False, minutes_per_tick=5, without=["conversation"])
    builder.map([".#.#.#."]).population(
        names=["Ada", "Bo", "Cy", "Di"], at=[(x, 0) for x in (0, 2, 4, 6)]
    )
    sim = started(builder.relationship("Ada", "Bo").channel("feed", follows=LINE, **EAGER))
    effect = {"news": "{agent} won the lottery.", "who": "agent", "importance": 10}
    sim.submit(tf.Apply(agents="Ada", effects=[effect]))
    assert {post.author for post in watch(sim, 8, Posted)} == {"Ada", "Bo"}
