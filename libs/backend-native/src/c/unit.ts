// The vector operations that the C printer has its own forms of.
import { valueType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { type Address, type Code, type Node, type Place, type Sign, signOfElement } from '@tessamp/simd';
import { type Vector, type VectorType, VectorUnit } from '@tessamp/simd';
import type { InstructionSet } from './dialect.js';

export class NativeUnit extends VectorUnit {
  readonly set: InstructionSet;

  constructor(code: Code, width: number, set: InstructionSet) {
    super(code, width);
    this.set = set;
  }

  protected join(register: VectorType, scalars: readonly Node[]): Node {
    return this.code.op(`${register}.join`, ...scalars);
  }

  shiftByLane(op: 'shl' | 'shr', sign: Sign, value: Node, counts: Node): Node {
    return this.int(op === 'shl' ? 'shl_lanes' : `shr_lanes_${sign}`, value, counts);
  }

  mulHi(sign: Sign, a: Node, b: Node): Node {
    return this.int(`mul_high_${sign}`, a, b);
  }

  /** Adds up pairs of bits, then fours, then bytes. */
  countOnes(value: Node): Node {
    const kept = (node: Node, bits: number): Node => this.code.op('vec.and', node, this.words(bits));
    const pairs = this.int('sub', value, kept(this.int('shr_u', value, 1), 0x55555555));
    const fours = this.int('add', kept(pairs, 0x33333333), kept(this.int('shr_u', pairs, 2), 0x33333333));
    const bytes = kept(this.int('add', fours, this.int('shr_u', fours, 4)), 0x0f0f0f0f);
    return this.int('shr_u', this.int('mul', bytes, this.words(0x01010101)), 24);
  }

  promote(from: 'f32' | Sign, value: Node): Vector {
    const { code } = this;
    const doubles = this.typeOf('f64');
    if (from !== 'u')
      return [0, 1].map((half) => code.pure(`${doubles}.promote_${from === 's' ? 'i32' : from}`, [half], value));
    const lowered = this.promote('s', code.op('vec.xor', value, this.words(2 ** 31)));
    return lowered.map((half) => code.op(`${doubles}.add`, half, this.constant('f64', 2 ** 31)));
  }

  demote(value: Vector): Node {
    return this.code.op(`${this.typeOf('f32')}.demote`, ...value);
  }

  truncate(value: Node): Node {
    return this.int('truncate', value);
  }

  /** The same words in memory. Loading them one by one from there costs half as much as extracting each. */
  spill(words: Node): Node {
    return this.set === 'neon' ? words : this.int('spill', words);
  }

  /** The compiler joins a load and a splat by itself. */
  loadSplat(): undefined {
    return undefined;
  }

  /** The name of a memory operation on registers of such elements. */
  nameOf(action: string, element: ElementType): string {
    const bits = 8 * elementSize(element);
    const sign = action === 'load' || action === 'gather' ? `_${signOfElement(element)}` : '';
    return `${this.typeOf(valueType(element))}.${action}${bits < 32 ? bits + sign : ''}`;
  }

  /** Where each register of consecutive elements starts. */
  offsetsOf(element: ElementType, first: number): number[] {
    return element === 'f64' ? [first, first + 4 * this.width] : [first];
  }

  loadConsecutive(element: ElementType, [base, first]: Place): Vector {
    return this.offsetsOf(element, first).map((offset) => this.code.load(this.nameOf('load', element), [offset], base));
  }

  storeConsecutive(element: ElementType, [base, first]: Place, value: Vector): void {
    for (const [k, offset] of this.offsetsOf(element, first).entries())
      this.code.effect(this.nameOf('store', element), [offset], base, value[k]!);
  }

  joinsFields(stride: number): boolean {
    return stride >= 8;
  }

  storeFields(address: Address, fields: readonly Node[]): number {
    const { code, width } = this;
    const [a, b, c, d] = fields as [Node, Node, Node, Node];
    if (fields.length === 2 && address.stride === 8) {
      for (const first of [0, width / 2])
        this.storeConsecutive('i32', address.place(first), [
          this.shuffle(a, b, (k) => first + (k >> 1) + (k & 1) * width),
        ]);
      return 2;
    }
    if (fields.length === 1) {
      address.scatter([a]);
      return 1;
    }
    /** Interleaves runs of that many words, from the low or the high half of each 16 bytes: one instruction. */
    const zip = (x: Node, y: Node, run: number, half: number): Node =>
      this.shuffle(
        x,
        y,
        (k) => (k & ~3) + 2 * half + (run === 1 ? (k >> 1) & 1 : k & 1) + (run === 1 ? k & 1 : (k >> 1) & 1) * width,
      );
    for (const lane of this.lanes) {
      const [base, offset] = address.place(lane);
      const [group, half, odd] = [lane >> 2, (lane >> 1) & 1, lane & 1];
      if (fields.length >= 4) {
        const records = zip(zip(a, b, 1, half), zip(c, d, 1, half), 2, odd);
        code.effect('i32x4.store', [offset], base, code.pure('i32x4.part', [group], records));
      } else {
        const pairs = code.pure('f64x2.part', [group], zip(a, b, 1, half));
        code.effect('f64.store', [offset], base, code.pure('f64x2.extract_lane', [odd], pairs));
      }
    }
    return fields.length >= 4 ? 4 : 2;
  }
}
