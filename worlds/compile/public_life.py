"""Compiling topics, claims, channels and assemblies."""

from collections.abc import Collection

from townsfolk.components.assemblies import ABSTAIN, Assemblies, Assembly
from townsfolk.components.channels import FEED, Channel, Channels
from townsfolk.components.news import Claim, ScenarioClaims
from townsfolk.components.opinions import Topic, Topics
from townsfolk.components.phrases import Phrases
from townsfolk.components.programs import DECISION, OF_AGENT, OF_PLACE, Type, TypedName
from townsfolk.components.time_of_day import seconds_of
from townsfolk.components.wording import PublicWords, fill
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.systems.channels.ranking import BUILT_IN_RANKINGS
from townsfolk.worlds import limits
from townsfolk.worlds.compile.names import ALL, NameResolver
from townsfolk.worlds.readers.follows import follows_in
from townsfolk.worlds.report import MOST_PER_COLUMN, Report
from townsfolk.worlds.schema.public_life import AssemblySpec, ChannelSpec, TopicSpec
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.schema.society import StorySpec
from townsfolk.worlds.schema.times import WEEKDAYS, weekday_bits

#: The posts that are read at one look, unless the channel says how many.
FEED_READS, OTHER_READS = 5, 20


def topics_of(
    scenario: Scenario, words: PublicWords, phrases: Phrases, names: NameResolver
) -> Topics:
    """Their sentences are pinned as phrases."""
    topics = Topics(_topic(n, spec, words, phrases, names) for n, spec in scenario.topics.items())
    phrases.pin()
    return topics


def claims_of(scenario: Scenario, names: NameResolver) -> ScenarioClaims:
    ids = {spec.id for spec in scenario.story}
    claims = {
        spec.id: claim_of(spec, f"story[{index}]", ids, scenario, names)
        for index, spec in enumerate(scenario.story)
    }
    return ScenarioClaims({id_: claim for id_, claim in claims.items() if claim != Claim()})


def claim_of(
    spec: StorySpec, field: str, ids: Collection[str], scenario: Scenario, names: NameResolver
) -> Claim:
    """`ids` are those of the story events that it may contradict."""
    for key, what, given, known in (
        ("contradicts", "story event", spec.contradicts, ids),
        ("topic", "topic", [spec.topic] if spec.topic else [], scenario.topics),
        ("channels", "channel", spec.channels, scenario.channels),
    ):
        for name in [name for name in given if name not in known]:
            names.report.unknown(f"{field}.{key}", what, name, known)
    if spec.id in spec.contradicts:
        names.report.error(f"{field}.contradicts", "an event cannot contradict itself")
    if "stance" in spec.model_fields_set and not spec.topic:
        names.report.error(f"{field}.stance", "a stance needs a `topic`")
    stance = spec.stance if spec.topic else 0
    return Claim(spec.true, spec.contradicts, spec.topic, stance, spec.channels)


def channels_of(scenario: Scenario, names: NameResolver) -> Channels:
    channels = Channels()
    for number, (name, spec) in enumerate(scenario.channels.items()):
        field, ranking = f"channels.{name}", spec.ranking.casefold()
        members = names.agents_or_roles(spec.members, f"{field}.members")
        channels.append(
            Channel(
                number,
                name,
                spec.kind,
                members,
                authors=members
                if spec.authors is None
                else names.agents_or_roles(spec.authors, f"{field}.authors"),
                follows=_follows(scenario, spec, f"{field}.follows", names),
                checks_per_hour=spec.checks_per_hour,
                posts_per_day=spec.posts_per_day,
                share_chance=spec.share_chance,
                reads=spec.reads or (FEED_READS if spec.kind == FEED else OTHER_READS),
                ranking=ranking if ranking in BUILT_IN_RANKINGS else spec.ranking,
                lifetime=spec.lifetime_hours * HOUR,
            )
        )
    return channels


def assemblies_of(scenario: Scenario, names: NameResolver) -> Assemblies:
    for name, spec in scenario.assemblies.items():
        _warn_if_idle(scenario, spec, f"assemblies.{name}", names.report)
    return Assemblies(
        (name, _assembly(name, spec, list(scenario.topics), names))
        for name, spec in scenario.assemblies.items()
    )


