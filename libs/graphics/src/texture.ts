// Textures and their views as objects. A kernel captures one like any object: it reads the data members, and its
// methods are staged functions.
import { type CompletionFuture, copy, type Placement } from '@tessamp/array';
import { typedArrayIn } from '@tessamp/array/internal';
import { type Extent, extent } from '@tessamp/extent';
import { AmpError, type DataType, type TypedArray } from '@tessamp/lang';
import { describeValue, hostOnly, type Staged, staged } from '@tessamp/lang/internal';
import { unorm4 } from '@tessamp/vector';
import { type Access, expectOneLevel, Region, Section } from './copies.js';
import { formatOf } from './formats.js';
import { type Cells, Mipmaps } from './mipmaps.js';
import { checkOptions } from './options.js';
import { gather, sample } from './sampling.js';
import { get, getMipmapExtent, set, Texels } from './texels.js';
import type { MakeTexture, MakeTextureView, MakeWriteonlyTextureView } from './types.js';

let areMethodsDefined = false;

/** At first use, so that a program without textures neither runs this nor, once bundled, holds it. */
function defineMethods(): void {
  areMethodsDefined = true;
  const readonlyView = (view: Surface): Surface => view.view('read', undefined, undefined);
  const asReadonly: Staged = (stage, _args, self) => {
    if (!new Texels(stage, self, 'asReadonly').isReadable)
      stage.fail('This view only writes.', 'Use `textureView(texture)`.');
    return stage.derive(self!, 'asReadonly', readonlyView);
  };
  const gathers = ['gatherRed', 'gatherGreen', 'gatherBlue', 'gatherAlpha'].map(
    (name, k) => [name, gather(name, k)] as const,
  );
  for (const [name, body] of [...Object.entries({ get, set, getMipmapExtent, sample, asReadonly }), ...gathers])
    Object.defineProperty(Surface.prototype, name, { value: staged(`texture.${name}`, body) });
  for (const name of ['section', 'copyTo', 'toArray', 'toArrayAsync', 'synchronizeAsync', 'data', 'dispose'] as const)
    hostOnly(name, OwnedTexture.prototype[name]);
}

/** What textures and views have in common: some levels of a `Mipmaps`. */
class Surface extends Region {
  readonly format: string;
  readonly access: Access;
  readonly elementType: DataType;
  readonly bitsPerScalarElement: number;
  readonly rank: number;
  readonly extent: Extent;
  readonly mipmapLevels: number;
  readonly dataLength: number;
  readonly texels: Cells;
  readonly chain: Cells;
  /** Each level's extent, and where it starts in `chain`. */
  readonly extents: readonly Extent[];
  readonly starts: readonly number[];
  readonly #mipmaps: Mipmaps;
  readonly #first: number;
  /** How many levels the views that are made from this one can cover. */
  readonly #reach: number;

  constructor(mipmaps: Mipmaps, access: Access, first: number, count: number, reach: number) {
    super();
    if (!areMethodsDefined) defineMethods();
    const { format, starts } = mipmaps;
    this.#mipmaps = mipmaps;
    this.#first = first;
    this.#reach = reach;
    this.format = format.name;
    this.access = access;
    this.elementType = format.type;
    this.bitsPerScalarElement = format.bits;
    this.extents = mipmaps.extents.slice(first, first + count);
    this.starts = starts.slice(first, first + count).map((start) => start - starts[first]!);
    this.extent = this.extents[0]!;
    this.rank = this.extent.rank;
    this.mipmapLevels = count;
    this.dataLength = (starts[first + count]! - starts[first]!) * format.byteLength;
    this.texels = mipmaps.level(first);
    this.chain = mipmaps.chain(first, count);
    Object.freeze(this);
  }

  get acceleratorView(): Placement | undefined {
    return this.#mipmaps.array.acceleratorView;
  }

  protected get mipmaps(): Mipmaps {
    return this.#mipmaps;
  }

