import { expect, onTestFinished, vi } from 'vitest';
import { diagnose } from '../../src/index.js';
import { inProcess } from '../support/in-process.js';
import { startStandIn } from '../support/terra-stand-in.mjs';
import { buildWorkflow } from '../support/workflows.mjs';

/** A stand-in for one test, with ways to run the command against it and against nothing else. */
export async function openStandIn({ command = inProcess, ...settings } = {}) {
  const standIn = await startStandIn(settings);
  onTestFinished(() => standIn.close());
  const run = (args, env = {}) => command([args].flat(), { env: { ...standIn.env, ...env } });
  const report = async (args, env) => {
    const { status, stdout, stderr } = await run([args, '--json'].flat(), env);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  /** The same through the library. */
  const diagnosed = (target, options, env = {}) => {
    for (const [name, value] of Object.entries({ ...standIn.env, ...env })) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    return diagnose(target, options);
  };
  /** The target that names a workflow, in a submission of its own. */
  const submit = (metadata, row = {}) =>
    `${standIn.addSubmission([{ sample: 'NA12878', metadata, ...row }]).target}/${metadata.id}`;
  const targetOf = (calls, fields) => submit(buildWorkflow(standIn, calls, fields));
  const asked = (service) => standIn.requests.filter((request) => request.service === service);
  return { standIn, run, report, diagnosed, submit, targetOf, asked };
}

export function missingText(report) {
  return report.missing.map(({ what }) => what).join('\n');
}
