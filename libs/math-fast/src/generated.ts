// Written by scripts/generate.ts. Every real is exactly a binary32 number.
// A HIGH part, and each numbered part but the last, is so short that the products it is used in are exact.
import { kernelFunction } from '@tessamp/lang';
import { mad, type Unary } from './arithmetic.js';

export const LN2: number = 0.6931471824645996;
export const LN2_HIGH: number = 0.693115234375;
export const LN2_LOW: number = 0.00003194618329871446;
export const LOG2_E: number = 1.4426950216293335;
export const LOG10_E: number = 0.4342944920063019;
export const LOG10_2_HIGH: number = 0.301025390625;
export const LOG10_2_LOW: number = 0.000004605039066518657;
export const TWO_THIRDS_LOG2_E: number = 0.9617967009544373;
export const TWO_THIRDS_LOG2_E_HIGH: number = 0.9619140625;
export const TWO_THIRDS_LOG2_E_LOW: number = -0.00011736857413779944;
export const THIRD: number = 0.3333333432674408;
export const TWO_OVER_PI: number = 0.6366197466850281;
export const HALF_PI: number = 1.5707963705062866;
export const HALF_PI_1: number = 1.5703125;
export const HALF_PI_2: number = 0.0004837512969970703;
export const HALF_PI_3: number = 7.549533620476723e-8;
export const HALF_PI_4: number = 2.5633440682570896e-12;
/** What HALF_PI lacks. */
export const HALF_PI_REST: number = -4.371138828673793e-8;
/** What HALF_PI_1 lacks. */
export const HALF_PI_1_REST: number = 0.0004838267923332751;

/** P in exp x = 1 + x + x² P(x) for x from -0.347 to 0.347, to a relative error of 3.1e-9. */
export const expTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.0013820582535117865, t, 0.00836873147636652);
    const sum2 = mad(sum1, t, 0.04166831076145172);
    const sum3 = mad(sum2, t, 0.1666652113199234);
    return mad(sum3, t, 0.4999999403953552);
  },
]);

/** P in atanh x = x + x³ P(x²) for x from 0 to 0.1716, to a relative error of 8.0e-10. */
export const atanhTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.14935685694217682, t, 0.19988779723644257);
    return mad(sum1, t, 0.3333338797092438);
  },
]);

/** P in 3 atanh x = 3x + x³ + x⁵ P(x²) for x from 0 to 0.1716, to a relative error of 8.4e-12. */
export const atanhFineTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.3512767255306244, t, 0.428207129240036);
    return mad(sum1, t, 0.6000022888183594);
  },
]);

/** P in sin x = x + x³ P(x²) for x from 0 to 0.787, to a relative error of 3.9e-9. */
export const sinTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(-0.00019513950974214822, t, 0.008332150988280773);
    return mad(sum1, t, -0.16666653752326965);
  },
]);

/** P in cos x = 1 + x² P(x²) for x from 0 to 0.787, to a relative error of 6.5e-11. */
export const cosTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.000024381837647524662, t, -0.0013886663364246488);
    const sum2 = mad(sum1, t, 0.04166661947965622);
    return mad(sum2, t, -0.5);
  },
]);

/** P in tan x = x + x³ P(x²) for x from 0 to 0.787, to a relative error of 1.8e-8. */
export const tanTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.009427009150385857, t, 0.00305069494061172);
    const sum2 = mad(sum1, t, 0.024472597986459732);
    const sum3 = mad(sum2, t, 0.05339958891272545);
    const sum4 = mad(sum3, t, 0.13338938355445862);
    return mad(sum4, t, 0.33333152532577515);
  },
]);

/** P in asin x = x + x³ P(x²) for x from 0 to 0.5, to a relative error of 4.8e-9. */
export const asinTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.0421658419072628, t, 0.02417975291609764);
    const sum2 = mad(sum1, t, 0.04547033831477165);
    const sum3 = mad(sum2, t, 0.07495297491550446);
    return mad(sum3, t, 0.16666752099990845);
  },
]);

/** P in atan x = x + x³ P(x²) for x from 0 to 1, to a relative error of 1.7e-8. */
export const atanTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.002920954953879118, t, -0.01636890135705471);
    const sum2 = mad(sum1, t, 0.04321330413222313);
    const sum3 = mad(sum2, t, -0.075523242354393);
    const sum4 = mad(sum3, t, 0.10666050016880035);
    const sum5 = mad(sum4, t, -0.1421106457710266);
    const sum6 = mad(sum5, t, 0.19993773102760315);
    return mad(sum6, t, -0.33333152532577515);
  },
]);

/** P in sinh x = x + x³ P(x²) for x from 0 to 1, to a relative error of 2.4e-8. */
export const sinhTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(0.00020372195285744965, t, 0.008330283686518669);
    return mad(sum1, t, 0.1666671633720398);
  },
]);

/** P in tanh x = x + x³ P(x²) for x from 0 to 0.625, to a relative error of 4.4e-9. */
export const tanhTail: Unary = /*#__PURE__*/ kernelFunction(() => [
  [mad],
  (t: number) => {
    const sum1 = mad(-0.005704978946596384, t, 0.02063908241689205);
    const sum2 = mad(sum1, t, -0.05373971536755562);
    const sum3 = mad(sum2, t, 0.13331441581249237);
    return mad(sum3, t, -0.3333328068256378);
  },
]);

/** Word `k` of the bits of 2/π, where word 0 is its whole part. */
// prettier-ignore
export const twoOverPiWord: Unary = (k: number) =>
  k === 0 ? 0 : k === 1 ? -1560706194 : k === 2 ? 1313084713 : k === 3 ? -64530479 :
  k === 4 ? -181084736 : k === 5 ? -614296167 : k === 6 ? 1011060801 : -28220501;
