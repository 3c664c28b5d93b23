// Vectors of one width: how values get into and out of them, and the operations that each target does in its own way.
// A `bool` lane is all ones or all zeros, and `f64` lanes take two registers.
import { isFloat, type ScalarType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { type Code, constantOf, type Node } from '../graph/code.js';
import type { VectorType } from '../graph/types.js';
import type { Address, Place } from './places.js';

/** The registers that hold a value's lanes. */
export type Vector = readonly Node[];

export type Sign = 's' | 'u';

export abstract class VectorUnit {
  readonly code: Code;
  readonly width: number;
  /** The numbers from 0 up to the width. */
  readonly lanes: readonly number[];

  constructor(code: Code, width: number) {
    this.code = code;
    this.width = width;
    this.lanes = Array.from({ length: width }, (_, lane) => lane);
  }

  typeOf(type: ScalarType): VectorType {
    return type === 'f64' ? `f64x${this.width / 2}` : `${type === 'f32' ? 'f32' : 'i32'}x${this.width}`;
  }

  /** An operation on integer lanes. A plain number is a scalar. */
  int(member: string, ...args: (Node | number)[]): Node {
    return this.code.op(`i32x${this.width}.${member}`, ...args);
  }

  /** A constant with the same word in every lane, or with the one that a function gives for each. */
  words(word: number | ((lane: number) => number)): Node {
    const words = this.lanes.map((lane) => (typeof word === 'number' ? word : word(lane)) | 0);
    return this.code.pure('vec.const', words);
  }

  /** A register with this number in every lane. */
  constant(type: ScalarType, value: number): Node {
    if (!isFloat(type)) return this.words(value);
    const words = new Int32Array((type === 'f32' ? Float32Array.of(value) : Float64Array.of(value)).buffer);
    return this.words((lane) => words[lane % words.length]!);
  }

  /** For each word of the result, `pick` gives its position among the words of `a` and then `b`. */
  shuffle(a: Node, b: Node, pick: (word: number) => number): Node {
    return this.code.pure('vec.shuffle', this.lanes.map(pick), a, b);
  }

  splat(type: ScalarType, scalar: Node): Vector {
    const value = constantOf(scalar);
    const lanes =
      value !== undefined
        ? this.constant(type, type === 'bool' ? -value : value)
        : this.code.op(`${this.typeOf(type)}.splat`, type === 'bool' ? this.code.op('i32.sub', 0, scalar) : scalar);
    return type === 'f64' ? [lanes, lanes] : [lanes];
  }

  extract(type: ScalarType, vector: Vector, lane: number): Node {
    const count = this.width / vector.length;
    const value = this.code.pure(
      `${this.typeOf(type)}.extract_lane`,
      [lane % count],
      vector[Math.floor(lane / count)]!,
    );
    return type === 'bool' ? this.code.op('i32.and', value, 1) : value;
  }

  fromLanes(type: ScalarType, scalars: readonly Node[]): Vector {
    const [register, half] = [this.typeOf(type), this.width / 2];
    if (type === 'f64') return [this.join(register, scalars.slice(0, half)), this.join(register, scalars.slice(half))];
    return [type === 'bool' ? this.int('neg', this.join(register, scalars)) : this.join(register, scalars)];
  }

  /** The low word of each 64-bit lane. */
  lowWords([a, b]: Vector): Node {
    return this.shuffle(a!, b!, (word) => 2 * word);
  }

  /** A mask for each register of `f64` lanes. One that came from comparing such lanes has them already. */
  widenMask(mask: Node): Vector {
    const isComparison = ({ op }: Node): boolean => op.family.startsWith('f64x') && /^(eq|ne|lt|le)$/.test(op.member);
    if (mask.op.name === 'vec.shuffle' && mask.args.every(isComparison)) return mask.args;
    return [0, this.width / 2].map((first) => this.shuffle(mask, mask, (word) => first + (word >> 1)));
  }

  protected abstract join(register: VectorType, scalars: readonly Node[]): Node;

  /** Shifts each lane by the low five bits of its own count. */
  abstract shiftByLane(op: 'shl' | 'shr', sign: Sign, value: Node, counts: Node): Node;
  abstract mulHi(sign: Sign, a: Node, b: Node): Node;
  abstract countOnes(value: Node): Node;
  /** Converts 32-bit lanes to `f64`, and `f64` lanes to `f32`. */
  abstract promote(from: 'f32' | Sign, value: Node): Vector;
  abstract demote(value: Vector): Node;
  /** The low 32 bits of the whole parts of `f32` lanes that are NaN or at most 2^31 in size. NaN gives 0. */
  abstract truncate(value: Node): Node;

  /** A register with the element at a place in every lane, if loading it so is better than a splat. */
  abstract loadSplat(element: ElementType, place: Place): Node | undefined;
  abstract loadConsecutive(element: ElementType, place: Place): Vector;
  abstract storeConsecutive(element: ElementType, place: Place, value: Vector): void;
  /** Whether 32-bit stores with this stride gain from `storeFields`. */
  abstract joinsFields(stride: number): boolean;
  /** Stores the first of some words that lie side by side in each lane, and as many more as suits. Says how many. */
  abstract storeFields(address: Address, fields: readonly Node[]): number;
}

/** Whether a register is a constant with this word in every lane. */
export function isWords(node: Node, word: number): boolean {
  return node.op.name === 'vec.const' && node.immediates.every((each) => each === word);
}
