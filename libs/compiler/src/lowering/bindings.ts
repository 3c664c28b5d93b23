// A kernel's interface: the parameters, views and buffers that its lowered code really uses.
import { type GlobalBuffer, type ReadParameter, type ScalarType, temp, type Temp } from '@tessamp/ir';
import { NARROW } from '@tessamp/ir/internal';
import type { CapturedBuffer, ConstantNode, Root } from '../frontend/graph.js';
import type { Slot } from '../frontend/recorder.js';
import type { Pool } from './pools.js';

/** A function that the host applies to constants. Equal names mean equal functions, and the identity has none. */
export interface HostValue {
  readonly name: string;
  evaluate(...args: number[]): number | boolean;
}

export interface BoundParameter {
  readonly name: string;
  readonly type: ScalarType;
  /** Equal for two parameters that have the same value in every launch. */
  readonly key: string;
  read(values: readonly unknown[]): number;
}

export interface BoundView {
  /** The slot of a captured view, or the columns that the host lays out as one. */
  readonly source: Slot | Pool;
  readonly name: string;
  readonly buffer: GlobalBuffer;
}

/** For the slot of each captured view, a number that the views of one storage have in common. */
export type Storages = ReadonlyMap<Slot, number>;

export class Bindings {
  readonly parameters: BoundParameter[] = [];
  /** Reads each parameter once, at the top of the kernel. */
  readonly prologue: ReadParameter[] = [];
  readonly views: BoundView[] = [];
  readonly buffers: GlobalBuffer[] = [];
  readonly #storages: Storages;
  readonly #temps = new Map<string, Temp>();

  constructor(storages: Storages) {
    this.#storages = storages;
  }

  parameter(type: ScalarType, value: HostValue, args: readonly ConstantNode[]): Temp {
    const key = keyOf(type, value, args);
    let result = this.#temps.get(key);
    if (!result) {
      this.#temps.set(key, (result = temp(type)));
      const names = args.map((arg) => arg.name ?? arg.value).join(', ');
      const parameter = {
        name: value.name ? `${value.name}(${names})` : names,
        type,
        key,
        read: reader(type, value, args),
      };
      this.prologue.push({ kind: 'parameter', result, index: this.parameters.push(parameter) - 1 });
    }
    return result;
  }

  /** The index of a captured view. Views of one storage share a buffer, so different buffers never alias. */
  view({ name }: Root, { slot }: CapturedBuffer): number {
    const known = this.views.findIndex(({ source }) => source === slot);
    if (known >= 0) return known;
    const storage = this.#storages.get(slot);
    const alias = this.views.find(({ source }) => typeof source === 'number' && this.#storages.get(source) === storage);
    return this.#addView(slot, name, alias?.buffer);
  }

  /** Where a function of a column's values lies: in which view, and after columns of which lengths. */
  column(
    type: ScalarType,
    value: HostValue,
    args: readonly ConstantNode[],
  ): { view: number; element: Pool['element']; before: ConstantNode[] } {
    const [key, column] = [keyOf(type, value, args), args.find((arg) => arg.column)!];
    const element = type === 'f32' || type === 'f64' ? type : 'i32';
    let view = this.views.findIndex(({ source }) => typeof source !== 'number' && source.element === element);
    if (view < 0) view = this.#addView({ element, columns: [] }, `the ${element} columns of captured lists`);
    const { columns } = this.views[view]!.source as Pool;
    let position = columns.findIndex((other) => other.key === key);
    if (position < 0)
      position = columns.push({ key, type, column, args, evaluate: value.name ? value.evaluate : undefined }) - 1;
    return { view, element, before: columns.slice(0, position).map((other) => other.column.column!.length) };
  }

  #addView(source: BoundView['source'], name: string, shared?: GlobalBuffer): number {
    if (!shared) this.buffers.push({ space: 'global', binding: this.buffers.length });
    return this.views.push({ source, name, buffer: shared ?? this.buffers.at(-1)! }) - 1;
  }
}

function keyOf(type: ScalarType, { name }: HostValue, args: readonly ConstantNode[]): string {
  return `${type} ${name}(${args.map((arg) => (arg.slot === undefined ? arg.value : `@${arg.slot}`)).join()})`;
}

function reader(
  type: ScalarType,
  { name, evaluate }: HostValue,
  args: readonly ConstantNode[],
): BoundParameter['read'] {
  const [narrow, only] = [NARROW[type], args[0]!.slot!];
  // Most parameters are a view's sizes, for which this saves every launch an indirect call each.
  if (!name && type === 'i32') return (values) => (values[only] as number) | 0;
  if (!name) return (values) => narrow(+(values[only] as number));
  return (values) =>
    narrow(+evaluate(...args.map(({ slot, value }) => (slot === undefined ? value : +(values[slot] as number)))));
}
