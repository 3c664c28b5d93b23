// Runs a program as plain JavaScript on typed arrays. Neither tessamp's views nor its functions take part.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { TypedArray } from 'tessamp';
import type { Program } from '../generate/program.js';
import type { Element } from './setting.js';

/** What an instrumented copy of a program needs to see. */
export interface Observer {
  /** The name `watch` in the program's text. */
  readonly watch?: object;
  /** The work-item that runs from now on. */
  resume(launch: number, workItem: number): void;
  /** Gives the number for a value of which only the low 32 bits will be used. */
  low(value: number): number;
}

const UNOBSERVED: Observer = { resume() {}, low: (value) => value };

export function wraps(data: unknown): boolean {
  return ArrayBuffer.isView(data) && !(data instanceof Uint8ClampedArray || data instanceof Float64Array);
}

export class PlainView {
  readonly data: TypedArray;
  /** The length of a row, at rank 2. */
  readonly columns: number | undefined;
  readonly #observer: Observer;

  constructor(observer: Observer, data: TypedArray, columns?: number) {
    [this.#observer, this.data, this.columns] = [observer, data, columns];
  }

  get(first: number, second?: number): number {
    return this.data[this.#offset(first, second)]!;
  }

  set(first: number, second: number, third?: number): void {
    const [offset, value] = third === undefined ? [this.#offset(first), second] : [this.#offset(first, second), third];
    this.data[offset] = wraps(this.data) ? this.#observer.low(value) : value;
  }

  ref(first: number, second?: number): Reference {
    return [this.data, this.#offset(first, second)];
  }

  #offset(first: number, second?: number): number {
    const offset = second === undefined ? +first : first * this.columns! + +second;
    if (this.data[offset] === undefined) throw new RangeError(`The generator wrote the index ${[first, second]}.`);
    return offset;
  }
}

type Reference = readonly [TypedArray, number];

const ATOMICS: Readonly<Record<string, (old: number, value: number) => number>> = {
  Add: (old, value) => old + value,
  Sub: (old, value) => old - value,
  Min: Math.min,
  Max: Math.max,
  Or: (old, value) => old | value,
  Xor: (old, value) => old ^ value,
};

interface Launch {
  readonly domain: { readonly size: number; readonly tileSize?: number };
  readonly kernel: () => readonly [unknown[], (at: unknown) => Generator];
}

function typed(element: Element, values: number | readonly number[]): TypedArray {
  return new ELEMENT_ARRAYS[element](values);
}

function libraryFor(observer: Observer, views: PlainView[]): object {
  const kept = (data: TypedArray, columns?: number): PlainView =>
    views[views.push(new PlainView(observer, data, columns)) - 1]!;
  const atomics = Object.entries(ATOMICS).map(([name, combine]) => [
    `atomicFetch${name}`,
    ([data, offset]: Reference, value: number): void => {
      const bits = observer.low(value);
      data[offset] = combine(data[offset]!, data instanceof Uint32Array ? bits >>> 0 : bits | 0);
    },
  ]);
  return {
    ...Object.fromEntries(atomics),
    typed,
    given: (element: Element, values: number[]) => kept(typed(element, values)),
    filled: (element: Element, _: number, rows: number, columns: number) =>
      kept(typed(element, rows * columns), columns),
    extent: (size: number) => ({ size, tile: (tileSize: number) => ({ size, tileSize }) }),
    i32: (value: number) => observer.low(value) | 0,
    u32: (value: number) => observer.low(value) >>> 0,
  };
}

/** Gives each launch's views, in the order of their making. */
export function runPlain({ source, launches }: Program, observer: Observer = UNOBSERVED): PlainView[][] {
  // A tiled kernel becomes a generator, so that its work-items can take turns between barriers.
  const text = source.includes('.tile(')
    ? source.replace('(at) => {', 'function* (at) {').replaceAll('at.barrier.wait()', 'yield')
    : source;
  const make = new Function('watch', `'use strict'; return ${text}`)(observer.watch) as (library: object) => Launch;
  return Array.from({ length: launches }, (_, launch) => {
    const views: PlainView[] = [];
    const { domain, kernel } = make({ ...libraryFor(observer, views), launch });
    const [[, body], { size, tileSize }] = [kernel(), domain];
    const resume = (workItem: number): void => observer.resume(launch, workItem);
    for (let origin = 0; origin < size; origin += tileSize ?? 1) {
      resume(origin);
      if (!tileSize) {
        body([origin]);
        continue;
      }
      const memories: PlainView[] = [];
      const items = Array.from({ length: tileSize }, (_, local) => {
        let declared = 0;
        const tileStatic = (element: Element, length: number): PlainView =>
          (memories[declared++] ??= new PlainView(observer, typed(element, length)));
        return body({ global: [origin + local], local: [local], tileStatic });
      });
      while (items.filter((item, local) => (resume(origin + local), !item.next().done)).length > 0);
    }
    return views;
  });
}
