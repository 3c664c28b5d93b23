// A map that is never changed, for the states of an analysis. Versions share what they have in common, so a branch costs
// only what its arms assign, however much is known by then.

const [BITS, WIDTH] = [4, 16];
/** Below the root, which is as wide as the keys need. */
const LEVELS = 2;

/** The last level holds values, and the others nodes. */
type Node = readonly unknown[];

export class PersistentMap<K, V> {
  /** Shared by all the versions of one map. */
  readonly #numbers: Map<K, number>;
  readonly #root: Node;

  constructor(numbers: Map<K, number> = new Map(), root: Node = []) {
    this.#numbers = numbers;
    this.#root = root;
  }

  get(key: K): V | undefined {
    const number = this.#numbers.get(key);
    if (number === undefined) return undefined;
    let node: unknown = this.#root;
    for (let level = LEVELS; level >= 0 && node; level--) node = (node as Node)[slotOf(number, level)];
    return node as V | undefined;
  }

  with(key: K, value: V): PersistentMap<K, V> {
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size);
    const number = this.#numbers.get(key)!;
    const put = (node: Node | undefined, level: number): Node => {
      const [copy, slot] = [node ? node.slice() : [], slotOf(number, level)];
      copy[slot] = level === 0 ? value : put(copy[slot] as Node | undefined, level - 1);
      return copy;
    };
    return new PersistentMap(this.#numbers, put(this.#root, LEVELS));
  }

  /** Joins two versions of one map. `join` is asked only about the entries in which they differ. */
  merge(other: PersistentMap<K, V>, join: (a: V | undefined, b: V | undefined) => V | undefined): PersistentMap<K, V> {
    const both = (a: unknown, b: unknown, level: number): unknown => {
      if (a === b) return a;
      if (level < 0) return join(a as V | undefined, b as V | undefined);
      const [left = [], right = []] = [a, b] as (Node | undefined)[];
      const joined: unknown[] = [];
      for (let k = 0; k < left.length || k < right.length; k++) joined.push(both(left[k], right[k], level - 1));
      return joined;
    };
    return new PersistentMap(this.#numbers, both(this.#root, other.#root, LEVELS) as Node);
  }
}

function slotOf(number: number, level: number): number {
  const shifted = number >> (BITS * level);
  return level === LEVELS ? shifted : shifted % WIDTH;
}
