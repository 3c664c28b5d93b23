// What the compiler knows of the math libraries, which it never imports.
import type { IrFunction } from '@tessamp/ir';
import type { AnyFunction } from '@tessamp/lang/internal';

/** The library functions behind `Math.*`, `**` (`pow`) and `%` on reals (`fmod`), by name, for each width. */
export interface MathLibrary {
  readonly f32: Readonly<Record<string, AnyFunction>>;
  readonly f64: Readonly<Record<string, AnyFunction>>;
}

/** A library function, compiled. */
export interface LibraryRoutine {
  readonly callee: IrFunction;
  /** The name of each result, if the function returns an object. */
  readonly fields: readonly string[] | undefined;
}
