// Loads and stores: one instruction where the lanes share an element or have consecutive ones, and otherwise the
// target's gather or scatter.
import { type Load, type Store, valueType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Code, Node } from '../graph/code.js';
import type { Place } from './places.js';
import { addressesOf } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import type { FieldStores } from './fields.js';
import { isUniform, type Part, type Parts, uniform } from './gang.js';
import { machineType } from './scalar-ops.js';
import { blend } from './vector-ops.js';
import type { Sign, Vector } from './vector-unit.js';

export function signOfElement(element: ElementType): Sign {
  return element[0] === 'i' ? 's' : 'u';
}

export function loadScalar(code: Code, element: ElementType, [base, offset]: Place): Node {
  const bits = 8 * elementSize(element);
  const name = bits < 32 ? `i32.load${bits}_${signOfElement(element)}` : `${machineType(valueType(element))}.load`;
  return code.load(name, [offset], base);
}

export function storeScalar(code: Code, element: ElementType, [base, offset]: Place, value: Node): void {
  const bits = 8 * elementSize(element);
  code.effect(bits < 32 ? `i32.store${bits}` : `${machineType(valueType(element))}.store`, [offset], base, value);
}

export function emitLoad(context: GangContext, { access, result }: Load, mask: Mask): Parts {
  const { gang } = context;
  const { code, unit } = gang;
  const { element } = access;
  const size = elementSize(element);
  return gang.each([addressesOf(context, access, mask, true)], ([address]): Part => {
    if (address.stride === 0) {
      const part = uniform(result.type, loadScalar(code, element, address.place(0)));
      const copies = unit.loadSplat(element, address.place(0));
      return copies ? { ...part, vector: size === 8 ? [copies, copies] : [copies] } : part;
    }
    const together = (): Vector => unit.loadConsecutive(element, address.place(0));
    if (address.stride === size && (!mask || address.isPadded)) return { kind: 'vector', vector: together() };
    const test = address.areConsecutive();
    return { kind: 'vector', vector: test ? code.choose(test, together, () => address.gather()) : address.gather() };
  });
}

/** With `appends`, the element after this one is likely to be stored soon. */
export function emitStore(
  context: GangContext,
  { access, value }: Store,
  mask: Mask,
  fields: FieldStores,
  appends: boolean,
): void {
  const { gang } = context;
  const { code, unit } = gang;
  const { element, buffer } = access;
  const size = elementSize(element);
  const parts = gang.partsOf(value);
  const addresses = addressesOf(context, access, mask, parts.every(isUniform));
  if (appends && gang.shape.lanes === 1) addresses[0]!.prefetchNext?.();
  const mayBeFields = !mask && (buffer.space === 'global' || buffer.space === 'tile');
  if (mayBeFields && addresses.every((address) => fields.takes(address, size))) {
    return void gang.each([addresses, parts], ([address, part]) =>
      fields.add(buffer, size, address, gang.vector(value.type, part)[0]!),
    );
  }
  fields.flush();
  if (addresses.every(({ stride }) => stride === 0) && parts.every(isUniform)) {
    return void gang.each([addresses, parts], ([address, part]) =>
      storeScalar(code, element, address.place(0), gang.scalar(value.type, part)),
    );
  }
  gang.each([addresses, parts, gang.masksOf(mask)], ([address, part, lanes]) => {
    const vector = gang.vector(value.type, part);
    const together = (): void => unit.storeConsecutive(element, address.place(0), vector);
    const byLane = (): void => address.scatter(vector);
    if (address.stride !== size) {
      const test = address.areConsecutive();
      return test ? code.if(test, together, byLane) : byLane();
    }
    if (!lanes) return together();
    // Writing idle lanes back as they were is safe only where no other thread writes.
    if (buffer.space === 'global') return code.if(unit.int('all_true', lanes), together, byLane);
    const place = address.place(0);
    unit.storeConsecutive(element, place, blend(unit, lanes, vector, unit.loadConsecutive(element, place)));
  });
}
