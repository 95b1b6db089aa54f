import type { Driver } from '../../platform.js';
import type { Cloud } from '../gather/terra/cloud.js';

/** What a drill-down tool works with. */
export interface TerraAccess extends Cloud, Pick<Driver, 'context'> {
  driver: Driver;
  /** Masks and redacts inputs and outputs, whose keys are the user's own. */
  screen<Value>(whole: Value): Value;
}
