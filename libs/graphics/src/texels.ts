// Reading and writing single texels, on the host and in kernels, and finding those of a mipmap level.
import { type Stage, type Staged } from '@tessamp/lang/internal';
import { select } from './codes.js';
import { type Format, formatNamed } from './formats.js';

/** One mipmap level of a texture or a view. */
export interface Level<V> {
  readonly lengths: readonly V[];
  /** The components of the texel at some indices, which must be in range. */
  read(indices: readonly V[]): readonly V[];
}

/** A texture or a view, as staged code sees it. The members that it reads are those of `Surface`. */
export class Texels<V> {
  readonly format: Format;
  readonly rank: number;
  readonly levels: number;
  readonly #stage: Stage<V>;
  readonly #self: V;

  constructor(stage: Stage<V>, self: V | undefined, method: string) {
    const format =
      stage.textOf(stage.member(self, 'format')) ??
      stage.fail(`\`${method}\` expected a texture or its view, got ${stage.describe(self)}.`, 'Call it on one.');
    this.#stage = stage;
    this.#self = self!;
    this.format = formatNamed(format);
    this.rank = this.#known('rank');
    this.levels = this.#known('mipmapLevels');
  }

  get isReadable(): boolean {
    return this.#stage.textOf(this.member('access')) !== 'write';
  }

  get isWritable(): boolean {
    return this.#stage.textOf(this.member('access')) !== 'read';
  }

  member(key: string): V {
    return this.#stage.member(this.#self, key)!;
  }

  /** A level that is known to exist, or the first. */
  level(level?: V): Level<V> {
    const stage = this.#stage;
    const { apply } = stage;
    const lengths = stage.itemsOf(this.member('extent'))!;
    const from = (view: string, indices: readonly V[]): readonly V[] =>
      this.format.unpack(stage, stage.callMethod(this.member(view), 'get', indices));
    if (level === undefined || this.levels === 1) return { lengths, read: (indices) => from('texels', indices) };
    const halved = Array.from(lengths, (length) => apply('max', apply('>>', length, level), 1));
    const start = this.ofLevel('starts', level);
    const position = (indices: readonly V[]): V =>
      indices.reduce((sum, index, d) => apply('add', apply('imul', sum, halved[d]), index));
    return {
      lengths: halved,
      read: (indices) => from('chain', [apply('i32', apply('add', start, position(indices)))]),
    };
  }

  /** A level's item in one of the lists that have an item for each. */
  ofLevel(list: string, level: V): V {
    const stage = this.#stage;
    return stage
      .itemsOf(this.member(list))!
      .reduce((found, item, k) => select(stage, stage.apply('lt', level, k), found, item));
  }

  checkedLevel(given: V | undefined): V {
    const stage = this.#stage;
    if (!stage.isNumber(given)) stage.fail(`Expected a mipmap level, got ${stage.describe(given)}.`, 'Pass a number.');
    const level = stage.index(given!, 'the mipmap levels');
    const exists = stage.apply('and', stage.apply('le', 0, level), stage.apply('lt', level, this.levels));
    stage.ensure(exists, `Mipmap level %d is out of range: there are ${this.levels}.`, level);
    return level;
  }

  #known(key: string): number {
    return this.#stage.known(this.member(key), `A texture's \`${key}\``);
  }
}

/** Splits arguments into an index, given whole or as numbers, and what follows it. */
function indexIn<V>(
  stage: Stage<V>,
  args: readonly (V | undefined)[],
  rank: number,
  after: readonly number[],
): [V[], (V | undefined)[]] {
  const whole = stage.isNumber(args[0]) ? undefined : stage.itemsOf(args[0]);
  const [index, rest] = whole ? [[...whole], args.slice(1)] : [args.slice(0, rank), args.slice(rank)];
  if (index.length === rank && index.every((item) => stage.isNumber(item)) && after.includes(rest.length))
    return [index as V[], rest];
  return stage.fail(
    `A texture of rank ${rank} takes ${rank} coordinate(s), got (${args.map((arg) => stage.describe(arg)).join(', ')}).`,
    'Give an index of that rank, or one number for each dimension.',
  );
}

export const get: Staged = (stage, args, self) => {
  const texels = new Texels(stage, self, 'get');
  const { format, rank } = texels;
  if (!texels.isReadable) stage.fail('This view only writes.', 'Read through `textureView(texture)`.');
  const [index, [given]] = indexIn(stage, args, rank, [0, 1]);
  if (given === undefined) return format.join(stage, texels.level().read(index));
  const level = texels.level(texels.checkedLevel(given));
  const indices = index.map((item) => stage.index(item, 'the texture'));
  const inside = indices
    .flatMap((item, d) => [stage.apply('le', 0, item), stage.apply('lt', item, level.lengths[d])])
    .reduce((all, one) => stage.apply('and', all, one));
  const tuple = `(${indices.map(() => '%d').join(', ')})`;
  stage.ensure(
    inside,
    `Index ${tuple} is out of range for a mipmap level whose extent is ${tuple}.`,
    ...indices,
    ...level.lengths,
  );
  return format.join(stage, level.read(indices));
};

export const set: Staged = (stage, args, self) => {
  const texels = new Texels(stage, self, 'set');
  if (!texels.isWritable) stage.fail('This texture view is read-only.', 'Write through the view that it came from.');
  const [index, [texel]] = indexIn(stage, args, texels.rank, [1]);
  stage.callMethod(texels.member('texels'), 'set', [...index, texels.format.pack(stage, texel)]);
  return undefined;
};

export const getMipmapExtent: Staged = (stage, [level], self) => {
  const texels = new Texels(stage, self, 'getMipmapExtent');
  return texels.ofLevel('extents', texels.checkedLevel(level));
};
