// Which storages have accelerator copies of a host buffer, so that an unrelated view of the same bytes can
// find them. A storage is listed only while it has such copies: the rest cost nothing and are collected freely.
import type { Host } from './host.js';
import { intersects, type Ranges, shift } from './ranges.js';

export interface Tenant {
  readonly host: Host;
  /** Something unrelated has taken these bytes of the tenant's host memory. */
  surrender(region: Ranges): void;
}

interface Tenants {
  /** By `host.base`. A buffer may have thousands, one for each row. */
  readonly sorted: Tenant[];
  longest: number;
}

const tenantsBySource = /*#__PURE__*/ new WeakMap<object, Tenants>();

function firstFrom(sorted: readonly Tenant[], base: number): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]!.host.base < base) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function addTenant(tenant: Tenant): void {
  const { source, base, byteLength } = tenant.host;
  if (!source) return;
  let tenants = tenantsBySource.get(source);
  if (!tenants) tenantsBySource.set(source, (tenants = { sorted: [], longest: 0 }));
  tenants.sorted.splice(firstFrom(tenants.sorted, base), 0, tenant);
  tenants.longest = Math.max(tenants.longest, byteLength);
}

export function removeTenant(tenant: Tenant): void {
  const { source, base } = tenant.host;
  const sorted = source && tenantsBySource.get(source)?.sorted;
  sorted?.splice(sorted.indexOf(tenant, firstFrom(sorted, base)), 1);
}

/** Takes a region of `host` from every tenant but `owner`. */
export function claim(host: Host, region: Ranges, owner: Tenant): void {
  const tenants = host.source && tenantsBySource.get(host.source);
  if (!tenants || region.length === 0) return;
  const { sorted, longest } = tenants;
  if (sorted.length === 1 && sorted[0] === owner) return;
  const [start, end] = [host.base + region[0]!, host.base + region[region.length - 1]!];
  for (const tenant of sorted.slice(firstFrom(sorted, start - longest + 1), firstFrom(sorted, end))) {
    const { base, byteLength } = tenant.host;
    if (tenant !== owner && base + byteLength > start) tenant.surrender(shift(region, host.base - base));
  }
}

/** Whether two regions are the same host bytes, at least in part. */
export function overlapOnHost(a: Host, regionA: Ranges, b: Host, regionB: Ranges): boolean {
  return a.source !== undefined && a.source === b.source && intersects(shift(regionA, a.base - b.base), regionB);
}
