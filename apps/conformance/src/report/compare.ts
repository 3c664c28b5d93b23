// What changed between two reports.
import { AmpError } from 'tessamp';
import type { AcceleratorReport, CaseResult, Report, Status } from './report.js';

/** A case whose status differs between two reports. */
export interface Change {
  readonly accelerator: string;
  readonly id: string;
  /** `absent` where that report does not have the case. */
  readonly before: Status | 'absent';
  readonly after: Status | 'absent';
  /** The case fails and did not before, or it passed and no longer does. */
  readonly regression: boolean;
  readonly message?: string | undefined;
}

/**
 * Pairs accelerators by name and lists the cases whose status changed. Two reports of one accelerator each are paired
 * whatever its names. Losing a pass is a regression even when the case became unsupported or was not run.
 */
export function compareReports(older: Report, newer: Report): Change[] {
  const single = older.accelerators.length === 1 && newer.accelerators.length === 1;
  const [before, after] = [older, newer].map(
    ({ accelerators }) => new Map(accelerators.map((one) => [single ? newer.accelerators[0]!.name : one.name, one])),
  ) as [Map<string, AcceleratorReport>, Map<string, AcceleratorReport>];
  if (![...before.keys()].some((name) => after.has(name))) {
    const [oldNames, newNames] = [before, after].map((named) => [...named.keys()].join(', ') || 'none');
    throw new AmpError(`The reports share no accelerator: the old one has ${oldNames}, and the new one ${newNames}.`);
  }
  return keysOf(before, after).flatMap((accelerator) => {
    const [was, is] = [byId(before.get(accelerator)), byId(after.get(accelerator))];
    return keysOf(was, is).flatMap((id): Change[] => {
      const [from, to] = [was.get(id)?.status ?? 'absent', is.get(id)?.status ?? 'absent'] as const;
      if (from === to) return [];
      const regression = from === 'pass' || to === 'fail';
      return [{ accelerator, id, before: from, after: to, regression, message: is.get(id)?.message }];
    });
  });
}

function byId(accelerator: AcceleratorReport | undefined): Map<string, CaseResult> {
  return new Map(accelerator?.results.map((result) => [result.id, result]));
}

function keysOf(...maps: ReadonlyMap<string, unknown>[]): string[] {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))];
}
