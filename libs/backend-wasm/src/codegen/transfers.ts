// Loads and stores: one instruction where the lanes share an element or have consecutive ones, and otherwise one
// for each lane.
import { type Load, type Store, valueType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Code, Node } from '../wasm/code.js';
import { addressesOf, lanePlaces, type Place, placeOf, strideOf } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part, type Parts, type Ramp, uniform } from './gang.js';
import { type FieldStores, isField, isOnlyRead, loadField } from './records.js';
import { wasmType } from './scalar-ops.js';
import { blend, extractLane, fromLanes, shuffle, type Vector } from './vector-ops.js';

const signOf = (element: ElementType): string => (element[0] === 'i' ? 's' : 'u');

export function loadScalar(code: Code, element: ElementType, [base, offset]: Place): Node {
  const bits = 8 * elementSize(element);
  const name = bits < 32 ? `i32.load${bits}_${signOf(element)}` : `${wasmType(valueType(element))}.load`;
  return code.load(name, [offset], base);
}

export function storeScalar(code: Code, element: ElementType, [base, offset]: Place, value: Node): void {
  const bits = 8 * elementSize(element);
  code.effect(bits < 32 ? `i32.store${bits}` : `${wasmType(valueType(element))}.store`, [offset], base, value);
}

function loadConsecutive(code: Code, element: ElementType, [base, offset]: Place): Vector {
  const [size, sign] = [elementSize(element), signOf(element)];
  if (size === 2) return [code.load(`v128.load16x4_${sign}`, [offset], base)];
  if (size === 1) return [code.op(`i32x4.extend_low_i16x8_${sign}`, code.load(`v128.load8x8_${sign}`, [offset], base))];
  return (size === 4 ? [0] : [0, 16]).map((half) => code.load('v128.load', [offset + half], base));
}

function storeConsecutive(code: Code, element: ElementType, [base, offset]: Place, value: Vector): void {
  const size = elementSize(element);
  if (size >= 4) return value.forEach((half, k) => code.effect('v128.store', [offset + 16 * k], base, half));
  const lowBytes = Array.from({ length: 16 }, (_, k) => (4 * Math.floor(k / size) + (k % size)) % 16);
  code.effect(
    `v128.store${32 * size}_lane`,
    [offset, 0],
    base,
    code.pure('i8x16.shuffle', lowBytes, value[0]!, value[0]!),
  );
}

/** The strides of pixels, of complex numbers and of a reversal. */
function loadInterleaved(
  code: Code,
  element: ElementType,
  stride: number | undefined,
  place: (lane: number) => Place,
): Node | undefined {
  const size = elementSize(element);
  const words = ([base, offset]: Place): Node => code.load('v128.load', [offset], base);
  if (size < 4 && stride === 4 && signOf(element) === 'u')
    return code.op('v128.and', words(place(0)), code.words(2 ** (8 * size) - 1));
  if (size === 4 && stride === 8) return shuffle(code, words(place(0)), words(place(2)), 0, 2, 4, 6);
  if (size === 4 && stride === -4) return shuffle(code, words(place(3)), words(place(3)), 3, 2, 1, 0);
  return undefined;
}

function gather(code: Code, element: ElementType, places: readonly Place[]): Vector {
  const bits = 8 * elementSize(element);
  if (bits < 32)
    return fromLanes(
      code,
      'i32',
      places.map((place) => loadScalar(code, element, place)),
    );
  const join = ([first, ...rest]: readonly Place[]): Node =>
    rest.reduce(
      (lanes, [base, offset], k) => code.load(`v128.load${bits}_lane`, [offset, k + 1], base, lanes),
      code.load(`v128.load${bits}_zero`, [first![1]], first![0]),
    );
  return bits === 32 ? [join(places)] : [join(places.slice(0, 2)), join(places.slice(2))];
}

function scatter(code: Code, element: ElementType, places: readonly Place[], value: Vector): void {
  const size = elementSize(element);
  for (const [k, [base, offset]] of places.entries()) {
    const [vector, lane] = size === 8 ? [value[k >> 1]!, k & 1] : [value[0]!, (4 * k) / size];
    code.effect(`v128.store${8 * size}_lane`, [offset, lane], base, vector);
  }
}

