// What the suite is made of: requirements, their cases, and what a case is given when it runs.
import type { Accelerator, AcceleratorView, Capabilities } from 'tessamp';

/** What a case is given. */
export interface Context {
  readonly accelerator: Accelerator;
  /** The accelerator's default view. */
  readonly on: AcceleratorView;
  readonly capabilities: Capabilities;
  /** True where binary32 arithmetic is promised bit for bit. Elsewhere it is promised within bounds. */
  readonly exactFloats: boolean;
  /** True where a blocking launch works on a typed array itself, so that nothing moves and no result is unread. */
  readonly inPlace: boolean;
  /** The source of every random choice, so that a run can be replayed. */
  readonly seed: number;
  /** What kernels have printed during this case. */
  readonly printed: readonly string[];
  /** Opens the accelerator again. A case that calls `ampUninitialize` needs it to go on. */
  readonly reopen: () => Promise<Accelerator>;
}

/** Passes by returning, and fails by throwing. */
export type Check = (context: Context) => void | Promise<void>;

/** A case is `unsupported` exactly when the accelerator's declared capabilities fall short of these. */
export interface Needs {
  readonly blocking?: true;
  readonly doubles?: true;
  readonly tileSize?: number;
  readonly tileMemoryBytes?: number;
}

export interface Case {
  readonly needs?: Needs;
  /** The case changes process-wide state, so the runner restarts the runtime after it. */
  readonly restarts?: true;
  /** How and why this case alone departs from C++ AMP on purpose. */
  readonly deviation?: string;
  readonly run: Check;
}

/** A requirement as reports show it. */
export interface Statement {
  /** Such as `VIEW-13`. Ids are never renumbered. */
  readonly id: string;
  readonly statement: string;
  /** Its section of the C++ AMP 1.2 specification, such as `5.2.3`. Absent where that does not cover the subject. */
  readonly section?: string | undefined;
  /** How and why tessamp departs from C++ AMP here on purpose. The cases then check what tessamp does. */
  readonly deviation?: string | undefined;
  /** The same for single cases, by address. */
  readonly caseDeviations?: Readonly<Record<string, string>> | undefined;
  /** Why the requirement has no meaning in TypeScript. */
  readonly notApplicable?: string | undefined;
  /** What tessamp lacks for this requirement. It has no case, and holds on no accelerator. */
  readonly notImplemented?: string | undefined;
}

/** A statement, and its cases by name. A case's address is `ID/name`. */
export interface Requirement extends Omit<Statement, 'caseDeviations'> {
  readonly cases: Readonly<Record<string, Check | Case>>;
}

export function statementOf({ cases, ...statement }: Requirement): Statement {
  const deviations = Object.entries(cases).flatMap(([name, one]) =>
    'deviation' in one ? [[`${statement.id}/${name}`, one.deviation]] : [],
  );
  return deviations.length > 0 ? { ...statement, caseDeviations: Object.fromEntries(deviations) } : statement;
}

/** What every form of report says beside a statement, a line each. With an address, other cases' lines are left out. */
export function notesOf(statement: Statement, address?: string): string[] {
  const { section, deviation, caseDeviations = {}, notApplicable, notImplemented } = statement;
  const cases = Object.entries(caseDeviations).filter(([id]) => address === undefined || id === address);
  return [
    section && `C++ AMP 1.2, section ${section}`,
    deviation && `Deviation: ${deviation}`,
    ...cases.map(([id, reason]) => `Deviation in ${id}: ${reason}`),
    notApplicable && `Not applicable: ${notApplicable}`,
    notImplemented && `Not implemented: ${notImplemented}`,
  ].filter((note): note is string => !!note);
}

/** Which declared capability rules a case out, if any does. */
export function shortfall(needs: Needs, has: Capabilities): string | undefined {
  if (needs.blocking && !has.canBlock) return 'It needs to block, and canBlock is false.';
  if (needs.doubles && !has.supportsDoublePrecision) return 'It needs f64, and supportsDoublePrecision is false.';
  if ((needs.tileSize ?? 0) > has.maxTileSize) {
    return `It needs tiles of ${needs.tileSize} work-items, and maxTileSize is ${has.maxTileSize}.`;
  }
  if ((needs.tileMemoryBytes ?? 0) > has.maxTileMemoryBytes) {
    return `It needs ${needs.tileMemoryBytes} bytes of tile memory, and maxTileMemoryBytes is ${has.maxTileMemoryBytes}.`;
  }
  return undefined;
}
