// A place in a document. Writing copies only the way to it, so all else stays as it was read.

export const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const asTable = (value) => (isTable(value) ? value : {});
/** Many keys take one value in place of a list. */
export const asList = (value) => [value ?? []].flat();

const unlessEmpty = (value) => (Object.keys(value).length ? value : undefined);

export class Slot {
  /** An emptied table is removed, unless `kept`. */
  constructor(read, write, locate, kept) {
    Object.assign(this, { read, write, locate, kept });
  }

  /** Its name in the engine's problems, which changes if a key on the way to it does. */
  get field() {
    return this.locate();
  }

  get value() {
    return this.read() ?? undefined;
  }

  /** Writing undefined removes the key. */
  at(key, kept = false) {
    const read = () => (Object.hasOwn(asTable(this.value), key) ? this.value[key] : undefined);
    const write = (value) => {
      const table = { ...asTable(this.value), [key]: value };
      if (value === undefined) delete table[key];
      this.write(this.kept ? table : unlessEmpty(table));
    };
    return new Slot(read, write, () => (this.field ? `${this.field}.${key}` : key), kept);
  }

  item(index) {
    const write = (value) =>
      this.write(unlessEmpty(asList(this.value).toSpliced(index, 1, ...(value === undefined ? [] : [value]))));
    return new Slot(() => asList(this.value)[index], write, () => `${this.field}[${index}]`, true);
  }

  keys() {
    return Object.keys(asTable(this.value));
  }

  items() {
    return asList(this.value).map((_, index) => this.item(index));
  }

  append(value) {
    this.write([...asList(this.value), value]);
    return this.item(this.value.length - 1);
  }

  /** The key keeps its position, since order counts in a scenario. */
  rename(from, to) {
    this.write(Object.fromEntries(Object.entries(this.value).map(([key, value]) => [key === from ? to : key, value])));
  }
}

/** `stem`, or that with the lowest number that makes it new. */
export function freshName(stem, taken) {
  let name = stem;
  for (let number = 2; taken.includes(name); number += 1) name = `${stem} ${number}`;
  return name;
}
