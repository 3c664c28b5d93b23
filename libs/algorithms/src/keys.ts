// How a sort orders and moves the elements of each type. Floats are handled as their bits, so that no device flushes a
// subnormal or changes a NaN, and `f64` needs no double precision.
import { layoutOf } from '@tessamp/array/internal';
import { type ElementType, kernelFunction } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Job, Vector } from './job.js';

/** Gives one word of an unsigned integer that orders as the element at `position` does. */
export type KeyWord = (cells: Vector, position: number) => number;
export type Move = (from: Vector, position: number, to: Vector, place: number) => void;

/** Elements as integer cells, and how to move one of them. */
export interface Column {
  readonly cells: Vector;
  readonly move: Move;
}

/** How elements of one type are seen as integers, and the words of their keys from the least significant on. */
interface Encoding {
  readonly cell: ElementType;
  readonly move: Move;
  readonly words: readonly (readonly [word: KeyWord, bits: number])[];
}

function encodingOf(elements: Vector): Encoding | undefined {
  const { composite, elementType } = layoutOf(elements)!;
  return ENCODINGS[composite?.name ?? elementType];
}

export function cellsOf(job: Job, elements: Vector): Vector {
  const cell = encodingOf(elements)?.cell ?? elements.elementType;
  return cell === elements.elementType ? elements : job.derived(elements.reinterpretAs(cell));
}

export function moveOf(elements: Vector): Move {
  return encodingOf(elements)?.move ?? moveCell;
}

export function columnOf(job: Job, elements: Vector): Column {
  const move = moveOf(elements);
  return { cells: cellsOf(job, elements), move: move === moveTwoCells && job.runsTilesSerially ? moveDouble : move };
}

export function keyWordsOf(elements: Vector): Encoding['words'] {
  return encodingOf(elements)!.words;
}

/** Negative floats order backwards, which puts -0 before 0. Every NaN gets the same key, the largest. */
function single(cells: Vector, i: number): number {
  const bits = cells.get(i);
  return (bits ^ ((bits >> 31) | (1 << 31))) | ((0x7f800000 - (bits & 0x7fffffff)) >> 31);
}

function half(cells: Vector, i: number): number {
  const bits = cells.get(i);
  return ((bits ^ ((bits >> 15) | 0x8000)) | ((0x7c00 - (bits & 0x7fff)) >> 31)) & 0xffff;
}

function lowWord(cells: Vector, i: number): number {
  return cells.get(2 * i);
}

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

/** A CPU moves any 64 bits unchanged as one number, which takes a third off a sort. */
function moveDouble(from: Vector, position: number, to: Vector, place: number): void {
  to.reinterpretAs('f64').set(place, from.reinterpretAs('f64').get(position));
}

function oneCell(cell: ElementType, word: KeyWord): Encoding {
  return { cell, move: moveCell, words: [[word, 8 * elementSize(cell)]] };
}

function twoCells(...words: KeyWord[]): Encoding {
  return { cell: 'i32', move: moveTwoCells, words: words.map((word) => [word, 32]) };
}

/** Vectors and structs have none. They are no keys, and move as they are. */
const ENCODINGS: Readonly<Record<string, Encoding>> = /*#__PURE__*/ (() => ({
  i8: oneCell('i8', (cells, i) => cells.get(i) + 0x80),
  u8: oneCell('u8', unsigned),
  u8c: oneCell('u8c', unsigned),
  i16: oneCell('i16', (cells, i) => cells.get(i) + 0x8000),
  u16: oneCell('u16', unsigned),
  i32: oneCell('i32', (cells, i) => cells.get(i) ^ (1 << 31)),
  u32: oneCell('u32', unsigned),
  f16: oneCell('i16', half),
  f32: oneCell('i32', single),
  norm: oneCell('i32', single),
  unorm: oneCell('i32', single),
  f64: twoCells(doubleLow, doubleHigh),
  i64: twoCells(lowWord, (cells, i) => cells.get(2 * i + 1) ^ (1 << 31)),
  u64: twoCells(lowWord, (cells, i) => cells.get(2 * i + 1)),
}))();
