"""The results of a negotiation: messages, episodes and versions of each agent."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field
from statistics import fmean
from typing import Any

from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.lab.formats import Table
from townsfolk.lab.negotiation.config import Negotiation
from townsfolk.lab.negotiation.stand_ins import LineCount, added, stand_in_share
from townsfolk.minds.attribution import RULES

FORMAT = 1
_COLUMN_TYPES = {"number": float, "float": float, "boolean": bool}
_PACKAGE_COLUMNS = {"joint_gain": float, "pareto_optimal": bool, "nash_distance": float}
#: The JSON of an episode has these only if it was over issues.
PACKAGE_KEYS = ("terms", "reserves", *_PACKAGE_COLUMNS)


@dataclass(frozen=True)
class Message:
    """One message of an episode."""

    run_id: int
    agent: str
    message: str
    #: offer, accept, tell or leave
    act: str
    price: float | None
    _: KW_ONLY
    #: Who really gave it, and the mind that should have if the rules did so instead.
    mind: str = RULES
    stood_in_for: str | None = None
    #: The package that it offers or accepts.
    terms: dict[str, Any] | None = field(default=None, hash=False)


@short_repr
@dataclass
class Episode:
    """One negotiation from its first message to its last, and its result."""

    run_id: int
    variables: dict[str, Any]
    messages: list[Message] = field(default_factory=list)
    #: Recorded by the engine. `price` is None without a deal, and `buyer` is None without limits.
    price: float | None = None
    buyer: str | None = None
    seller: str | None = None
    #: The worst price that each agent would accept.
    limits: dict[str, float] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)
    utilities: dict[str, float] = field(default_factory=dict)
    #: False if it had under `min_messages`, or the rules stood in for all of some agent's lines.
    valid: bool = True
    _: KW_ONLY
    #: The mind that each agent was given. Each message says who really gave it.
    minds: dict[str, str] = field(default_factory=dict)
    #: The rest are for a negotiation over issues. `terms` is the package that was agreed.
    terms: dict[str, Any] | None = None
    reserves: dict[str, float] = field(default_factory=dict)
    #: The points of both, less their reserves.
    joint_gain: float | None = None
    #: These two are None without a deal. The distance is in points.
    pareto_optimal: bool | None = None
    nash_distance: float | None = None

    @property
    def deal(self) -> bool:
        return self.price is not None or self.terms is not None

    @property
    def buyer_share(self) -> float | None:
        """The buyer's share of the surplus, which is the gap between the two limits."""
        if self.price is None or self.buyer is None or self.seller is None:
            return None
        surplus = self.limits[self.buyer] - self.limits[self.seller]
        return (self.limits[self.buyer] - self.price) / surplus if surplus > 0 else None

    @property
    def stand_in_share(self) -> float:
        """Of the lines that were put to other minds, the share that the rules gave."""
        return stand_in_share(count_lines(self))

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for message in fields["messages"]:
            del message["run_id"]
        if not self.reserves:
            for key in PACKAGE_KEYS:
                del fields[key]
            for message in fields["messages"]:
                del message["terms"]
        outputs = [{"name": name, "value": value} for name, value in fields.pop("outputs").items()]
        return fields | {
            "num_messages": len(self.messages),
            "output_variables": outputs,
            "deal": self.deal,
            "stand_in_share": self.stand_in_share,
        }


def given_by(message: Message) -> str:
    return f"rules, in place of {message.stood_in_for}" if message.stood_in_for else message.mind


def count_lines(episode: Episode) -> dict[str, LineCount]:
    """For each agent that is not on the rules."""
    counts = {}
    for agent, mind in episode.minds.items():
        if mind != RULES:
            by_rules = [bool(m.stood_in_for) for m in episode.messages if m.agent == agent]
            wholly = any(by_rules) and all(by_rules)
            counts[agent] = LineCount(mind, len(by_rules), sum(by_rules), int(wholly))
    return counts


def played_by_stand_in(episode: Episode) -> list[str]:
    """The agents who spoke, but whose own mind gave none of their lines."""
    return [agent for agent, count in count_lines(episode).items() if count.episodes_by_rules]


@short_repr
@dataclass
class Version:
    """One version of an agent's prompt and tactic, whether it was used or only tried."""

    agent: str
    number: int
    prompt: str
    curve: float
    reach: float
    #: The episode after which it was proposed. 0 for the version in the config.
    after: int = 0
    accepted: bool = True
    #: Its mean utility in the trials, minus that of the previous version on the same episodes.
    trial_gain: float | None = None
    utilities: list[float] = field(default_factory=list)
    _: KW_ONLY
    #: Its lines outside trials, and how many the rules gave in place of its mind.
    lines: int = 0
    lines_by_rules: int = 0

    @property
    def score(self) -> float | None:
        """Its mean utility in the episodes that it played."""
        return _mean(self.utilities)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"score": self.score}


