// Bounds checks, and the code that records a failure or a printed line for the host to read.
import { type Access, effectOf, MAX_PRINTED_LINES, type Report } from '@tessamp/ir';
import { outOfRangeReport } from '@tessamp/ir/internal';
import { CONTROL, FAILURE, scratchOffset } from '../layout.js';
import type { Node } from '../wasm/code.js';
import type { GangContext, Mask } from './context.js';
import { isUniform, type Part } from './gang.js';
import { scalarOp } from './scalar-ops.js';

/** Records a report and its arguments for one part, and leaves the function. */
function fail({ gang, module, frame, launch }: GangContext, report: Report, k: number, lanes: Node): void {
  const { code } = gang;
  const record = scratchOffset(module.kernel.buffers.length);
  module.reserveFailure(report.args.length);
  code.effect('i32.store', [record + FAILURE.site], frame, module.siteNumber(report));
  code.effect('v128.store', [record + FAILURE.lanes], frame, lanes);
  for (const [n, value] of report.args.entries()) {
    for (const [half, node] of gang.vector(value.type, gang.partsOf(value)[k]!).entries()) {
      code.effect('v128.store', [record + FAILURE.values + n * FAILURE.valueBytes + 16 * half], frame, node);
    }
  }
  code.branch(launch!.failed);
}

/**
 * The test that runs every time is one branch for the whole gang, and looks only at the ends of a ramp. It may be
 * wrong on the safe side, since the exact test follows it.
 */
export function checkBounds(context: GangContext, access: Access, mask: Mask): void {
  const { gang } = context;
  const { code, shape } = gang;
  const [indices, lengths] = [access.indices, access.lengths].map((values) =>
    values.map((value) => gang.partsOf(value)),
  );
  const parts = [...indices![0]!.keys()];
  const outside = (k: number, d: number): Node =>
    code.op('i32x4.ge_u', gang.vector('i32', indices![d]![k]!)[0]!, gang.vector('i32', lengths![d]![k]!)[0]!);
  const running = (k: number, lanes: Node): Node =>
    mask ? code.op('v128.and', lanes, mask[k % shape.vectors]!) : lanes;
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
        if (k % shape.vectors === shape.vectors - 1) test(3);
      }
    }
  }
  if (vectors.size > 0) scalars.add(code.op('v128.any_true', any('v128.or', vectors)));

  const report = outOfRangeReport(access);
  const exact = (): void => {
    if (shape.lanes * shape.rows === 1) return fail(context, report, 0, code.words(-1));
    for (const k of parts) {
      const lanes = running(
        k,
        any(
          'v128.or',
          access.indices.map((_, d) => outside(k, d)),
        ),
      );
      code.if(code.op('v128.any_true', lanes), () => fail(context, report, k, lanes));
    }
  };
  code.rarely(any('i32.or', scalars), exact);
}

/** Too gentle to leave a range and wrap back into it within a gang. */
function isGentleRamp(part: Part): boolean {
  return part.kind === 'ramp' && part.step.terms.length === 0 && Math.abs(part.step.constant) < 2 ** 20;
}

export function emitReport(context: GangContext, report: Report, mask: Mask): void {
  const { code, shape } = context.gang;
  if (effectOf(report) === 'reports') return emitLine(context, report);
  code.rarely(code.int(1), () => {
    for (let k = 0; k < shape.vectors; k++) {
      const lanes = mask?.[k] ?? code.words(-1);
      code.if(code.op('v128.any_true', lanes), () => fail(context, report, k, lanes));
    }
  });
}

/** In scalar code only. Once the log is full, its spare record takes the first error, which must not be lost. */
function emitLine({ gang, module }: GangContext, report: Report): void {
  const { code } = gang;
  const write = (number: Node): void => {
    const record = code.op(
      'i32.add',
      code.invariant('i32.load', CONTROL.log, 0),
      code.op('i32.mul', number, module.logRecordBytes),
    );
    code.effect('f64.store', [0], record, code.constant('f64', module.siteNumber(report)));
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
  const count = code.effect('i64.atomic.rmw.add', [CONTROL.logCount], 0, code.constant('i64', 1));
  code.if(
    code.op('i64.lt_u', count, code.constant('i64', MAX_PRINTED_LINES)),
    () => write(code.op('i32.wrap_i64', count)),
    () => {
      if (report.severity !== 'error') return;
      const taken = code.effect('i32.atomic.rmw.xchg', [CONTROL.logSpare], 0, 1);
      code.if(code.op('i32.eqz', taken), () => write(code.int(MAX_PRINTED_LINES)));
    },
  );
}
