// Filtering and gathering, on the host and in kernels. All of it is binary32 arithmetic in a fixed order, with none of
// the snapping that texture units do, so every accelerator gives the same values.
import type { Stage, Staged, StagedOp } from '@tessamp/lang/internal';
import { compositeOf } from '@tessamp/lang/internal';
import { float4 } from '@tessamp/vector';
import { clamp, select } from './codes.js';
import { type Modes, modesOf } from './sampler.js';
import { type Level, Texels } from './texels.js';

/** A texel's place along one axis. `inside` is absent unless the border may take its place. */
interface Tap<V> {
  readonly index: V;
  readonly inside?: V;
}

/** The two texels around a coordinate, and the weight of the second. */
interface Span<V> {
  readonly taps: readonly [Tap<V>, Tap<V>];
  readonly weight: V;
}

/** One call of `sample` or of a gather. */
class Lookup<V> {
  readonly texels: Texels<V>;
  readonly modes: Modes<V>;
  /** The arguments after the coordinate. */
  readonly rest: readonly (V | undefined)[];
  readonly #stage: Stage<V>;
  /** In the order of an index, and brought near the texture. */
  readonly #coordinates: readonly V[];

  constructor(stage: Stage<V>, args: readonly (V | undefined)[], self: V | undefined, method: string) {
    this.#stage = stage;
    this.texels = new Texels(stage, self, method);
    const { format, rank, isWritable } = this.texels;
    if (isWritable)
      stage.fail(`Only a read-only view has \`${method}\`.`, 'Make one with `textureView(texture).asReadonly()`.');
    if (!['float', 'norm', 'unorm'].includes(format.component))
      stage.fail(`\`${method}\` needs float, norm or unorm texels, got ${format.name}.`, 'Read these with `get`.');
    const hasSampler = !stage.isNumber(args[0]) && !stage.itemsOf(args[0]);
    if (hasSampler && ['filter', 'address', 'border'].every((key) => stage.member(args[0], key) === undefined))
      stage.fail(`\`${method}\` expected a sampler, got ${stage.describe(args[0])}.`, 'Make one with `sampler(…)`.');
    this.modes = modesOf(stage, hasSampler ? args[0] : undefined);
    const [point, ...rest] = args.slice(hasSampler ? 1 : 0);
    if (rank === 1 ? !stage.isNumber(point) : stage.vectorKindOf(point)?.name !== `float${rank}`) {
      stage.fail(
        `A texture of rank ${rank} is sampled at ${rank === 1 ? 'a number' : `a float${rank}`}, got ${stage.describe(point)}.`,
        'Give x first, with 0 to 1 spanning each axis.',
      );
    }
    this.rest = rest;
    this.#coordinates = [...(stage.itemsOf(point) ?? [point!])]
      .reverse()
      .map((u) => this.#reduced(stage.apply('f32', u)));
  }

  nearest(level: Level<V>): readonly V[] {
    const taps = this.#coordinates.map((u, d) => {
      const length = level.lengths[d]!;
      return this.#tap(this.#whole(this.#single('mul', u, length)), length);
    });
    return this.read(level, taps);
  }

  spans({ lengths }: Level<V>): Span<V>[] {
    return this.#coordinates.map((u, d) => {
      const position = this.#single('sub', this.#single('mul', u, lengths[d]), 0.5);
      const first = this.#whole(position);
      const taps = [this.#tap(first, lengths[d]!), this.#tap(this.#stage.apply('add', first, 1), lengths[d]!)] as const;
      return { taps, weight: this.#single('sub', position, first) };
    });
  }

  linear(level: Level<V>): readonly V[] {
    const spans = this.spans(level);
    const from = (taps: readonly Tap<V>[]): readonly V[] => {
      const span = spans[taps.length];
      if (!span) return this.read(level, taps);
      return this.blend(from([...taps, span.taps[0]]), from([...taps, span.taps[1]]), span.weight);
    };
    return from([]);
  }

  /** Equal texels blend to themselves, and one with no weight does not count, even if it is infinite. */
  blend(first: readonly V[], second: readonly V[], weight: V): V[] {
    const stage = this.#stage;
    const isBounded = this.texels.format.component !== 'float';
    return Array.from(first, (a, k) => {
      const step = this.#single('sub', second[k]!, a);
      const blended = this.#single('add', a, this.#single('mul', step, weight));
      if (isBounded) return blended;
      const weighted = this.#single(
        'add',
        this.#single('mul', a, this.#single('sub', 1, weight)),
        this.#single('mul', second[k]!, weight),
      );
      const extreme = select(stage, stage.apply('eq', weight, 0), a, weighted);
      return stage.apply('f32', select(stage, stage.apply('lt', stage.apply('abs', step), Infinity), blended, extreme));
    });
  }

  read(level: Level<V>, taps: readonly Tap<V>[]): readonly V[] {
    const stage = this.#stage;
    const components = level.read(taps.map(({ index }) => index));
    if (this.modes.address !== 'border') return components;
    const inside = taps.map((tap): V => tap.inside!).reduce((all, one) => stage.apply('and', all, one));
    const { component } = this.texels.format;
    return Array.from(components, (own, k) => {
      const colour = stage.apply('f32', this.modes.border[k]!);
      const border = component === 'float' ? colour : this.bounded(colour, component === 'norm' ? -1 : 0, 1);
      return stage.apply('f32', select(stage, inside, own, border));
    });
  }

  /** Clamps, and makes a NaN 0. */
  bounded(x: V, low: number, high: number): V {
    const stage = this.#stage;
    return stage.apply('f32', select(stage, stage.apply('eq', x, x), clamp(stage, x, low, high), 0));
  }

  #single(op: StagedOp, a: V | number, b?: V | number): V {
    const { apply } = this.#stage;
    return apply('f32', apply(op, apply('f32', a), b === undefined ? b : apply('f32', b)));
  }

  #whole(x: V): V {
    return this.#stage.apply('i32', this.#single('floor', x));
  }

  /** The same point within one period of the texture, so that no index overflows and none needs a remainder. */
  #reduced(u: V): V {
    const { address } = this.modes;
    if (address === 'clamp' || address === 'border') return this.bounded(u, -1, 2);
    const period = address === 'wrap' ? 1 : 2;
    const periods = this.#single('floor', this.#single('mul', u, 1 / period));
    return this.bounded(this.#single('sub', u, this.#single('mul', periods, period)), 0, period);
  }

  #tap(given: V, length: V): Tap<V> {
    const stage = this.#stage;
    const { apply } = stage;
    const { address } = this.modes;
    const last = apply('sub', length, 1);
    let index = given;
    if (address === 'wrap') {
      index = select(stage, apply('lt', given, 0), last, select(stage, apply('lt', last, given), 0, given));
    } else if (address === 'mirror') {
      // The indices just before and just after a period mirror to 0, which the clamp below gives.
      index = select(stage, apply('lt', last, given), apply('sub', apply('add', last, length), given), given);
    }
    index = apply('i32', clamp(stage, index, 0, last));
    return address === 'border' ? { index, inside: apply('eq', index, given) } : { index };
  }
}

