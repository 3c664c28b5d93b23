// Removes what no effect depends on. Loops stay, since they may never end, and so do accesses that may fail.
import { childrenOf, effectOf, operandsOf, resultsOf } from '../kinds.js';
import { rewriteTopDown } from '../rewrite.js';
import type { Body, Instruction, Value, Variable } from '../types.js';
import { verified } from '../verify.js';

function hasEffect(instruction: Instruction): boolean {
  const effect = effectOf(instruction);
  return effect === 'reads'
    ? 'access' in instruction && instruction.access.checked
    : effect !== 'none' && effect !== 'nests';
}

/** `results` are read after the body. */
export function removeDeadCode(body: Body, results: readonly Value[] = []): Body {
  const producers = new Map<Value | Variable, Instruction[]>();
  const parents = new Map<Instruction, Instruction[]>();
  const work: Instruction[] = [];
  const append = <K>(map: Map<K, Instruction[]>, key: K, instruction: Instruction): void => {
    if (!map.get(key)?.push(instruction)) map.set(key, [instruction]);
  };
  const index = (list: Body, parent?: Instruction): void => {
    for (const instruction of list) {
      // A pass may put one `set` or `break` object in several places.
      if (parent) append(parents, instruction, parent);
      for (const result of resultsOf(instruction)) append(producers, result, instruction);
      if (instruction.kind === 'set') append(producers, instruction.variable, instruction);
      if (hasEffect(instruction)) work.push(instruction);
      for (const child of childrenOf(instruction)) index(child, instruction);
    }
  };
  index(body);

  const needed = new Set<Instruction | Value | Variable>();
  const need = (read: Value | Variable): void => {
    if (needed.has(read)) return;
    needed.add(read);
    for (const producer of producers.get(read) ?? []) work.push(producer);
  };
  results.forEach(need);
  for (let instruction = work.pop(); instruction; instruction = work.pop()) {
    if (needed.has(instruction)) continue;
    needed.add(instruction);
    operandsOf(instruction).forEach(need);
    if (instruction.kind === 'get') need(instruction.variable);
    work.push(...(parents.get(instruction) ?? []));
  }

  const swept = rewriteTopDown(body, (instruction) => {
    if (!needed.has(instruction)) return [];
    const isUnread =
      instruction.kind === 'atomic' && instruction.result && !resultsOf(instruction).some((r) => needed.has(r));
    return isUnread ? { ...instruction, result: undefined, ...(instruction.high && { high: undefined }) } : undefined;
  });
  return verified('removeDeadCode', { body, results }, { body: swept, results }).body;
}
