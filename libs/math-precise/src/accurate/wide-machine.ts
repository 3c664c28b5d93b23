// Runs a program on balls with up to 14 digits in base 2^24, and an exponent of any size. A GPU interprets this code
// one operation at a time, so it makes one pass over a result's columns, and never copies a register.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { nearestWhole } from '../core/pair.js';
import { exponentOf, powerOfTwo, scaleInSteps } from '../core/scale.js';
import { argumentAt, CONSTANT, OP, type Program, type Question, signOf } from './instructions.js';

/** The columns that give 140 bits, which is enough for nearly every known worst case, and those that give 284. */
export const FEW_COLUMNS = 8;
export const ALL_COLUMNS = 14;

/** Digits run from -2^23 to 2^23, so that the columns of a product are exact. */
const BASE = 16777216;
/** A register's digits lie in a slot, which has one more column in front for a carry. */
const SLOT = 15;
/** The place of an exact zero, below that of any other number. */
const NOWHERE = -100000;

/** A register's centre as a number, which overflows and underflows as any other. */
const valueOf: (lead: number, place: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [scaleInSteps],
  (lead: number, place: number) => scaleInSteps(lead, 24 * Math.min(Math.max(place, -46), 46)),
]);

/** The sign of the program's residual, or 0 if it is zero as far as `columns` digits show. */
export const signInDigits: (program: Program, question: Question, columns: number) => number =
  /*#__PURE__*/ kernelFunction(() => [
    // prettier-ignore
    [f64, i32, exponentOf, nearestWhole, powerOfTwo, scaleInSteps, valueOf, argumentAt, signOf, BASE, CONSTANT, FEW_COLUMNS,
      NOWHERE, OP, SLOT],
    (program: Program, question: Question, columns: number) => {
      const digits = new Float64Array(program.registers * SLOT);
      // For each register: where its digits start, how many there are, and the place of the first.
      const shapes = new Int32Array(3 * program.registers);
      // For each register: its leading 53 bits and its radius, in units of its first digit.
      const sizes = new Float64Array(2 * program.registers);
      for (let register = 0; register < program.registers; register++) shapes[3 * register] = register * SLOT;
      shapes[2] = NOWHERE;
      // A result goes to the spare slot, and its register's old slot becomes the spare. Register 0 needs none.
      let slot = 0;
      const lastColumn = powerOfTwo((-24 * columns) | 0);
      const tolerance = f64(columns === FEW_COLUMNS ? 7e-40 : 5e-85);

      for (let next = 0; ;) {
        const word = program.code[next]!;
        const op = word & 15;
        const d = (word >> 4) & 15;
        const a = (word >> 8) & 15;
        const b = (word >> 12) & 15;
        const operand = word >> 16;
        next = (next + 1) | 0;
        const aPlace = shapes[3 * a + 2]!;
        const bPlace = shapes[3 * b + 2]!;
        const aLead = sizes[2 * a]!;
        const bLead = sizes[2 * b]!;
        const aRadius = sizes[2 * a + 1]!;
        if (op === OP.end) return signOf(aLead, aRadius);
        const aValue = op > OP.divide ? valueOf(aLead, aPlace) : aLead;
        const bValue = op === OP.divide || op >= OP.jumpIfAbove ? valueOf(bLead, bPlace) : bLead;
        if (op >= OP.jumpIfAbove) {
          if (op === OP.jumpIfAbove ? aValue > bValue : Math.abs(aValue) > Math.abs(bValue)) next = operand;
          continue;
        }
        const aStart = shapes[3 * a]!;
        const bStart = shapes[3 * b]!;
        const aLength = shapes[3 * a + 1]!;
        const bLength = op === OP.widen ? 0 : shapes[3 * b + 1]!;
        const bRadius = sizes[2 * b + 1]!;

        // The result has `count` columns after column 0, whose place is `top` and in whose units `radius` is.
        let top = (aPlace + 1) | 0;
        let count = columns;
        let radius = f64(0);
        if (op <= OP.widen) {
          top = (Math.max(aPlace, bPlace) + 1) | 0;
          const aShift = Math.min((top - aPlace) | 0, 30);
          const bShift = Math.min((top - bPlace) | 0, 30);
          count = Math.max(aLength > 0 ? (aShift + aLength - 1) | 0 : 0, bLength > 0 ? (bShift + bLength - 1) | 0 : 0);
          radius = aRadius * powerOfTwo((-24 * aShift) | 0) + (count > columns ? 2 * lastColumn : 0);
          radius += (op === OP.widen ? bRadius + Math.abs(bLead) : bRadius) * powerOfTwo((-24 * bShift) | 0);
        } else if (op === OP.multiply) {
          top = (top + bPlace) | 0;
          count = Math.max((aLength + bLength - 1) | 0, 0);
          radius = ((Math.abs(aLead) + aRadius) * bRadius + Math.abs(bLead) * aRadius) * (1 / BASE);
          // A column that is left out has at most 15 products of 2^46.
          if (count > columns) radius += 4 * BASE * lastColumn;
        } else if (op === OP.divide) {
          let rest = f64(0);
          for (let k = 0; k < columns; k++) {
            rest = rest * BASE + (k < aLength ? digits[(aStart + k) | 0]! : 0);
            const digit = nearestWhole(rest / bValue);
            digits[(slot + k + 1) | 0] = digit;
            rest -= digit * bValue;
          }
          radius = aRadius / (BASE * bValue) + 2 * lastColumn;
        } else if (op === OP.constant) {
          const at = (operand + i32(aValue)) | 0;
          top = (i32(program.numbers[(at + CONSTANT.place) | 0]!) + 1) | 0;
          for (let k = 0; k < columns; k++)
            digits[(slot + k + 1) | 0] = program.numbers[(at + CONSTANT.digits + k) | 0]!;
          radius = scaleInSteps(program.numbers[(at + CONSTANT.radius) | 0]!, (-24 * top) | 0) + lastColumn;
        } else {
          let twos = 0;
          let value = f64(1);
          if (op === OP.number) value = program.numbers[(operand + i32(aValue)) | 0]!;
          else if (op === OP.argument) value = argumentAt(question, tolerance, operand);
          else if (op === OP.round) value = Math.floor(aValue + 0.5);
          else if (op === OP.octave) value = f64((exponentOf(aLead * Math.SQRT2) + 24 * aPlace) | 0);
          else if (op === OP.twoTo) twos = i32(aValue);
          else {
            value = 1 / aLead;
            twos = (-24 * aPlace) | 0;
          }
          // The offset keeps the dividend positive.
          top = (((((exponentOf(value) + twos + 240000) | 0) / 24) | 0) - 9999) | 0;
          let rest = scaleInSteps(value, (twos - 24 * top) | 0);
          for (count = 0; count < 4 && rest !== 0; count++) {
            const digit = nearestWhole(rest * BASE);
            digits[(slot + count + 1) | 0] = digit;
            rest = rest * BASE - digit;
          }
        }

        const sign = f64(op === OP.subtract ? -1 : 1);
        let first = 0;
        let last = -1;
        let lead = f64(0);
        let carry = f64(0);
        for (let at = Math.min(count, columns); at >= 0; at--) {
          let column = carry;
          if (op <= OP.widen) {
            const i = (at - top + aPlace) | 0;
            const j = (at - top + bPlace) | 0;
            if (i >>> 0 < aLength) column += digits[(aStart + i) | 0]!;
            if (j >>> 0 < bLength) column += sign * digits[(bStart + j) | 0]!;
          } else if (op === OP.multiply) {
            const end = (aStart + Math.min(at, aLength)) | 0;
            const mirror = (aStart + bStart + at - 1) | 0;
            for (let i = (aStart + Math.max((at - bLength) | 0, 0)) | 0; i < end; i++) {
              column += digits[i]! * digits[(mirror - i) | 0]!;
            }
          } else if (at > 0) column += digits[(slot + at) | 0]!;
          carry = nearestWhole(column * (1 / BASE));
          const digit = column - carry * BASE;
          digits[(slot + at) | 0] = digit;
          lead = lead * (1 / BASE) + digit;
          if (digit !== 0) {
            first = at;
            last = Math.max(last, at);
          }
        }

        const growth = powerOfTwo((24 * first) | 0);
        const spare = (((shapes[3 * d]! / SLOT) | 0) * SLOT) | 0;
        shapes[3 * d] = slot + first;
        shapes[3 * d + 1] = last + 1 - first;
        shapes[3 * d + 2] = last < 0 && radius === 0 ? NOWHERE : top - first;
        sizes[2 * d] = lead * growth;
        sizes[2 * d + 1] = radius * growth;
        slot = spare;
      }
    },
  ]);
