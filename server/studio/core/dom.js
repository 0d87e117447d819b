// Building the page. Strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";
// These hold what the user has done, which their attributes do not.
const PROPERTIES = new Set(["value", "checked", "selected"]);

/**
 * Props are attributes, except: `onclick` and the like are listeners, `style` is an object, and
 * null, undefined and false are left out. Children are nodes, strings, numbers or arrays of them.
 */
export const el = (tag, props, ...children) => build(document.createElement(tag), props, children);

export const svg = (tag, props, ...children) =>
  build(document.createElementNS(SVG, tag), props, children);

/** Replace the children of a node. */
export function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

const isAbsent = (value) => value === null || value === undefined || value === false;
const present = (children) => children.flat(Infinity).filter((child) => !isAbsent(child));

function build(node, props, children) {
  // Children first, so that a select has the option that its value names.
  fill(node, children);
  for (const [name, value] of Object.entries(props ?? {})) {
    if (name.startsWith("aria-") && value === false) node.setAttribute(name, "false");
    else if (isAbsent(value)) continue;
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(node, value);
    else if (PROPERTIES.has(name)) node[name] = value;
    else node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  return node;
}

function setStyle(node, style) {
  for (const [name, value] of Object.entries(style)) {
    if (name.includes("-")) node.style.setProperty(name, value);
    else node.style[name] = value;
  }
}
