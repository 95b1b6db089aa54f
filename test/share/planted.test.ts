import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { collect, diagnose, renderReport } from '../../src/index.js';
import { FORMATS } from '../../src/render/formats.js';
import { scratchFolder } from '../support/cli.js';

const RUNS = { seed: 20_260_101, numRuns: 15, endOnFailure: true };

const matching = (pattern) => fc.noBias(fc.stringMatching(pattern));
const random = (length) => matching(new RegExp(`^[A-Z][a-z][0-9][A-Za-z0-9]{${length}}$`));
const word = matching(/^[qxz][a-z]{6,9}$/);
const numbered = (separator) => fc.tuple(word, fc.integer({ min: 10, max: 999 })).map((parts) => parts.join(separator));

/** How a secret may stand in a log. */
const SECRET_LINES = [
  (secret) => `+ export HF_TOKEN=hf_${secret}`,
  (secret) => `rejected ghp_${secret}`,
  (secret) => `AWS_SECRET_ACCESS_KEY=${secret}`,
  (secret) => `config {'api_key': '${secret}'}`,
  (secret) => `python up.py --token ${secret}`,
  (secret) => `postgresql://reader:${secret}@localhost/db`,
  (secret) => `GET https://storage.googleapis.com/b/o?X-Goog-Signature=${secret}`,
  (secret) => `Authorization: Bearer ${secret}`,
  (secret) => `\x1b[36mpassword\x1b[0m=\x1b[35m${secret}\x1b[0m`,
];