export const sample: Staged = (stage, args, self) => {
  const lookup = new Lookup(stage, args, self, 'sample');
  const { texels, modes, rest } = lookup;
  const { apply } = stage;
  const [given] = rest;
  if (rest.length > 1 || (given !== undefined && !stage.isNumber(given)))
    stage.fail(
      `\`sample\` expected a level of detail last, got ${stage.describe(rest.at(-1))}.`,
      'Pass a number, or nothing.',
    );
  const last = texels.levels - 1;
  const lod = given === undefined || last === 0 ? undefined : lookup.bounded(apply('f32', given), 0, last);
  if (modes.filter === 'point')
    return texels.format.join(
      stage,
      lookup.nearest(texels.level(lod === undefined ? lod : apply('i32', apply('f32', apply('add', lod, 0.5))))),
    );
  if (lod === undefined) return texels.format.join(stage, lookup.linear(texels.level()));
  const finer = apply('i32', lod);
  const [fine, coarse] = [finer, apply('min', apply('add', finer, 1), last)].map((level) =>
    lookup.linear(texels.level(level)),
  );
  return texels.format.join(stage, lookup.blend(fine!, coarse!, apply('f32', apply('sub', lod, apply('f32', finer)))));
};

export function gather(method: string, component: number): Staged {
  return (stage, args, self) => {
    const lookup = new Lookup(stage, args, self, method);
    const { format, rank } = lookup.texels;
    if (rank !== 2 || component >= format.length || lookup.rest.length > 0) {
      stage.fail(
        `\`${method}\` takes a sampler and a point, on a texture of rank 2 with ${component + 1} or more components. ` +
          `This one is ${format.name}, of rank ${rank}.`,
        'Use `sample` or `get`.',
      );
    }
    const level = lookup.texels.level();
    const [{ taps: rows }, { taps: columns }] = lookup.spans(level) as [Span<never>, Span<never>];
    const corners = [
      [rows[1], columns[0]],
      [rows[1], columns[1]],
      [rows[0], columns[1]],
      [rows[0], columns[0]],
    ];
    return compositeOf(float4)!.load(stage, (_, offset) => lookup.read(level, corners[offset / 4]!)[component]!);
  };
}
