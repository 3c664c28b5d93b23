// The public types of textures. Texel type, rank and access are in them, and the bit widths that a type allows.
/// <reference lib="esnext.disposable" preserve="true" />
import type { CompletionFuture, CopySource, CopyTarget, HostData, Pixels, Placement } from '@tessamp/array';
import type { Coords, Extent, IndexLike } from '@tessamp/extent';
import type { CompositeType, TypedArray, ValueOf } from '@tessamp/lang';
import type { Component, Float2, Float3, Float4, VectorType } from '@tessamp/vector';
import type { SamplerOptions } from './sampler.js';

type Of<C extends Component, Size extends number = number> = CompositeType & {
  readonly valueType: C;
  readonly size: Size;
};
type Filterable<Size extends number = number> = Of<'float' | 'norm' | 'unorm', Size>;

/** What a texture can hold: a 32- or 64-bit scalar type, `norm`, `unorm` or a vector type. */
export type TexelType = 'i32' | 'u32' | 'f32' | 'f64' | Of<Component>;

/** The bits for each scalar that a texel type allows. */
export type BitsOf<T> =
  T extends Of<'norm' | 'unorm'>
    ? 8 | 16
    : T extends 'f64' | Of<'double'>
      ? 64
      : T extends 'f32' | Of<'float'>
        ? 16 | 32
        : 8 | 16 | 32;

interface Points {
  1: number;
  2: Float2;
  3: Float3;
  [rank: number]: number | Float2 | Float3;
}

/** Where a texture lives. */
export interface TexturePlacement {
  /** Without one, it goes to the accelerator view of its first launch. */
  readonly view?: Placement | undefined;
  /** For a staging texture, whose `view` is the `cpu` accelerator's: the device view that it serves. */
  readonly associatedView?: Placement | undefined;
}

/** Options of `texture`. */
export interface TextureOptions<T extends TexelType = TexelType> extends TexturePlacement {
  /** For each scalar. The default is 32, or 64 for doubles. `norm` and `unorm` types have none. */
  readonly bits?: BitsOf<T> | undefined;
  /** The default is 1, and 0 asks for all. Nothing fills the further levels. */
  readonly mipLevels?: number | undefined;
  /** The first level's contents, as `copy` takes them. The default is zeros. */
  readonly data?: HostData | Iterable<ValueOf<T>> | undefined;
}

/** Options of `textureView`, which count from the first level of its source. */
export interface TextureViewOptions {
  /** The view's first level. The default is 0. */
  readonly level?: number | undefined;
  /** How many it covers. The default is one if `level` is given, and otherwise all, once the view is read-only. */
  readonly levels?: number | undefined;
}

/** Texels that can be copied from. Host data is packed and row-major, with x first in each texel. */
export interface TextureRegion<T extends TexelType = TexelType, N extends number = number> extends CopySource<T, N> {
  /** The shape of the first level: (depth, height, width). */
  readonly extent: Extent<N>;
  /** The stored scalars of one level, as they are: a `Uint8Array` for 8-bit `unorm4`. */
  toArray(): TypedArray;
  /** As `toArray`, once the work submitted so far has ended. */
  toArrayAsync(): Promise<TypedArray>;
  /** The same as `copy(this, destination)`. */
  copyTo(destination: CopyTarget<T, N> | HostData | ValueOf<T>[]): void;
}

/** What textures and all their views have. */
export interface TextureBase<T extends TexelType = TexelType, N extends number = number> extends TextureRegion<T, N> {
  /** The number of dimensions. */
  readonly rank: N;
  /** What the texels are. */
  readonly elementType: T;
  /** How many bits hold each scalar. */
  readonly bitsPerScalarElement: number;
  /** How many levels it shows. */
  readonly mipmapLevels: number;
  /** The bytes that those levels take. */
  readonly dataLength: number;
  /** Where the texture lives. One that was made without a view has none until its first launch. */
  readonly acceleratorView: Placement | undefined;
  /** The shape of a level. Each has half the lengths of the one before, and at least 1. */
  getMipmapExtent(level: number): Extent<N>;
  /** Afterwards the host can read texels on every accelerator. */
  synchronizeAsync(): CompletionFuture;
}

/** A texture or a view that can read. */
export interface ReadableTexture<T extends TexelType = TexelType, N extends number = number> extends TextureBase<T, N> {
  /** Reads a texel of a level, by default the first. */
  get(index: IndexLike<N>, level?: number): ValueOf<T>;
  /** Reads the texel at these coordinates, one for each dimension. */
  get(...index: Coords<N> | [...Coords<N>, level: number]): ValueOf<T>;
  /** A view that cannot write, and so can sample. */
  asReadonly(): ReadonlyTextureView<T, N>;
}

