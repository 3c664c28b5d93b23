// Every algorithm, as a description of its work. The package's two entries give these their forms.
export { fft } from './fft.js';
export { histogram } from './histogram.js';
export { fill, map } from './map.js';
export { matmul } from './matmul.js';
export { argMax, argMin, dot, reduce, sum, transformReduce } from './reduce.js';
export { compact, reduceByKey, unique } from './runs.js';
export { exclusiveScan, inclusiveScan } from './scan.js';
export { argSort, sort, sortByKey } from './sort.js';
export { topK } from './top-k.js';
export { transpose } from './transpose.js';
