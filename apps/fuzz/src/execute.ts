// Runs a program's text on an accelerator or as plain JavaScript, and collects all of its memory afterwards.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import * as tessamp from 'tessamp';
import type { ArrayView, ElementType, Extent, Index, TiledExtent, TypedArray } from 'tessamp';
import { edgeValues } from './generate/literals.js';
import type { Program } from './generate/program.js';
import { typeOf } from './generate/scope.js';

type Model = Readonly<Record<string, unknown>>;
type Kernel = () => readonly [unknown[], (at: unknown) => void];

export interface Launch {
  readonly domain: Extent | TiledExtent;
  readonly kernel: Kernel;
  /** Results of operations that a GPU and JavaScript may round in their own ways. */
  readonly rounded?: ArrayView;
}

export interface Contents {
  readonly values: TypedArray;
  readonly isRounded: boolean;
}

/** Every array's contents, or the error that stopped the program. */
export type Outcome = readonly Contents[] | Error;

/** Edge values, small numbers and random bits. A negative seed gives zeros. */
function dataOf(element: ElementType, seed: number, length: number, dyadic: boolean): TypedArray {
  const data = new ELEMENT_ARRAYS[element](length);
  const type = typeOf(element);
  const edges = edgeValues(type, dyadic);
  const [isFloat, isWild] = [type === 'f32' || type === 'f64', seed % 2 === 1];
  for (let k = 0, state = seed + 1; seed >= 0 && k < length; k++) {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
    const bits = (state ^ (state >>> 13)) | 0;
    const ordinary = isFloat ? ((bits >> 8) % 1000) / (dyadic ? 4 : 37) : isWild ? bits : (bits >> 8) % 20;
    data[k] = (bits & 15) < (isWild ? 6 : 1) ? edges[(bits >>> 8) % edges.length]! : ordinary;
  }
  return data;
}

/** `model` takes the place of some of the library. */
export async function execute(
  program: Program,
  run: (launch: Launch) => void | PromiseLike<void>,
  model: Model = {},
): Promise<Outcome> {
  const views: ArrayView[] = [];
  try {
    const make = new Function(`'use strict'; return ${program.source}`)() as (library: object) => Launch;
    const rounded = new Set<unknown>();
    for (let launch = 0; launch < program.launches; launch++) {
      const table = (element: ElementType, seed: number, length: number): TypedArray =>
        dataOf(element, seed < 0 ? seed : seed + launch, length, program.dyadic);
      const filled = (element: ElementType, seed: number, ...lengths: [number, ...number[]]): ArrayView => {
        const shape = tessamp.extent(...lengths);
        views.push(tessamp.arrayView(shape, table(element, seed, shape.size)));
        return views.at(-1)!;
      };
      const typed = (element: ElementType, values: number[]): TypedArray => new ELEMENT_ARRAYS[element](values);
      const given = (element: ElementType, values: number[]): ArrayView => {
        views.push(tessamp.arrayView(typed(element, values)));
        return views.at(-1)!;
      };
      const made = make({ ...tessamp, ...model, filled, table, given, typed, launch });
      rounded.add(made.rounded);
      await run(made);
    }
    const contents: Contents[] = [];
    for (const view of views) contents.push({ values: await view.toArrayAsync(), isRounded: rounded.has(view) });
    return contents;
  } catch (error) {
    return error as Error;
  } finally {
    for (const view of views) {
      view.discardData();
      view.dispose();
    }
  }
}

/** Makes generators of a tiled kernel and of its helpers that wait, with a `yield` at each barrier. */
function withYields(source: string): string {
  return source
    .replace('(at) => {', 'function* (at) {')
    .replace(/at\.barrier\.\w+\(\)|allMemoryFence\(at\.barrier\)/g, 'yield')
    .replace(/function (phase\d+)/g, 'function* $1')
    .replace(/phase\d+\(\);/g, 'yield* $&');
}

function runTile(body: (at: unknown) => unknown, tile: Index, tileExtent: Extent, model: Model): void {
  const { arrayView } = { ...tessamp, ...model } as typeof tessamp;
  const tileOrigin = tessamp.index(...tile.map((count, d) => count * tileExtent[d]!));
  const memories: ArrayView[] = [];
  const items = [...tileExtent.indices()].map((local) => {
    let declared = 0;
    const tileStatic = (element: ElementType): ArrayView => (memories[declared++] ??= arrayView(tileExtent, element));
    const at = new tessamp.TiledIndex(tileOrigin.add(local), local, tile, tileOrigin, undefined!, tileExtent);
    return body(
      Object.create(at, { tileStatic: { value: tileStatic }, tileExtent: { value: tileExtent } }),
    ) as Generator;
  });
  while (items.filter((item) => !item.next().done).length > 0);
  for (const memory of memories) memory.dispose();
}

/** The engine runs the kernel's text, so the compiler has no part in the result. */
export function executeAsJavaScript(program: Program, model: Model = {}): Promise<Outcome> {
  const source = program.source.includes('.tile(') ? withYields(program.source) : program.source;
  return execute(
    { ...program, source },
    ({ domain, kernel }) => {
      const [, body] = kernel();
      if (!('tileExtent' in domain)) {
        for (const at of domain.indices()) body(at);
        return;
      }
      const tiles = tessamp.extent(...(domain.map((length, d) => length / domain.tileExtent[d]!) as [number]));
      for (const tile of tiles.indices()) runTile(body, tile, domain.tileExtent, model);
    },
    model,
  );
}