/** A view that cannot read. */
export interface WriteonlyTextureView<T extends TexelType = TexelType, N extends number = number>
  extends TextureBase<T, N>, CopyTarget<T, N> {
  /** Writes a texel of the first level. Integers saturate, and fractions take the nearest code, or for 16-bit floats the next toward zero. */
  set(index: IndexLike<N>, value: ValueOf<T>): void;
  /** Writes the texel at these coordinates, one for each dimension. The value comes last. */
  set(...indexAndValue: [...Coords<N>, ValueOf<T>]): void;
  /** Part of the one level, for `copy`: from `origin` to the end, or for `extent`. */
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): TextureRegion<T, N> & CopyTarget<T, N>;
}

/** A view that reads and writes. */
export interface TextureView<T extends TexelType = TexelType, N extends number = number>
  extends ReadableTexture<T, N>, WriteonlyTextureView<T, N> {}

/** One component of the four texels around a point: lower left, lower right, upper right and upper left. */
interface Gather<Texel> {
  (this: { readonly elementType: Texel; readonly rank: 2 }, sampler: SamplerOptions, point: Float2): Float4;
  (this: { readonly elementType: Texel; readonly rank: 2 }, point: Float2): Float4;
}

/** A view that reads and samples: C++ AMP's `texture_view<const T>`. */
export interface ReadonlyTextureView<
  T extends TexelType = TexelType,
  N extends number = number,
> extends ReadableTexture<T, N> {
  /** Filters at a point whose x runs along the last dimension, with 0 to 1 spanning each axis. `lod` is a level, or lies between two. */
  sample(
    this: { readonly elementType: 'f32' | Filterable },
    sampler: SamplerOptions,
    point: Points[N],
    lod?: number,
  ): ValueOf<T>;
  /** Samples linearly, and clamps. */
  sample(this: { readonly elementType: 'f32' | Filterable }, point: Points[N], lod?: number): ValueOf<T>;
  /** The first components of the four texels that a linear sample would blend. */
  readonly gatherRed: Gather<'f32' | Filterable>;
  /** Their second components. */
  readonly gatherGreen: Gather<Filterable<2 | 3 | 4>>;
  /** Their third components. */
  readonly gatherBlue: Gather<Filterable<3 | 4>>;
  /** Their fourth components. */
  readonly gatherAlpha: Gather<Filterable<4>>;
  /** Part of the one level, for `copy`: from `origin` to the end, or for `extent`. */
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): TextureRegion<T, N>;
}

/** Texels in a packed format, with their mipmap levels: C++ AMP's `texture`. */
export interface Texture<T extends TexelType = TexelType, N extends number = number>
  extends TextureView<T, N>, Disposable {
  /** The view that a staging texture exchanges data with. For other textures it is `acceleratorView`. */
  readonly associatedAcceleratorView: Placement | undefined;
  /** The bytes from one row of the first level to the next, at rank 2 or 3. */
  readonly rowPitch: number;
  /** The bytes from one slice of the first level to the next, at rank 3. */
  readonly depthPitch: number;
  /** The bytes of a texture on the `cpu` accelerator, and `null` for any other. */
  data(): Uint8Array | null;
  /** Frees the texels. The texture's views end with it. */
  dispose(): void;
}

type Rank = 1 | 2 | 3;
type Needing<T extends TexelType> =
  T extends Of<'norm' | 'unorm'>
    ? [options: TextureOptions<T> & { readonly bits: 8 | 16 }]
    : [options?: TextureOptions<T>];

/** The forms of `texture`. */
export interface MakeTexture {
  /** A texture of zeros, or of `options.data`. */
  <T extends TexelType, N extends number>(
    extent: Extent<N> & (number extends N ? unknown : { readonly rank: Rank }),
    type: T,
    ...options: NoInfer<Needing<T>>
  ): Texture<T, N>;
  /** A copy of an image, as 8-bit `unorm4` with the extent (height, width). */
  (
    image: Omit<Pixels, 'data'> & { readonly data: Uint8ClampedArray | Uint8Array },
    options?: TexturePlacement & Pick<TextureOptions, 'mipLevels'>,
  ): Texture<VectorType<'unorm', 4>, 2>;
  /** A deep copy of the levels that a texture or a view shows. It stays where they are, unless a view is given. */
  <T extends TexelType, N extends number>(source: TextureBase<T, N>, options?: TexturePlacement): Texture<T, N>;
}

/** The forms of `textureView`. */
export interface MakeTextureView {
  <T extends TexelType, N extends number>(source: TextureView<T, N>, options?: TextureViewOptions): TextureView<T, N>;
  <T extends TexelType, N extends number>(
    source: ReadonlyTextureView<T, N>,
    options?: TextureViewOptions,
  ): ReadonlyTextureView<T, N>;
}

/** The form of `writeonlyTextureView`. */
export type MakeWriteonlyTextureView = <T extends TexelType, N extends number>(
  source: WriteonlyTextureView<T, N>,
  options?: TextureViewOptions,
) => WriteonlyTextureView<T, N>;
