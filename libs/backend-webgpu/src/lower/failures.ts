// Turns bounds checks and reports into plain instructions that write to a report buffer. A shader cannot stop a
// work-item that others will meet at a barrier, so a failed one runs on: it writes no global memory, leaves long
// loops, and files its record at the end.
import { Builder, constant, contains, MAX_PRINTED_LINES, temp, walk } from '@tessamp/ir';
import type { Access, Atomic, Body, GlobalBuffer, Instruction, MemoryInstruction, Region, Report } from '@tessamp/ir';
import type { Value, Variable } from '@tessamp/ir';
import { inputsOf, elementAt, outOfRangeReport, Rewriter } from '@tessamp/ir/internal';
import { HEADER, prints, type ReportLayout, type Site, wordsOf } from '../reports.js';

/** Iterations between two looks at whether another work-item has failed. A power of two. */
const POLL_INTERVAL = 64;
/** More passes than a compiler peels off the start of a loop. */
const SENTINEL_PASSES = 4;
/** The state of a work-item that gave up because another had failed. */
const STOPPED = 2 ** 32 - 1;

export const REPORT_BUFFER: GlobalBuffer = { space: 'global', binding: -1 };

const word = (value: number): Value => constant('u32', value);

/**
 * `unproved` holds the accesses and reports that may fail, and the loops that may run for long. Parameter
 * `baseParameter` is the word at which this launch's reports start. The layout is undefined if there is nothing to report.
 */
