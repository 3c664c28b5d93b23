// Functions that were too large to inline are scalar, and run for one lane at a time.
import type { Call, ScalarType } from '@tessamp/ir';
import type { Node } from '../graph/code.js';
import { bytesOf } from '../graph/types.js';
import { itemAt } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part, uniform } from './gang.js';
import { machineType } from './scalar-ops.js';
import { loadScalar, storeScalar } from './transfers.js';

export function emitCall(context: GangContext, call: Call, mask: Mask): void {
  const { gang } = context;
  const { args, results } = call;
  const operands = args.map((arg) => gang.partsOf(arg));
  const once = operands.flat().every(isUniform);
  const values = gang.each<[Node | undefined, ...Part[]], Part[]>(
    [gang.masksOf(once ? undefined : mask), ...operands],
    ([running, ...parts]) => {
      if (!once) return callEachLane(context, call, parts, running);
      const scalars = args.map(({ type }, n) => gang.scalar(type, parts[n]!));
      return callWith(context, call, scalars).map((node, n) => uniform(results[n]!.type, node));
    },
  );
  for (const [n, result] of results.entries())
    gang.define(
      result,
      values.map((parts) => parts[n]!),
    );
}

function callWith({ gang, module, frame }: GangContext, { callee, results }: Call, args: readonly Node[]): Node[] {
  const types = results.map(({ type }) => machineType(type));
  return gang.code.call(module.functionIndex(callee), [frame, ...args], types);
}

/** The lanes pass through the frame, so that one loop serves them all. */
function callEachLane(context: GangContext, call: Call, parts: readonly Part[], running: Node | undefined): Part[] {
  const { gang, module, frame } = context;
  const { code, unit } = gang;
  const { args, results } = call;
  const slots = [...args, ...results].map(({ type }) => module.reserve(bytesOf(machineType(type)) * unit.width));
  for (const [n, { type }] of args.entries()) {
    if (!isUniform(parts[n]!))
      unit.storeConsecutive(machineType(type), [frame, slots[n]!], gang.vector(type, parts[n]!));
  }
  const waiting = code.local(running ? unit.int('bitmask', running) : code.int(2 ** unit.width - 1));
  code.block((done) =>
    code.loop((next) => {
      const bits = code.get(waiting);
      code.branch(done, code.op('i32.eqz', bits));
      const lane = code.op('i32.ctz', bits);
      const at = (type: ScalarType): Node => itemAt(context, frame, lane, bytesOf(machineType(type)));
      const scalars = args.map(({ type }, n) => {
        if (isUniform(parts[n]!)) return gang.scalar(type, parts[n]!);
        const value = loadScalar(code, machineType(type), [at(type), slots[n]!]);
        return type === 'bool' ? code.op('i32.and', value, 1) : value;
      });
      for (const [n, value] of callWith(context, call, scalars).entries()) {
        const { type } = results[n]!;
        const held = type === 'bool' ? code.op('i32.sub', 0, value) : value;
        storeScalar(code, machineType(type), [at(type), slots[args.length + n]!], held);
      }
      code.set(waiting, code.op('i32.and', bits, code.op('i32.sub', bits, 1)));
      code.branch(next);
    }),
  );
  return results.map(({ type }, n) => {
    const vector = unit.loadConsecutive(machineType(type), [frame, slots[args.length + n]!]);
    // Idle lanes have whatever the frame held, and a mask must have all ones or all zeros.
    return { kind: 'vector', vector: type === 'bool' && running ? [code.op('vec.and', vector[0]!, running)] : vector };
  });
}
