// Expands collectives into barriers over tile memory. Each level of a tree joins four neighbours, in a branch on the
// local index alone, which a CPU runs as a short vector loop. A target with subgroups does the lowest level in those.
import { writtenBuffers } from '../analysis/effects.js';
import { recomputation, type Recompute } from '../analysis/recomputation.js';
import { Builder, constant, elementAt, isConstant } from '../builder.js';
import type { OpName } from '../ops.js';
import { cloneBody, rewrite } from '../rewrite.js';
import { isInteger, type ScalarType } from '../scalars.js';
import type { Access, Collective, Kernel, LocalBuffer, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf, walk } from '../walk.js';

/** A target's operations within a group of work-items that are consecutive in the tile. */
export interface Subgroups {
  /** A power of two. Groups start at its multiples. */
  readonly size: number;
  /** The value of the work-item that is `distance` earlier, if that one is in the group. */
  shuffleUp(b: Builder, value: Value, distance: number): Value;
  /** The group's total or its running totals, if the target has a built-in for them. */
  builtIn(b: Builder, kind: 'reduce' | 'scan', op: OpName, value: Value): Value | undefined;
}

/** What a target offers its collectives. */
export interface CollectiveOptions {
  readonly subgroups?: Subgroups | undefined;
  /** One thread runs a whole tile, so it loses nothing if a few work-items do the work of all. */
  readonly runsTilesSerially?: boolean;
  /** On such a target, the work-items that fill one vector. The default is 4. It changes no result. */
  readonly lanes?: number;
}

/** The combination of some neighbours' values. */
type Total = readonly Value[];

/** Gives the total at a place in some level. */
type Reader = (at: Value) => Total;

/** Totals in tile memory, with one buffer for each component. */
interface Level {
  readonly length: number;
  readonly buffers: readonly LocalBuffer[];
}

const RADIX = 4;
/** With more, a CPU runs out of registers for what it has loaded. */
const MAX_HALVED = 8;
/**
 * In a tile of a multiple of 64, what the first halvings leave is joined in this many columns, each from left to right.
 * A CPU then keeps one vector of totals in a register, and a loop's even steps let it fetch ahead.
 */
const COLUMNS = 4;
const COLUMNS_FROM = 64;

/** For each component, the operation if it is just that of the two operands' same component, and commutes. */
export function operatorsOf({ left, right, combine }: Collective): (OpName | undefined)[] {
  const definitions = definitionsOf(combine);
  const origin = (value: Value): ReturnType<typeof definitions.get> => {
    const line = definitions.get(value);
    if (line?.kind !== 'op' || !isInteger(value.type) || !isInteger(line.args[0]!.type)) return line;
    const keepsBits = line.op === 'convert' || (['or', 'shr'].includes(line.op) && isConstant(line.args[1]!, 0));
    return keepsBits ? origin(line.args[0]!) : line;
  };
  return left.map((variable, k) => {
    const set = combine.find((line) => line.kind === 'set' && line.variable === variable);
    const top = set?.kind === 'set' ? origin(set.value) : undefined;
    if (top?.kind !== 'op' || !['add', 'mul', 'min', 'max', 'and', 'or', 'xor'].includes(top.op)) return undefined;
    if ((top.op === 'min' || top.op === 'max') && top.result.type !== variable.type) return undefined;
    const read = top.args.map(origin).map((line) => line?.kind === 'get' && line.variable);
    return read.includes(variable) && read.includes(right[k]!) ? top.op : undefined;
  });
}

/** Gives a kernel with no collective. No other pass takes one, so this comes first. */
export function expandCollectives<K extends Pick<Kernel, 'body'> & Partial<Pick<Kernel, 'tile'>>>(
  kernel: K,
  { subgroups, runsTilesSerially, lanes = 4 }: CollectiveOptions = {},
): K {
  if (!contains(kernel.body, ({ kind }) => kind === 'collective')) return kernel;
  const scratch = new Map<string, LocalBuffer>();
  const written = writtenBuffers(kernel.body);
  const body = rewrite(kernel.body, (line, b) => {
    if (line.kind !== 'collective') return undefined;
    const mayRecompute = runsTilesSerially && line.op === 'reduce' && kernel.tile!.length === 1;
    const recompute = mayRecompute ? recomputation(b.body, line.args, written, kernel.tile![0]!) : undefined;
    new Expansion(b, line, kernel.tile!, scratch, subgroups)
      .results(recompute, !!runsTilesSerially && lanes <= COLUMNS)
      .forEach((value, k) => b.replace(line.results[k]!, value));
    return [];
  });
  return { ...kernel, body: verified('expandCollectives', kernel.body, body) };
}

