export { requirements } from './cases/index.js';
export { type Change, compareReports } from './report/compare.js';
export { htmlReport } from './report/html.js';
export { junitReport } from './report/junit.js';
export {
  type AcceleratorReport,
  type CaseResult,
  parseReport,
  type Report,
  type Status,
  tally,
} from './report/report.js';
export type { Requirement, Statement } from './suite/requirement.js';
export { type Progress, type RunOptions, runSuite } from './suite/run.js';
export type { Target } from './suite/target.js';
