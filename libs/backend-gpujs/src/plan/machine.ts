// Makes float code resumable. A gpu.js thread gives one float, so a pass runs each work-item once for every row of
// its result: row 0 says where it stopped, the next rows hold its live variables, and the rest are a log of markers.
import { Builder, childrenOf, constant, contains, effectOf, operandsOf, resultsOf, rewrite, walk } from '@tessamp/ir';
import type { Body, Instruction, Intrinsic, Label, Region, Value, Variable } from '@tessamp/ir';
import {
  analyseLiveness,
  mapOperands,
  removeDeadCode,
  rewriteTopDown,
  saveInVariables,
  verified,
} from '@tessamp/ir/internal';
import {
  isIntrinsic,
  pick,
  primitive,
  readScalar,
  suspension,
  threadPosition,
  threadResult,
} from '../lower/primitives.js';
import { withFirstCoordinate } from './direct.js';
import { burnFuel, guardLoops } from './loops.js';

/** In row 0, besides 0 at the start and a stop's number from 1 up. The failure of site `k` is `FAILED - k`. */
export const FINISHED = -1;
export const FAILED = -2;

/** The launch's parameters from `MachineOptions.firstParameter` on. `width` is a power of two. */
export const MACHINE_PARAMETERS = ['width', 'inverseWidth', 'logStart', 'logSlack', 'fuel'] as const;

export interface MachineOptions {
  readonly firstParameter: number;
  /** The source that holds the rows from the pass before. */
  readonly stateSource: number;
  /** Variables that start each pass at 0. */
  readonly transient: readonly Variable[];
  readonly hasFuel: boolean;
}

export interface Machine {
  readonly body: Body;
  /** The stops that are barriers. */
  readonly barriers: ReadonlySet<number>;
  /** Row 0 and the variables. */
  readonly stateRows: number;
  /** The most that is logged between one stop or loop head and the next. The log needs `logSlack` rows more. */
  readonly logRows: number;
  /** Whether slack would save passes. */
  readonly logsInLoops: boolean;
}

const isStop = (one: Instruction): boolean => effectOf(one) === 'synchronizes';
const isRecord = (one: Instruction): one is Intrinsic & { name: 'record' } => isIntrinsic(one, 'record');
const hasStop = (instruction: Instruction): boolean => contains([instruction], isStop);

