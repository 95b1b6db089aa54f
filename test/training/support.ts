import fs from 'node:fs';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';

export const fixture = (name) => `test/fixtures/training/${name}`;
export const textOf = (name) => fs.readFileSync(fixture(name), 'utf8');
export const reportOn = (target) => diagnose(target, { offline: true, details: true });
export const reportOnFiles = (files) => reportOn(scratchFolder(files));
export const factOf = ({ facts }, wanted) => facts.find(({ label }) => label === wanted)?.value;
export const marksOf = ({ details }) => details.series.flatMap(({ mark, step }) => (mark ? [[mark, step]] : []));

/** Between 0.9 and 1.1, the same on every run. */
export const noise = (step) => 1 + Math.sin(step * 12.9898) / 10;
