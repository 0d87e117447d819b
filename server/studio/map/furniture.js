// How an object looks, guessed from its name. One that is not known is plain wood.

const [WOOD, LINEN, CHINA, IRON, CLOTH] = ["#c79d68", "#f7efe4", "#dcebee", "#8d8a86", "#cf8f76"];
/** Words, colour, emoji. The first that matches holds. */
const LOOKS = [
  [/lawn|grass|meadow/, "#a3c680"],
  [/vegetable|crop|allotment/, "#a6825a", "🥬"],
  [/flower|garden$|花园$/, "#a3c680", "🌷"],
  [/apple|fruit/, null, "🍎"],
  [/\b(bed|bunk|cot)\b|床/, LINEN, "🛏️"],
  [/toilet|latrine|厕/, CHINA, "🚽"],
  [/bath\b/, CHINA, "🛁"],
  [/shower|花洒/, CHINA, "🚿"],
  [/sink|basin|水槽|洗手/, CHINA, "💧"],
  [/stove|oven|cook|烹饪|烤箱/, IRON, "🍳"],
  [/anvil|workbench|tool/, IRON, "🔨"],
  [/book|书架/, WOOD, "📚"],
  [/piano|钢琴/, IRON, "🎹"],
  [/guitar|fiddle|violin|吉他/, WOOD, "🎻"],
  [/easel|画架/, LINEN, "🎨"],
  [/television|\btv\b/, IRON, "📺"],
  [/computer|terminal|电脑/, IRON, "💻"],
  [/dart/, WOOD, "🎯"],
  [/stall|market/, "#dd7f62", "🧺"],
  [/\bbar\b|吧台/, "#a97a4a", "🍺"],
  [/cafe|coffee|咖啡/, WOOD, "☕"],
  [/sofa|armchair|couch|沙发/, CLOTH],
  [/blackboard|黑板/, "#4d6157"],
];

export function lookOf(name) {
  const [, colour, emoji] = LOOKS.find(([words]) => words.test(name.toLowerCase())) ?? [null, WOOD];
  return { colour, emoji };
}
