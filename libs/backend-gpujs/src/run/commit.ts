// Puts the values that a direct launch computed for its domain into their buffer.
import { type Access, Builder, constant, type GlobalBuffer, type Kernel, type Value } from '@tessamp/ir';
import { elementAt } from '@tessamp/ir/internal';
import type { ElementType } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Dialect } from '../dialect.js';
import { Memory, type Plane } from '../memory.js';
import { type DirectPlan, type Output, planDirect } from '../plan/direct.js';
import { computeOutputs } from './direct.js';
import { type Job, product } from './job.js';

/** The part of the domain that lies in a view, and its place in the buffer. */
interface Box {
  readonly offset: number;
  readonly lengths: readonly number[];
  readonly strides: readonly number[];
  /** Its strides among the computed values. */
  readonly sourceStrides: readonly number[];
}

export function commit(output: Output, plane: Plane, job: Job): void {
  const { domain, parameters } = job;
  const { element } = output;
  const target = job.memoryOf(output.buffer);
  const box: Box = {
    offset: output.offset(parameters),
    lengths: output.lengths.map((length, d) => Math.min(length(parameters), domain[d]!)),
    strides: output.strides.map((stride) => stride(parameters)),
    sourceStrides: domain.map((_, d) => product(domain.slice(d + 1))),
  };
  const source = new Memory(product(domain) * elementSize(element));
  // A box with as many elements as the buffer has no gaps.
  if (product(box.lengths) === product(domain) && source.size === target.size) return target.replace(plane);
  source.replace(plane);
  try {
    if (box.lengths.some((length) => length <= 0)) return;
    const merged =
      job.dialect.isGl && target.size % elementSize(element) === 0 && mergeOnDevice(source, target, element, box, job);
    if (merged) target.replace(merged);
    else copyRows(source, target, elementSize(element), box);
  } finally {
    source.changed();
  }
}

function copyRows(
  source: Memory,
  target: Memory,
  size: number,
  { offset, lengths, strides, sourceStrides }: Box,
): void {
  const [from, to] = [source.bytes(), target.bytes()];
  const copy = (d: number, start: number, destination: number): void => {
    if (d === lengths.length - 1)
      return to.set(from.subarray(start * size, (start + lengths[d]!) * size), destination * size);
    for (let k = 0; k < lengths[d]!; k++) copy(d + 1, start + k * sourceStrides[d]!, destination + k * strides[d]!);
  };
  copy(0, 0, offset);
  target.changed();
}

const mergePlans = /*#__PURE__*/ new WeakMap<Dialect, Map<string, DirectPlan>>();

function mergeOnDevice(source: Memory, target: Memory, element: ElementType, box: Box, job: Job): Plane | undefined {
  const plans = mergePlans.get(job.dialect) ?? new Map<string, DirectPlan>();
  const key = `${element} ${box.lengths.length}`;
  if (!plans.has(key)) {
    const kernel = mergeKernel(element, box.lengths.length);
    mergePlans.set(
      job.dialect,
      plans.set(key, planDirect(kernel, { body: kernel.body, sites: [] }, job.dialect) as DirectPlan),
    );
  }
  return computeOutputs(plans.get(key)!, {
    ...job,
    domain: [target.length(element)],
    parameters: [
      target.length(element),
      box.offset,
      ...box.lengths.flatMap((length, d) => [length, box.strides[d]!, box.sourceStrides[d]!]),
    ],
    memoryOf: (buffer) => ((buffer as GlobalBuffer).binding === 0 ? source : target),
  })?.[0];
}

/** Each element of buffer 1 takes its value from buffer 0 if it is in the box. */
function mergeKernel(element: ElementType, rank: number): Kernel {
  const b = new Builder();
  const parameters: Kernel['parameters'][number][] = [];
  const parameter = (): Value => b.parameter(parameters.push({ name: '', type: 'i32' }) - 1, 'i32');
  const buffers: GlobalBuffer[] = [0, 1].map((binding) => ({ space: 'global', binding }));
  const at = (binding: number, address: Value): Access => elementAt(buffers[binding]!, element, address);
  const own = b.builtin('global', 0);
  const [size, offset] = [parameter(), parameter()];
  let [isInside, rest, address]: [Value, Value, Value] = [
    b.op('le', offset, own),
    b.op('max', b.op('sub', own, offset), 0),
    constant('i32', 0),
  ];
  for (let d = 0; d < rank; d++) {
    const [length, stride, sourceStride] = [parameter(), parameter(), parameter()];
    const index = b.op('div', rest, stride);
    rest = b.op('rem', rest, stride);
    isInside = b.op('and', isInside, b.op('lt', index, length));
    address = b.op('add', address, b.op('mul', b.op('min', index, b.op('sub', length, 1)), sourceStride));
  }
  b.if(isInside, () =>
    b.emit({ kind: 'store', access: { ...at(1, own), lengths: [size] }, value: b.load(at(0, address)) }),
  );
  return { rank: 1, tile: undefined, parameters, buffers, views: [], doubles: undefined, body: b.body };
}