export function lowerFailures(
  body: Body,
  unproved: ReadonlySet<Instruction>,
  baseParameter: number,
  needsHeader: boolean,
): { body: Body; layout: ReportLayout | undefined } {
  const b: Rewriter = new Rewriter(lower, 'top-down');
  const definitions = inputsOf(body);
  const ends = (instruction: Instruction): boolean => instruction.kind !== 'loop' && unproved.has(instruction);
  const canFail = contains(body, ends);
  if (!canFail && !needsHeader && !contains(body, prints)) return { body, layout: undefined };

  // Where work-items hear from each other, one that failed can leave a healthy one in a loop that never ends.
  const polls =
    contains(body, (other) => other.kind === 'barrier' || (other.kind === 'atomic' && !!other.result)) &&
    contains(body, (other) => other.kind === 'loop' && unproved.has(other));
  const sites: Site[] = [];
  /** 0 while the work-item is healthy, and then the number of the site at which it failed. */
  const state: Variable = { type: 'u32' };
  const saved: Variable[] = [];
  const base = b.parameter(baseParameter, 'i32');
  let mayHaveFailed = false;
  const recorded = (instruction: Instruction): readonly Value[] =>
    instruction.kind === 'report'
      ? instruction.args
      : 'access' in instruction && unproved.has(instruction)
        ? [...instruction.access.indices, ...instruction.access.lengths]
        : [];
  // The host knows constants and parameters without being told.
  const isSent = (value: Value): boolean => value.kind === 'temp' && definitions.get(value)?.kind !== 'parameter';
  let recordWords = 1;
  walk(body, (instruction) => {
    const words = recorded(instruction).reduce((sum, value) => sum + (isSent(value) ? wordsOf(value.type) : 0), 1);
    recordWords = Math.max(recordWords, words);
  });

  function at(index: Value | number): Access {
    return elementAt(REPORT_BUFFER, 'u32', typeof index === 'number' ? constant('i32', index) : index, {
      offset: base,
    });
  }

  function atomic(op: Atomic['op'], index: number, ...args: Value[]): Value {
    const result = temp('u32');
    b.emit({ kind: 'atomic', result, op, access: at(index), args });
    return result;
  }

  function writeRecord(record: Value, words: readonly Value[]): void {
    const start = b.op('add', b.op('mul', b.convert(record, 'i32'), recordWords), HEADER.words);
    words.forEach((value, k) => b.emit({ kind: 'store', access: at(b.op('add', start, k)), value }));
  }

  /** Record 0 belongs to the first failure. */
  function fileFailure(words: readonly Value[]): void {
    b.if(b.op('eq', atomic('exchange', HEADER.claimed, word(1)), 0), () => writeRecord(word(0), words));
  }

  /** Registers a site, and gives its record: its number, and the values that the host does not know. */
  function describe(report: Report): Value[] {
    const sources = report.args.map((value): Site['sources'][number] => {
      const definition = definitions.get(value);
      if (value.kind === 'constant') return { constant: value.value };
      return definition?.kind === 'parameter' ? { parameter: definition.index } : { sent: value.type };
    });
    const words = report.args.filter(isSent).flatMap((value) => {
      if (value.type === 'f64') return [b.op('lowBits', value), b.op('highBits', value)];
      return value.type === 'f32' ? b.op('bitcast', value) : b.convert(value, 'u32');
    });
    return [word(sites.push({ report, sources })), ...words];
  }

  const healthy = (): Value => (mayHaveFailed ? b.op('eq', b.get(state), 0) : constant('bool', 1));

  function fail(report: Report, condition: Value): void {
    b.if(b.op('and', condition, healthy()), () => {
      const [site, ...words] = describe(report);
      b.set(state, site!);
      words.forEach((value, k) => b.set((saved[k] ??= { type: 'u32' }), value));
      if (polls) b.emit({ kind: 'store', access: at(HEADER.stop), value: word(1) });
    });
    mayHaveFailed = true;
  }

  function lowerReport(report: Report): void {
    if (ends(report)) return fail(report, constant('bool', 1));
    if (!prints(report)) return;
    b.if(healthy(), () => {
      const words = describe(report);
      const line = atomic('add', HEADER.lines, word(1));
      b.if(b.op('lt', line, MAX_PRINTED_LINES), () => writeRecord(b.op('add', line, 1), words));
      // An error must fail the launch even when its line is dropped.
      if (report.severity === 'error') fileFailure(words);
    });
  }

  // WebGPU itself keeps a stray address inside its own array or binding. That is enough for tile and private
  // memory, but a binding may hold more than the view.
  function lowerAccess(instruction: MemoryInstruction): void {
    const inRange = unproved.has(instruction) ? b.inRange(instruction.access) : undefined;
    if (inRange) fail(outOfRangeReport(instruction.access), b.op('not', inRange));
    const allowed = instruction.kind === 'load' ? inRange : mayHaveFailed ? healthy() : undefined;
    if (!allowed || instruction.access.buffer.space !== 'global') return b.emit(instruction);
    if (instruction.kind === 'store' || !instruction.result) return b.if(allowed, () => b.emit(instruction));
    const { result } = instruction;
    const [raw, zero] = [temp(result.type), constant(result.type, 0)];
    if (instruction.kind === 'load') {
      b.emit({ ...instruction, result: raw });
      return b.emit({ kind: 'op', op: 'select', result, args: [allowed, raw, zero] });
    }
    const variable: Variable = { type: result.type };
    b.set(variable, zero);
    b.if(allowed, () => {
      b.emit({ ...instruction, result: raw });
      b.set(variable, raw);
    });
    b.emit({ kind: 'get', result, variable });
  }

  function lowerLoop(loop: Region): void {
    const polled = canFail && polls && unproved.has(loop);
    mayHaveFailed ||=
      polled || contains(loop.body, (inner) => ends(inner) || (canFail && polls && unproved.has(inner)));
    const count: Variable = { type: 'u32' };
    if (polled) b.set(count, word(0));
    const inner = b.collect(() => {
      b.append(loop.body);
      if (polled) {
        const next = b.op('add', b.get(count), 1);
        b.set(count, next);
        b.if(b.op('eq', b.op('and', next, POLL_INTERVAL - 1), 0), () =>
          b.if(b.op('ne', atomic('load', HEADER.stop), 0), () => {
            b.set(state, b.op('select', healthy(), word(STOPPED), b.get(state)));
            b.break(loop.label);
          }),
        );
      } else if (mayHaveFailed && unproved.has(loop)) {
        b.if(b.op('not', healthy()), () => b.break(loop.label));
      }
    });
    b.emit({ ...loop, body: inner });
  }

  function lower(instruction: Instruction): Body | undefined {
    if (instruction.kind === 'report') lowerReport(instruction);
    else if (instruction.kind === 'loop') lowerLoop(instruction);
    else if ('access' in instruction) lowerAccess(instruction);
    else return undefined;
    return [];
  }

  b.set(state, word(0));
  b.append(body);
  if (canFail) {
    const site = b.get(state);
    const failed = b.op('and', b.op('ne', site, 0), b.op('ne', site, STOPPED));
    b.if(failed, () => fileFailure([site, ...saved.map((variable) => b.get(variable))]));
  }
  const bytes = 4 * (HEADER.words + recordWords * (contains(body, prints) ? 1 + MAX_PRINTED_LINES : 1));
  return { body: b.body, layout: { sites, recordWords, bytes } };
}

/** Code for the very end of a shader. Once a driver has cut one loop short, it runs each later loop's body only once. */
export function checkForCutLoops(baseParameter: number): Body {
  const b = new Builder();
  const access = elementAt(REPORT_BUFFER, 'u32', constant('i32', HEADER.cut), {
    offset: b.parameter(baseParameter, 'i32'),
  });
  // The count depends on memory, so that no compiler can unroll the loop.
  const cut = temp('u32');
  b.emit({ kind: 'atomic', result: cut, op: 'load', access, args: [] });
  const wanted = b.op('add', cut, SENTINEL_PASSES);
  const passes: Variable = { type: 'u32' };
  b.set(passes, word(0));
  b.region('loop', (exit) => {
    const next = b.op('add', b.get(passes), 1);
    b.set(passes, next);
    b.if(b.op('le', wanted, next), () => b.break(exit));
  });
  b.if(b.op('lt', b.get(passes), wanted), () => b.emit({ kind: 'store', access, value: word(1) }));
  return b.body;
}
