// Loads, stores and atomics. WGSL gives an array one element type, atomic or not, and has no narrow integers. So an
// array that is used in several ways is declared as 32-bit words, and each access makes of them what it needs.
import { type Atomic, type MemoryInstruction, type ScalarType, valueType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { reinterpret, typeName } from './values.js';

/** A WGSL array. */
export interface Storage {
  readonly name: string;
  readonly cell: ScalarType;
  readonly atomic: boolean;
  /** Narrow elements share words, as they do on the host. Otherwise each has a cell. */
  readonly packed: boolean;
}

function isNarrow(element: ElementType): boolean {
  return elementSize(element) < 4;
}

/** Chooses a declaration that suits all the `uses`. `fenced` arrays are read while other work-items write them. */
export function chooseStorage(
  name: string,
  uses: readonly MemoryInstruction[],
  packed: boolean,
  fenced: boolean,
): Storage {
  const sharesWords = (use: MemoryInstruction): boolean => packed && isNarrow(use.access.element);
  // Neighbours in one word may be stored at the same time.
  const atomic = uses.some((use) => use.kind === 'atomic' || (use.kind === 'store' && (fenced || sharesWords(use))));
  const types = new Set(uses.map((use) => (sharesWords(use) ? 'u32' : valueType(use.access.element))));
  const [type = 'u32'] = types;
  const cell = types.size > 1 || (atomic && type !== 'i32') ? 'u32' : type;
  return { name, cell, atomic, packed };
}

export function cellType({ cell, atomic }: Storage): string {
  return atomic ? `atomic<${cell}>` : typeName(cell);
}

/** How many cells hold `length` elements. */
export function cellCount({ cell, packed }: Storage, element: ElementType, length: number): number {
  const shared = cell !== 'f64' && (packed || element === 'f64');
  return Math.max(1, shared ? Math.ceil((length * elementSize(element)) / 4) : length);
}

function read({ name, atomic }: Storage, index: string): string {
  return atomic ? `atomicLoad(&${name}[${index}])` : `${name}[${index}]`;
}

function write({ name, atomic }: Storage, index: string, value: string): string {
  return atomic ? `atomicStore(&${name}[${index}], ${value});` : `${name}[${index}] = ${value};`;
}

/** Where a packed narrow element lies. */
function field(element: ElementType, address: string): { word: string; shift: string } {
  const perWord = 4 / elementSize(element);
  return { word: `${address} / ${perWord}u`, shift: `(${address} % ${perWord}u * ${32 / perWord}u)` };
}

/** The low bits of an `i32`, extended as a narrow element is. */
function extend(element: ElementType, value: string): string {
  const bits = 8 * elementSize(element);
  return element[0] === 'i' ? `(${value} << ${32 - bits}u) >> ${32 - bits}u` : `${value} & ${2 ** bits - 1}`;
}

/** `address` names a `u32` that counts elements. */
export function printLoad(storage: Storage, element: ElementType, address: string): string {
  if (element === 'f64' && storage.cell !== 'f64') {
    return `vec2u(${read(storage, `2u * ${address}`)}, ${read(storage, `2u * ${address} + 1u`)})`;
  }
  if (!storage.packed || !isNarrow(element))
    return reinterpret(read(storage, address), storage.cell, valueType(element));
  const { word, shift } = field(element, address);
  return extend(element, `bitcast<i32>(${read(storage, word)} >> ${shift})`);
}

export function printStore(storage: Storage, element: ElementType, address: string, value: string): string[] {
  if (element === 'f64' && storage.cell !== 'f64') {
    return [write(storage, `2u * ${address}`, `${value}.x`), write(storage, `2u * ${address} + 1u`, `${value}.y`)];
  }
  if (!isNarrow(element)) return [write(storage, address, reinterpret(value, valueType(element), storage.cell))];
  // A `let` makes even a constant a run-time value, which may overflow when it is shifted.
  const held = `let ${address}_value = ${value};`;
  if (!storage.packed) return [held, write(storage, address, extend(element, `${address}_value`))];
  const { word, shift } = field(element, address);
  const [target, mask] = [`&${storage.name}[${word}]`, `${256 ** elementSize(element) - 1}u`];
  return [
    held,
    `atomicAnd(${target}, ~((~bitcast<u32>(${address}_value) & ${mask}) << ${shift}));`,
    `atomicOr(${target}, (bitcast<u32>(${address}_value) & ${mask}) << ${shift});`,
  ];
}

/** Gives the statements that leave the element's old value in `result`. */
export function printAtomic(
  storage: Storage,
  { op, access }: Atomic,
  address: string,
  args: readonly string[],
  result: string,
): string[] {
  const { cell } = storage;
  const type = valueType(access.element);
  const target = `&${storage.name}[${address}]`;
  const cells = args.map((arg) => reinterpret(arg, type, cell));
  const finish = (old: string): string => `let ${result} = ${reinterpret(old, cell, type)};`;
  const ordered = op === 'min' || op === 'max';
  const native =
    op === 'load' || op === 'exchange' || (type !== 'f32' && (ordered ? type === cell : op !== 'compareExchange'));
  if (native) return [finish(`atomic${op[0]!.toUpperCase()}${op.slice(1)}(${[target, ...cells].join(', ')})`)];

  const old = `${address}_old`;
  const current = reinterpret(old, cell, type);
  const computed = ordered
    ? `${op}${type === 'f32' ? '_f32' : ''}(${current}, ${args[0]})`
    : `${current} ${op === 'add' ? '+' : '-'} ${args[0]}`;
  const swaps = op === 'compareExchange';
  return [
    `var ${old} = ${swaps ? cells[0] : `atomicLoad(${target})`};`,
    'loop {',
    `  let attempt = atomicCompareExchangeWeak(${target}, ${old}, ${swaps ? cells[1] : reinterpret(computed, type, cell)});`,
    `  ${old} = attempt.old_value;`,
    // WGSL's exchange may fail although the values were equal, and then it is tried again.
    `  if attempt.exchanged${swaps ? ` | (${old} != ${cells[0]})` : ''} { break; }`,
    '}',
    finish(old),
  ];
}
