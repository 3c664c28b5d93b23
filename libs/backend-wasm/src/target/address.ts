// The byte address of an access in each lane, modulo 2^32, and the loads and stores of lanes that are not consecutive.
// Every allocation has room after it, so idle lanes and wide loads may read beside the elements that are wanted.
import { elementSize } from '@tessamp/lang/internal';
import type { Address, Gang, Linear, Node, Part, Place, Ramp, Reference, Vector } from '@tessamp/simd';
import { fixed, isFixed, isUniform, linear, loadScalar, plus, ramp, scaled, signOfElement } from '@tessamp/simd';
import { sum, times } from '@tessamp/simd';
import type { WasmUnit } from './unit.js';

/** An instruction's offset cannot be negative. With this much in hand, `x - 1` and `x + 1` share one base. */
const BIAS = 64;

export class WasmAddress implements Address {
  readonly stride: number | undefined;
  readonly isPadded = true;
  readonly #gang: Gang;
  readonly #unit: WasmUnit;
  readonly #reference: Reference;
  readonly #size: number;
  readonly #bytes: Part;

  constructor(gang: Gang, reference: Reference) {
    this.#gang = gang;
    this.#unit = gang.unit as WasmUnit;
    this.#reference = reference;
    this.#size = elementSize(reference.access.element);
    const bytes = (this.#bytes = addUp(gang, reference, this.#size));
    this.stride = bytes.kind === 'ramp' && bytes.step.terms.length === 0 ? bytes.step.constant : undefined;
  }

  place(lane: number): Place {
    const bytes = this.#bytes;
    return bytes.kind === 'ramp' ? this.#placeOf(bytes, lane) : [this.#unit.extract('i32', bytes.vector!, lane), 0];
  }

  places(): Place[] {
    const [gang, unit, { mask, trash }] = [this.#gang, this.#unit, this.#reference];
    if (!mask) return unit.lanes.slice(0, gang.shape.lanes).map((lane) => this.place(lane));
    const lanes = gang.code.op(
      'vec.bitselect',
      gang.vector('i32', this.#bytes)[0]!,
      unit.splat('i32', trash)[0]!,
      mask,
    );
    return unit.lanes.map((lane) => [unit.extract('i32', [lanes], lane), 0]);
  }

  areConsecutive(): Node | undefined {
    const [unit, bytes, { mask }] = [this.#unit, this.#bytes, this.#reference];
    if (bytes.kind !== 'vector' || !bytes.regular) return undefined;
    const [lanes] = bytes.vector as [Node];
    const steps = unit.words((lane) => lane * this.#size);
    const equal = unit.int('eq', lanes, unit.int('add', unit.pick(lanes, lanes, 0, 0, 0, 0), steps));
    return unit.int('all_true', mask ? unit.code.op('vec.and', equal, mask) : equal);
  }

  gather(): Vector {
    const unit = this.#unit;
    const whole = this.#loadInterleaved() ?? this.#loadField();
    if (whole) return [whole];
    const { element } = this.#reference.access;
    const [bits, places] = [8 * this.#size, this.places()];
    if (bits < 32)
      return unit.fromLanes(
        'i32',
        places.map((place) => loadScalar(unit.code, element, place)),
      );
    const join = ([first, ...rest]: readonly Place[]): Node =>
      rest.reduce(
        (lanes, [base, offset], k) => unit.code.load(`i32x4.load${bits}_lane`, [offset, k + 1], base, lanes),
        unit.read(`load${bits}_zero`, first!),
      );
    return bits === 32 ? [join(places)] : [join(places.slice(0, 2)), join(places.slice(2))];
  }

  scatter(value: Vector): void {
    const size = this.#size;
    for (const [k, [base, offset]] of this.places().entries()) {
      const [vector, lane] = size === 8 ? [value[k >> 1]!, k & 1] : [value[0]!, (4 * k) / size];
      this.#gang.code.effect(`i32x4.store${8 * size}_lane`, [offset, lane], base, vector);
    }
  }

  /** The offset is added without wrapping, so it is kept small. */
  #placeOf({ base, step }: Ramp, lane: number): Place {
    const address = plus(base, scaled(step, lane));
    const offset = address.constant & 0x7fff;
    return [sum(this.#gang.code, plus(address, -offset)), offset];
  }

  /** The strides of pixels, of complex numbers and of a reversal. */
  #loadInterleaved(): Node | undefined {
    const [unit, size, { stride }] = [this.#unit, this.#size, this];
    const words = (lane: number): Node => unit.read('load', this.place(lane));
    if (size < 4 && stride === 4 && signOfElement(this.#reference.access.element) === 'u')
      return unit.code.op('vec.and', words(0), unit.words(2 ** (8 * size) - 1));
    if (size === 4 && stride === 8) return unit.pick(words(0), words(2), 0, 2, 4, 6);
    if (size === 4 && stride === -4) return unit.pick(words(3), words(3), 3, 2, 1, 0);
    return undefined;
  }

  /**
   * Alone it costs what a gather does. The fields beside it then share its loads and most of its shuffles. In a buffer
   * that is written, a wide load would have to wait for a narrow store beside its element.
   */
  #loadField(): Node | undefined {
    const [unit, { access, mask, isWritten }] = [this.#unit, this.#reference];
    const isRecord = this.#size === 4 && ['global', 'tile'].includes(access.buffer.space);
    if (mask || isWritten || !isRecord || !unit.joinsFields(this.stride ?? 0)) return undefined;
    const field = this.#bytes as Ramp;
    const column = (field.base.constant >> 2) & 3;
    const record = { ...field, base: plus(field.base, -4 * column) };
    const rows = unit.lanes.map((lane) => unit.read('load', this.#placeOf(record, lane)));
    return unit.columnOf(rows, column);
  }
}

/** Ramps are added up apart, so that they enter the vector arithmetic once. */
function addUp(gang: Gang, { access, start: [pointer, offset], terms }: Reference, size: number): Part {
  const { code } = gang;
  const apply = (op: 'add' | 'mul', a: Part, b: Part): Part => gang.apply(op, ['i32', 'i32'], 'i32', [a, b]);
  const isGlobal = access.buffer.space === 'global';
  let base = isGlobal ? plus(linear(code.op('i32.sub', pointer, BIAS)), BIAS) : plus(linear(pointer), offset);
  let step = fixed(0);
  const vectors: Part[] = [];
  const add = (part: Part, by: Linear): void => {
    if (part.kind === 'ramp') {
      base = plus(base, times(code, part.base, by));
      step = plus(step, times(code, part.step, by));
    } else vectors.push(isFixed(by, 1) ? part : apply('mul', part, ramp(by)));
  };
  for (const { index, stride } of terms) {
    if (stride.kind === 'ramp' && isUniform(stride)) add(index, scaled(stride.base, size));
    else add(apply('mul', index, stride), fixed(size));
  }
  const affine: Ramp = { kind: 'ramp', base, step };
  if (vectors.length === 0) return affine;
  const rest = vectors.reduce((a, b) => apply('add', a, b));
  const regular = access.buffer.space !== 'private' && rest.kind === 'vector' && !!rest.regular;
  return { kind: 'vector', vector: apply('add', rest, affine).vector!, regular };
}