/** Whether addresses that were only likely to be consecutive are so in every lane, all of them running. */
function areConsecutive(code: Code, [lanes]: Vector, size: number, mask: Node | undefined): Node {
  const expected = code.op(
    'i32x4.add',
    shuffle(code, lanes!, lanes!, 0, 0, 0, 0),
    code.words(0, size, 2 * size, 3 * size),
  );
  const equal = code.op('i32x4.eq', lanes!, expected);
  return code.op('i32x4.all_true', mask ? code.op('v128.and', equal, mask) : equal);
}

/** Stands for the mask among the operands of `Gang.each`. */
export function maskParts({ gang }: GangContext, mask: Mask): Parts[] {
  const row = mask?.map((lanes): Part => ({ kind: 'vector', vector: [lanes] }));
  return row ? [gang.all(row[0]!).map((_, k) => row[k % row.length]!)] : [];
}

/** Idle lanes may read beside the elements of running ones, which `OVERREAD` keeps inside the memory. */
export function emitLoad(context: GangContext, { access, result }: Load, mask: Mask): Parts {
  const { gang } = context;
  const { code } = gang;
  const { element } = access;
  const size = elementSize(element);
  const addresses = addressesOf(context, access);
  const masks = addresses.every(isUniform) ? [] : maskParts(context, mask);
  return gang.each([addresses, ...masks], ([address, running]): Part => {
    const [stride, lanes] = [strideOf(address!), running?.vector![0]];
    const place = (lane: number): Place => placeOf(gang, address as Ramp, lane);
    if (stride === 0) {
      const part = uniform(result.type, loadScalar(code, element, place(0)));
      if (size < 4) return part;
      const copies = code.load(`v128.load${8 * size}_splat`, [place(0)[1]], place(0)[0]);
      return { ...part, vector: size === 8 ? [copies, copies] : [copies] };
    }
    if (stride === size) return { kind: 'vector', vector: loadConsecutive(code, element, place(0)) };
    const interleaved = loadInterleaved(code, element, stride, place);
    if (interleaved) return { kind: 'vector', vector: [interleaved] };
    if (!lanes && isOnlyRead(context, access) && isField(access, address!)) {
      return { kind: 'vector', vector: [loadField(gang, address as Ramp)] };
    }
    const byLane = (): Vector => gather(code, element, lanePlaces(context, address!, lanes));
    if (address!.kind !== 'vector' || !address!.regular) return { kind: 'vector', vector: byLane() };
    const { vector } = address!;
    const together = (): Vector => loadConsecutive(code, element, [extractLane(code, 'i32', vector, 0), 0]);
    return { kind: 'vector', vector: code.choose(areConsecutive(code, vector, size, lanes), together, byLane) };
  });
}

export function emitStore(context: GangContext, { access, value }: Store, mask: Mask, fields: FieldStores): void {
  const { gang } = context;
  const { code } = gang;
  const { element, buffer } = access;
  const size = elementSize(element);
  const operands = [addressesOf(context, access), gang.partsOf(value)];
  if (!mask && operands[0]!.every((address) => isField(access, address))) {
    return void gang.each(operands, ([address, part]) =>
      fields.add(address as Ramp, gang.vector(value.type, part!)[0]!),
    );
  }
  fields.flush();
  if (operands.flat().every(isUniform)) {
    return void gang.each(operands, ([address, part]) =>
      storeScalar(code, element, placeOf(gang, address as Ramp), gang.scalar(value.type, part!)),
    );
  }
  gang.each([...operands, ...maskParts(context, mask)], ([address, part, running]) => {
    const [lanes, vector] = [running?.vector![0], gang.vector(value.type, part!)];
    const byLane = (): void => scatter(code, element, lanePlaces(context, address!, lanes), vector);
    if (address!.kind === 'vector' && address!.regular) {
      const together = (): void =>
        storeConsecutive(code, element, [extractLane(code, 'i32', address!.vector!, 0), 0], vector);
      return code.if(areConsecutive(code, address!.vector, size, lanes), together, byLane);
    }
    if (strideOf(address!) !== size) return byLane();
    const place = placeOf(gang, address as Ramp);
    if (!lanes) return storeConsecutive(code, element, place, vector);
    // Writing idle lanes back as they were is safe only where no other thread writes.
    if (buffer.space !== 'global') {
      return storeConsecutive(code, element, place, blend(code, lanes, vector, loadConsecutive(code, element, place)));
    }
    code.if(code.op('i32x4.all_true', lanes), () => storeConsecutive(code, element, place, vector), byLane);
  });
}