def _topic(
    name: str, spec: TopicSpec, words: PublicWords, phrases: Phrases, names: NameResolver
) -> Topic:
    arguments = spec.cons, spec.cons, (), spec.pros, spec.pros
    sentences = tuple(
        tuple(map(phrases.text, [*(line.format(topic=spec.text) for line in lines), *own]))
        for lines, own in zip(words.opinions, arguments, strict=True)
    )
    has_initial = spec.initial is not None
    expression = "random(-1, 1)" if spec.initial is None else spec.initial
    initial = names.formula(expression, f"topics.{name}.initial", OF_AGENT, Type.NUMBER)
    gist = phrases.template(fill(words.quoted, topic=spec.text))
    return Topic(
        name,
        spec.text,
        spec.confidence,
        spec.rate,
        spec.interest,
        initial,
        has_initial,
        sentences,
        gist,
    )


def _follows(
    scenario: Scenario, spec: ChannelSpec, field: str, names: NameResolver
) -> dict[str, list[str]] | int | None:
    if isinstance(follows := spec.follows, str):
        with names.report.catching(field):
            return _checked(follows_in(scenario.populations, follows, spec.ids), field, names)
        return None
    if isinstance(follows, dict):
        return _checked(follows, field, names)
    if min(follows or 0, scenario.population) * scenario.population > limits.FOLLOWS:
        names.report.error(field, f"a feed has at most {limits.FOLLOWS:,} follows in all")
    return follows


def _checked(
    follows: dict[str, list[str]], field: str, names: NameResolver
) -> dict[str, list[str]]:
    named = {name.strip() for name in set(follows).union(*follows.values())}
    for name in sorted(name for name in named if name not in names.people)[:MOST_PER_COLUMN]:
        names.agent(name, field)
    return follows


def _warn_if_idle(scenario: Scenario, spec: AssemblySpec, field: str, report: Report) -> None:
    """These are no errors, since a host may give another clock, and members may come later."""
    if spec.day is not None:
        start = scenario.start
        weekday = (start.weekday() + spec.day - 1) % len(WEEKDAYS)
        if spec.day == 1 and spec.at < start.time():
            report.warn(f"{field}.at", f"it never meets: day 1 starts at {start:%H:%M}")
        if not weekday_bits(spec.days) >> weekday & 1:
            message = (
                f"it never meets: day {spec.day} is {WEEKDAYS[weekday]!r}, which is not listed"
            )
            report.warn(f"{field}.days", message, "Give `day` or `days`, and not both.")
    if spec.quorum > 1 and spec.quorum > (count := _count_members(scenario, spec.members)):
        message = f"it can decide nothing: the quorum is {spec.quorum:,} and the members {count:,}"
        report.warn(f"{field}.quorum", message)


def _count_members(scenario: Scenario, members: list[str]) -> int:
    if ALL in map(str.casefold, members):
        return scenario.population
    named = set(members)
    return sum(each.name in named or each.role in named for each in scenario.agents) + sum(
        len(group.names) if group.role in named else len(named.intersection(group.names))
        for group in scenario.populations
    )


def _assembly(name: str, spec: AssemblySpec, topics: list[str], names: NameResolver) -> Assembly:
    field, vote, options = f"assemblies.{name}", spec.vote, tuple(spec.vote.options)
    if spec.topic is not None and spec.topic not in topics:
        names.report.unknown(f"{field}.topic", "topic", spec.topic, topics)
    type_, usual = Type.LABEL if options else Type.NUMBER, None
    if vote.usual is not None:
        # An option needs no quotes of its own where it is the whole expression.
        text = repr(vote.usual) if vote.usual in options else vote.usual
        usual = names.formula(text, f"{field}.vote.usual", OF_AGENT, type_)
        usual.labels = options and (*options, ABSTAIN)
    scope = OF_PLACE | {TypedName(DECISION, type_, options or None)}
    return Assembly(
        name,
        spec.question,
        names.agents_or_roles(spec.members, f"{field}.members"),
        names.place(spec.place, f"{field}.place"),
        at=seconds_of(spec.at),
        seconds=spec.minutes * MINUTE,
        weekdays=weekday_bits(spec.days),
        day=spec.day,
        attends=names.formula(spec.attends, f"{field}.attends", OF_AGENT, Type.FLAG),
        rounds=spec.rounds,
        speakers=spec.speakers,
        options=options,
        least=vote.least or 0,
        most=len(options) - 1 if vote.most is None else vote.most,
        step=vote.step,
        usual=usual,
        topic=topics.index(spec.topic) if spec.topic in topics else NONE,
        decide=spec.decide,
        quorum=spec.quorum,
        effects=names.program(spec.effects, f"{field}.effects", scope),
    )
