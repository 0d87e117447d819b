"""Limits on the size of input. Larger input is refused before memory is allocated."""

MAP_SIDE = 8192
AGENTS = 2_000_000
FILE_BYTES = 512 * 2**20
NESTING = 64
#: Rows times columns of a JSON table, in which each row may have other keys.
TABLE_CELLS = 100_000_000
PLACES = 20_000_000
#: Memory slots over all agents: 2 million agents with 128 each.
MEMORY_SLOTS = 256_000_000
ACTIVITIES = 10_000
#: One bit each in a 64-bit mask, with one for agents who have no role.
ROLES = 62
GOALS = 256
#: Of things, of variables, and of effects in one list.
THINGS = VARIABLES = EFFECTS = 256
TRIGGERS = 1_000
CAUSES = 100
PROCESSES = 1_000
STEPS = 100
#: Work items that one arrival may create at a time.
ARRIVALS = 10_000
ROUTINE_BLOCKS = 256
NAME_LENGTH = 200
TEXT_LENGTH = 20_000
SHORTEST_TICK_MINUTES = 0.0001
LONGEST_TICK_MINUTES = 60
#: A memory keeps its time as seconds in 32 bits.
YEARS = 68
STALLS = 256
TOPICS = CHANNELS = 64
ASSEMBLIES = 1_000
#: Of one ballot.
OPTIONS = 50
#: In one feed, for all agents together.
FOLLOWS = 100_000_000
#: At one look.
POSTS_READ = 100
#: Nodes, ways and relations in an OpenStreetMap file.
OSM_ELEMENTS = 5_000_000
LINKS = 1_000_000
GATES = 1_000
#: Of a map with speeds, links or gates: 4,096 by 4,096.
ROUTED_TILES = 2**24
