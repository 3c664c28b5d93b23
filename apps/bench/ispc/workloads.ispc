// The standard workloads in ISPC, tuned as its users would tune them: sizes are constants, nothing is bounds-checked,
// and multiply-adds may be fused. A call computes one of SLICES equal slices of the output.

#define SLICES 64
#define WORKLOAD(name) export void name(void *uniform inputs[], void *uniform output, uniform int slice)

typedef const uniform float *uniform Floats;
typedef uniform float *uniform Results;

export uniform int slices() { return SLICES; }

static inline uniform int first(uniform int slice, uniform int length) { return slice * (length / SLICES); }

WORKLOAD(saxpy) {
  Floats x = (Floats)inputs[0], y = (Floats)inputs[1];
  Results out = (Results)output;
  foreach (i = first(slice, 1 << 22) ... first(slice + 1, 1 << 22)) out[i] = 2.5f * x[i] + y[i];
}

#define ORDER 512

WORKLOAD(matmul) {
  Floats a = (Floats)inputs[0], b = (Floats)inputs[1];
  Results c = (Results)output;
  for (uniform int row = first(slice, ORDER); row < first(slice + 1, ORDER); row++) {
    foreach (col = 0 ... ORDER) {
      float cell = 0;
      for (uniform int k = 0; k < ORDER; k++) cell += a[row * ORDER + k] * b[k * ORDER + col];
      c[row * ORDER + col] = cell;
    }
  }
}

// A processor has no tile memory. Its form of tiling is a block of rows that share each load of `b` in registers.
#define BLOCK 4

WORKLOAD(matmul_tiled) {
  Floats a = (Floats)inputs[0], b = (Floats)inputs[1];
  Results c = (Results)output;
  foreach (col = 0 ... ORDER) {
    for (uniform int top = first(slice, ORDER); top < first(slice + 1, ORDER); top += BLOCK) {
      float cells[BLOCK] = {0, 0, 0, 0};
      for (uniform int k = 0; k < ORDER; k++) {
        float shared = b[k * ORDER + col];
        for (uniform int r = 0; r < BLOCK; r++) cells[r] += a[top * ORDER + r * ORDER + k] * shared;
      }
      for (uniform int r = 0; r < BLOCK; r++) c[(top + r) * ORDER + col] = cells[r];
    }
  }
}

#define SIDE 2048
#define RADIUS 2

// Clamping a column turns its loads into gathers, so only the columns at the edges do it.
static inline float mean(Floats image, uniform int row, int col, uniform bool isAtEdge) {
  float total = 0;
  for (uniform int down = -RADIUS; down <= RADIUS; down++) {
    uniform int line = SIDE * clamp(row + down, 0, SIDE - 1);
    for (uniform int across = -RADIUS; across <= RADIUS; across++) {
      if (isAtEdge) total += image[line + clamp(col + across, 0, SIDE - 1)];
      else total += image[line + across + col];
    }
  }
  return total * 0.04f;
}

WORKLOAD(blur) {
  Floats image = (Floats)inputs[0];
  for (uniform int row = first(slice, SIDE); row < first(slice + 1, SIDE); row++) {
    Results out = (Results)output + SIDE * row;
    foreach (col = RADIUS ... SIDE - RADIUS) out[col] = mean(image, row, col, false);
    foreach (edge = -RADIUS ... RADIUS) out[edge & (SIDE - 1)] = mean(image, row, edge & (SIDE - 1), true);
  }
}

WORKLOAD(mandelbrot) {
  uniform int *uniform out = (uniform int *uniform)output;
  for (uniform int row = first(slice, 1024); row < first(slice + 1, 1024); row++) {
    uniform float imaginary = row * (3.0f / 1024) - 1.5f;
    foreach (col = 0 ... 1024) {
      float real = col * (3.0f / 1024) - 2, x = 0, y = 0;
      int steps = 0;
      while (steps < 256 && x * x + y * y <= 4) {
        float nextX = x * x - y * y + real, nextY = 2 * x * y + imaginary;
        // A lane that has escaped never reads these again, so they need no blend.
        unmasked {
          x = nextX;
          y = nextY;
        }
        steps++;
      }
      out[row * 1024 + col] = steps;
    }
  }
}

#define BODIES 4096

WORKLOAD(nbody) {
  Floats x = (Floats)inputs[0], y = (Floats)inputs[1], z = (Floats)inputs[2], mass = (Floats)inputs[3];
  Results out = (Results)output;
  foreach (body = first(slice, BODIES) ... first(slice + 1, BODIES)) {
    float<3> own = {x[body], y[body], z[body]}, pull = {0, 0, 0};
    for (uniform int other = 0; other < BODIES; other++) {
      float<3> apart = {x[other] - own.x, y[other] - own.y, z[other] - own.z};
      float inverse = 1 / sqrt(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + 0.01f);
      pull += apart * (mass[other] * inverse * inverse * inverse);
    }
    for (uniform int axis = 0; axis < 3; axis++) out[3 * body + axis] = pull[axis];
  }
}

// Abramowitz and Stegun, formula 26.2.17.
static inline float normalCdf(float x) {
  float t = 1 / (1 + 0.2316419f * abs(x));
  float series = t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  float upperTail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - upperTail : upperTail;
}

WORKLOAD(blackscholes) {
  Floats spot = (Floats)inputs[0], strike = (Floats)inputs[1], years = (Floats)inputs[2];
  Results out = (Results)output;
  const uniform float rate = 0.02f, volatility = 0.3f;
  foreach (i = first(slice, 1 << 20) ... first(slice + 1, 1 << 20)) {
    float price = spot[i], exercise = strike[i], time = years[i];
    float spread = volatility * sqrt(time);
    float d1 = (log(price / exercise) + (rate + 0.5f * volatility * volatility) * time) / spread;
    out[i] = price * normalCdf(d1) - exercise * exp(-rate * time) * normalCdf(d1 - spread);
  }
}

WORKLOAD(reduce) {
  Results sums = (Results)output;
  for (uniform int tile = first(slice, 1 << 14); tile < first(slice + 1, 1 << 14); tile++) {
    Floats values = (Floats)inputs[0] + 256 * tile;
    float partial = 0;
    foreach (k = 0 ... 256) partial += values[k];
    sums[tile] = reduce_add(partial);
  }
}

// Adds to counts that the caller has cleared. It serves both histograms, since private bins are the natural form here.
WORKLOAD(histogram) {
  const uniform int *uniform values = (const uniform int *uniform)inputs[0];
  uniform int *uniform counts = (uniform int *uniform)output;
  uniform int own[256];
  foreach (bin = 0 ... 256) own[bin] = 0;
  for (uniform int i = first(slice, 1 << 22); i < first(slice + 1, 1 << 22); i++) own[values[i]]++;
  for (uniform int bin = 0; bin < 256; bin++) atomic_add_global(counts + bin, own[bin]);
}
