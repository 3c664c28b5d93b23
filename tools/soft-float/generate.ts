// `npm run soft-float`: compiles the software binary64 routines into @tessamp/ir.
import { writeFileSync } from 'node:fs';
import { GENERATED, generatedText } from './routines.js';

writeFileSync(GENERATED, generatedText());
