// Finds a plain store that every work-item of a launch makes to one element, with a value that depends on that element
// or on the work-item. Such a store is always a race. Which stores may be one is decided once for a kernel, and whether
// one is reached, by a launch with more than one work-item, is decided for each launch.
import { addressOperands, isSourceOfDivergence, operandsOf, resultsOf } from '../kinds.js';
import { rewrite } from '../rewrite.js';
import type { Access, Body, Instruction, Kernel, Label, Load, Store, Value, Variable } from '../types.js';
import { assignmentsOf, contains, definitionsOf, inputsOf, walk } from '../walk.js';
import { analyseDivergence, type Divergence } from './divergence.js';
import { escapingLabels } from './effects.js';
import { KnownValues } from './known-values.js';

/** Gives the racing store of a launch, and what its value depends on. */
export type RacingStoreTest = (
  domain: readonly number[],
  parameters: readonly number[],
) => { readonly access: Access; readonly dependsOn: 'element' | 'work-item' } | undefined;

interface Candidate {
  /** For each dimension, whether the value differs along it within a tile, and within the whole domain. */
  readonly varies: readonly (readonly [inTile: boolean, inDomain: boolean])[];
  /** The loads from the same buffer that the value is computed from. */
  readonly loads: readonly Load[];
}

/** The instructions that some values are computed from, through temps and variables. */
function sliceOf(body: Body): (values: readonly Value[]) => Set<Instruction> {
  const [definitions, assignments] = [definitionsOf(body), assignmentsOf(body)];
  return (roots) => {
    const [values, slice] = [new Set(roots), new Set<Instruction>()];
    for (const value of values) {
      const definition = definitions.get(value);
      if (!definition) continue;
      slice.add(definition);
      const inputs = definition.kind === 'get' ? (assignments.get(definition.variable) ?? []) : operandsOf(definition);
      for (const input of inputs) values.add(input);
    }
    return slice;
  };
}

function isCoordinate(instruction: Instruction): boolean {
  return instruction.kind === 'builtin' && instruction.name !== 'domain';
}

/** The stores to shared memory, less those whose address one walk shows to come from a coordinate, as nearly all do. */
function findSuspects(body: Body): Set<Instruction> {
  const fromCoordinate = new Set<Value | Variable>();
  const isFromCoordinate = (value: Value): boolean => fromCoordinate.has(value);
  const isSuspect = (line: Instruction): boolean =>
    line.kind === 'store' &&
    line.access.buffer.space !== 'private' &&
    !addressOperands(line.access).some(isFromCoordinate);
  const suspects = new Set<Instruction>();
  for (const [value, input] of inputsOf(body)) if (isCoordinate(input)) fromCoordinate.add(value);
  if (!contains(body, isSuspect)) return suspects;
  walk(body, (line) => {
    if (isSuspect(line)) {
      suspects.add(line);
    } else if (line.kind === 'get') {
      if (fromCoordinate.has(line.variable)) fromCoordinate.add(line.result);
    } else if (operandsOf(line).some(isFromCoordinate)) {
      for (const name of line.kind === 'set' ? [line.variable] : resultsOf(line)) fromCoordinate.add(name);
    }
  });
  return suspects;
}

