// The address of an access in each lane: a 64-bit pointer, and where lanes differ by more than a constant, a 32-bit
// index for each. The memory may be the user's own, so nothing is read that could lie outside a buffer.
import { valueType } from '@tessamp/ir';
import { elementSize } from '@tessamp/lang/internal';
import type { Address, Gang, Linear, Node, Part, Place, Ramp, Reference, Term, Vector } from '@tessamp/simd';
import { fixed, isFixed, isUniform, loadScalar, plus, ramp, scaled, signOfElement } from '@tessamp/simd';
import { storeScalar, sum, times } from '@tessamp/simd';
import { isX86 } from './dialect.js';
import type { NativeUnit } from './unit.js';

const CACHE_LINE = 64;

interface RampTerm {
  readonly index: Ramp;
  readonly stride: Ramp;
}

export class NativeAddress implements Address {
  readonly stride: number | undefined;
  readonly pitch: Node | undefined;
  readonly isPadded: boolean;
  readonly #gang: Gang;
  readonly #unit: NativeUnit;
  readonly #reference: Reference;
  readonly #size: number;
  /** The elements from one lane to the next, if the first lane's address can be trusted. */
  readonly #step: Linear | undefined;

  constructor(gang: Gang, reference: Reference) {
    const { access, terms, mask } = (this.#reference = reference);
    this.#gang = gang;
    this.#unit = gang.unit as NativeUnit;
    this.#size = elementSize(access.element);
    this.isPadded = access.buffer.space === 'tile' || access.buffer.space === 'private';
    // An idle first lane is just short of a running one only if every index creeps upwards.
    const creeps = ({ index: { step } }: RampTerm): boolean =>
      step.terms.length === 0 && step.constant >= 0 && step.constant < 2 ** 20;
    if (terms.every(isRampTerm) && (!mask || terms.every(creeps)))
      this.#step = terms.map(({ index, stride }) => times(gang.code, index.step, stride.base)).reduce(plus);
    this.stride = this.#step?.terms.length === 0 ? this.#step.constant * this.#size : undefined;
    if (this.#step && this.stride === undefined && !mask) this.pitch = this.#bytes(sum(gang.code, this.#step));
  }

  /** With `each`, every other lane's place is wanted too. */
  place(lane: number, each: boolean = false): Place {
    const { code } = this.#gang;
    if (!this.#step) {
      const [[base, offset], indices] = this.#indexed();
      const isSpilled = each && indices.kind === 'vector';
      const bytes = isSpilled
        ? this.#spilledBytes(indices.vector[0]!, lane)
        : this.#bytes(this.#gang.scalar('i32', indices, lane));
      return [code.op('i64.add', base, bytes), offset];
    }
    const [base, offset] = this.#pointer(this.#reference.terms as readonly RampTerm[]);
    const apart = scaled(this.#step, lane);
    if (apart.terms.length === 0) return [base, offset + apart.constant * this.#size];
    return [code.op('i64.add', base, this.#bytes(sum(code, apart))), offset];
  }

  places(): Place[] {
    const [{ code, shape }, unit, { mask, trash }] = [this.#gang, this.#unit, this.#reference];
    return unit.lanes.slice(0, shape.lanes).map((lane) => {
      const [base, offset] = this.place(lane, true);
      if (!mask) return [base, offset];
      const running = code.op('i32.and', unit.int('bitmask', mask), 1 << lane);
      return [code.op('select', code.op('i64.add', base, code.constant('i64', offset)), trash, running), 0];
    });
  }

  areConsecutive(): Node | undefined {
    if (this.#step) return undefined;
    const [unit, [, indices], { mask }] = [this.#unit, this.#indexed(), this.#reference];
    if (indices.kind !== 'vector' || !indices.regular) return undefined;
    const [lanes] = indices.vector as [Node];
    const expected = unit.int(
      'add',
      unit.shuffle(lanes, lanes, () => 0),
      unit.words((lane) => lane),
    );
    const equal = unit.int('eq', lanes, expected);
    return unit.int('all_true', mask ? unit.code.op('vec.and', equal, mask) : equal);
  }

  gather(): Vector {
    const [unit, { access, mask }] = [this.#unit, this.#reference];
    const { code } = unit;
    const { element } = access;
    if (this.#step && !mask) {
      const whole = this.#loadInterleaved();
      if (whole) return [whole];
      const scalars = this.places().map((place) => loadScalar(code, element, place));
      return unit.fromLanes(valueType(element), scalars);
    }
    if (this.stride !== this.#size) return this.#gatherIndexed();
    const place = this.place(0);
    if (!this.#hasMaskedMoves) {
      return code.choose(
        unit.int('all_true', mask!),
        () => unit.loadConsecutive(element, place),
        () => this.#gatherIndexed(),
      );
    }
    const offsets = unit.offsetsOf(element, place[1]);
    return this.#masks().map((lanes, k) =>
      code.load(unit.nameOf('load_masked', element), [offsets[k]!], place[0], lanes),
    );
  }

  scatter(value: Vector): void {
    const [gang, unit, { access, mask }] = [this.#gang, this.#unit, this.#reference];
    const { code } = unit;
    const { element } = access;
    if (this.#step && !mask) {
      if (this.stride === -4 && this.#size === 4)
        return unit.storeConsecutive(element, this.place(unit.width - 1), [this.#reversed(value[0]!)]);
      for (const [lane, place] of this.places().entries())
        storeScalar(code, element, place, unit.extract(valueType(element), value, lane));
    } else if (this.stride === this.#size && this.#hasMaskedMoves) {
      const [base, first] = this.place(0);
      for (const [k, offset] of unit.offsetsOf(element, first).entries())
        code.effect(unit.nameOf('store_masked', element), [offset], base, this.#masks()[k]!, value[k]!);
    } else {
      const [[base, offset], indices] = this.#indexed();
      for (const [k, register] of value.entries()) {
        const operands = [
          base,
          unit.spill(gang.vector('i32', indices)[0]!),
          unit.spill(register),
          ...(mask ? [mask] : []),
        ];
        code.effect(unit.nameOf('scatter', element), [offset, (k * unit.width) / 2], ...operands);
      }
    }
  }

  prefetchNext(): void {
    const [base, offset] = this.place(0);
    this.#unit.code.effect('i32.prefetch', [offset + CACHE_LINE], base);
  }

  get #hasMaskedMoves(): boolean {
    return isX86(this.#unit.set) && this.#size >= 4;
  }

  /** The mask for each register of the elements. */
  #masks(): Vector {
    const mask = this.#reference.mask!;
    return this.#size === 8 ? this.#unit.widenMask(mask) : [mask];
  }

  #reversed(words: Node): Node {
    return this.#unit.shuffle(words, words, (lane) => this.#unit.width - 1 - lane);
  }

  /** The strides of records, of pixels, of complex numbers and of a reversal. */
  #loadInterleaved(): Node | undefined {
    const [unit, size, { stride }, { element }] = [this.#unit, this.#size, this, this.#reference.access];
    const { code, width } = unit;
    const [base, offset] = this.place(0);
    const words = (at: number): Node => unit.loadConsecutive(element, [base, offset + 4 * at])[0]!;
    if (size === 4 && stride === -4) return this.#reversed(words(1 - width));
    // The second load ends at the last lane's element.
    if (size === 4 && stride === 8)
      return unit.shuffle(words(0), words(width - 1), (lane) => 2 * lane + +(2 * lane >= width));
    // In a buffer that is written, a wide load would have to wait for a narrow store beside its element.
    const pitch = stride! > 8 ? code.constant('i64', stride!) : this.pitch;
    if (size === 4 && pitch && !this.#reference.isWritten)
      return code.load(unit.nameOf('load_strided', element), [offset], base, pitch);
    if (size >= 4 || !isX86(unit.set)) return undefined;
    if (stride !== 4) return this.#reference.isWritten ? undefined : this.#loadChannel([base, offset]);
    const [aligned, skipped] = this.#aligned([base, offset]);
    const whole = code.load(`${unit.typeOf('i32')}.load_words`, [0], aligned);
    return this.#narrowed(unit.int('shr_u', whole, code.op('i32.shl', skipped, 3)));
  }

  /** Narrow elements a few bytes apart, as in RGB pixels: one load for every four lanes, and a shuffle of its bytes. */
  #loadChannel([base, offset]: Place): Node | undefined {
    const [unit, size, { stride = 0 }] = [this.#unit, this.#size, this];
    const { code, width } = unit;
    const [span, total] = [3 * stride + size, (width - 1) * stride + size];
    const window = span > 8 ? 16 : 8;
    if (stride <= 0 || span > window || total < window) return undefined;
    // The last load ends at the last lane's element.
    const startOf = (lane: number): number => Math.min((lane & ~3) * stride, total - window);
    const load = (lane: number, count: number): Node => {
      if (count > 4)
        return code.op(`i32x${count}.concatenate`, load(lane, count / 2), load(lane + count / 2, count / 2));
      const at = [offset + startOf(lane)];
      return window === 16
        ? code.load('i32x4.load', at, base)
        : code.op('i64x2.splat', code.load('i64.load', at, base));
    };
    const picks = unit.lanes.flatMap((lane) =>
      [0, 1, 2, 3].map((byte) => 4 * (lane & ~3) + lane * stride - startOf(lane) + (byte % size)),
    );
    return this.#narrowed(code.pure(`${unit.typeOf('i32')}.pick_bytes`, picks, load(0, width)));
  }

  #gatherIndexed(): Vector {
    const [unit, { access, mask }] = [this.#unit, this.#reference];
    const { code } = unit;
    const [[base, offset], part] = this.#indexed();
    const [indices] = this.#gang.vector('i32', part) as [Node];
    if (this.#size >= 4 || !isX86(unit.set)) {
      const name = unit.nameOf('gather', access.element);
      const masks = mask ? this.#masks() : [];
      return unit
        .offsetsOf(access.element, 0)
        .map((_, k) => code.load(name, [offset, (k * unit.width) / 2], base, indices, ...masks.slice(k, k + 1)));
    }
    // x86 gathers only whole words. The aligned word that holds an element is on the same page.
    const [aligned, skipped] = this.#aligned([base, offset]);
    const perWord = this.#size === 1 ? 2 : 1;
    const elements = unit.int('add', indices, unit.splat('i32', code.op('i32.shr_u', skipped, 2 - perWord))[0]!);
    const words = code.load(
      unit.nameOf('gather', 'i32'),
      [0, 0],
      aligned,
      unit.int('shr_u', elements, perWord),
      ...(mask ? [mask] : []),
    );
    return [this.#narrowed(unit.shiftByLane('shr', 'u', words, unit.int('shl', elements, 5 - perWord)))];
  }

  /** A pointer rounded down to a word, and the bytes that this took off. */
  #aligned([base, offset]: Place): [Node, Node] {
    const { code } = this.#gang;
    const pointer = code.op('i64.add', base, code.constant('i64', offset));
    return [
      code.op('i64.and', pointer, code.constant('i64', -4)),
      code.op('i32.and', code.op('i32.wrap_i64', pointer), 3),
    ];
  }

  /** The element at the bottom of each word. */
  #narrowed(words: Node): Node {
    const [unit, spare] = [this.#unit, 32 - 8 * this.#size];
    if (signOfElement(this.#reference.access.element) === 's')
      return unit.int('shr_s', unit.int('shl', words, spare), spare);
    return unit.code.op('vec.and', words, unit.words(-1 >>> spare));
  }

  /** The pointer that the lanes share, and each one's index from there. */
  #indexed(): [Place, Part] {
    const { terms } = this.#reference;
    const apply = (op: 'add' | 'mul', a: Part, b: Part): Part => this.#gang.apply(op, ['i32', 'i32'], 'i32', [a, b]);
    const isShared = (term: Term): term is RampTerm => isRampTerm(term) && isUniform(term.index);
    const products = terms
      .filter((term) => !isShared(term))
      .map(({ index, stride }) =>
        stride.kind === 'ramp' && isUniform(stride) && isFixed(stride.base, 1) ? index : apply('mul', index, stride),
      );
    return [
      this.#pointer(terms.filter(isShared)),
      products.length > 0 ? products.reduce((a, b) => apply('add', a, b)) : ramp(fixed(0)),
    ];
  }

  /** Two lanes come in one load, which leaves the memory ports to the accesses. No running lane's index is negative. */
  #spilledBytes(indices: Node, lane: number): Node {
    const { code, width } = this.#unit;
    const pair = code.pure(`i64x${width / 2}.extract_lane`, [lane >> 1], this.#unit.spill(indices));
    const index =
      lane & 1
        ? code.op('i64.shr_u', pair, code.constant('i64', 32))
        : code.op('i64.extend_i32_u', code.op('i32.wrap_i64', pair));
    return code.op('i64.mul', index, code.constant('i64', this.#size));
  }

  #bytes(elements: Node, size: number = this.#size): Node {
    const { code } = this.#gang;
    const wide = code.op('i64.extend_i32_s', elements);
    return size === 1 ? wide : code.op('i64.mul', wide, code.constant('i64', size));
  }

  /**
   * Each index is widened by itself, since it is in range and so has not wrapped. The sum is then made outermost first,
   * which leaves little of it inside a loop.
   */
  #pointer(terms: readonly RampTerm[]): Place {
    const { code } = this.#gang;
    let [start, offset] = this.#reference.start;
    const addends: Node[] = [];
    for (const { index, stride } of terms) {
      const { base } = index;
      if (isFixed(base, 0)) continue;
      // Only a small positive constant can leave the index without the rest wrapping.
      const { constant } = base;
      const apart =
        base.terms.length === 0 ? constant : constant < 0 && constant >= -64 ? constant + 64 : constant & 0x7fff;
      const rest = sum(code, plus(base, -apart));
      if (stride.base.terms.length === 0) {
        offset += apart * stride.base.constant * this.#size;
        if (base.terms.length > 0) addends.push(this.#bytes(rest, stride.base.constant * this.#size));
      } else {
        const wide = code.op('i64.add', this.#bytes(rest, 1), code.constant('i64', apart));
        addends.push(code.op('i64.mul', wide, this.#bytes(sum(code, stride.base))));
      }
    }
    for (const addend of addends.sort((a, b) => a.scope.depth - b.scope.depth))
      start = code.op('i64.add', start, addend);
    return [start, offset];
  }
}

function isRampTerm(term: Term): term is RampTerm {
  return term.index.kind === 'ramp' && term.stride.kind === 'ramp' && isUniform(term.stride);
}
