import type { Driver } from '../../platform.js';
import type { WorkflowService } from '../gather/server.js';
import type { Cloud } from '../gather/terra/cloud.js';

/** What a drill-down tool works with. */
export interface TerraAccess extends Cloud, Pick<Driver, 'context'> {
  driver: Driver;
  /** Masks and redacts inputs and outputs, whose keys are the user's own. */
  screen<Value>(whole: Value): Value;
}

/** The same, for a question about one workflow. */
export interface WorkflowAccess extends TerraAccess {
  service: WorkflowService;
  id: string;
}