/** Gives nothing for a kernel in which no launch can have such a store, as is the case for most. */
export function racingStoreTest({
  body,
  rank,
  tile,
}: Pick<Kernel, 'body' | 'rank' | 'tile'>): RacingStoreTest | undefined {
  const suspects = findSuspects(body);
  if (suspects.size === 0) return undefined;
  const slice = sliceOf(body);
  const isFixed = (store: Store): boolean => ![...slice(addressOperands(store.access))].some(isCoordinate);

  // The divergence analysis compares the work-items of one tile, and here those of different tiles count too.
  const spread = rewrite(body, (line) =>
    line.kind === 'builtin' && line.name === 'tile' ? { ...line, name: 'global' } : line,
  );
  const analyses = Array.from(
    { length: rank },
    (_, along) => [analyseDivergence(body, { along }), analyseDivergence(spread, { along })] as const,
  );
  const candidates = new Map<Instruction, Candidate>();
  let mayHoldLock = false;
  walk(body, (store) => {
    // A loop around an atomic operation may be the wait for a lock, which orders the stores that follow it.
    mayHoldLock ||= store.kind === 'loop' && contains(store.body, ({ kind }) => kind === 'atomic');
    if (mayHoldLock || store.kind !== 'store' || !suspects.has(store)) return;
    if (analyses.some(([, analysis]) => analysis.divergenceAt(store)) || !isFixed(store)) return;
    const inputs = [...slice([store.value])];
    // That analysis takes a local array or a collective to differ between work-items, which is safe and no proof.
    const mayBeUniform =
      inputs.some((line) => line.kind === 'load' && isSourceOfDivergence(line)) && !inputs.some(isCoordinate);
    const isProven = !mayBeUniform && !inputs.some(({ kind }) => kind === 'collective');
    const differs = (analysis: Divergence): boolean => isProven && analysis.stepOf(store.value) !== 0;
    const varies = analyses.map(([inTile, inDomain]) => [differs(inTile), differs(inDomain)] as const);
    const loads = inputs.filter(
      (line): line is Load => line.kind === 'load' && line.access.buffer === store.access.buffer,
    );
    if (varies.flat().includes(true) || loads.length > 0) candidates.set(store, { varies, loads });
  });
  if (candidates.size === 0) return undefined;

  return (domain, parameters) => {
    if (domain.includes(0) || domain.every((length) => length === 1)) return undefined;
    const isOneTile = domain.every((length, d) => length === tile?.[d]);
    const values = new KnownValues(1);
    for (const store of certainInstructions(body, values, domain, parameters)) {
      const candidate = candidates.get(store);
      if (!candidate || store.kind !== 'store' || (store.access.buffer.space === 'tile' && !isOneTile)) continue;
      const { access } = store;
      const [element] = values.address(access);
      if (Number.isNaN(element)) continue;
      const isSame = ({ access: read }: Load): boolean =>
        read.element === access.element && values.address(read)[0] === element;
      if (candidate.loads.some(isSame)) return { access, dependsOn: 'element' };
      if (
        candidate.varies.some(([inTile, inDomain], d) =>
          domain[d]! > (tile?.[d] ?? 1) ? inDomain : inTile && domain[d]! > 1,
        )
      )
        return { access, dependsOn: 'work-item' };
    }
    return undefined;
  };
}

/** The instructions that every work-item certainly runs, as far as the first iteration of each loop. */
function* certainInstructions(
  body: Body,
  values: KnownValues,
  domain: readonly number[],
  parameters: readonly number[],
): Generator<Instruction> {
  /** Gives the regions that a list may leave, once it is no longer certain to go on. */
  function* visit(list: Body): Generator<Instruction, Set<Label> | undefined> {
    for (const [k, line] of list.entries()) {
      let leaves: Set<Label> | undefined;
      if (line.kind === 'break') return new Set([line.label]);
      if (line.kind === 'if') {
        const [condition] = values.of(line.condition);
        if (Number.isNaN(condition)) values.forget(line);
        leaves = Number.isNaN(condition)
          ? new Set(escapingLabels([line]))
          : yield* visit(condition ? line.then : line.else);
      } else if ('body' in line) {
        leaves = yield* visit(line.body);
        values.forget(line);
        if (line.kind === 'loop') leaves = new Set(escapingLabels(line.body));
        leaves?.delete(line.label);
      } else if (line.kind === 'parameter') values.define(line.result, [parameters[line.index]!]);
      else if (line.kind === 'builtin' && line.name === 'domain') values.define(line.result, [domain[line.dimension]!]);
      else values.step(line);
      if (leaves?.size) return new Set([...leaves, ...escapingLabels(list.slice(k + 1))]);
      yield line;
    }
    return undefined;
  }
  yield* visit(body);
}