export function buildMachine(code: Body, options: MachineOptions): Machine {
  const b = new Builder();
  const [width, inverseWidth, logStart, logSlack, fuel] = MACHINE_PARAMETERS.map((_, k) =>
    readScalar(b, options.firstParameter + k, 'whole', 'f64'),
  ) as [Value, Value, Value, Value, Value];
  const position = threadPosition(b);
  const row = b.op('floor', b.op('mul', position, inverseWidth));
  const lane = b.op('sub', position, b.op('mul', row, width));
  const readRow = (k: number, type: 'f32' | 'f64'): Value =>
    primitive(b, 'read', type, [b.op('add', b.op('mul', width, k), lane)], options.stateSource);
  const start = readRow(0, 'f64');
  b.if(b.op('lt', start, 0), () => b.emit(threadResult(constant('f32', 0))));

  const [logged, spent]: [Variable, Variable] = [{ type: 'f64' }, { type: 'f64' }];
  const mustStop = (inner: Builder, loop: Region): Value | undefined => {
    const isFull = contains(loop.body, isRecord) ? inner.op('lt', logSlack, inner.get(logged)) : undefined;
    const isSpent = options.hasFuel ? burnFuel(inner, loop, spent, fuel) : undefined;
    return isFull && isSpent ? inner.op('or', isFull, isSpent) : (isFull ?? isSpent);
  };
  const live = removeDeadCode(code);
  const outer = [row, lane, logSlack, fuel];
  const body = carryTemps(hoistInvariants(guardLoops(withFirstCoordinate(live, lane), mustStop, suspension), b, outer));
  const stops: Instruction[] = [];
  walk(body, (instruction) => isStop(instruction) && stops.push(instruction));
  const slots = assignRows(body, stops, [...options.transient, logged, spent]);
  for (const { variable, row: k } of slots) {
    b.set(
      variable,
      variable.type === 'bool' ? b.op('ne', readRow(k, 'f64'), 0) : readRow(k, variable.type as 'f32' | 'f64'),
    );
  }

  const logRow = b.op('sub', row, logStart);
  const logging = rewrite(body, (instruction, inner) => {
    if (!isIntrinsic(instruction, 'record', 'fail')) return undefined;
    const site = instruction.immediate;
    if (instruction.name === 'fail') {
      // A failure takes the place of the state. The host asks again if its values need more rows than that.
      const cell = pick(inner, row, [constant('f64', FAILED - site), ...instruction.args]);
      return threadResult(inner.op('select', inner.op('lt', logRow, 0), cell, 0));
    }
    const cells = [constant('f64', site + 1), ...instruction.args];
    const before = inner.get(logged);
    const at = inner.op('sub', logRow, before);
    const isHere = inner.op('and', inner.op('le', 0, at), inner.op('lt', at, cells.length));
    inner.if(isHere, () => inner.emit(threadResult(pick(inner, at, cells))));
    return { kind: 'set', variable: logged, value: inner.op('add', before, cells.length) };
  });
  const stoppedAt = runBetweenStops(b, logging, stops, start);
  const saved = slots.reduce(
    (rest, { variable, row: k, first, last }) => {
      const isLive = b.op('and', b.op('le', first, stoppedAt), b.op('le', stoppedAt, last));
      return b.op('select', b.op('and', b.op('eq', row, k), isLive), b.convert(b.get(variable), 'f32'), rest);
    },
    pick(b, row, [stoppedAt]),
  );
  b.emit(threadResult(saved));
  return {
    body: verified('buildMachine', code, b.body),
    barriers: new Set(stops.flatMap(({ kind }, k) => (kind === 'barrier' ? k + 1 : []))),
    stateRows: slots.reduce((rows, slot) => Math.max(rows, slot.row + 1), 1),
    logRows: longestLog(live),
    logsInLoops: contains(
      live,
      (loop) => loop.kind === 'loop' && contains(loop.body, isRecord) && !loop.body.some(isStop),
    ),
  };
}

/** Moves to the prologue what depends only on the launch and the work-item's position, so that it needs no row. */
function hoistInvariants(body: Body, prologue: Builder, outer: readonly Value[]): Body {
  const invariant = new Set(outer);
  return rewrite(body, (instruction) => {
    const isPure = instruction.kind === 'op' || instruction.kind === 'parameter';
    if (!isPure || !operandsOf(instruction).every((v) => v.kind === 'constant' || invariant.has(v))) return undefined;
    invariant.add(instruction.result);
    prologue.emit(instruction);
    return [];
  });
}

/** Passes through a variable each temp that is used beyond the stop-free stretch that defines it. */
function carryTemps(body: Body): Body {
  const stretches = new Map<Value, number>();
  const carriers = new Map<Value, Variable>();
  let stretch = 0;
  const reading = rewriteTopDown(body, (original, b) => {
    const divides = hasStop(original);
    if (divides) stretch++;
    const instruction = mapOperands(original, (value) => {
      if ((stretches.get(value) ?? stretch) === stretch) return value;
      if (!carriers.has(value)) carriers.set(value, { type: value.type });
      return b.get(carriers.get(value)!);
    });
    for (const result of resultsOf(instruction)) stretches.set(result, stretch);
    const rewritten = b.descend(instruction);
    if (divides) stretch++;
    return rewritten;
  });
  return saveInVariables(reading, carriers);
}

interface Slot {
  readonly variable: Variable;
  /** The stops between which it may be live. */
  readonly first: number;
  last: number;
  row: number;
}

