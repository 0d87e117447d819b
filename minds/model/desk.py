"""One world's dealings with models. A mind may serve many worlds, so it keeps none of this."""

from collections import Counter, deque
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from townsfolk.ecs import Clock, Resource
from townsfolk.minds.journal import Journal
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.prompting import Prompts

if TYPE_CHECKING:
    from townsfolk.minds.model.call import Call
    from townsfolk.minds.model.form import Form
    from townsfolk.minds.model.switchboard import Switchboard
    from townsfolk.minds.questions import Question
    from townsfolk.minds.rules import RuleMind

#: A run is judged by this many of its latest answers.
ANSWERS_WATCHED = 40
OVER_BUDGET, OVERDUE, STALE = "budget", "deadline", "stale"


@dataclass
class Exchange:
    """All that passed over one question to a model."""

    key: str
    #: When it was first asked.
    tick: int
    #: None where it was asked for many at once.
    agent: str | None
    question: str
    model: str
    #: The system message, and the user's.
    prompt: list[str]
    #: As they came. A second is the repair of the first.
    replies: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    reason: str = ""
    #: Why the rules answered instead, or "".
    fallback: str = ""
    calls: int = 0
    tokens: int = 0
    money: float = 0.0

    @property
    def cost(self) -> Cost:
        return Cost(self.calls, self.tokens, self.money)


@dataclass
class Usage:
    """What a run's answers cost, also those that a fork or a resumed run had paid for already."""

    cost: Cost = field(default_factory=Cost)
    answers: int = 0
    fallbacks: Counter[str] = field(default_factory=Counter)

    def add(self, cost: Cost, fallback: str) -> None:
        self.cost = self.cost.plus(cost)
        self.answers += not fallback
        self.fallbacks.update([fallback] if fallback else [])

    def summary(self) -> dict[str, Any]:
        return {
            **self.cost._asdict(),
            "answers": self.answers,
            "fallbacks": self.fallbacks.total(),
            "fallbacks_by_cause": dict(self.fallbacks.most_common()),
        }


class Draft(NamedTuple):
    """A question in words: the positions of those who are asked, and a call for each."""

    form: "Form[Any, Any]"
    asked: list[int]
    calls: "list[Call]"
    switchboard: "Switchboard"


class Late(NamedTuple):
    """An answer as an input: the name of its class, and its fields."""

    kind: str
    fields: dict[str, Any]


class Asked(NamedTuple):
    """The question that a late answer is to."""

    tick: int
    fingerprint: str


#: Hands some inputs to the next tick if all of them can be applied, and says whether it did.
Submit = Callable[[list[Late], Asked], bool]
#: Is called with the time before each tick, until it says that it is done.
Errand = Callable[[float, Submit], bool]


@dataclass(eq=False)
class Desk(Resource):
    rules: "RuleMind"
    prompts: Prompts
    #: How each kind of question is put into words.
    forms: dict[type, type["Form[Any, Any]"]]
    journal: Journal = field(default_factory=Journal)
    usage: Usage = field(default_factory=Usage)
    #: Those that were settled in the last tick.
    latest: list[Exchange] = field(default_factory=list)
    #: The cause of each recent fallback, and "" for each answer.
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=ANSWERS_WATCHED))
    errands: deque[Errand] = field(default_factory=deque)
    #: Of questions that will be put later in this tick.
    drafts: list[Draft] = field(default_factory=list)
    #: The inputs of this tick that are late answers.
    late: list[tuple[Late, Asked]] = field(default_factory=list)
    tick: int | None = None

    def note(self, exchange: Exchange) -> None:
        self.latest.append(exchange)
        self.usage.add(exchange.cost, exchange.fallback)
        if exchange.fallback != OVER_BUDGET:
            self.recent.append(exchange.fallback)

    def take_draft(self, question: "Question[Any]") -> Draft | None:
        own = next((draft for draft in self.drafts if draft.form.question is question), None)
        self.drafts = [draft for draft in self.drafts if draft is not own]
        return own

    def take_after(self, parent: "Desk") -> None:
        parent.journal.share_with(self.journal)
        self.usage = deepcopy(parent.usage)

    def forget_the_moment(self) -> None:
        """The world has gone to another time. Those who waited there ask again when patience ends."""
        self.errands.clear()
        self.latest, self.tick = [], None

    def begin(self, clock: Clock, submit: Submit) -> None:
        """A tick is about to. An errand that raises is over, and this may be called again."""
        if self.tick != clock.tick:
            self.tick, self.latest, self.drafts, self.late = clock.tick, [], [], []
        for _ in range(len(self.errands)):
            errand = self.errands.popleft()
            if not errand(clock.seconds, submit):
                self.errands.append(errand)
