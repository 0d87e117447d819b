"""A small world that has one of everything that a player or the World panel can meet."""

import townsfolk as tf

SIZE = (20, 5)
#: In the yard, which only its gate leads to; and on the island, which only the ferry reaches.
YARD, ISLAND = (14, 2), (18, 2)


def hamlet():
    """Ten minutes a tick. The rumour comes at tick 1, and the ballot at about tick 9."""
    row = "............#...#..."
    return (
        tf.WorldBuilder("Hamlet", everyday=False, minutes_per_tick=10, currency="coin")
        .map([row, row, "................#...", row, row])
        .settings(memory_capacity=32, known_places=8, most_ties=8, approaches_per_hour=0)
        .settings(tiles_per_minute=0.5)
        .thing("coin", emoji="🪙", one="a coin", many="coins")
        .thing("key")
        .variable("rent", initial=10, visible="The rent is {value}.")
        .activity("stroll", minutes=20, restores={"fun": 15})
        .place("Hall", area=(0, 0, 4, 5), activities=["stroll"])
        .gate("yard door", tiles=[(12, 2)], holds="key")
        .link((10, 0), ISLAND, minutes=15)
        .topic("well", "The well should be closed.")
        .channel("board", follows=1, checks_per_hour=6, posts_per_day=40)
        .story("rumour", "The well is poisoned.", at="08:10", targets="Ada", true=False)
        .story(
            "party",
            "Ada gives a party.",
            about="Ada",
            gathering={"place": "Hall", "day": 2, "at": "19:00", "until": "21:00"},
        )
        .assembly(
            "rent",
            place="Hall",
            at="09:00",
            question="What should the rent be?",
            vote={"least": 0, "most": 50, "usual": "7"},
            effects=[{"set": "world.rent", "value": "decision"}],
        )
        .agent("Ada", at=(1, 2), knows=["Hall"], holds={"coin": 2}, opinions={"well": 0.8})
        .agent("Bo", at=(2, 2), knows=["Hall"], opinions={"well": -0.8})
        .build()
    )


def hamlet_document():
    return hamlet().model_dump(mode="json", exclude_unset=True, exclude_none=True)