/** Variables that are live at different stops share a row. */
function assignRows(body: Body, stops: readonly Instruction[], transient: readonly Variable[]): Slot[] {
  const { after } = analyseLiveness(body);
  const slots = new Map<Variable, Slot>();
  stops.forEach((stop, k) => {
    for (const variable of after.get(stop)!) {
      if (!slots.has(variable)) slots.set(variable, { variable, first: k + 1, last: 0, row: 0 });
      slots.get(variable)!.last = k + 1;
    }
  });
  for (const variable of transient) slots.delete(variable);
  const busyUntil = [Infinity];
  for (const slot of slots.values()) {
    const free = busyUntil.findIndex((last) => last < slot.first);
    slot.row = free < 0 ? busyUntil.length : free;
    busyUntil[slot.row] = slot.last;
  }
  return [...slots.values()];
}

/** Skips to the stop `start`, runs to the next, and gives that one's number. */
function runBetweenStops(b: Builder, body: Body, stops: readonly Instruction[], start: Value): Value {
  const [seeking, stoppedAt]: [Variable, Variable] = [{ type: 'f64' }, { type: 'f64' }];
  const isRunning = (): Value => b.op('eq', b.get(seeking), 0);
  let passed = 0;
  /** Whether the work-item is running or resumes inside `list`, which is the next to be visited. */
  const enters = (list: Body): Value => {
    let last = passed;
    walk(list, (instruction) => (last += +isStop(instruction)));
    return b.op('le', b.get(seeking), last);
  };
  const visit = (list: Body, exit: Label): void => {
    let stretch: Instruction[] = [];
    const flush = (): void => {
      if (stretch.length > 0) b.emit({ kind: 'if', condition: isRunning(), then: stretch, else: [] });
      stretch = [];
    };
    for (const instruction of list) {
      if (!hasStop(instruction)) {
        stretch.push(instruction);
        continue;
      }
      const previous = stretch.at(-1);
      const readsCondition =
        instruction.kind === 'if' && previous?.kind === 'get' && previous.result === instruction.condition;
      if (readsCondition) stretch.pop();
      flush();
      if (readsCondition) b.emit(previous);
      if (instruction.kind === 'if') {
        const condition = b.op('select', isRunning(), instruction.condition, enters(instruction.then));
        b.if(
          condition,
          () => visit(instruction.then, exit),
          () => visit(instruction.else, exit),
        );
      } else if (instruction.kind === 'loop' || instruction.kind === 'block') {
        b.if(enters(instruction.body), () =>
          b.emit({ ...instruction, body: b.collect(() => visit(instruction.body, exit)) }),
        );
      } else {
        const number = ++passed;
        b.if(isRunning(), () => {
          b.set(stoppedAt, constant('f64', number));
          b.break(exit);
        });
        const sought = b.get(seeking);
        b.set(seeking, b.op('select', b.op('eq', sought, number), 0, sought));
      }
    }
    flush();
  };
  b.set(seeking, stops.length > 0 ? start : constant('f64', 0));
  b.set(stoppedAt, constant('f64', FINISHED));
  b.region('block', (exit) => visit(body, exit));
  return b.get(stoppedAt);
}

/** The most cells logged from one stop, or one head of a loop that logs, to the next. */
function longestLog(body: Body): number {
  const atExit = new Map<Label, number>();
  let longest = 0;
  const visit = (list: Body, entry: number): number => {
    let cells = entry;
    for (const instruction of list) {
      if (isRecord(instruction)) longest = Math.max(longest, (cells += 1 + instruction.args.length));
      else if (isStop(instruction)) cells = 0;
      else if (instruction.kind === 'if') cells = Math.max(...childrenOf(instruction).map((arm) => visit(arm, cells)));
      else if (instruction.kind === 'break')
        atExit.set(instruction.label, Math.max(cells, atExit.get(instruction.label) ?? 0));
      else if (instruction.kind === 'loop' || instruction.kind === 'block') {
        const isChecked = instruction.kind === 'loop' && contains(instruction.body, isRecord);
        const atEnd = visit(instruction.body, isChecked ? 0 : cells);
        cells = Math.max(instruction.kind === 'block' ? atEnd : 0, atExit.get(instruction.label) ?? 0);
      }
    }
    return cells;
  };
  visit(body, 0);
  return longest;
}
