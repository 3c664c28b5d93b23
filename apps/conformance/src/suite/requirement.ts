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
  readonly run: Check;
}

/** A requirement as reports show it. */
export interface Statement {
  /** Such as `VIEW-13`. Ids are never renumbered. */
  readonly id: string;
  readonly statement: string;
  /** How tessamp departs from C++ AMP here. The cases then check what tessamp does. */
  readonly deviation?: string | undefined;
  /** Why the requirement has no meaning in TypeScript. */
  readonly notApplicable?: string | undefined;
}

/** A statement, and its cases by name. A case's address is `ID/name`. */
export interface Requirement extends Statement {
  readonly cases: Readonly<Record<string, Check | Case>>;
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
