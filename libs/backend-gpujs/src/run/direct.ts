// Runs a launch whose work-items write only at their own index.
import { rangeOf } from '@tessamp/ir/internal';
import type { Cells } from '../device.js';
import { cellCount } from '../lower/cells.js';
import type { Inputs } from '../lower/lower.js';
import type { Pass } from '../lower/print.js';
import { EXACT_LIMIT } from '../lower/wholes.js';
import { type Plane, rangeClass } from '../memory.js';
import type { DirectPlan, DirectVariant } from '../plan/direct.js';
import { fuelFor } from '../plan/loops.js';

import { argumentsOf, type Job, product, type Sizes } from './job.js';

function shapeOf({ isFlat }: DirectPlan, domain: readonly number[]): number[] {
  return isFlat ? [product(domain)] : [domain.at(-1)!, product(domain.slice(0, -1))];
}

export function directVariant(
  plan: DirectPlan,
  { domain, parameters }: Sizes,
  elements: Inputs['elements'],
): DirectVariant {
  return plan.variants.get({
    parameters: [...parameters, ...domain].map((value) => rangeOf(value)),
    threads: shapeOf(plan, domain).map((length) => rangeOf(0, length - 1)),
    elements,
  });
}

/**
 * Gives each output's value for every point of the domain, and changes no memory. It gives nothing where the launch
 * is too large, fails or runs out of fuel: the resumable plan can do all three.
 */
export function computeOutputs(plan: DirectPlan, job: Job): Plane[] | undefined {
  const { device, domain } = job;
  const items = product(domain);
  const maxCells = Math.min(EXACT_LIMIT, device.maxCells);
  if (items > maxCells) return undefined;
  const shape = shapeOf(plan, domain);
  const variant = directVariant(plan, job, (buffer, element) => job.memoryOf(buffer).plane(device, element).range);
  const widths = plan.outputs.map(({ element }, k) => cellCount(element, variant.ranges[k]!));
  if (widths.some((width) => width * items > maxCells)) return undefined;

  const fuel = fuelFor(variant.iterations, items, job.background, job.dialect);
  const cellsOf = (source: number): Cells => {
    const { buffer, element } = variant.code.sources[source]!;
    return job.memoryOf(buffer).plane(device, element).cells;
  };
  const args = (pass: Pass): (Cells | number)[] =>
    argumentsOf(pass, job, cellsOf, [...job.parameters, ...domain, fuel ?? 0]);
  if (variant.mayFail || fuel) {
    const check = variant.check(fuel !== undefined);
    if (device.compute(check, args(check), shape).includes(1)) return undefined;
  }
  return plan.outputs.map(({ element }, k) => {
    const pass = variant.output(k);
    const cells = device.produce(pass, args(pass), shape.with(0, shape[0]! * widths[k]!));
    return { element, range: rangeClass(element, variant.ranges[k]!), cells };
  });
}
