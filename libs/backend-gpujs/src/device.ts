// The only file that touches gpu.js: one GPU instance, the kernels compiled on it, and their textures.
import { AcceleratorViewRemovedError, AmpError, OutOfMemoryError, UnsupportedFeatureError } from '@tessamp/lang';
import * as gpujs from 'gpu.js';
import type { GpujsMode } from './dialect.js';
import { glslDeclaration, parameterCount, SPECIAL_ARGUMENTS } from './lower/natives.js';
import type { Pass } from './lower/print.js';

/** The parts of gpu.js's objects that are used here, several of which its own types leave out. */
interface GpuKernel {
  (...args: unknown[]): Float32Array | Float32Array[] | GpuTexture;
  readonly kernel: {
    readonly constructor: KernelClass;
    readonly program?: WebGLProgram | null;
    buffer?: WebGLBuffer | null;
    uniform1fCache?: object;
    moduleCacheLimit?: number;
    setOutput(output: readonly number[]): void;
    destroy(): void;
  };
}

export interface GpuTexture {
  readonly texture: WebGLTexture;
  readonly size: ArrayLike<number>;
  framebuffer(): WebGLFramebuffer;
  clone(): GpuTexture;
  delete(): void;
}

interface KernelClass {
  readonly mode: string;
  readonly features: { readonly maxTextureSize?: number };
  readonly testCanvas?: object | null;
  readonly testContext?: object | null;
  destroyContext(context: unknown): void;
}

interface Gpu {
  readonly mode: string;
  readonly Kernel: KernelClass | null;
  readonly context: unknown;
  readonly kernels: unknown[];
  createKernel(source: string, settings: object): GpuKernel;
}

interface Compiled {
  readonly run: GpuKernel;
  /** A `webasm` kernel keeps copies of its last arguments, and a GL kernel its last result. */
  bytes: number;
  /** Textures need the kernel that made them. */
  textures: number;
}

/** Floats on the device. */
export class Texture {
  readonly length: number;
  readonly device: Device;
  readonly handle: GpuTexture;
  readonly release: () => void;

  constructor(length: number, device: Device, handle: GpuTexture, release: () => void) {
    this.length = length;
    this.device = device;
    this.handle = handle;
    this.release = release;
  }
}

export type Cells = Float32Array | Texture;

/** Generated code, with what gpu.js needs to compile it. Its tables come first among the arguments. */
export type Code = Pick<Pass, 'source' | 'routines' | 'text' | 'tables'>;

const MAX_KERNELS = 128;
const MAX_KEPT_BYTES = 512 * 2 ** 20;
/** `webasm` compiles a module, with memory of its own, for each combination of sizes. */
const MODULE_BYTES = 16 * 2 ** 20;

export function plainCode(source: string): Code {
  return { source, text: source, routines: [], tables: [] };
}

/** The mode that an instance really has, if it gives results at once. Every GL kernel class calls its own `gpu`. */
export function modeOf(gpu: object): string | undefined {
  const { Kernel, mode } = gpu as Partial<Gpu>;
  if (!Kernel || mode === 'async') return undefined;
  if (!Kernel.testContext) return Kernel.mode;
  if ('texStorage2D' in Kernel.testContext) return 'webgl2';
  return Kernel.testCanvas ? 'webgl' : 'headlessgl';
}

/** Loaded without a bundler, gpu.js exports nothing and sets the global `GPU`, which is otherwise WebGPU's. */
export function gpuClass(): new (settings: object) => object {
  type Library = { readonly GPU?: ReturnType<typeof gpuClass> };
  const { GPU } = (gpujs as { default?: Library }).default ?? (globalThis as { GPU?: Library }).GPU ?? {};
  if (GPU) return GPU;
  const message = 'gpu.js is not loaded. Add a script element for its dist/gpu-browser.min.js.';
  throw new AmpError(message, 'accelerator-unavailable');
}

export class Device {
  readonly mode: GpujsMode;
  /** The most floats in one argument or result. */
  readonly maxCells: number;
  readonly gl: WebGLRenderingContext | undefined;
  readonly #gpu: Gpu;
  readonly #isShared: boolean;
  /** Least recently used first. */
  readonly #kernels = new Map<string, Compiled>();
  readonly #textures = new Set<Texture>();
  /** A kernel holds its tables, so equal code with other tables is another kernel. */
  readonly #tableIds = new WeakMap<Float32Array, number>();
  #tableCount = 0;
  /** gpu.js resizes a kernel's canvas to its result, which is slow and would clear a shared one. */
  readonly #canvas = {};
  #isClosed = false;

