// How a sort orders and moves the elements of each type. Floats are handled as their bits, so that no device flushes a
// subnormal or changes a NaN, and `f64` needs no double precision.
import { type ElementType, kernelFunction } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Job, Vector } from './job.js';

/** Gives one word of an unsigned integer that orders as the element at `position` does. */
export type KeyWord = (cells: Vector, position: number) => number;
export type Move = (from: Vector, position: number, to: Vector, place: number) => void;

/** Elements as integer cells, and a second place for them. A pass moves them from one to the other. */
export interface Column {
  readonly from: Vector;
  readonly to: Vector;
  readonly move: Move;
}

export function cellsOf(job: Job, elements: Vector): Vector {
  const { elementType } = elements;
  return elementType === 'f32' || elementType === 'f64' ? job.derived(elements.reinterpretAs('i32')) : elements;
}

export function moveOf(type: ElementType): Move {
  return type === 'f64' ? moveTwoCells : moveCell;
}

export function columnOf(job: Job, elements: Vector): Column {
  const from = cellsOf(job, elements);
  return { from, to: job.temporary(from.extent[0], from.elementType), move: moveOf(elements.elementType) };
}

export function swapped({ from, to, move }: Column): Column {
  return { from: to, to: from, move };
}

/** The words of a key from the least significant on, each with its count of bits. */
export function keyWordsOf(type: ElementType): [word: KeyWord, bits: number][] {
  if (type === 'f64') {
    return [
      [doubleLow, 32],
      [doubleHigh, 32],
    ];
  }
  return [[WORDS[type] ?? unsigned, 8 * elementSize(type)]];
}

const WORDS: Partial<Record<ElementType, KeyWord>> = {
  i8: (cells, i) => cells.get(i) + 0x80,
  i16: (cells, i) => cells.get(i) + 0x8000,
  i32: (cells, i) => cells.get(i) ^ (1 << 31),
  // Negative floats order backwards, which puts -0 before 0. Every NaN gets the same key, the largest.
  f32: (cells, i) => {
    const bits = cells.get(i);
    return (bits ^ ((bits >> 31) | (1 << 31))) | ((0x7f800000 - (bits & 0x7fffffff)) >> 31);
  },
};

function unsigned(cells: Vector, i: number): number {
  return cells.get(i);
}

/** All ones for a NaN, and otherwise zero. */
function nanMask(low: number, high: number): number {
  return (0x7ff00000 - ((high & 0x7fffffff) | (low === 0 ? 0 : 1))) >> 31;
}

const doubleLow: KeyWord = /*#__PURE__*/ kernelFunction(() => [
  [nanMask],
  (cells: Vector, i: number) => {
    const [low, high] = [cells.get(2 * i), cells.get(2 * i + 1)];
    return (low ^ (high >> 31)) | nanMask(low, high);
  },
]);

const doubleHigh: KeyWord = /*#__PURE__*/ kernelFunction(() => [
  [nanMask],
  (cells: Vector, i: number) => {
    const [low, high] = [cells.get(2 * i), cells.get(2 * i + 1)];
    return (high ^ ((high >> 31) | (1 << 31))) | nanMask(low, high);
  },
]);

function moveCell(from: Vector, position: number, to: Vector, place: number): void {
  to.set(place, from.get(position));
}

function moveTwoCells(from: Vector, position: number, to: Vector, place: number): void {
  to.set(2 * place, from.get(2 * position));
  to.set(2 * place + 1, from.get(2 * position + 1));
}
