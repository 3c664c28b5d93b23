// Prices a European call option by simulation: npx tsx examples/monte-carlo.ts
import { map, philox, reduce, uniformFloat } from '@tessamp/algorithms';
import { arrayView, extent, parallelForEach, preciseMath } from 'tessamp';

const [PATHS, SEED] = [4_000_000, 2024];
const option = { spot: 100, strike: 100, rate: 0.05, volatility: 0.2, years: 1 };
const spread = option.volatility * Math.sqrt(option.years);
const growth = option.rate * option.years - spread ** 2 / 2;
const discount = Math.exp(-option.rate * option.years);

const payoffs = arrayView(extent(PATHS), 'f32');
parallelForEach(payoffs.extent, () => [
  [payoffs, option, spread, growth, discount, SEED, philox, uniformFloat],
  ([path]) => {
    // The random bits depend on the path and the seed alone, so the order of the work-items does not matter.
    const [a, b] = philox([path, 0, 0, 0], [SEED, 0]);
    const normal = Math.sqrt(-2 * Math.log(1 - uniformFloat(a))) * Math.cos(2 * Math.PI * uniformFloat(b));
    const price = option.spot * Math.exp(growth + spread * normal);
    payoffs.set(path, discount * Math.max(price - option.strike, 0));
  },
]);

const mean = (await reduce(payoffs, (a, b) => a + b, 0)) / PATHS;
await map(payoffs, payoffs, () => [[mean], (payoff) => (payoff - mean) ** 2]);
const error = Math.sqrt(await reduce(payoffs, (a, b) => a + b, 0)) / PATHS;
console.log(`Monte Carlo:   ${mean.toFixed(4)} ± ${error.toFixed(4)}`);

const below = (x: number): number => preciseMath.erfc(-x / Math.SQRT2) / 2;
const d = (Math.log(option.spot / option.strike) + growth) / spread;
console.log(`Black-Scholes: ${(option.spot * below(d + spread) - option.strike * discount * below(d)).toFixed(4)}`);