  constructor(mode: GpujsMode, shared?: object) {
    this.mode = mode;
    this.#gpu = (shared ?? new (gpuClass())({ mode })) as Gpu;
    this.#isShared = shared !== undefined;
    this.maxCells = Math.min(2 ** 29, (this.#gpu.Kernel!.features.maxTextureSize ?? Infinity) ** 2);
    if (mode === 'cpu' || mode === 'webasm') return;
    // An instance keeps the canvas and the context of its first kernel.
    this.#destroy(this.#gpu.createKernel('function () { return 0; }', { output: [1] }));
    this.gl = this.#gpu.context as WebGLRenderingContext;
  }

  /** Whether its textures are gone. */
  get isLost(): boolean {
    return this.#isClosed || (this.gl?.isContextLost() ?? false);
  }

  /** Runs `code` over one or two dimensions, and fetches the result. */
  compute(code: Code, args: readonly (Cells | number)[], shape: readonly number[]): Float32Array {
    const { result } = this.#run(code, args, shape, false);
    this.#checkFetched();
    if (!Array.isArray(result)) return result as Float32Array;
    // `webasm` gives rows of one array, and `cpu` separate ones.
    const length = result.length * shape[0]!;
    if (result[0]!.buffer === result.at(-1)!.buffer)
      return new Float32Array(result[0]!.buffer, result[0]!.byteOffset, length);
    const cells = new Float32Array(length);
    result.forEach((row, y) => cells.set(row, y * row.length));
    return cells;
  }

  /** As `compute`, but the result stays on the device where the mode has one. */
  produce(code: Code, args: readonly (Cells | number)[], shape: readonly number[]): Cells {
    if (!this.gl) return this.compute(code, args, shape);
    const { result, compiled } = this.#run(code, args, shape, true);
    const handle = (result as GpuTexture).clone();
    const texture: Texture = new Texture(shape[0]!, this, handle, () => {
      if (!this.#textures.delete(texture)) return;
      handle.delete();
      compiled.textures--;
    });
    compiled.textures++;
    this.#textures.add(texture);
    return texture;
  }

  upload(cells: Float32Array): Cells {
    return this.gl ? this.produce(IDENTITY, [cells], [cells.length]) : cells;
  }

  /** gpu.js's own `toArray` always fetches four floats for each one. */
  download(cells: Cells): Float32Array {
    if (!(cells instanceof Texture)) return cells;
    this.#checkNotLost();
    const gl = this.gl as WebGL2RenderingContext;
    const { handle, length } = cells;
    const [width, height] = [handle.size[0]!, handle.size[1]!];
    gl.bindFramebuffer(gl.FRAMEBUFFER, handle.framebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, handle.texture, 0);
    const isTight =
      this.mode === 'webgl2' &&
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_FORMAT) === gl.RED &&
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE) === gl.FLOAT;
    const texels = new Float32Array(width * height * (isTight ? 1 : 4));
    gl.readPixels(0, 0, width, height, isTight ? gl.RED : gl.RGBA, gl.FLOAT, texels);
    // An attached texture would outlive its deletion.
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, null, 0);
    this.#checkFetched();
    return isTight ? texels.subarray(0, length) : new Float32Array(length).map((_, k) => texels[4 * k]!);
  }

  close(): void {
    this.#textures.forEach((texture) => texture.release());
    this.#kernels.forEach(({ run }) => this.#destroy(run));
    this.#kernels.clear();
    if (this.gl && !this.#isShared) this.#gpu.Kernel!.destroyContext(this.gl);
    this.#isClosed = true;
  }

  /** After a failure WebGL gives zeros. */
  #checkFetched(): void {
    if (this.gl && this.gl.getError() === this.gl.OUT_OF_MEMORY) {
      throw new OutOfMemoryError('The GPU ran out of memory. Dispose of arrays that are no longer needed.');
    }
    this.#checkNotLost();
  }

