// The vector operations that WebAssembly SIMD has its own instructions for, or lacks.
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { type Address, type Code, type Node, type Place, scalarOp, type Sign, signOfElement } from '@tessamp/simd';
import { type Vector, type VectorType, VectorUnit } from '@tessamp/simd';

/** Past this stride in bytes, a wide load that straddles two cache lines may fetch one that nothing else needs. */
const MAX_FIELD_STRIDE = 256;

export class WasmUnit extends VectorUnit {
  constructor(code: Code) {
    super(code, 4);
  }

  /** Picks four of the eight words of two vectors. */
  pick(a: Node, b: Node, ...words: number[]): Node {
    return this.shuffle(a, b, (word) => words[word]!);
  }

  /** One column of a 4 by 4 matrix of words. */
  columnOf([a, b, c, d]: readonly Node[], column: number): Node {
    const pairs = column < 2 ? [0, 4, 1, 5] : [2, 6, 3, 7];
    const halves = column % 2 === 0 ? [0, 1, 4, 5] : [2, 3, 6, 7];
    return this.pick(this.pick(a!, b!, ...pairs), this.pick(c!, d!, ...pairs), ...halves);
  }

  protected join(register: VectorType, [first, ...rest]: readonly Node[]): Node {
    return rest.reduce(
      (all, next, k) => this.code.pure(`${register}.replace_lane`, [k + 1], all, next),
      this.code.op(`${register}.splat`, first!),
    );
  }

  shiftByLane(op: 'shl' | 'shr', sign: Sign, value: Node, counts: Node): Node {
    if (op === 'shl') {
      // Builds -2^n as a float, since 2^31 itself would saturate.
      const exponent = this.int('shl', this.code.op('vec.and', counts, this.words(31)), 23);
      const power = this.int('neg', this.int('trunc_sat_f32x4_s', this.int('add', exponent, this.words(0xbf800000))));
      return this.int('mul', value, power);
    }
    const type = sign === 's' ? 'i32' : 'u32';
    const operands = (lane: number): Node[] => [value, counts].map((node) => this.extract(type, [node], lane));
    const scalars = this.lanes.map((lane) => scalarOp(this.code, op, type, type, operands(lane)));
    return this.fromLanes(type, scalars)[0]!;
  }

  mulHi(sign: Sign, a: Node, b: Node): Node {
    const [low, high] = ['low', 'high'].map((half) => this.code.op(`i64x2.extmul_${half}_i32x4_${sign}`, a, b));
    return this.pick(low!, high!, 1, 3, 5, 7);
  }

  countOnes(value: Node): Node {
    const bytes = this.code.op('i8x16.popcnt', value);
    return this.int('extadd_pairwise_i16x8_u', this.code.op('i16x8.extadd_pairwise_i8x16_u', bytes));
  }

  promote(from: 'f32' | Sign, value: Node): Vector {
    const name = from === 'f32' ? 'f64x2.promote_low_f32x4' : `f64x2.convert_low_i32x4_${from}`;
    return [this.code.op(name, value), this.code.op(name, this.pick(value, value, 2, 3, 2, 3))];
  }

  demote(value: Vector): Node {
    const [low, high] = value.map((half) => this.code.op('f32x4.demote_f64x2_zero', half));
    return this.pick(low!, high!, 0, 1, 4, 5);
  }

  truncate(value: Node): Node {
    const saturates = this.code.op('f32x4.eq', value, this.constant('f32', 2 ** 31));
    return this.code.op('vec.xor', this.int('trunc_sat_f32x4_s', value), saturates);
  }

  loadSplat(element: ElementType, [base, offset]: Place): Node | undefined {
    const bits = 8 * elementSize(element);
    return bits < 32 ? undefined : this.read(`load${bits}_splat`, [base, offset]);
  }

  /** One of the instructions that give a whole vector from memory. */
  read(member: string, [base, offset]: Place): Node {
    return this.code.load(`i32x4.${member}`, [offset], base);
  }

  loadConsecutive(element: ElementType, place: Place): Vector {
    const [size, sign] = [elementSize(element), signOfElement(element)];
    if (size === 2) return [this.read(`load16x4_${sign}`, place)];
    if (size === 1) return [this.int(`extend_low_i16x8_${sign}`, this.read(`load8x8_${sign}`, place))];
    return (size === 4 ? [0] : [0, 16]).map((half) => this.read('load', [place[0], place[1] + half]));
  }

  storeConsecutive(element: ElementType, [base, offset]: Place, value: Vector): void {
    const { code } = this;
    const size = elementSize(element);
    if (size >= 4) return value.forEach((half, k) => code.effect('i32x4.store', [offset + 16 * k], base, half));
    const lowBytes = Array.from({ length: 16 }, (_, k) => (4 * Math.floor(k / size) + (k % size)) % 16);
    const packed = code.pure('i8x16.shuffle', lowBytes, value[0]!, value[0]!);
    code.effect(`i32x4.store${32 * size}_lane`, [offset, 0], base, packed);
  }

  joinsFields(stride: number): boolean {
    return stride > 8 && stride <= MAX_FIELD_STRIDE;
  }

  storeFields(address: Address, fields: readonly Node[]): number {
    const isWhole = fields.length >= 4;
    for (const lane of this.lanes) {
      const [base, offset] = address.place(lane);
      if (isWhole) this.code.effect('i32x4.store', [offset], base, this.columnOf(fields, lane));
      else this.code.effect('i32x4.store32_lane', [offset, lane], base, fields[0]!);
    }
    return isWhole ? 4 : 1;
  }
}