const plant = fc.record({
  secrets: fc.array(fc.record({ value: random(27), shape: fc.constantFrom(...SECRET_LINES) }), {
    minLength: 4,
    maxLength: 4,
  }),
  password: matching(/^[A-Z][a-z0-9!#%&*+ -]{8,16}[a-z]$/),
  names: fc.record({
    user: word,
    host: numbered(''),
    account: numbered('-'),
    partition: word,
    job: numbered('_'),
    folder: word,
    sample: numbered('').map((name) => name.toUpperCase()),
    bucket: numbered('-'),
    project: numbered('-'),
    email: fc.tuple(word, word).map(([person, domain]) => `${person}@${domain}.edu`),
    address: fc.tuple(fc.nat(255), fc.nat(255)).map(([a, b]) => `10.77.${a}.${b}`),
  }),
});

/** Secrets and names stand in the fault's own line, beside it and at the end. */
function log(secrets, { user, host, folder, sample, bucket, email, address }) {
  const [first, inFault, after] = secrets.map(({ value, shape }) => shape(value));
  return `${first}
${user} on host ${host} (${address}) reads gs://${bucket}/${sample}.cram for ${email}
Traceback (most recent call last):
  File "/home/${user}/${folder}/run.py", line 3, in <module>
ValueError: ${sample} of ${user} is malformed after ${inFault}
${after}
`;
}

function slurmJob({ secrets, names }) {
  const { user, host, account, partition, job, folder } = names;
  const work = `/home/${user}/${folder}`;
  const script = `#!/bin/bash\n#SBATCH -J ${job}\n${secrets[3].shape(secrets[3].value)}\n`;
  return {
    [`${job}-77.out`]: `${job} for ${account} in ${partition}\n${log(secrets, names)}`,
    'job.sh': script,
    'sacct.txt': `JobID|JobName|User|Account|Partition|State|ExitCode|NodeList|WorkDir\n77|${job}|${user}|${account}|${partition}|FAILED|1:0|${host}|${work}\n`,
    'scontrol.txt': `JobId=77 JobName=${job}\n   UserId=${user}(1001) Account=${account}\n   JobState=FAILED ExitCode=1:0\n   Partition=${partition}\n   NodeList=${host}\n   Command=${work}/job.sh\n   WorkDir=${work}\n   StdOut=${work}/${job}-77.out\n`,
  };
}

function batchWorkflow({ secrets, password, names }) {
  const { bucket, project, sample, email } = names;
  const id = '0c0ffee0-1111-4222-8333-444455556666';
  const root = `${bucket}/submissions/${id}/Align/${id}/call-Sort`;
  const jobId = `projects/${project}/locations/us-central1/jobs/job-0c0ffee0-sort`;
  const failures = [
    {
      message: 'Job Align.Sort:NA:1 exited with return code 1 which has not been declared as a valid return code.',
      causedBy: [],
    },
  ];
  const call = {
    executionStatus: 'Failed',
    shardIndex: -1,
    attempt: 1,
    returnCode: 1,
    backend: 'GCPBatch',
    jobId,
    failures,
  };
  const paths = {
    stderr: `gs://${root}/stderr`,
    callRoot: `gs://${root}`,
    commandLine: secrets[3].shape(secrets[3].value),
  };
  // A call with no log and no return code sends the diagnosis to its Batch job.
  const stopped = {
    ...call,
    returnCode: undefined,
    failures: [{ message: 'The job was stopped before the command finished.' }],
  };
  const inputs = { 'Align.sample_name': sample, 'Align.password': password };
  const submittedFiles = {
    options: JSON.stringify({ google_project: project, email }),
    inputs: JSON.stringify(inputs),
  };
  const metadata = {
    workflowName: 'Align',
    id,
    status: 'Failed',
    calls: { 'Align.Sort': [{ ...call, ...paths }], 'Align.Tally': [stopped] },
    inputs,
    submittedFiles,
    failures,
  };
  const container = { imageUri: `gcr.io/${project}/tool:1`, username: 'robot', password };
  const batch = {
    name: jobId,
    uid: 'job-0c0ffee0',
    taskGroups: [{ taskSpec: { runnables: [{ container }] } }],
    status: { state: 'FAILED', statusEvents: [] },
  };
  return {
    'metadata.json': JSON.stringify(metadata, null, 2),
    'batch/job-0c0ffee0-sort.json': JSON.stringify(batch),
    [`files/${root}/stderr`]: log(secrets, names),
  };
}

/** Every format of the report, and every name and byte of the evidence folder. */
async function everyOutput(files, redact) {
  const [target, output] = [scratchFolder(files), path.join(scratchFolder(), 'kept')];
  const outputs = {};
  for (const details of [false, true]) {
    const report = await diagnose(target, { offline: true, redact, details });
    expect(report.cause.evidence[0].text).toContain('is malformed after');
    for (const format of FORMATS)
      outputs[`${format} ${details}`] = await renderReport(report, { format, verbose: details });
  }
  const { manifest } = await collect(target, { output, offline: true, redact });
  expect(manifest.files).toHaveLength(Object.keys(files).length);
  for (const name of ['manifest.json', ...manifest.files.map((file) => file.path)]) {
    outputs[name] = fs.readFileSync(path.join(output, name), 'utf8');
    if (name.endsWith('.json')) JSON.parse(outputs[name]);
  }
  return outputs;
}

function leaks(outputs, planted) {
  return Object.entries(outputs).flatMap(([name, text]) =>
    planted.filter((each) => (name + text).includes(each)).map((each) => `${each} in ${name}`),
  );
}

describe.each([
  ['a plain log', ({ secrets, names }) => ({ 'run.log': log(secrets, names) })],
  ['a Slurm job', slurmJob],
  ['a workflow on Batch', batchWorkflow],
])('what is planted in %s', (_, filesOf) => {
  it('shows no secret in any output, and no name with redaction', () =>
    fc.assert(
      fc.asyncProperty(plant, async (planted) => {
        const secrets = [planted.password, ...planted.secrets.map(({ value }) => value.slice(0, 12))];
        const plain = await everyOutput(filesOf(planted), false);
        expect(leaks(plain, secrets)).toEqual([]);
        expect(leaks(plain, [planted.names.user])).not.toEqual([]);
        expect(leaks(await everyOutput(filesOf(planted), true), [...secrets, ...Object.values(planted.names)])).toEqual(
          [],
        );
      }),
      RUNS,
    ));
});
