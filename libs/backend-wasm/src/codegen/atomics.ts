// Atomic operations, lane after lane. They are plain loads and stores wherever no other thread can interfere.
import { type Atomic, type AtomicOp, isInteger, type ScalarType } from '@tessamp/ir';
import type { Code, Node } from '../wasm/code.js';
import { addressesOf, lanePlaces, type Place, placeOf } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part, type Parts, type Ramp, uniform } from './gang.js';
import { scalarOp } from './scalar-ops.js';
import { loadScalar, storeScalar } from './transfers.js';
import { blend, extractLane, fromLanes, shuffle, vectorOp } from './vector-ops.js';

type AtomicType = 'i32' | 'u32' | 'f32';

/** The integer operations whose order does not matter. A subtraction gathers its operands by adding. */
export type Combiner = 'add' | 'min' | 'max' | 'and' | 'or' | 'xor';

export function combinerOf({ op, access, result }: Atomic): Combiner | undefined {
  if (result || access.element === 'f32' || op === 'load' || op === 'exchange' || op === 'compareExchange')
    return undefined;
  return op === 'sub' ? 'add' : op;
}

/** As a 32-bit word. */
export function identityOf(combiner: Combiner, type: ScalarType): number {
  if (combiner === 'min') return type === 'i32' ? 2 ** 31 - 1 : -1;
  if (combiner === 'max') return type === 'i32' ? -(2 ** 31) : 0;
  return combiner === 'and' ? -1 : 0;
}

export function emitAtomic(context: GangContext, atomic: Atomic, mask: Mask): Parts {
  const { gang, module } = context;
  const { code, shape } = gang;
  const { op, access } = atomic;
  const type = access.element as AtomicType;
  const update = module.contended.has(access.buffer) ? updateShared : updateAlone;
  const addresses = addressesOf(context, access);
  const args = atomic.args.map((arg) => gang.partsOf(arg));
  const combiner = combinerOf(atomic);

  if (combiner && shape.lanes > 1 && addresses.every((address) => address === addresses[0] && isUniform(address))) {
    // The gang's operands are combined first, and memory sees one operation.
    const combine = (a: Node, b: Node): Node =>
      vectorOp(
        code,
        combiner,
        type,
        type,
        [a, b].map((node) => ({ vector: [node], scalar: undefined })),
      )[0]!;
    const identity = [code.words(identityOf(combiner, type))];
    let total = args[0]!
      .map(
        (part, k) =>
          (mask
            ? blend(code, mask[k % shape.vectors]!, gang.vector(type, part), identity)
            : gang.vector(type, part))[0]!,
      )
      .reduce(combine);
    total = combine(total, shuffle(code, total, total, 2, 3, 0, 1));
    total = combine(total, shuffle(code, total, total, 1, 0, 3, 2));
    update(code, op, type, placeOf(gang, addresses[0] as Ramp), [extractLane(code, type, [total], 0)]);
    return [];
  }

  return addresses.map((address, k): Part => {
    const previous = lanePlaces(context, address, mask?.[k % shape.vectors]).map((place, lane) =>
      update(
        code,
        op,
        type,
        place,
        args.map((parts) => gang.scalar(type, parts[k]!, lane)),
      ),
    );
    return shape.lanes === 1
      ? uniform(type, previous[0]!)
      : { kind: 'vector', vector: fromLanes(code, type, previous) };
  });
}

function updated(
  code: Code,
  op: Exclude<AtomicOp, 'load'>,
  type: AtomicType,
  old: Node,
  [a, b]: readonly Node[],
): Node {
  if (op === 'exchange') return a!;
  if (op === 'compareExchange') return code.op('select', b!, old, code.op('i32.eq', old, a!));
  return scalarOp(code, op, type, type, [old, a!]);
}

function updateAlone(code: Code, op: AtomicOp, type: AtomicType, place: Place, args: readonly Node[]): Node {
  const old = loadScalar(code, type, place);
  if (op !== 'load') storeScalar(code, type, place, updated(code, op, type, old, args));
  return old;
}

function updateShared(code: Code, op: AtomicOp, type: AtomicType, [base, offset]: Place, args: readonly Node[]): Node {
  const toBits = (value: Node): Node => (isInteger(type) ? value : code.op('i32.reinterpret_f32', value));
  const fromBits = (bits: Node): Node => (isInteger(type) ? bits : code.op('f32.reinterpret_i32', bits));
  const access = (name: string, ...operands: Node[]): Node =>
    code.effect(`i32.atomic.${name}`, [offset], base, ...operands);
  if (op === 'load') return fromBits(access('load'));
  if (op === 'exchange' || op === 'compareExchange' || (isInteger(type) && op !== 'min' && op !== 'max')) {
    return fromBits(
      access(`rmw.${op === 'exchange' ? 'xchg' : op === 'compareExchange' ? 'cmpxchg' : op}`, ...args.map(toBits)),
    );
  }
  const seen = code.local(access('load'));
  code.block((done) =>
    code.loop((retry) => {
      const old = code.get(seen);
      const next = toBits(updated(code, op, type, fromBits(old), args));
      // Most minima and maxima change nothing, and need not take the cache line.
      code.branch(done, code.op('i32.eq', next, old));
      const found = access('rmw.cmpxchg', old, next);
      code.set(seen, found);
      code.branch(retry, code.op('i32.ne', found, old));
    }),
  );
  return fromBits(code.get(seen));
}
