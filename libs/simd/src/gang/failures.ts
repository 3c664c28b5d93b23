// Bounds checks, and the code that records a failure or a printed line for the host to read.
import { type Access, effectOf, MAX_PRINTED_LINES, type Report } from '@tessamp/ir';
import { outOfRangeReport } from '@tessamp/ir/internal';
import { CONTROL, FAILURE, scratchOffset } from '../layout.js';
import type { Node } from '../graph/code.js';
import { bytesOf } from '../graph/types.js';
import { itemAt } from './addresses.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part } from './gang.js';
import { machineType, scalarOp } from './scalar-ops.js';
import { storeScalar } from './transfers.js';
import { anyLane } from './votes.js';

/** Records a report, the lanes of each part that make it, and its arguments; and leaves the function. */
function fail({ gang, module, frame, launch }: GangContext, report: Report, lanes: readonly Node[]): void {
  const { code, shape, unit } = gang;
  const record = scratchOffset(module.kernel.buffers.length);
  let end = FAILURE.lanes;
  const reserve = (bytes: number): number => record + (end += bytes) - bytes;
  for (const part of lanes) {
    if (shape.lanes === 1) storeScalar(code, 'i32', [frame, reserve(4)], part);
    else unit.storeConsecutive('i32', [frame, reserve(4 * shape.lanes)], [part]);
  }
  const args = report.args.map((value) =>
    gang.each([gang.partsOf(value)], ([part]): [number, number] => {
      const element = machineType(value.type);
      const bytes = bytesOf(element);
      const offset = reserve(isUniform(part) ? bytes : bytes * shape.lanes);
      if (isUniform(part)) storeScalar(code, element, [frame, offset], gang.scalar(value.type, part));
      else unit.storeConsecutive(element, [frame, offset], gang.vector(value.type, part));
      return [offset, isUniform(part) ? 0 : bytes];
    }),
  );
  module.reserveFailure(end);
  code.effect('i32.store', [record + FAILURE.site], frame, module.siteNumber({ report, args, width: shape.lanes }));
  code.branch(launch!.failed);
}

/**
 * The test that runs every time is one branch for the whole gang, and looks only at the ends of a ramp. It may be
 * wrong on the safe side, since the exact test follows it.
 */
export function checkBounds(context: GangContext, access: Access, mask: Mask): void {
  const { gang } = context;
  const { code, shape, unit } = gang;
  const [indices, lengths] = [access.indices, access.lengths].map((values) =>
    values.map((value) => gang.partsOf(value)),
  );
  const parts = [...indices![0]!.keys()];
  const outside = (k: number, d: number): Node =>
    unit.int('ge_u', gang.vector('i32', indices![d]![k]!)[0]!, gang.vector('i32', lengths![d]![k]!)[0]!);
  const running = (k: number, lanes: Node): Node =>
    mask ? code.op('vec.and', lanes, mask[k % shape.vectors]!) : lanes;
  const any = (op: string, nodes: Iterable<Node>): Node => [...nodes].reduce((a, b) => code.op(op, a, b));

  const [scalars, vectors] = [new Set<Node>(), new Set<Node>()];
  for (const d of access.indices.keys()) {
    for (const k of parts) {
      const [index, length] = [indices![d]![k]!, lengths![d]![k]!];
      const test = (lane: number): unknown =>
        scalars.add(code.op('i32.ge_u', gang.scalar('i32', index, lane), gang.scalar('i32', length)));
      const row = indices![d]!.slice(k - (k % shape.vectors)).slice(0, shape.vectors);
      // Under a mask, idle lanes are often the ones outside.
      if (!isUniform(length) || !(isUniform(index) || (!mask && row.every(isGentleRamp))))
        vectors.add(running(k, outside(k, d)));
      else if (isUniform(index)) test(0);
      else {
        if (k % shape.vectors === 0) test(0);
        if (k % shape.vectors === shape.vectors - 1) test(shape.lanes - 1);
      }
    }
  }
  if (vectors.size > 0) scalars.add(code.op('vec.any_true', any('vec.or', vectors)));

  const report = outOfRangeReport(access);
  const dimensions = [...access.indices.keys()];
  const isOutside = (k: number, d: number): Node =>
    code.op('i32.ge_u', gang.scalar('i32', indices![d]![k]!), gang.scalar('i32', lengths![d]![k]!));
  code.rarely(any('i32.or', scalars), () => {
    if (shape.lanes === 1) {
      const failing = parts.map((k) =>
        shape.rows > 1
          ? any(
              'i32.or',
              dimensions.map((d) => isOutside(k, d)),
            )
          : code.int(1),
      );
      return fail(context, report, failing);
    }
    const failing = parts.map((k) =>
      running(
        k,
        any(
          'vec.or',
          dimensions.map((d) => outside(k, d)),
        ),
      ),
    );
    code.if(anyLane(code, failing), () => fail(context, report, failing));
  });
}

/** Too gentle to leave a range and wrap back into it within a gang. */
function isGentleRamp(part: Part): boolean {
  return part.kind === 'ramp' && part.step.terms.length === 0 && Math.abs(part.step.constant) < 2 ** 20;
}

export function emitReport(context: GangContext, report: Report, mask: Mask): void {
  const { gang } = context;
  if (effectOf(report) === 'reports') return emitLine(context, report);
  const all = gang.shape.lanes === 1 ? gang.code.int(1) : gang.unit.words(-1);
  const failing = gang.masksOf(mask).map((lanes) => lanes ?? all);
  gang.code.rarely(mask ? anyLane(gang.code, mask) : gang.code.int(1), () => fail(context, report, failing));
}

/** In scalar code only. Once the log is full, its spare record takes the first error, which must not be lost. */
function emitLine(context: GangContext, report: Report): void {
  const { gang, module } = context;
  const { code } = gang;
  const { control } = context.launch!;
  const site = module.siteNumber({ report });
  const write = (number: Node): void => {
    const log = code.invariant(`${module.target.pointer}.load`, CONTROL.log, control);
    const record = itemAt(context, log, number, module.logRecordBytes);
    code.effect('f64.store', [0], record, code.constant('f64', site));
    for (const [n, arg] of report.args.entries()) {
      const value = gang.scalar(arg.type, gang.partsOf(arg)[0]!);
      code.effect(
        'f64.store',
        [8 + 8 * n],
        record,
        arg.type === 'f64' ? value : scalarOp(code, 'convert', arg.type, 'f64', [value]),
      );
    }
  };
  const count = code.effect('i64.atomic.rmw.add', [CONTROL.logCount], control, code.constant('i64', 1));
  code.if(
    code.op('i64.lt_u', count, code.constant('i64', MAX_PRINTED_LINES)),
    () => write(code.op('i32.wrap_i64', count)),
    () => {
      if (report.severity !== 'error') return;
      const taken = code.effect('i32.atomic.rmw.xchg', [CONTROL.logSpare], control, 1);
      code.if(code.op('i32.eqz', taken), () => write(code.int(MAX_PRINTED_LINES)));
    },
  );
}
