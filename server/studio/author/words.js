// What the forms call things. A type's keys are shown in the order given here, and the rest fold away.
// Each is "Label", or "Label|hint". A key that is not here is shown by its own name.

const FORMULA = "A number or a formula, such as agent.coin / 2.";
const PEOPLE = "Agents, roles or all.";

/** For a key of any type. */
export const COMMON = {
  at: "Time", until: "Until", days: "Only on", role: "Role", home: "Home", mind: "Mind|Any but rules calls a model.",
  when: "Only if|A condition, such as agent.coin > 0.", amount: `Amount|${FORMULA}`, each: "Do it for each of",
  importance: "Importance, 1 to 10", valence: "Bad or good, -1 to 1", knows: "Places known|Besides home and those of the routine. Any other is found only by sight or talk.", likes: "Likes, from -1 to 1",
  holds: "Begins with", variables: "First values of variables", opinions: "Opinions, from -1 to 1", goals: "Goals",
  constraints: "Constraints|The weights that they are expected to give to goals.", no_sleep: "Never sleeps", role_type: "Kind",
  routine: "Routine|With no blocks: a wash, three meals, and sleep from 23:00 to 07:00.", duty: "Duty", hours: "Hours",
  restores: "Needs that it restores", below: "Only when a need is below", per_hour: "Times in an hour", talks_of: "Likes to say",
  did: "Said afterwards|As in “I had a drink”.", to_do: "Said before|As in “I mean to have a drink”.", tiles: "Tiles|x, y on each line.",
  members: `Members|${PEOPLE}`, area: "Area|The corner's x and y, then the width and the height.", from: "From", to: "To", who: "Who", mood: "Mood, -1 to 1",
  staff_words: "Offered to staff by objects called", without: "Features to leave out", cast: "Only these agents take part",
  everyday: "Include the standard activities and routine", difficulty: "Difficulty, on a die of 20", true: "It is true",
};

const own = (keys) => Object.fromEntries(keys.split(" ").map((key) => [key, undefined]));