@short_repr
@dataclass
class Results:
    """The episodes of a negotiation, the versions of its agents, and the model usage."""

    config: Negotiation
    seed: int
    episodes: list[Episode] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    #: A valid config that includes what each agent has learned.
    optimized: dict[str, Any] = field(default_factory=dict)
    #: Model usage, as in a run's summary.
    model: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    _: KW_ONLY
    #: A hash of the config and options. None with a mind or utility that is the caller's own code.
    request: str | None = None
    #: Who played each agent, for showing. It is in no file.
    players: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    def _summary(self) -> str:
        figures = (
            f"{name} {value:,.2f}" for name, value in self.figures().items() if value is not None
        )
        return ", ".join([counted(len(self.episodes), "episode"), *figures])

    def figures(self) -> dict[str, float | None]:
        """Means over the valid episodes, or None where there is nothing to average.

        `valid_rate` and the stand-in shares are over all episodes.
        """
        valid = [episode for episode in self.episodes if episode.valid]
        counts = added(map(count_lines, self.episodes))
        figures = {
            "valid_rate": _mean(episode.valid for episode in self.episodes),
            "stand_in_share": stand_in_share(counts),
            "deal_rate": _mean(episode.deal for episode in valid)
            if self.config.has_deals
            else None,
            "price": _mean(episode.price for episode in valid),
            "buyer_share": _mean(episode.buyer_share for episode in valid),
            "turns": _mean(len(episode.messages) for episode in valid),
        }
        if self.config.spec.issues:
            figures |= {
                "joint_gain": _mean(episode.joint_gain for episode in valid),
                "pareto_rate": _mean(episode.pareto_optimal for episode in valid),
                "nash_distance": _mean(episode.nash_distance for episode in valid),
            }
        for agent in self.config.agents:
            figures[f"utility.{agent}"] = _mean(episode.utilities[agent] for episode in valid)
            figures[f"stand_in_share.{agent}"] = stand_in_share(counts, agent)
        for output in self.config.spec.output_variables:
            if output.type in _COLUMN_TYPES:
                figures[f"output.{output.name}"] = _mean(
                    each.outputs[output.name] for each in valid
                )
        return figures

    def in_words(self, version: Version) -> str:
        """Return the version's prompt, or its tactic if the tactic is what the agent changes."""
        tactics = {(v.curve, v.reach) for v in self.versions if v.agent == version.agent}
        shows_tactic = len(tactics) > 1 or not self.model["calls"]
        reach = "" if self.config.spec.issues else f", reach {version.reach:g}"
        return f"curve {version.curve:g}{reach}" if shows_tactic else version.prompt

    def history(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.config.name,
            "seed": self.seed,
            "request": self.request,
            "num_runs": len(self.episodes),
            "runs": [episode.as_json() for episode in self.episodes],
            "versions": [version.as_json() for version in self.versions],
            "figures": self.figures(),
            "model": self.model,
            "warnings": self.warnings,
        }

    def table(self) -> Table:
        """A row for each episode."""
        spec = self.config.spec
        columns: dict[str, Any] = {
            "run_id": int,
            "valid": bool,
            "deal": bool,
            "price": float,
            "turns": int,
            "buyer_share": float,
        }
        columns |= _PACKAGE_COLUMNS if spec.issues else {}
        for name, issue in sorted(spec.issues.items()):
            if issue.units:
                columns |= {f"terms.{name}.{agent}": int for agent in self.config.agents}
            else:
                columns[f"terms.{name}"] = str if issue.options else float
        columns |= {f"utility.{agent}": float for agent in self.config.agents}
        columns |= {
            f"output.{o.name}": _COLUMN_TYPES.get(o.type, str) for o in spec.output_variables
        }
        columns |= {f"variable.{name}": str for name in spec.variables}
        columns |= {"stand_in_share": float} | {f"mind.{each}": str for each in self.config.agents}
        return Table(columns, map(_row, self.episodes))


def _row(episode: Episode) -> dict[str, Any]:
    row = {
        name: getattr(episode, name)
        for name in ("run_id", "valid", "deal", "price", "buyer_share", "stand_in_share")
    }
    row |= {name: getattr(episode, name) for name in _PACKAGE_COLUMNS}
    for issue, setting in (episode.terms or {}).items():
        if isinstance(setting, dict):
            row |= {f"terms.{issue}.{agent}": units for agent, units in setting.items()}
        else:
            row[f"terms.{issue}"] = setting
    groups: dict[str, dict[str, Any]] = {
        "utility": episode.utilities,
        "output": episode.outputs,
        "variable": episode.variables,
        "mind": episode.minds | dict.fromkeys(played_by_stand_in(episode), RULES),
    }
    named = {
        f"{group}.{name}": value
        for group, values in groups.items()
        for name, value in values.items()
    }
    return row | named | {"turns": len(episode.messages)}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
