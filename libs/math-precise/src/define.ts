// Makes the public functions from the algorithms in core/. Each casts its arguments on entry, as a kernel's call
// does, and a binary32 function rounds its result.
import { f32, f64 } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import {
  BINARY32,
  BINARY64,
  type BinaryCore,
  type BinaryPath,
  type Settle,
  SETTLE_PARAMETERS,
  type UnaryCore,
  type UnaryPath,
} from './core/rounding.js';

/** A function of one real number. */
export type Unary = (x: number) => number;
/** A function of two real numbers. */
export type Binary = (x: number, y: number) => number;

export function unary64(name: string, core: UnaryCore): Unary {
  return libraryFunction(`precise.${name}`, ['f64'], () => [
    [f64, core, BINARY64],
    (x: number) => f64(core(f64(x), BINARY64)),
  ]);
}

export function unary32(name: string, core: UnaryCore): Unary {
  return libraryFunction(`precise.${name}`, ['f32'], () => [
    [f32, f64, core, BINARY32],
    (x: number) => f32(core(f64(f32(x)), BINARY32)),
  ]);
}

export function binary64(name: string, core: BinaryCore): Binary {
  return libraryFunction(`precise.${name}`, ['f64', 'f64'], () => [
    [f64, core, BINARY64],
    (x: number, y: number) => f64(core(f64(x), f64(y), BINARY64)),
  ]);
}

export function binary32(name: string, core: BinaryCore): Binary {
  return libraryFunction(`precise.${name}`, ['f32', 'f32'], () => [
    [f32, f64, core, BINARY32],
    (x: number, y: number) => f32(core(f64(f32(x)), f64(f32(y)), BINARY32)),
  ]);
}

export function rounded64(name: string, path: UnaryPath, settle: Settle): Unary {
  return libraryFunction(`precise.${name}`, ['f64'], () => [
    [f64, path, settle, BINARY64],
    (x: number) => f64(path(f64(x), BINARY64, settle)),
  ]);
}

export function rounded32(name: string, path: UnaryPath, settle: Settle): Unary {
  return libraryFunction(`precise.${name}`, ['f32'], () => [
    [f32, f64, path, settle, BINARY32],
    (x: number) => f32(path(f64(f32(x)), BINARY32, settle)),
  ]);
}

export function roundedBinary64(name: string, path: BinaryPath, settle: Settle): Binary {
  return libraryFunction(`precise.${name}`, ['f64', 'f64'], () => [
    [f64, path, settle, BINARY64],
    (x: number, y: number) => f64(path(f64(x), f64(y), BINARY64, settle)),
  ]);
}

export function roundedBinary32(name: string, path: BinaryPath, settle: Settle): Binary {
  return libraryFunction(`precise.${name}`, ['f32', 'f32'], () => [
    [f32, f64, path, settle, BINARY32],
    (x: number, y: number) => f32(path(f64(f32(x)), f64(f32(y)), BINARY32, settle)),
  ]);
}

/** Settles what a quick path leaves open by starting again on a better one. */
export function retrying(name: string, path: UnaryPath, settle: Settle): Settle {
  return rareFunction(`precise.${name}.retry`, SETTLE_PARAMETERS, () => [
    [path, settle],
    (x: number, _y: number, _hi: number, _lo: number, _error: number, _exponent: number, format: number) =>
      path(x, format, settle),
  ]);
}