  #checkNotLost(): void {
    if (!this.isLost) return;
    const message = 'The WebGL context was lost, and the results that it held are gone. Launch the work again.';
    throw new AcceleratorViewRemovedError(message, 'context lost');
  }

  #run(
    code: Code,
    args: readonly (Cells | number)[],
    shape: readonly number[],
    pipeline: boolean,
  ): { result: ReturnType<GpuKernel>; compiled: Compiled } {
    const { gl } = this;
    this.#checkNotLost();
    const lengths = [shape.reduce((a, b) => a * b), ...args.map((arg) => (typeof arg === 'number' ? 0 : arg.length))];
    if (Math.max(...lengths) > this.maxCells) {
      throw new UnsupportedFeatureError(
        `An array needs ${Math.max(...lengths)} floats, and gpu.js's ${this.mode} mode has a limit of ${this.maxCells} here. Split it into smaller arrays.`,
      );
    }
    const tables = args.slice(0, code.tables.length) as Float32Array[];
    const values = [...args.slice(tables.length), ...(gl ? Object.values(SPECIAL_ARGUMENTS) : [])];
    const types = values.map((arg) =>
      typeof arg === 'number' ? 'Float' : arg instanceof Texture ? 'ArrayTexture(1)' : 'Array',
    );
    const compiled = this.#compile(code, tables, types, shape, pipeline);
    const { kernel } = compiled.run;
    compiled.bytes = this.mode === 'cpu' ? 0 : 4 * lengths.reduce((a, b) => a + b);
    const viewport = this.#isShared ? (gl?.getParameter(gl.VIEWPORT) as [number, number, number, number]) : undefined;
    const isNew = !kernel.program;
    try {
      // In GL modes this also gives the kernel a new texture to write.
      kernel.setOutput(shape);
      // gpu.js skips a uniform that equals its last value, as -0 does 0.
      if (gl) kernel.uniform1fCache = {};
      else kernel.moduleCacheLimit = Math.min(8, Math.ceil(MODULE_BYTES / compiled.bytes));
      const result = compiled.run(...values.map((arg) => (arg instanceof Texture ? arg.handle : arg)));
      if (compiled.run.kernel.constructor !== this.#gpu.Kernel) throw new Error('It fell back to the CPU.');
      if (gl && isNew && !gl.getProgramParameter(kernel.program!, gl.LINK_STATUS))
        throw new Error(gl.getProgramInfoLog(kernel.program!)!);
      return { result, compiled };
    } catch (cause) {
      this.#checkNotLost();
      if (compiled.textures === 0) this.#evict(compiled);
      const message = `gpu.js could not run a kernel in its ${this.mode} mode: ${(cause as Error).message}`;
      throw cause instanceof RangeError && !/call stack/.test(message)
        ? new OutOfMemoryError(message, { cause })
        : new AmpError(message, 'backend-failure', { cause });
    } finally {
      if (viewport) gl!.viewport(...viewport);
    }
  }

  #compile(
    { source, routines, text }: Code,
    tables: readonly Float32Array[],
    types: readonly string[],
    shape: readonly number[],
    pipeline: boolean,
  ): Compiled {
    for (const table of tables) if (!this.#tableIds.has(table)) this.#tableIds.set(table, this.#tableCount++);
    const tableIds = tables.map((table) => this.#tableIds.get(table));
    const key = `${pipeline} ${shape.length} ${tableIds.join()} ${types.join()} ${text}`;
    let compiled = this.#kernels.get(key);
    if (!compiled) {
      const specials = this.gl ? Object.keys(SPECIAL_ARGUMENTS) : [];
      const withSpecials = source.replace(
        /\((.*?)\)/,
        (_, names: string) => `(${[...(names ? [names] : []), ...specials].join(', ')})`,
      );
      const run = this.#gpu.createKernel(withSpecials, {
        output: shape,
        argumentTypes: types,
        constants: Object.fromEntries(tables.map((table, k) => [`table${k}`, table])),
        returnType: 'Number',
        functions: routines
          .filter(({ type }) => type)
          .map((one) => ({ ...one, returnType: one.type, argumentTypes: Array(parameterCount(one)).fill(one.type) })),
        nativeFunctions: routines.filter(({ type }) => !type),
        injectedNative: this.gl ? routines.map(glslDeclaration).join('') : null,
        ...(this.gl && { canvas: this.#canvas }),
        pipeline,
        precision: 'single',
        tactic: 'precision',
        dynamicOutput: true,
        dynamicArguments: true,
        fixIntegerDivisionAccuracy: false,
        loopMaxIterations: 2 ** 31 - 1,
      });
      compiled = { run, bytes: 0, textures: 0 };
    }
    this.#kernels.delete(key);
    let bytes = 0;
    for (const other of this.#kernels.values()) bytes += other.bytes;
    for (const other of this.#kernels.values()) {
      if (this.#kernels.size < MAX_KERNELS && bytes <= MAX_KEPT_BYTES) break;
      if (other.textures > 0) continue;
      bytes -= other.bytes;
      this.#evict(other);
    }
    this.#kernels.set(key, compiled);
    return compiled;
  }

  #evict(compiled: Compiled): void {
    for (const [key, other] of this.#kernels) if (other === compiled) this.#kernels.delete(key);
    this.#destroy(compiled.run);
  }

  #destroy({ kernel }: GpuKernel): void {
    // Every kernel of a context draws from the vertex buffer of the newest, so that is left to the garbage collector.
    if (this.gl) kernel.buffer = null;
    kernel.destroy();
    const position = this.#gpu.kernels.indexOf(kernel);
    if (position >= 0) this.#gpu.kernels.splice(position, 1);
  }
}

const IDENTITY: Code = /*#__PURE__*/ plainCode('function (cells) { return cells[this.thread.x]; }');
