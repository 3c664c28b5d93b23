// For a checker: before each collective, every work-item tries the operation on its own value and the next two, and
// fails if the grouping matters by more than rounding.
import { describeFold, isUntried, showTotal } from '../analysis/folds.js';
import { type Builder, temp } from '../builder.js';
import { rewrite } from '../rewrite.js';
import { isFloat } from '../scalars.js';
import type { Collective, Instruction, Kernel, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains } from '../walk.js';
import { combine, positionInTile } from './collectives.js';

const TOLERANCE = 1e-3;

function rounds(line: Instruction): boolean {
  if (line.kind !== 'op') return line.kind === 'call';
  return isFloat(line.result.type) && ['add', 'sub', 'mul', 'div', 'sqrt'].includes(line.op);
}

function jumps(line: Instruction): boolean {
  if (line.kind !== 'op' || !isFloat(line.args.at(-1)!.type)) return false;
  return !isFloat(line.result.type) || ['floor', 'ceil', 'trunc', 'nearest'].includes(line.op);
}

export function checkOperations(kernel: Kernel): Kernel {
  if (!contains(kernel.body, isUntried)) return kernel;
  const size = kernel.tile!.reduce((all, length) => all * length);
  const body = rewrite(kernel.body, (line, b) => {
    // Where a rounded value decides a comparison, a valid operation may differ by any amount.
    if (!isUntried(line) || (contains(line.combine, rounds) && contains(line.combine, jumps))) return undefined;
    const item = positionInTile(b, kernel.tile!);
    const [second, third] = [1, 2].map((k) => valuesOf(b, line, b.op('min', b.op('add', item, k), size - 1)));
    b.if(b.op('lt', item, size - 2), () => check(b, line, line.args, second!, third!));
    return line;
  });
  return { ...kernel, body: verified('checkOperations', kernel.body, body) };
}

function valuesOf(b: Builder, { args, position }: Collective, source: Value): readonly Value[] {
  const results = args.map(({ type }) => temp(type));
  const side = (): Variable[] => args.map(({ type }) => ({ type }));
  b.emit({
    kind: 'collective',
    op: 'broadcast',
    results,
    args,
    source,
    left: side(),
    right: side(),
    combine: [],
    position,
  });
  return results;
}

function check(b: Builder, collective: Collective, ...[x, y, z]: (readonly Value[])[]): void {
  const [xy, yz] = [combine(b, collective, x!, y!), combine(b, collective, y!, z!)];
  const [left, right] = [combine(b, collective, xy, z!), combine(b, collective, x!, yz)];
  // An error in one component, such as a mean, shows in others that are much smaller.
  const sizes = [x!, y!, z!, xy, yz, left, right].flat().filter(({ type }) => isFloat(type));
  const allowed = sizes.map((value) => b.op('mul', b.op('abs', b.convert(value, 'f64')), TOLERANCE));
  const most = allowed.reduce((a, c) => b.op('max', a, c), allowed[0]!);
  const differs = left.map((value, k) =>
    isFloat(value.type)
      ? b.op('lt', most, b.op('abs', b.convert(b.op('sub', value, right[k]!), 'f64')))
      : value.type === 'bool'
        ? b.op('xor', value, right[k]!)
        : b.op('ne', value, right[k]!),
  );
  const shown = showTotal(left.map(({ type }) => (isFloat(type) ? '%g' : '%d')));
  const [format, remedy] = describeFold(collective, Array<string>(5).fill(shown));
  b.if(
    differs.reduce((any, one) => b.op('or', any, one)),
    () => {
      const args = [x!, y!, z!, left, x!, y!, z!, right].flat();
      const numbers = args.map((value) => (value.type === 'bool' ? b.convert(value, 'i32') : value));
      b.emit({ kind: 'report', severity: 'fault', format, args: numbers, remedy, position: collective.position });
    },
  );
}
