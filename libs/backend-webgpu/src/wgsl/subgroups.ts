// WGSL's subgroup operations, which do the lowest level of a collective.
import { type Body, constant, contains, isFloat, type OpName, type Subgroups } from '@tessamp/ir';

/** The least and the most invocations that the device puts in a subgroup. It may choose for each pipeline. */
export interface SubgroupSizes {
  readonly least: number;
  readonly most: number;
}

const TOTALS: Partial<Record<OpName, string>> = {
  add: 'subgroupAdd',
  mul: 'subgroupMul',
  min: 'subgroupMin',
  max: 'subgroupMax',
  and: 'subgroupAnd',
  or: 'subgroupOr',
  xor: 'subgroupXor',
};
const RUNNING_TOTALS: Partial<Record<OpName, string>> = { add: 'subgroupInclusiveAdd', mul: 'subgroupInclusiveMul' };
const TOGETHER = { effect: 'synchronizes' } as const;

/** The compiler has proved that the whole tile reaches each collective, which WGSL's coarser analysis may not see. */
export const SUBGROUP_DECLARATIONS: readonly string[] = [
  'enable subgroups;',
  'diagnostic(off, subgroup_uniformity);',
  'var<workgroup> subgroupsSeen: atomic<u32>;',
];

/** WGSL does not say which invocations form a subgroup. So each subgroup claims a run of the tile's work-items. */
export const SUBGROUP_PROLOGUE: { readonly inputs: readonly string[]; readonly lines: readonly string[] } = {
  inputs: ['@builtin(subgroup_size) subgroupSize: u32', '@builtin(subgroup_invocation_id) subgroupLane: u32'],
  lines: [
    'var claim = 0u;',
    'if subgroupLane == 0u { claim = atomicAdd(&subgroupsSeen, 1u); }',
    'let claimed = subgroupBroadcast(claim, 0u) * subgroupSize + subgroupLane;',
  ],
};

export function sizesOf({ features, adapterInfo }: GPUDevice): SubgroupSizes | undefined {
  const { subgroupMinSize: least, subgroupMaxSize: most } = adapterInfo;
  return features.has('subgroups') && least && most ? { least, most } : undefined;
}

export function usesSubgroups(body: Body): boolean {
  return contains(body, (line) => line.kind === 'intrinsic' && line.name.startsWith('subgroup'));
}

/** Only a tile that fills its subgroups can use them. */
export function subgroupsFor(tileSize: number, sizes: SubgroupSizes | undefined): Subgroups | undefined {
  if (!sizes || tileSize % sizes.most !== 0) return undefined;
  return {
    size: sizes.least,
    shuffleUp: (b, value, distance) =>
      b.intrinsic('subgroupShuffleUp', value.type, [value, constant('u32', distance)], TOGETHER),
    builtIn(b, kind, op, value) {
      const name = (kind === 'reduce' ? TOTALS : RUNNING_TOTALS)[op];
      // A built-in minimum of floats need not keep NaN, and there is none for binary64.
      const fits =
        value.type !== 'f64' && value.type !== 'bool' && !(isFloat(value.type) && (op === 'min' || op === 'max'));
      return name && fits && sizes.least === sizes.most ? b.intrinsic(name, value.type, [value], TOGETHER) : undefined;
    },
  };
}
