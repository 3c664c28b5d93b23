// Lays a launch's domain out as workgroups, and prints the WGSL that finds a work-item's indices again.
import { contains, type Kernel } from '@tessamp/ir';
import { SUBGROUP_PROLOGUE } from './wgsl/subgroups.js';

/** Idle invocations that a small launch may have, so that its shape needs no pipeline of its own. */
const FREE_PADDING = 2 ** 14;

/**
 * A `direct` grid puts the domain's last three dimensions on x, y and z. A `folded` one numbers its workgroups and
 * divides, which suits any rank, any count and any shape. A `whole` one is direct, with no invocation to spare.
 */
export type Folding = 'whole' | 'direct' | 'folded';

export interface Grid {
  readonly folding: Folding;
  readonly counts: readonly number[];
  /** The number of the last workgroup that has work. */
  readonly lastGroup: number;
}

interface Needs {
  readonly hasSubgroups: boolean;
  readonly sliced: boolean;
  readonly spills: boolean;
}

export function product(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a * b, 1);
}

export class Geometry {
  /** Work-items in a workgroup. */
  readonly size: number;
  readonly #kernel: Kernel;
  /** A direct workgroup's lengths, in the domain's order. */
  readonly #shape: readonly number[] | undefined;
  readonly #maxGroups: number;

  constructor(kernel: Kernel, limits: GPUSupportedLimits) {
    const { rank, tile } = kernel;
    // Small groups spread a few long work-items over more cores, and large ones start many short ones faster.
    const preferred = contains(kernel.body, ({ kind }) => kind === 'loop') ? 64 : 256;
    this.size = tile ? product(tile) : Math.min(preferred, limits.maxComputeInvocationsPerWorkgroup);
    const shape = tile ?? [[this.size], [this.size / 16, 16], [1, this.size / 16, 16]][rank - 1];
    const most = [limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY, limits.maxComputeWorkgroupSizeZ];
    this.#shape = shape?.toReversed().every((length, axis) => length <= most[axis]!) ? shape : undefined;
    this.#kernel = kernel;
    this.#maxGroups = limits.maxComputeWorkgroupsPerDimension;
  }

  plan(domain: readonly number[], allowWhole: boolean): Grid {
    const items = product(domain);
    const direct = this.#shape?.map((length, d) => Math.ceil(domain[d]! / length)).reverse();
    if (direct?.every((count) => count <= this.#maxGroups)) {
      const groups = product(direct);
      if (allowWhole && groups * this.size === items) return { folding: 'whole', counts: direct, lastGroup: 0 };
      if (groups * this.size <= 1.5 * items + FREE_PADDING) return { folding: 'direct', counts: direct, lastGroup: 0 };
    }
    const groups = Math.ceil(items / this.size);
    const rows = Math.ceil(groups / this.#maxGroups);
    // The larger grid has exactly 2^32 workgroups, so that their numbers cannot wrap.
    const counts = rows <= 2 ** 15 ? [Math.ceil(groups / rows), rows] : [2 ** 15, 2 ** 15, 4];
    return { folding: 'folded', counts, lastGroup: groups - 1 };
  }

  /**
   * The entry point up to the kernel's own code. It defines `global0`, `local0`, `tile0`, `domain0` and so on, and if
   * the shader `spills`, `slot`: the workgroup's number in its slice.
   */
  prologue(folding: Folding, { hasSubgroups, sliced, spills }: Needs): { header: string; lines: string[] } {
    const { rank, tile } = this.#kernel;
    const dimensions = Array.from({ length: rank }, (_, d) => d);
    const lengths = dimensions.map((d) => `launch.domain${d}`);
    const lines = dimensions.map((d) => `let domain${d} = i32(${lengths[d]});`);
    const inputs = ['@builtin(workgroup_id) group: vec3u', '@builtin(local_invocation_index) lane: u32'];
    const axis = (d: number): string => 'xyz'[rank - 1 - d]!;
    /** A direct grid's coordinate, from the built-in that counts from the start of the slice in steps of `unit`. */
    const along = (builtin: string, d: number, unit: number): string =>
      `${builtin}.${axis(d)}${sliced ? ` + launch.origin${rank - 1 - d} * ${unit}u` : ''}`;
    if (spills || folding === 'folded') {
      inputs.push('@builtin(num_workgroups) groups: vec3u');
      lines.push('let slot = group.x + groups.x * (group.y + groups.y * group.z);');
    }
    /** Splits a row-major position into one index for each dimension. */
    const unravel = (name: string, position: string, sizes: readonly string[]): void => {
      lines.push(`let ${name}Rest${rank - 1} = ${position};`);
      for (let d = rank - 1; d > 0; d--) {
        lines.push(`let ${name}Rest${d - 1} = ${name}Rest${d} / ${sizes[d]};`);
        lines.push(`let ${name}${d} = i32(${name}Rest${d} - ${name}Rest${d - 1} * ${sizes[d]});`);
      }
      lines.push(`let ${name}0 = i32(${name}Rest0);`);
    };
    if (hasSubgroups) {
      inputs.push(...SUBGROUP_PROLOGUE.inputs);
      lines.push(...SUBGROUP_PROLOGUE.lines);
    }
    const placeInTile = (tiles: () => void): void => {
      unravel(
        'local',
        hasSubgroups ? 'claimed' : 'lane',
        tile!.map((length) => `${length}u`),
      );
      tiles();
      lines.push(...dimensions.map((d) => `let global${d} = tile${d} * ${tile![d]} + local${d};`));
    };
    if (folding !== 'folded' && hasSubgroups) {
      placeInTile(() => lines.push(...dimensions.map((d) => `let tile${d} = i32(${along('group', d, 1)});`)));
    } else if (folding !== 'folded') {
      inputs.push('@builtin(global_invocation_id) item: vec3u', '@builtin(local_invocation_id) place: vec3u');
      const items = dimensions.map((d) => along('item', d, this.#shape![d]!));
      if (!tile && folding === 'direct')
        lines.push(`if ${items.map((item, d) => `(${item} >= ${lengths[d]})`).join(' | ')} { return; }`);
      for (const d of dimensions) {
        lines.push(`let global${d} = i32(${items[d]});`);
        if (tile) lines.push(`let local${d} = i32(place.${axis(d)});`, `let tile${d} = i32(${along('group', d, 1)});`);
      }
    } else {
      lines.push('let number = launch.firstGroup + slot;');
      lines.push('if number > launch.lastGroup { return; }');
      if (tile) {
        placeInTile(() =>
          unravel(
            'tile',
            'number',
            tile.map((length, d) => `(${lengths[d]} / ${length}u)`),
          ),
        );
      } else {
        unravel('global', `number * ${this.size}u + lane`, lengths);
        lines.push(`if globalRest0 >= ${lengths[0]} { return; }`);
      }
    }
    const size = folding === 'folded' ? this.size : this.#shape!.toReversed().join(', ');
    return { header: `@compute @workgroup_size(${size})\nfn main(${inputs.join(', ')})`, lines };
  }
}