export const TYPES = {
  Scenario: { ...own("name start minutes_per_tick description mind language currency holds settings"), start: "Starts at", holds: "The world begins with" },
  PlaceSpec: { ...own("address area hours capacity owner outdoors activities holds"), hours: "Open", activities: "What can be done here" },
  BuildingSpec: { rows: "Drawing|# is a wall and . is ground.", legend: "Objects in the drawing", at: "Copies, and their corners", places: "Places inside" },
  LinkSpec: { between: "Between|Two places, or tiles written x, y.", ...own("minutes gate one_way") },
  GateSpec: { ...own("place area hours"), roles: "Lets these roles pass", holds: "Lets pass whoever holds", ...own("when open") },
  AgentSpec: {
    ...own("name role home at knows persona goals holds routine duty"), at: "Starts on the tile", goals: "What they value",
    duty: "Duty|It begins as the role's. Once you change it, it is this agent's own.",
    routine: "Routine|It begins as the role's. Once you change it, it is this agent's own.",
  },
  PersonaSpec: { ...own("age traits background"), currently: "On their mind|It is also their first memory." },
  PopulationSpec: { count: "How many", role: undefined, home: "Home|One for all, or one each with commas between.", at: "Start on the tiles|x, y on each line.", ...own("knows holds goals persona") },
  RoleSpec: { ...own("constraints knows holds routine"), duty: "Duty|With hours, it is added to the routine." },
  DutySpec: own("position organisation hours activity place days responsibilities authority rules"),
  BlockSpec: { at: "At", until: "Until", ...own("activity place") },
  MemorySpec: { text: "Memory", ...own("about importance") },
  RelationshipSpec: { agents: "Between", feeling: "The first one's feeling|From -100 to 100.", returned: "The second one's feeling|The same, unless given.", seeking: "Seeking|At 1 they approach each other twice as often.", memory: "A memory that they share" },
  AttitudeSpec: { role: "Those with the role", toward: "Toward the role", feeling: "Feeling for a stranger|From -100 to 100.", weight: "How much their acts count" },
  ActivitySpec: {
    label: "Shown as|As in “Ada is eating a meal”.", ...own("emoji minutes"),
    words: "Offered by objects called|Draw one on the map, or list the activity in a place.", anywhere: "It needs no place",
    score: "Extra appeal|A planned activity is worth about 1.", ...own("when restores goals"), costs: "Costs, paid as it begins", effects: "Effects, when it is done",
  },
  AmountSpec: { most: `At most|${FORMULA}`, usual: "The rules choose", question: "A model is asked" },
  AttemptSpec: { ...own("description emoji difficulty per_hour"), roles: "Tried by the roles", target: "Against the roles", ...own("places when success failure") },
  OutcomeSpec: { text: "What happens", ...own("mood news effects") },
  CauseSpec: own("purpose kind roles most_members"),
  ThingSpec: { emoji: undefined, one: "One is called|Such as: a loaf.", many: "Several are called|Such as: loaves.", visible: "People see how many a place holds" },
  VariableSpec: { per: "One for each", initial: "First value|A number, true, false or a label.", labels: "Labels that it may have", visible: "What people see|A sentence with {value} in it." },
  StallSpec: { place: undefined, sellers: `Sellers|${PEOPLE}`, goods: "Goods and their usual prices", per_hour: "Visits in an hour" },
  TriggerSpec: {
    name: undefined, every_minutes: "Every so many minutes", at: "Or at these times", on: "Or on an event",
    agents: `For the agents|${PEOPLE}`, places: "For the places", ...own("when effects"),
  },
  StorySpec: {
    id: undefined, day: undefined, at: undefined, text: "What happens", targets: `Who is told|${PEOPLE}`, place: "Where it is seen", about: "Whose news it is",
    ...own("importance valence"), gathering: "Gathering|Those who hear the news are invited.", condition: "Condition|The event waits until this holds.",
  },
  ConditionSpec: { type: undefined, text: "Formula|For expression.", agent: "Agent|For poignancy and at_location.", min: "Least poignancy", address: "Address|For at_location.", hours: "Between" },
  TopicSpec: {
    text: "Statement|One can be for it or against it.", confidence: "Open-mindedness|How far off a view may be and still move one.",
    rate: "How far a talk moves one", interest: "Urge to bring it up", initial: "First stance|From -1 to 1. At random, unless given.", pros: "Said for it", cons: "Said against it",
  },
  ChannelSpec: { ...own("kind checks_per_hour posts_per_day members"), authors: "Who may write|The members, unless given." },
  AssemblySpec: { ...own("question place at minutes topic"), decide: "Decided by", quorum: "Fewest votes", ...own("members days"), effects: "Effects of a decision|In a formula, the word decision is what was decided.", vote: undefined },
  VoteSpec: { options: "Options|Or leave them out, and vote on a number.", least: "Least number", most: "Greatest number", step: undefined, usual: "The rules vote for" },
  ProcessSpec: { arrivals: "When work arrives", ...own("steps hours") },
  ArrivalSpec: own("at until every_minutes count"),
  StepSpec: { ...own("name kind place minutes"), by: "Done by|Roles, positions or agents.", to: "Handed to|For a handover or an approval." },
  InterventionSpec: { ...own("day at"), operator: "Ordered by", roles: "For the roles", agents: "For the agents", constraints: "New constraints, in place of the old", note: undefined },
};

export const VERBS = {
  move: ["Move a thing", "Thing"], make: ["Make a thing", "Thing"], use: ["Use up a thing", "Thing"],
  set: ["Set a value", "What"], add: ["Add to a value", "What"], feeling: ["Change a feeling", "By"],
  remember: ["Give a memory", "Memory"], news: ["Start news", "News"], interrupt: ["Interrupt", "Whom"],
  send: ["Send somebody", "Whom"], talk: ["Start a talk", "Who begins"], close: ["Close a place", "Place"],
  open: ["Open a place", "Place"], leave: ["Make somebody leave", "Whom"],
};

/** What one of a list or a table is called. */
export const NOUNS = {
  routine: "block", memories: "memory", holds: "thing", goods: "thing", likes: "liking", constraints: "goal", restores: "need",
  below: "need", surroundings: "need", traits: "need", reward: "need", on: "event", at: "copy", legend: "object", visible: "sentence",
};

/** The parts of a list of fixed length. */
export const HALVES = {
  at: ["x", "y"], area: ["x", "y", "width", "height"], hours: ["from", "until"], size: ["width", "height"], prices: ["in", "out"],
};

export const LONG_TEXTS = ["text", "description", "background", "traits", "currently", "lifestyle", "daily_plan", "directive",
  "memory", "note", "own_words", "question", "purpose", "remember", "news", "rows"];

/** [label, hint] */
export function wordsFor(type, key) {
  const spelt = key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
  return ((type === key && VERBS[key]?.[1]) || TYPES[type]?.[key] || COMMON[key] || spelt).split("|");
}