/** The work-item's row-major position in its tile. */
export function positionInTile(b: Builder, tile: readonly number[]): Value {
  // Leaving out dimensions of length 1 lets a branch on the position be a branch on one local index.
  const dimensions = [...tile.keys()].filter((d) => tile[d]! > 1);
  return dimensions.reduce<Value>(
    (outer, d, k) => (k > 0 ? b.op('add', b.op('mul', outer, tile[d]!), b.builtin('local', d)) : b.builtin('local', d)),
    constant('i32', 0),
  );
}

/** Emits a copy of the operation. Each has variables of its own, so none lives across a barrier. */
export function combine(b: Builder, { left, right, combine: body }: Collective, earlier: Total, later: Total): Total {
  const copies = new Map<object, object>();
  const assigned = new Set<object>([...left, ...right]);
  walk(body, (line) => line.kind === 'set' && assigned.add(line.variable));
  const own = <T extends object>(original: T): T =>
    assigned.has(original)
      ? ((copies.get(original) ?? copies.set(original, { ...original }).get(original)) as T)
      : original;
  left.forEach((variable, k) => b.set(own(variable), earlier[k]!));
  right.forEach((variable, k) => b.set(own(variable), later[k]!));
  for (const line of cloneBody(body, new Map(), own)) b.emit(line);
  return left.map((variable) => b.get(own(variable)));
}

class Expansion {
  readonly #b: Builder;
  readonly #collective: Collective;
  /** A kernel's collectives share their tile memory. */
  readonly #scratch: Map<string, LocalBuffer>;
  readonly #subgroups: Subgroups | undefined;
  readonly #size: number;
  readonly #item: Value;

  constructor(
    b: Builder,
    collective: Collective,
    tile: readonly number[],
    scratch: Map<string, LocalBuffer>,
    subgroups: Subgroups | undefined,
  ) {
    this.#b = b;
    this.#collective = collective;
    this.#scratch = scratch;
    this.#size = tile.reduce((size, length) => size * length);
    this.#subgroups = subgroups && this.#size % subgroups.size === 0 ? subgroups : undefined;
    this.#item = positionInTile(b, tile);
  }

