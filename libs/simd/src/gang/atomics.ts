// Atomic operations, lane after lane. They are plain loads and stores wherever no other thread can interfere.
import { type Atomic, type AtomicOp, isFloat, type ScalarType, valueType } from '@tessamp/ir';
import type { Code, Node } from '../graph/code.js';
import type { Place } from './places.js';
import { addressesOf } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import { type Part, type Parts, uniform } from './gang.js';
import { highWord, joinWords, scalarOp } from './scalar-ops.js';
import { blend, vectorOp } from './vector-ops.js';

/** For each type of element, the graph's type for its value and for its bits. */
const HELD_AS = {
  i32: ['i32', 'i32'],
  u32: ['i32', 'i32'],
  f32: ['f32', 'i32'],
  i64: ['i64', 'i64'],
  u64: ['i64', 'i64'],
  f64: ['f64', 'i64'],
} as const;

type AtomicType = keyof typeof HELD_AS;

/** The integer operations whose order does not matter. A subtraction gathers its operands by adding. */
export type Combiner = 'add' | 'min' | 'max' | 'and' | 'or' | 'xor';

export function combinerOf({ op, access, result, wide }: Atomic): Combiner | undefined {
  if (result || wide || isFloat(valueType(access.element))) return undefined;
  if (op === 'load' || op === 'exchange' || op === 'compareExchange') return undefined;
  return op === 'sub' ? 'add' : op;
}

/** As a 32-bit word. */
export function identityOf(combiner: Combiner, type: ScalarType): number {
  if (combiner === 'min') return type === 'i32' ? 2 ** 31 - 1 : -1;
  if (combiner === 'max') return type === 'i32' ? -(2 ** 31) : 0;
  return combiner === 'and' ? -1 : 0;
}

/** Gives the previous value, or the two words of a wide one. */
export function emitAtomic(context: GangContext, atomic: Atomic, mask: Mask): Parts[] {
  const { gang, module } = context;
  const { code, shape, unit } = gang;
  const { op, access, wide } = atomic;
  const type = valueType(access.element);
  const update = module.contended.has(access.buffer) ? updateShared : updateAlone;
  const args = atomic.args.map((arg) => gang.partsOf(arg));
  const combiner = combinerOf(atomic);

  const shared = combiner && shape.lanes > 1 ? addressesOf(context, access, mask, true) : [];
  if (combiner && shared[0]?.stride === 0 && shared.every((address) => address === shared[0])) {
    // The gang's operands are combined first, and memory sees one operation.
    const combine = (a: Node, b: Node): Node =>
      vectorOp(
        unit,
        combiner,
        type,
        type,
        [a, b].map((node) => ({ vector: [node], scalar: undefined })),
      )[0]!;
    const identity = [unit.words(identityOf(combiner, type))];
    let total = args[0]!
      .map(
        (part, k) =>
          (mask
            ? blend(unit, mask[k % shape.vectors]!, gang.vector(type, part), identity)
            : gang.vector(type, part))[0]!,
      )
      .reduce(combine);
    for (let apart = shape.lanes / 2; apart >= 1; apart /= 2) {
      const partners = unit.shuffle(total, total, (lane) => lane ^ apart);
      total = combine(total, partners);
    }
    update(code, op, type, shared[0].place(0), [unit.extract(type, [total], 0)]);
    return [];
  }

  const previous = addressesOf(context, access, mask, false).map((address, k) =>
    address.places().map((place, lane) => {
      const words = args.map((parts) => gang.scalar(type, parts[k]!, lane));
      if (!wide) return [update(code, op, type, place, words)];
      const operands = words.flatMap((high, n) => (n % 2 ? [joinWords(code, high, words[n - 1]!)] : []));
      const old = update(code, op, wide, place, operands);
      return [code.op('i32.wrap_i64', old), highWord(code, old)];
    }),
  );
  const partOf = (lanes: Node[]): Part =>
    shape.lanes === 1 ? uniform(type, lanes[0]!) : { kind: 'vector', vector: unit.fromLanes(type, lanes) };
  return (wide ? [0, 1] : [0]).map((word) => previous.map((lanes) => partOf(lanes.map((words) => words[word]!))));
}

function updated(
  code: Code,
  op: Exclude<AtomicOp, 'load'>,
  type: AtomicType,
  old: Node,
  [a, b]: readonly Node[],
): Node {
  if (op === 'exchange') return a!;
  if (op === 'compareExchange') return code.op('select', b!, old, code.op(`${HELD_AS[type][0]}.eq`, old, a!));
  if (type !== 'i64' && type !== 'u64') return scalarOp(code, op, type, type, [old, a!]);
  if (op !== 'min' && op !== 'max') return code.op(`i64.${op}`, old, a!);
  return code.op(
    'select',
    old,
    a!,
    code.op(`i64.${op === 'min' ? 'lt' : 'gt'}_${type === 'i64' ? 's' : 'u'}`, old, a!),
  );
}

function updateAlone(code: Code, op: AtomicOp, type: AtomicType, [base, offset]: Place, args: readonly Node[]): Node {
  const [value] = HELD_AS[type];
  const old = code.load(`${value}.load`, [offset], base);
  if (op !== 'load') code.effect(`${value}.store`, [offset], base, updated(code, op, type, old, args));
  return old;
}

function updateShared(code: Code, op: AtomicOp, type: AtomicType, [base, offset]: Place, args: readonly Node[]): Node {
  const [value, bits] = HELD_AS[type];
  const toBits = (node: Node): Node => (value === bits ? node : code.op(`${bits}.reinterpret_${value}`, node));
  const fromBits = (node: Node): Node => (value === bits ? node : code.op(`${value}.reinterpret_${bits}`, node));
  const access = (name: string, ...operands: Node[]): Node =>
    code.effect(`${bits}.atomic.${name}`, [offset], base, ...operands);
  if (op === 'load') return fromBits(access('load'));
  if (op === 'exchange' || op === 'compareExchange' || (value === bits && op !== 'min' && op !== 'max')) {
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
      code.branch(done, code.op(`${bits}.eq`, next, old));
      const found = access('rmw.cmpxchg', old, next);
      code.set(seen, found);
      code.branch(retry, code.op(`${bits}.ne`, found, old));
    }),
  );
  return fromBits(code.get(seen));
}
