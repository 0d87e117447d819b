"""The questions on what to think, what to post and how to vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from townsfolk.components.channels import Posts
from townsfolk.components.settings import Strict
from townsfolk.components.validation import validate
from townsfolk.ecs import NONE, Bool, Float64, Int32, Int64, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.acts import Acts, OpenPosting
from townsfolk.minds.questions import (
    LATER,
    LONGEST_TEXT,
    Question,
    expect,
    expect_texts,
    expect_within,
)

OPINION, BELIEF = "opinion", "belief"
#: What an agent can do when it looks at a channel.
ACTIONS = NOTHING, POST, SHARE, REPLY = range(4)
ACTION_NAMES = ("nothing", "post", "share", "reply")
ABSTAINS, VOTES = 0, 1


@short_repr
class Assessment(NamedTuple):
    """The answer to `Assess`."""

    value: Float64


@dataclass(frozen=True, kw_only=True)
class Assess(Question[Assessment]):
    """Asks each agent for its stance on a topic, from -1 to 1, or its credence in news, from 0 to 1."""

    #: "opinion" or "belief"
    matter: str
    #: A number for each agent's topic or news. It is a key of `names` and `texts`.
    about: Int64
    names: dict[int, str]
    texts: dict[int, str]
    #: What it holds now, and the rules' answer.
    held: Float64
    usual: Float64
    #: Who first told it the news, and the phrase of the channel's name, or NONE. See `source`.
    teller: Int32
    channel: Int32

    @property
    def least(self) -> int:
        return -1 if self.matter == OPINION else 0

    def describe(self, index: int) -> str:
        return self.texts[int(self.about[index])]

    def source(self, index: int) -> tuple[str | None, str | None]:
        """The names of who first told one agent the news, and of the channel. Either may be None."""
        words, teller, channel = self.glossary, int(self.teller[index]), int(self.channel[index])
        return (
            None if teller == NONE else words.name(teller),
            None if channel == NONE else words.sentence(words.phrases[channel]),
        )

    def check(self, answer: Assessment) -> None:
        expect(Assessment, answer)
        expect_within("value", answer.value, len(self.agents), self.least, 1, "iuf")


class OwnPost(Strict):
    """A post in a mind's or a host's own words. Only its acts move beliefs and opinions."""

    text: Annotated[str, Field(max_length=LONGEST_TEXT)] = ""
    #: `tell`, `deny` and `opine`, as in speech.
    acts: Acts = []
    #: The receiver of a direct message. A reply goes to whom it answers.
    to: str | int | None = None
    #: The number of a post.
    shares: Annotated[int, Field(ge=0)] | None = None
    replies_to: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _own_or_shared(self) -> Self:
        if self.shares is None and not self.text:
            raise ValueError("give `text`, or a post that it `shares`")
        if self.shares is not None and (self.text or self.acts or self.replies_to is not None):
            raise ValueError("a share is the other post as it stands: to add words, reply to it")
        return self


class ReadPost(NamedTuple):
    id: int
    author: str
    text: str
    shared: bool


@short_repr
class Responses(NamedTuple):
    """The answer to `Browse`: an action for each agent, or by position the keys of an own post."""

    action: Int64
    own: dict[int, dict[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class Browse(Question[Responses]):
    """Each agent has just read some posts on a channel. It may post, share or reply."""

    channel: str
    #: "feed", "direct" or "broadcast"
    kind: str
    #: Agent `i` read the posts from `first[i]` to `first[i + 1]`. `post_ids` has their numbers.
    first: Int64
    posts: Posts
    post_ids: Int64
    #: [agent, action]: whether the rules have a post ready for nothing, post, share and reply.
    ready: Bool
    #: The rules' answer.
    usual: Int64

    def read(self, index: int) -> list[ReadPost]:
        """What one agent read, the highest ranked first."""
        words, posts = self.glossary, self.posts
        return [
            ReadPost(
                int(self.post_ids[slot]),
                words.name(posts.author[slot]),
                words.sentence(words.phrases[posts.text[slot]]),
                bool(posts.is_share[slot]),
            )
            for slot in range(*self.first[index : index + 2])
        ]

    def open_posting(self, index: int) -> OpenPosting:
        return self.briefing.open_posting(int(self.agents[index]), self.channel)

    def respond(self, posts: Sequence[Mapping[str, Any] | None]) -> Responses:
        """An answer in which each agent has the keys of a post, or None for no post."""
        if len(posts) != len(self.agents):
            raise TownsfolkError(f"give a post or None for each of {len(self.agents)} agents")
        own = {
            index: validate(OwnPost, post).model_dump(mode="json", exclude_unset=True)
            for index, post in enumerate(posts)
            if post is not None
        }
        return Responses(np.full(len(posts), NOTHING), own)

    def check(self, answer: Responses) -> None:
        expect(Responses, answer)
        expect_within("action", answer.action, len(self.agents), NOTHING, REPLY)
        if not self.ready[np.arange(len(self.agents)), answer.action].all():
            raise TownsfolkError("the answer's action holds one that is not `ready`")
        expect_texts(dict.fromkeys(answer.own or (), ""), len(self.agents))
        for post in (answer.own or {}).values():
            validate(OwnPost, post)


@short_repr
class Ballots(NamedTuple):
    """The answer to `Vote`. A choice is a number, or a position among the options."""

    choice: Float64
    #: By position, what speakers say. The rules put the others' choices in words.
    texts: dict[int, str] | None = None
    #: For each agent: 1 to vote, 0 to abstain, or LATER. With None, all vote.
    cast: Int64 | None = None
    #: By position, the stance on the topic that a speaker voices. It becomes its own.
    stances: dict[int, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Vote(Question[Ballots]):
    """Asks a member of an assembly what it speaks for or, if `final`, each who is there for its vote."""

    assembly: str
    text: str
    place: int
    final: bool
    #: With no options, a choice is a number from `least` to `most`, and is rounded to `step`.
    options: tuple[str, ...]
    least: float
    most: float
    step: float
    decide: str
    #: The statement of the assembly's topic, if it has one.
    topic: str | None
    #: The speaker and the words of each speech so far.
    said: list[tuple[str, str]]
    #: The rules' answer. It is NaN where they abstain.
    usual: Float64

    def check(self, answer: Ballots) -> None:
        expect(Ballots, answer)
        count, kinds = len(self.agents), "iuf"
        expect_within("choice", answer.choice, count, self.least, self.most, kinds)
        expect_texts(answer.texts, count)
        if answer.cast is not None:
            expect_within("cast", answer.cast, count, LATER, VOTES)
        if answer.stances:
            expect_texts(dict.fromkeys(answer.stances, ""), count)
            stances = np.array(list(answer.stances.values()))
            expect_within("stances", stances, len(stances), -1, 1, kinds)


def usual_assessment(question: Assess) -> Assessment:
    return Assessment(question.usual.copy())


def usual_responses(question: Browse) -> Responses:
    return Responses(question.usual.copy())


def usual_ballots(question: Vote) -> Ballots:
    votes = ~np.isnan(question.usual)
    return Ballots(np.where(votes, question.usual, question.least), {}, votes.astype(np.int64), {})
