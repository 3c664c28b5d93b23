// Times @tessamp/algorithms beside what a program would do without it: a plain loop, or the typed array's own `sort`.
import { type AlgorithmOptions, type Destination, inclusiveScan, reduce, sort } from '@tessamp/algorithms';
import {
  type AcceleratorName,
  array,
  copyAsync,
  extent,
  openAccelerator,
  type TypedArray,
  type Writable,
} from 'tessamp';
import { Inputs } from './inputs.js';
import { BASELINE, type Session, type Suite } from './suite.js';
import { fastest } from './timing.js';
import { checksum } from './workload.js';

const LENGTH = 2 ** 22;

interface Case {
  input(inputs: Inputs): TypedArray;
  /** A contender that gives no number leaves its result in `output`. */
  javascript(input: TypedArray, output: TypedArray): number | void;
  tessamp(input: Destination, output: Destination, options: AlgorithmOptions): Promise<number | void>;
  /** How far the checksum may be from plain JavaScript's, as a share of it. */
  readonly tolerance: number;
}

function add(a: number, b: number): number {
  return a + b;
}

/** Each run first copies the unsorted keys, on both sides. */
function sorting(input: Case['input']): Case {
  return {
    input,
    javascript(keys, sorted) {
      sorted.set(keys);
      sorted.sort();
    },
    async tessamp(keys, sorted, options) {
      if (ArrayBuffer.isView(sorted)) sorted.set(keys as TypedArray);
      else await copyAsync(keys as Writable, sorted as Writable);
      await sort(sorted, options);
    },
    tolerance: 0,
  };
}

const CASES: Readonly<Record<string, Case>> = {
  sort_f32: sorting((inputs) => inputs.floats(LENGTH, -1, 2)),
  sort_u32: sorting((inputs) => inputs.words(LENGTH)),
  sort_f64: sorting((inputs) => Float64Array.from(inputs.words(LENGTH), (word) => word / 7 - 3e8)),
  reduce_f32: {
    input: (inputs) => inputs.floats(LENGTH),
    javascript(values) {
      let sum = 0;
      for (let i = 0; i < values.length; i++) sum += values[i]!;
      return sum;
    },
    tessamp: (values, _output, options) => reduce(values, add, 0, options),
    tolerance: 1e-6,
  },
  scan_f32: {
    input: (inputs) => inputs.floats(LENGTH),
    javascript(values, sums) {
      let sum = 0;
      for (let i = 0; i < values.length; i++) sums[i] = sum += values[i]!;
    },
    tessamp: (values, sums, options) => inclusiveScan(values, sums, add, options),
    tolerance: 1e-6,
  },
  scan_u32: {
    input: (inputs) => inputs.words(LENGTH, 8),
    javascript(values, sums) {
      let sum = 0;
      for (let i = 0; i < values.length; i++) sums[i] = sum = (sum + values[i]!) | 0;
    },
    tessamp: (values, sums, options) => inclusiveScan(values, sums, add, options),
    tolerance: 0,
  },
};

async function runCase(workload: string, session: Session): Promise<void> {
  const { javascript, tessamp, tolerance, input: makeInput } = CASES[workload]!;
  const input = makeInput(new Inputs());
  const output = input.slice();
  const expected = javascript(input, output) ?? checksum(output);

  async function time(
    contender: string,
    run: () => number | void | Promise<number | void>,
    result: () => TypedArray | Promise<TypedArray> = () => output,
  ): Promise<void> {
    if (!session.wants(contender)) return;
    output.fill(0);
    const ms = await fastest(run, session.budget);
    const found = (await run()) ?? checksum(await result());
    session.report({ workload, contender, ms, checksum: found });
    if (Math.abs(found - expected) <= tolerance * expected) return;
    session.fail(`${workload} on ${contender}: expected the checksum ${expected}, got ${found}.`);
  }

  await time(BASELINE, () => javascript(input, output));
  for (const name of session.accelerators) {
    const accelerator = (await openAccelerator(name as AcceleratorName)).defaultView;
    using from = array(extent(LENGTH), input, accelerator);
    using to = array(extent(LENGTH), from.elementType, accelerator);
    await time(
      `tessamp-${name}`,
      () => tessamp(from, to, { accelerator }),
      () => to.toArrayAsync(),
    );
    await time(`tessamp-${name}-copies`, () => tessamp(input, output, { accelerator }));
  }
}

export const algorithmsSuite: Suite = {
  name: 'algorithms',
  title: 'Sort, reduce and scan of 2^22 elements',
  workloads: /*#__PURE__*/ Object.keys(CASES),
  async run(workloads, session) {
    for (const workload of workloads) await runCase(workload, session);
  },
};
