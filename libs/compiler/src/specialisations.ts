// The kernels that one flow graph has been compiled to. The facts of a launch, such as the magnitudes of its captured
// numbers, select one. Most changes of fact give the same IR again, and then the same `Kernel` object, so that no back
// end compiles anything.
import type { Kernel } from '@tessamp/ir';
import { compile, type Compiled } from './compile.js';
import type { MathLibrary } from './math.js';
import { Facts, type LaunchNumbers, type Probe } from './numbers/facts.js';
import type { Trace } from './trace.js';

const MAX_KERNELS = 32;
const MAX_SIGNATURES = 1024;

export class Specialisations {
  readonly #trace: Trace;
  readonly #math: MathLibrary | undefined;
  readonly #onEvict: (kernel: Kernel) => void;
  /** Every question that compiling has asked so far. A launch's signature is its answers to them. */
  readonly #questions = new Map<string, Probe>();
  #probes: readonly Probe[] = [];
  readonly #bySignature = new Map<string, Compiled>();
  /** The least recently compiled to comes first. */
  readonly #distinct = new Set<Compiled>();
  #last: { readonly signature: readonly number[]; readonly compiled: Compiled } | undefined;

  constructor(trace: Trace, math: MathLibrary | undefined, onEvict: (kernel: Kernel) => void) {
    this.#trace = trace;
    this.#math = math;
    this.#onEvict = onEvict;
  }

  find(launch: LaunchNumbers): Compiled {
    const [last, probes] = [this.#last, this.#probes];
    let same = 0;
    while (last && same < probes.length && Object.is(probes[same]!(launch), last.signature[same])) same++;
    if (last && same === probes.length) return last.compiled;

    const compiled = this.#bySignature.get(keyOf(probes.map((probe) => probe(launch)))) ?? this.#compile(launch);
    const signature = this.#probes.map((probe) => probe(launch));
    this.#bySignature.set(keyOf(signature), compiled);
    this.#last = { signature, compiled };
    return compiled;
  }

  clear(): void {
    for (const { kernel } of this.#distinct) this.#onEvict(kernel);
  }

  #compile(launch: LaunchNumbers): Compiled {
    const compiled = compile(this.#trace, new Facts(launch, this.#questions), this.#math);
    if (this.#questions.size > this.#probes.length || this.#bySignature.size >= MAX_SIGNATURES)
      this.#bySignature.clear();
    this.#probes = [...this.#questions.values()];
    const twin = [...this.#distinct].find((other) => isSame(other, compiled));
    if (twin) this.#distinct.delete(twin);
    this.#distinct.add(twin ?? compiled);
    if (this.#distinct.size > MAX_KERNELS) {
      const [oldest] = this.#distinct;
      this.#distinct.delete(oldest!);
      this.#bySignature.clear();
      this.#onEvict(oldest!.kernel);
    }
    return twin ? { ...compiled, kernel: twin.kernel } : compiled;
  }
}

function keyOf(signature: readonly number[]): string {
  return signature.map((answer) => (Object.is(answer, -0) ? '-0' : answer)).join();
}

function isSame(a: Compiled, b: Compiled): boolean {
  const essence = ({ kernel, parameters, views }: Compiled): unknown => [
    parameters.map(({ key }) => key),
    views.map((source) => (typeof source === 'number' ? source : source.columns.map(({ key }) => key))),
    kernel.views,
    kernel.body,
  ];
  return isIsomorphic(essence(a), essence(b), new Map(), new Set());
}

/** Deep equality in which objects pair off one to one, since temps, variables and labels are known by identity. */
function isIsomorphic(a: unknown, b: unknown, pairs: Map<object, object>, taken: Set<object>): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (pairs.has(a) || taken.has(b)) return pairs.get(a) === b;
  pairs.set(a, b);
  taken.add(b);
  const [first, second] = [Object.entries(a), Object.entries(b)];
  return (
    first.length === second.length &&
    first.every(([key, value], k) => key === second[k]![0] && isIsomorphic(value, second[k]![1], pairs, taken))
  );
}
