import pytest

from studies.campus import run

pytestmark = pytest.mark.slow


def test_the_feed_outruns_talk_and_every_believer_has_a_chain_of_believers():
    feed, alone = run(("early", 0)), run(("talk alone", 0))
    assert feed.heard_by_noon > 2 * alone.heard_by_noon
    # So that the counts of zero below mean something.
    assert feed.tellings > 20
    assert (feed.broken_chains, feed.insincere, alone.broken_chains, alone.insincere) == (
        0,
        0,
        0,
        0,
    )
