// Chooses requirements and cases by id pattern.
import { AmpError } from 'tessamp';
import type { Requirement } from './requirement.js';

/** A pattern covers a whole group (`VIEW`), requirement (`VIEW-13`) or case, in either letter case. `*` is any text. */
function matcher(pattern: string): RegExp {
  const body = pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*');
  return new RegExp(`^${body}(?:-\\d+)?(?:/.*)?$`, 'i');
}

/** With no pattern, everything. A pattern that matches nothing is an error, so that a typo cannot pass. */
export function select(all: readonly Requirement[], patterns: readonly string[]): readonly Requirement[] {
  if (patterns.length === 0) return all;
  const matchers = patterns.map(matcher);
  const addresses = all.flatMap(({ id, cases }) => [id, ...Object.keys(cases).map((name) => `${id}/${name}`)]);
  const unused = matchers.findIndex((one) => !addresses.some((address) => one.test(address)));
  if (unused >= 0) {
    const groups = [...new Set(all.map(({ id }) => groupOf(id)))].join(', ');
    throw new AmpError(`No requirement or case matches "${patterns[unused]}". The groups are ${groups}.`);
  }
  const wanted = (address: string): boolean => matchers.some((one) => one.test(address));
  return all.flatMap((requirement) => {
    const cases = Object.entries(requirement.cases).filter(([name]) => wanted(`${requirement.id}/${name}`));
    return cases.length > 0 || wanted(requirement.id) ? [{ ...requirement, cases: Object.fromEntries(cases) }] : [];
  });
}

/** `VIEW` for a requirement's id or a case's address. */
export function groupOf(address: string): string {
  return address.split('-', 1)[0]!;
}

/** `VIEW-13` for a case's address. */
export function requirementOf(address: string): string {
  return address.split('/', 1)[0]!;
}
