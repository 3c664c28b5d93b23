// WGSL functions that stand in for the IR operations that WGSL lacks, or defines too loosely.

const extremum = (name: string, comparison: string): string => `fn ${name}(a: f32, b: f32) -> f32 {
  let bits = vec2i(bitcast<i32>(a), bitcast<i32>(b));
  let order = bits ^ ((bits >> vec2u(31)) & vec2i(0x7fffffff));
  return select(b, a, is_nan(a) | ((order.x ${comparison} order.y) & !is_nan(b)));
}`;

const HELPERS: Readonly<Record<string, string>> = {
  is_nan: `fn is_nan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}`,
  is_normal: `fn is_normal(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) - 0x00800000u < 0x7f000000u;
}`,
  // Rounding keeps the sign, even of a zero result.
  with_sign: `fn with_sign(rounded: f32, x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(rounded) | (bitcast<u32>(x) & 0x80000000u));
}`,
  min_f32: extremum('min_f32', '<'),
  max_f32: extremum('max_f32', '>'),
  // WGSL's conversion saturates. From 2^31 up a float is its significand shifted left, by 32 or more for a NaN.
  wrap_to_i32: `fn wrap_to_i32(x: f32) -> i32 {
  let bits = bitcast<u32>(x);
  let exponent = (bits >> 23u) & 255u;
  let size = bitcast<i32>(select(0u, ((bits & 0x7fffffu) | 0x800000u) << (exponent - 150u), exponent < 182u));
  return select(select(size, -size, bits >= 0x80000000u), i32(x), exponent < 158u);
}`,
  // SwiftShader rounds twice from 2^31 up. Halving with a sticky bit leaves one rounding, of a signed integer.
  round_u32: `fn round_u32(x: u32) -> f32 {
  return select(f32(bitcast<i32>(x)), 2 * f32(bitcast<i32>((x >> 1u) | (x & 1u))), x >= 0x80000000u);
}`,
  // Tint makes 25 operations of the built-in. With no two ones together, no rounding can carry into the exponent.
  leading_zeros: `fn leading_zeros(x: i32) -> i32 {
  return select(min(158 - (bitcast<i32>(f32(x & ~(x >> 1u))) >> 23u), 32), 0, x < 0);
}`,
  high_u32: `fn high_u32(a: u32, b: u32) -> u32 {
  let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}`,
  high_i32: `fn high_i32(a: i32, b: i32) -> i32 {
  return bitcast<i32>(high_u32(bitcast<u32>(a), bitcast<u32>(b))) - ((a >> 31u) & b) - ((b >> 31u) & a);
}`,
  // A GPU multiplies by an estimate of 1 / b, so that `Math.floor(x / y)` could miss an exact quotient. One step of
  // Newton's method mends that, if its residual is exact. WGSL's `fma` need not be fused, so the residual is taken of
  // the significands, as integers. It is small, so their products' low words are enough.
  refined_div: `fn refined_div(a: f32, b: f32) -> f32 {
  let bits = vec2u(bitcast<u32>(a), bitcast<u32>(b));
  let digits = (bits & vec2u(0x7fffffu)) | vec2u(0x800000u);
  let fields = (bits >> vec2u(23u)) & vec2u(255u);
  let borrow = u32(digits.x < digits.y);
  let dividend = digits.x << borrow;
  let divisor = f32(digits.y);
  let inverse = 1f / divisor;
  let guess = u32(f32(dividend) * inverse * 8388608f);
  let residual = bitcast<i32>((dividend << 23u) - guess * digits.y);
  let quotient = guess + bitcast<u32>(i32(round(f32(residual) * inverse)));
  let exponent = fields.x - fields.y + 126u - borrow;
  let refined = ((exponent << 23u) + quotient) | ((bits.x ^ bits.y) & 0x80000000u);
  return select(a / b, bitcast<f32>(refined), max(max(fields.x - 1u, fields.y - 1u), exponent) < 254u);
}`,
  refined_sqrt: `fn refined_sqrt(x: f32) -> f32 {
  let bits = bitcast<u32>(x);
  let field = bits >> 23u;
  let digits = ((bits & 0x7fffffu) | 0x800000u) << (~field & 1u);
  let square = f32(digits) * 8388608f;
  let inverse = inverseSqrt(square);
  let guess = u32(square * inverse);
  let residual = bitcast<i32>((digits << 23u) - guess * guess);
  let root = guess + bitcast<u32>(i32(round(0.5f * f32(residual) * inverse)));
  return select(sqrt(x), bitcast<f32>((((field + 125u) >> 1u) << 23u) + root), field - 1u < 254u);
}`,
  // The built-ins are bounded only from -π to π. The first part of 2π has 8 bits, so its product is exact.
  reduce_angle: `fn reduce_angle(x: f32) -> f32 {
  let turns = round(x * ${1 / (2 * Math.PI)});
  return bitcast<f32>(bitcast<u32>(x - turns * 6.28125) | launch.zero) - turns * ${2 * Math.PI - 6.28125};
}`,
  vote: `var<workgroup> ballot: u32;
fn vote(condition: bool, lane: u32) -> bool {
  if lane == 0u { ballot = u32(condition); }
  return workgroupUniformLoad(&ballot) != 0u;
}`,
};

/** The text of every helper that `code` calls, directly or not. */
export function helpersOf(code: string): string[] {
  const found = new Set<string>([code]);
  for (const text of found) {
    for (const [name, helper] of Object.entries(HELPERS)) if (text.includes(`${name}(`)) found.add(helper);
  }
  return [...found].slice(1);
}