  /** With `isNarrow`, nothing is lost if only as many work-items as there are columns do the work. */
  results(recompute: Recompute | undefined, isNarrow: boolean): Total {
    const { op, args, source } = this.#collective;
    if (this.#size === 1 || args.length === 0) return (this.#wait(), args);
    if (op === 'reduce') return this.#reduce(recompute, isNarrow);
    const results = op === 'broadcast' ? this.#load(this.#publish(), source!) : this.#scan(op === 'exclusiveScan');
    // The next collective overwrites what was just read.
    this.#wait();
    return results;
  }

  #reduce(recompute: Recompute | undefined, isNarrow: boolean): Total {
    const b = this.#b;
    const commutes = operatorsOf(this.#collective).every((op) => op !== undefined);
    let level: Level;
    if (this.#subgroups) level = this.#publishGroups(this.#inGroups('reduce'));
    else if (!commutes || this.#size % 2 === 1) level = this.#publish();
    else {
      if (recompute) this.#wait();
      const leaves = recompute ? (at: Value): Total => recompute(b, at) : this.#readerOf(this.#publish());
      level = this.#size % COLUMNS_FROM === 0 ? this.#inColumns(leaves, isNarrow) : this.#halve(this.#size, leaves);
    }
    const isOnlyLevel = level.length === 1;
    while (commutes && level.length % 2 === 0) level = this.#halve(level.length, this.#readerOf(level));
    const tree = (totals: readonly Total[]): Total =>
      totals.length === 1
        ? totals[0]!
        : this.#combine(
            tree(totals.slice(0, totals.length > 2 ? 2 : 1)),
            tree(totals.slice(totals.length > 2 ? 2 : 1)),
          );
    while (level.length > 1) level = this.#climb(level, (places) => tree(places.map((at) => this.#load(level, at))));
    const results = this.#load(level, constant('i32', 0));
    if (isOnlyLevel) this.#wait();
    return results;
  }

  #scan(isExclusive: boolean): Total {
    const b = this.#b;
    const groups = this.#subgroups;
    const own = groups && this.#inGroups('scan');
    const levels = [own ? this.#publishGroups(own) : this.#publish()];
    for (let level = levels[0]!; level.length > 1; levels.push(level)) {
      level = this.#climb(level, (places) =>
        places
          .map((at) => this.#load(level, at))
          .reduce((before, total, k) => this.#store(level, places[k]!, this.#combine(before, total))),
      );
    }
    /** A running total within its group of four, made one from the tile's start. */
    const completed = (k: number, at: Value): Total =>
      this.#after(levels[k + 1], b.op('shr', at, Math.log2(RADIX)), this.#load(levels[k]!, at));
    for (let k = levels.length - 3; k >= (own ? 0 : 1); k--) {
      b.if(b.op('lt', this.#item, levels[k]!.length), () =>
        this.#store(levels[k]!, this.#item, completed(k, this.#item)),
      );
      this.#wait();
    }
    const earlier = (at: Value): Value => b.op('max', b.op('sub', at, 1), 0);
    if (!own) return completed(0, isExclusive ? earlier(this.#item) : this.#item);
    const group = b.op('shr', this.#item, Math.log2(groups.size));
    const inclusive = this.#after(levels[0], group, own);
    if (!isExclusive) return inclusive;
    const isFirst = b.op('eq', b.op('and', this.#item, groups.size - 1), 0);
    const carried = this.#load(levels[0]!, earlier(group));
    return inclusive.map((value, k) => b.op('select', isFirst, carried[k]!, this.#shuffleUp(value, 1)));
  }

  /** `total`, preceded by the running total of the groups before `group`, which `level` holds. */
  #after(level: Level | undefined, group: Value, total: Total): Total {
    const b = this.#b;
    if (!level || level.length === 1) return total;
    return this.#when(b.op('lt', 0, group), total, () =>
      this.#combine(this.#load(level, b.op('sub', group, 1)), total),
    );
  }

  /** Running totals within each subgroup. For a reduction, only the last work-item's counts. */
  #inGroups(kind: 'reduce' | 'scan'): Total {
    const [b, groups, { args }] = [this.#b, this.#subgroups!, this.#collective];
    const direct = operatorsOf(this.#collective).map((op, k) => op && groups.builtIn(b, kind, op, args[k]!));
    if (direct.every((value) => value !== undefined)) return direct;
    const lane = b.op('and', this.#item, groups.size - 1);
    let total = args;
    for (let distance = 1; distance < groups.size; distance *= 2) {
      const [own, before] = [total, total.map((value) => this.#shuffleUp(value, distance))];
      total = this.#when(b.op('le', distance, lane), own, () => this.#combine(before, own));
    }
    return total;
  }

  #shuffleUp(value: Value, distance: number): Value {
    const [b, groups] = [this.#b, this.#subgroups!];
    const shuffled = (word: Value): Value => groups.shuffleUp(b, word, distance);
    if (value.type === 'f64')
      return b.op('fromBits', shuffled(b.op('highBits', value)), shuffled(b.op('lowBits', value)));
    return b.convert(shuffled(b.convert(value, storedAs(value.type))), value.type);
  }

  #publish(): Level {
    const level = this.#level(this.#size, 'leaves');
    this.#store(level, this.#item, this.#collective.args);
    this.#wait();
    return level;
  }

  #publishGroups(totals: Total): Level {
    const [b, { size }] = [this.#b, this.#subgroups!];
    const level = this.#level(this.#size / size, 'leaves');
    b.if(b.op('eq', b.op('and', this.#item, size - 1), size - 1), () =>
      this.#store(level, b.op('shr', this.#item, Math.log2(size)), totals),
    );
    this.#wait();
    return level;
  }

  /** Joins each total with the one half a level on, several times over. Vectors then need no shuffles. */
  #halve(length: number, totalAt: Reader): Level {
    const count = Math.min(length & -length, MAX_HALVED);
    return this.#levelOf(length / count, () => this.#halved(length, count, totalAt, this.#item));
  }

  /** The total at one place, once `count` of a level's totals have become one. */
  #halved(length: number, count: number, totalAt: Reader, at: Value): Total {
    const join = (first: number, step: number): Total =>
      step === count
        ? totalAt(this.#b.op('add', at, (first * length) / count))
        : this.#combine(join(first, 2 * step), join(first + step, 2 * step));
    return join(0, 1);
  }

  #inColumns(leaves: Reader, isNarrow: boolean): Level {
    const [b, size] = [this.#b, this.#size];
    const totalAt: Reader = isNarrow
      ? (at) => this.#halved(size, MAX_HALVED, leaves, at)
      : this.#readerOf(this.#halve(size, leaves));
    return this.#levelOf(COLUMNS, () => {
      const first = totalAt(this.#item);
      const variables = first.map(({ type }): Variable => ({ type }));
      const running = (): Total => variables.map((variable) => b.get(variable));
      const assign = (total: Total): void => variables.forEach((variable, k) => b.set(variable, total[k]!));
      const counter: Variable = { type: 'i32' };
      assign(first);
      b.set(counter, constant('i32', COLUMNS));
      b.region('loop', (exit) => {
        const distance = b.get(counter);
        b.if(
          b.op('lt', distance, size / MAX_HALVED),
          () => {},
          () => b.break(exit),
        );
        assign(this.#combine(running(), totalAt(b.op('add', this.#item, distance))));
        b.set(counter, b.op('add', distance, COLUMNS));
      });
      return running();
    });
  }

  #readerOf(level: Level): Reader {
    return (at) => this.#load(level, at);
  }

  /** A new level, of one total from each of the first work-items. */
  #levelOf(length: number, total: () => Total): Level {
    const level = this.#level(length, 'nodes');
    this.#b.if(this.#b.op('lt', this.#item, length), () => this.#store(level, this.#item, total()));
    this.#wait();
    return level;
  }

  /** Makes the next level, of what `join` gives for the places of each group. */
  #climb({ length }: Level, join: (places: readonly Value[]) => Total): Level {
    const b = this.#b;
    const above = this.#level(Math.ceil(length / RADIX), 'nodes');
    const group = (index: Value, count: number): void => {
      const first = b.op('mul', index, RADIX);
      this.#store(above, index, join(Array.from({ length: count }, (_, k) => b.op('add', first, k))));
    };
    const [full, rest] = [Math.floor(length / RADIX), length % RADIX];
    if (full > 0) b.if(b.op('lt', this.#item, full), () => group(this.#item, RADIX));
    if (rest > 0) b.if(b.op('eq', this.#item, full), () => group(constant('i32', full), rest));
    this.#wait();
    return above;
  }

  #level(length: number, role: string): Level {
    const elements = this.#collective.args.map(({ type }) => storedAs(type));
    const buffers = elements.map((element, k): LocalBuffer => {
      const key = [role, length, element, elements.slice(0, k).filter((other) => other === element).length].join();
      if (!this.#scratch.has(key)) this.#scratch.set(key, { space: 'tile', name: 'collective', element, length });
      return this.#scratch.get(key)!;
    });
    return { length, buffers };
  }

  #access(buffer: LocalBuffer, at: Value): Access {
    const { position } = this.#collective;
    return elementAt(buffer, buffer.element, at, { lengths: [constant('i32', buffer.length)], position });
  }

  #load({ buffers }: Level, at: Value): Total {
    const b = this.#b;
    return buffers.map((buffer, k) => b.convert(b.load(this.#access(buffer, at)), this.#collective.args[k]!.type));
  }

  #store({ buffers }: Level, at: Value, total: Total): Total {
    const b = this.#b;
    total.forEach((value, k) =>
      b.emit({ kind: 'store', access: this.#access(buffers[k]!, at), value: b.convert(value, storedAs(value.type)) }),
    );
    return total;
  }

  #combine(earlier: Total, later: Total): Total {
    return combine(this.#b, this.#collective, earlier, later);
  }

  #when(condition: Value, otherwise: Total, compute: () => Total): Total {
    const b = this.#b;
    const variables = otherwise.map(({ type }): Variable => ({ type }));
    const assign = (total: Total): void => variables.forEach((variable, k) => b.set(variable, total[k]!));
    assign(otherwise);
    b.if(condition, () => assign(compute()));
    return variables.map((variable) => b.get(variable));
  }

  #wait(): void {
    this.#b.emit({ kind: 'barrier', memory: 'tile', position: this.#collective.position });
  }
}

function storedAs(type: ScalarType): Exclude<ScalarType, 'bool'> {
  return type === 'bool' ? 'i32' : type;
}
