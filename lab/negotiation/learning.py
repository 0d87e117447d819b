"""Self-improvement between episodes: a model rewrites its prompt, the rules tune their tactic."""

import json
from collections.abc import Sequence
from dataclasses import replace

from townsfolk.components.bargains import price_in_words
from townsfolk.components.numerals import in_figures
from townsfolk.lab.negotiation.config import Negotiation
from townsfolk.lab.negotiation.consulting import PROMPT_TOKENS, ask_model, build_prompt, words
from townsfolk.lab.negotiation.outputs import transcript
from townsfolk.lab.negotiation.results import Episode, Version
from townsfolk.lab.negotiation.variables import placeholders
from townsfolk.minds.model import REASON, ModelMind
from townsfolk.minds.model.reply_schema import Record, Text
from townsfolk.minds.model.session import ModelSession

#: (curve factor, reach step): ask a little more after a deal, and much less after no deal.
AFTER_A_DEAL, AFTER_NO_DEAL = (1.25, 0.02), (0.6, -0.05)
CURVE_RANGE, REACH_RANGE = (0.2, 8.0), (0.0, 0.6)
EPISODES_SHOWN, UTILITIES_SHOWN, MAX_PROMPT_LENGTH = 2, 20, 2000


def tune_tactic(version: Version, episode: Episode) -> Version | None:
    """Return the next version, or None if there is nothing to change."""
    made_deal = episode.deal and version.agent in (episode.buyer, episode.seller, *episode.reserves)
    factor, step = AFTER_A_DEAL if made_deal else AFTER_NO_DEAL
    curve = round(min(max(version.curve * factor, CURVE_RANGE[0]), CURVE_RANGE[1]), 3)
    reach = round(min(max(version.reach + step, REACH_RANGE[0]), REACH_RANGE[1]), 3)
    if episode.reserves:
        # Over issues, the rules always open with their best package.
        reach = version.reach
    bargains = version.agent in episode.limits or episode.reserves
    if not bargains or (curve, reach) == (version.curve, version.reach):
        return None
    return replace(version, curve=curve, reach=reach)


def rewrite_prompt(
    version: Version,
    config: Negotiation,
    history: Sequence[Episode],
    mind: ModelMind,
    session: ModelSession,
    key: str,
) -> Version | None:
    """Ask a model for a better prompt. It does not see the others' prompts or limits."""
    agent, render = version.agent, words()
    strategy = config.spec.agents[config.agents.index(agent)].strategy
    scores = ", ".join(f"{each.utilities[agent]:.2f}" for each in history[-UTILITIES_SHOWN:])
    lines = [
        *filter(None, config.spec.optimization_prompt.splitlines()),
        render("instructions", agent=agent, prompt=version.prompt),
        render("strategy", text=json.dumps(strategy, ensure_ascii=False)),
        render("utilities", text=scores),
    ]
    for episode in history[-EPISODES_SHOWN:]:
        lines.append(
            render("episode", number=episode.run_id, utility=f"{episode.utilities[agent]:.2f}")
        )
        if agent in episode.limits:
            lines.append(render("limit", price=price_in_words(episode.limits[agent])))
        if agent in episode.reserves:
            lines.append(render("reserve", points=in_figures(episode.reserves[agent])))
        lines += transcript(episode, config.has_deals, PROMPT_TOKENS // EPISODES_SHOWN)
    schema = Record({"reason": REASON, "prompt": Text(MAX_PROMPT_LENGTH)})
    [call] = ask_model(
        mind, session, [build_prompt("Rewrite", [*lines, render("rewrite")], schema, key, agent)]
    )
    if call.reply is None:
        return None
    # Add back any variable that the model dropped, or the agent lacks it in all later episodes.
    prompt, before = call.reply["prompt"], placeholders(version.prompt)
    lost = [n for n in config.spec.variables if n in before and n not in placeholders(prompt)]
    prompt = " ".join([prompt, *(render("lost", name=name) for name in lost)])
    return None if prompt == version.prompt else replace(version, prompt=prompt)