  section(origin: never, lengths?: never): Section {
    expectOneLevel(this, 'A section');
    // The caller may reuse its lists before the section is copied.
    const [from, size] = [origin, lengths].map((given: unknown) =>
      Array.isArray(given) && !Object.isFrozen(given) ? [...given] : given,
    );
    return new Section(this, () => this.#mipmaps.temporary(this.texels.section(from as never, size as never)));
  }

  synchronizeAsync(): CompletionFuture {
    return this.chain.synchronizeAsync();
  }

  /** With neither `level` nor `levels`, a view reaches all of its source's, though only a read-only one shows them. */
  view(access: Access, level: number | undefined, levels: number | undefined): Surface {
    const [first, reach] = [level ?? 0, levels ?? (level === undefined ? this.#reach : 1)];
    if (!Number.isInteger(first) || !Number.isInteger(reach) || first < 0 || reach < 1 || first + reach > this.#reach) {
      throw new AmpError(
        `Expected a range of one or more of the ${this.#reach} mipmap level(s), got ${reach} from level ${first}.`,
      );
    }
    return new Surface(this.#mipmaps, access, this.#first + first, levels ?? (access === 'read' ? reach : 1), reach);
  }
}

class OwnedTexture extends Surface {
  constructor(mipmaps: Mipmaps) {
    super(mipmaps, 'readWrite', 0, mipmaps.extents.length, mipmaps.extents.length);
  }

  get associatedAcceleratorView(): Placement | undefined {
    return this.mipmaps.array.associatedAcceleratorView;
  }

  get rowPitch(): number {
    return this.#pitch(2, 'rowPitch');
  }

  get depthPitch(): number {
    return this.#pitch(3, 'depthPitch');
  }

  data(): Uint8Array | null {
    const { array } = this.mipmaps;
    if (!array.acceleratorView || array.acceleratorView.memorySpace().device) return null;
    const { buffer, byteOffset, byteLength } = array.data() as TypedArray;
    return new Uint8Array(buffer, byteOffset, byteLength);
  }

  dispose(): void {
    this.mipmaps.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #pitch(rank: number, name: string): number {
    if (this.rank < rank)
      throw new AmpError(`\`${name}\` needs rank ${rank} or more, got ${this.rank}.`, 'invalid-operation');
    return this.extent.slice(1 - rank).reduce((bytes, length) => bytes * length, this.mipmaps.format.byteLength);
  }
}

interface Options {
  readonly bits?: unknown;
  readonly mipLevels?: unknown;
  readonly data?: unknown;
  readonly view?: Placement;
  readonly associatedView?: Placement;
}

function create(shape: unknown, type: unknown, options: Options, fill?: (made: Surface) => void): OwnedTexture {
  const { bits, mipLevels = 1, data, view, associatedView } = options;
  const made = new OwnedTexture(new Mipmaps(shape, formatOf(type, bits), mipLevels, view, associatedView));
  try {
    if (data !== undefined) copy(data as never, made.view('readWrite', 0, 1) as never);
    fill?.(made);
  } catch (error) {
    made.dispose();
    throw error;
  }
  return made;
}

function makeTexture(first: unknown, second?: unknown, third: unknown = {}): unknown {
  const placement = ['view', 'associatedView'];
  if (Array.isArray(first)) {
    checkOptions('texture', third, ['bits', 'mipLevels', 'data', ...placement]);
    return create(first, second, third as Options);
  }
  const options = (second ?? {}) as Options;
  if (first instanceof Surface) {
    checkOptions('texture', options, placement);
    const { elementType, bitsPerScalarElement: bits, mipmapLevels: mipLevels, acceleratorView } = first;
    const view = options.view ?? acceleratorView;
    return create(first.extent, elementType, { ...options, bits, mipLevels, ...(view && { view }) }, (made) =>
      first.copyTo(made),
    );
  }
  const { width, height } = (first ?? {}) as { width?: number; height?: number };
  if (typeof width !== 'number' || typeof height !== 'number' || typedArrayIn(first)?.BYTES_PER_ELEMENT !== 1) {
    throw new AmpError(
      `\`texture\` expected an extent and a type, 8-bit ImageData or a texture, got ${describeValue(first)}.`,
    );
  }
  checkOptions('texture', options, ['mipLevels', ...placement]);
  return create(extent(height, width), unorm4, { ...options, bits: 8, data: first });
}

/** Makes a texture: texels in one of the packed formats, which kernels can read, write and sample. */
export const texture: MakeTexture = /*#__PURE__*/ hostOnly('texture', makeTexture as MakeTexture);

function viewMaker<F>(name: string, writes: Access): F {
  return staged(name, (stage, [source, options]) => {
    const { isReadable, isWritable } = new Texels(stage, source, name);
    if (writes === 'write' && !isWritable) stage.fail('This texture view is read-only.', 'Pass the one it came from.');
    const access = !isWritable ? 'read' : isReadable ? writes : 'write';
    const keys = stage.keysOf(options);
    if (options !== undefined && !keys?.every((key) => key === 'level' || key === 'levels')) {
      const got = keys ? `\`{ ${keys.join(', ')} }\`` : stage.describe(options);
      stage.fail(
        `\`${name}\` expected the options \`level\` and \`levels\`, got ${got}.`,
        'Write them as in `{ level: 1 }`.',
      );
    }
    const [level, levels] = ['level', 'levels'].map((key) => {
      const value = stage.member(options, key);
      if (value !== undefined && !stage.isNumber(value))
        stage.fail(`Expected a number as \`${key}\`, got ${stage.describe(value)}.`, 'Pass one.');
      return value === undefined ? undefined : stage.known(value, `A texture view's \`${key}\``);
    });
    return stage.derive(source!, `view ${access} ${level} ${levels}`, viewing(access, level, levels));
  });
}

/** Apart from its caller, since a compiled kernel keeps this function, and with it all that it closes over. */
function viewing(access: Access, level: number | undefined, levels: number | undefined): (source: Surface) => Surface {
  return (source) => source.view(access, level, levels);
}

/** Makes a view of a texture's mipmap levels, or of another view's. It shares their texels, and writes its first level. */
export const textureView: MakeTextureView = /*#__PURE__*/ viewMaker('textureView', 'readWrite');
/** As `textureView`, for a view that cannot read. */
export const writeonlyTextureView: MakeWriteonlyTextureView = /*#__PURE__*/ viewMaker('writeonlyTextureView', 'write');
