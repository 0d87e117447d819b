"""Feeds, direct messages and broadcasts. The rules are in `systems/channels`."""

from collections.abc import Iterator

from townsfolk import events
from townsfolk.components.channels import CHANNEL, Accounts, Channels, Follows, Posts, Timeline
from townsfolk.ecs import TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import OURS
from townsfolk.inputs.public_life import Post
from townsfolk.minds.attribution import BY_RULES
from townsfolk.minds.model.forms.browsing import BrowseForm
from townsfolk.minds.public_life import Browse
from townsfolk.runtime.setup import Setup
from townsfolk.systems.channels.browsing import browsing, post_stories
from townsfolk.systems.channels.ranking import BUILT_IN_RANKINGS, Rankings
from townsfolk.systems.channels.timelines import Published, drop_old_posts
from townsfolk.views.channels import figures_of_channels, posts_in_words
from townsfolk.views.event_readers import EventContext
from townsfolk.worlds.spawn.channels import give_accounts, open_timelines, restore_channels


def with_channels(setup: Setup) -> None:
    world, channels = setup.world, setup.world[Channels]
    setup.input(Post)
    world.provide(Rankings())
    if not channels:
        return
    setup.names(CHANNEL, channels.names.copy)
    setup.component(Accounts.of(capacity=len(channels)))
    setup.component(Follows)
    for component in (Timeline, Posts):
        world.register(component)
    open_timelines(world)
    setup.on_spawn(give_accounts)
    setup.on_restore(restore_channels)
    setup.system("interaction", post_stories, OURS + "story posts")
    setup.system("interaction", browsing, OURS + "browsing")
    setup.system("publish", drop_old_posts, OURS + "old posts")
    setup.form(Browse, BrowseForm)
    setup.event(events.Posted, batch=Published, read=_posts)
    setup.export("posts", events.Posted)
    setup.figures("channels", figures_of_channels)
    setup.on_ready(_require_rankings)


def _require_rankings(world: World) -> None:
    known = [*BUILT_IN_RANKINGS, *world[Rankings]]
    for channel in world[Channels]:
        if channel.ranking not in known:
            field = f"channels.{channel.name}.ranking"
            raise TownsfolkError(unknown("ranking", channel.ranking, known, field))


def _posts(context: EventContext, batch: Published) -> Iterator[events.Posted]:
    own = context.involving(batch.posts.author, batch.posts.to)
    posts = posts_in_words(context.world, batch.posts.take(own), batch.ids[own])
    for i, post in zip(own, posts, strict=True):
        given_by = batch.given_by[i] if batch.given_by else BY_RULES
        fields = {name: value for name, value in vars(post).items() if name != "responses"}
        yield events.Posted(channel=batch.channel, **fields, **given_by._asdict())
