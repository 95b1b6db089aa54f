import { describe, expect, test } from 'vitest';
import { uuid } from '../support/terra-stand-in.mjs';
import { connectInProcess } from './client.js';
import { addBatchJob, attempt, submit, WS, workflow } from './workflows.js';

const NO_INDEX = `Traceback (most recent call last):\n  File "call.py", line 3, in <module>\nFileNotFoundError: [Errno 2] No such file or directory: 'ref.fa.fai'\n`;
const chatter = (count) => 'reading the next region of the genome and writing it to the output\n'.repeat(count);
const PREEMPTED = {
  executionStatus: 'RetryableFailure',
  failures: [{ message: 'GCP Batch task exited with VMPreemption(50001).', causedBy: [] }],
};

/** Shard 0 is retried and passes, so shard 2's place in the array is not its index. */
function scatter(standIn, log = NO_INDEX) {
  const shards = [
    { shard: 0, ...PREEMPTED },
    { shard: 0, number: 2, outputs: { bam: 'second.bam' } },
    { shard: 1, log },
  ];
  const entries = [...shards, { shard: 2, outputs: { bam: 'two.bam' } }].map((each) => attempt(standIn, 'Align', each));
  const inputs = { 'Main.depth': 30, 'Main.db_password': 'hunter2' };
  return workflow(1, { 'Main.Align': entries }, { inputs, outputs: { 'Main.report': 'report.html' } });
}

test('five calls lead from a submission to the cause', async () => {
  const { call, follow, standIn } = await connectInProcess();
  const log = `${chatter(1500)}${NO_INDEX}${chatter(1500)}`;
  const failed = scatter(standIn, log);
  const passed = Array.from({ length: 30 }, (_, at) => ({ sample: `S${at}`, metadata: workflow(at + 2, {}) }));
  const { submissionId: submission_id } = standIn.addSubmission([...passed, { sample: 'NA12878', metadata: failed }]);
  addBatchJob(standIn, failed.calls['Main.Align'][2], 'with exit code 1');

  const status = (await call('get_submission_status', { ...WS, submission_id })).data;
  expect(status).toMatchObject({ submission_id, workflow_count: 31, status_summary: { Succeeded: 30, Failed: 1 } });
  expect(status.workflows).toHaveLength(10);
  const ids = { ...WS, submission_id, workflow_id: status.workflows[0].workflowId };

  const summary = (await call('get_job_metadata', ids)).data;
  expect(summary.tasks).toEqual({ total: 3, by_status: { Done: 2, Failed: 1 }, retried: 1 });
  expect(summary.failed_tasks).toMatchObject([
    { name: 'Main.Align', shard: 1, attempt: 1, return_code: 1, runtime_attributes: { memory: '4 GB' } },
  ]);

  const urls = (await call('get_workflow_logs', ids)).data;
  expect(Object.keys(urls.logs)).toEqual(['Main.Align[1]', 'Main.Align[0]', 'Main.Align[2]']);
  expect(urls.logs['Main.Align[0]']).toMatchObject({ attempt: 2, status: 'Done' });
  expect(standIn.requests.filter(({ service }) => service !== 'terra')).toEqual([]);

  const content = await call('get_workflow_logs', { ...ids, fetch_content: true });
  const { stderr, ...entry } = content.data.logs['Main.Align[1]'];
  expect(entry).toMatchObject({ stderr_truncated: true, stderr_cause_line: 1503, cause: { category: 'missing-file' } });
  expect(stderr.startsWith(`${log.slice(0, 5000)}\n[… cut`)).toBe(true);
  expect(stderr.endsWith(`[…]\n${log.slice(-20_000)}`)).toBe(true);
  expect(stderr).toContain('\n1503| FileNotFoundError');
  expect(content.most).toBeLessThanOrEqual(8000);
  expect(JSON.parse(content.text)).toEqual(content.data);
  const downloads = standIn.requests.filter(({ service }) => service === 'gcs');
  expect(downloads.filter(({ path }) => !path.includes('shard-1'))).toEqual([]);
  expect((await follow(content.data.cut[0])).data.lines[0].line).toBe(log.slice(0, 5000).split('\n').length);

  const batch = (await call('get_batch_job_status', { ...ids, task_name: 'Align' })).data;
  expect(batch).toMatchObject({ task_name: 'Main.Align', shard_index: 1, attempt: 1 });
  expect(batch.batch_job).toMatchObject({
    status: 'FAILED',
    timing: { run_duration: '1m 3s', pre_run_duration: '1m 30s' },
    resources: {
      machine_type: 'custom-2-4096',
      cpu: 2,
      memory_mib: 4096,
      boot_disk_mib: 30_720,
      data_disks_mib: [102_400],
    },
    task_counts: { FAILED: 1 },
  });
  // The job's name holds "bloom" and "429", which are neither memory nor a rate limit.
  expect(batch.detected_issues.map((issue) => issue.issue_type)).toEqual(['exit_code_1']);
  expect(batch.cloud_logging_query).toMatch(
    /^gcloud logging read '.*labels.job_uid="uid-0".*' --project=terra-1a2b3c4d/,
  );
  expect(standIn.requests.every(({ method, service }) => method === 'GET' || service === 'logging')).toBe(true);
});

test('workspaces and submissions are listed, newest first, filtered and paged', async () => {
  const { call, follow, standIn } = await connectInProcess();
  for (let at = 0; at < 25; at++) {
    standIn.addSubmission([{ status: at === 3 ? 'Failed' : 'Succeeded' }], {
      methodConfigurationName: `flow-${at % 2}`,
    });
  }
  expect((await call('list_workspaces')).data.result).toEqual([
    {
      namespace: WS.workspace_namespace,
      name: WS.workspace_name,
      created_by: 'owner@example.org',
      created_date: expect.any(String),
    },
  ]);
  const ids = async (filter) =>
    (await call('list_submissions', { ...WS, ...filter })).data.result.map((row) => row.submissionId);
  const { data } = await call('list_submissions', WS);
  expect([data.result.length, data.total, data.result[0].submissionId]).toEqual([20, 25, uuid(25, 1)]);
  expect((await follow(data.cut[0])).data.result).toHaveLength(5);
  expect(await ids({ limit: null, status: 'Done', submitter: null })).toHaveLength(25);
  expect(await ids({ limit: 0, workflow_name: 'flow-1' })).toHaveLength(12);
  expect(await ids({ status: 'Failed' })).toEqual([uuid(4, 1)]);
  expect(await ids({ submitter: 'other@example.org' })).toEqual([]);
});

test('a workflow that never started keeps its reason, and inputs come only on request', async () => {
  const { call, standIn } = await connectInProcess();
  const broken = { inputName: 'Main.bam', error: 'Expected single value for workflow input' };
  const inputResolutions = [broken, { inputName: 'Main.db_password', value: 'hunter2' }];
  const ids = { ...WS, submission_id: standIn.addSubmission([{ status: 'Failed', inputResolutions }]).submissionId };
  expect((await call('get_submission_status', ids)).data.workflows[0].inputResolutions).toEqual([broken]);
  const { workflows } = (await call('get_submission_status', { ...ids, include_inputs: true })).data;
  expect(workflows[0].inputResolutions).toEqual([broken, { inputName: 'Main.db_password', value: '[masked]' }]);
});

test('a failure inside subworkflows is found, with the shard of its scatter', async () => {
  const { call, standIn } = await connectInProcess();
  const inner = (number, fields) => workflow(number, { 'Sub.Index': [attempt(standIn, 'Index', fields)] });
  const outer = (shardIndex, subWorkflowMetadata) => {
    const executionStatus = subWorkflowMetadata.failures ? 'Failed' : 'Done';
    return { shardIndex, attempt: 1, executionStatus, failures: subWorkflowMetadata.failures, subWorkflowMetadata };
  };
  const calls = [outer(0, inner(2, { outputs: { tbi: 'zero.tbi' } })), outer(1, inner(3, { log: NO_INDEX }))];
  const ids = submit(standIn, workflow(1, { 'Main.Sub': calls }));
  expect((await call('get_job_metadata', ids)).data.failed_tasks).toMatchObject([
    { name: 'Sub.Index', path: 'Main.Sub[1]/Sub.Index', shard: 1, stderr_url: expect.stringMatching(/^gs:/) },
  ]);
  const { logs } = (await call('get_workflow_logs', { ...ids, fetch_content: true })).data;
  expect(logs['Main.Sub[1]/Sub.Index'].stderr).toBe(NO_INDEX);
  const output = { ...ids, mode: 'extract', task_name: 'Index', shard_index: 0, output_name: 'tbi' };
  expect((await call('get_job_metadata', output)).data.extracted_data).toBe('zero.tbi');
});

test('extract gives one part, and never the whole', async () => {
  const { call, refusal, standIn } = await connectInProcess();
  const ids = { ...submit(standIn, scatter(standIn)), mode: 'extract' };
  const parts = [
    [{ task_name: 'Main.Align', shard_index: 0, output_name: 'bam' }, 'second.bam'],
    [
      { task_name: 'Align', output_name: 'bam' },
      { 'Main.Align[0]': 'second.bam', 'Main.Align[1]': null, 'Main.Align[2]': 'two.bam' },
    ],
    [{ output_name: 'report' }, 'report.html'],
    [{ field_path: 'calls.Main.Align[2].runtimeAttributes.memory' }, '4 GB'],
    [{ field_path: 'calls["Main.Align"][*].shardIndex' }, [0, 0, 1, 2]],
    [{ field_path: 'calls.*[0].executionStatus' }, { 'Main.Align': 'RetryableFailure' }],
    [{ task_name: 'Align', shard_index: 1, field_path: 'returnCode' }, 1],
    [{ field_path: 'inputs' }, { 'Main.depth': 30, 'Main.db_password': '[masked]' }],
    [{ field_path: 'inputs.Main.db_password' }, '[masked]'],
  ];
  for (const [wanted, part] of parts) {
    const { data } = await call('get_job_metadata', { ...ids, ...wanted });
    expect(data, JSON.stringify(wanted)).toMatchObject({ mode: 'extract', size_chars: JSON.stringify(part).length });
    expect(data.extracted_data).toEqual(part);
  }
  expect(standIn.requests.filter(({ query }) => !query.has('includeKey'))).toEqual([]);
  const refusals = [
    [{}, /never returned/],
    [{ field_path: '*' }, /never returned/],
    [{ field_path: 'calls.*' }, /never returned/],
    [{ field_path: 'inputs.nothing' }, /it has Main.depth/],
    [{ field_path: 'calls.Main.Align[9].stderr' }, /list of 4/],
    [{ field_path: 'a[b' }, /does not parse/],
    [{ task_name: 'Sort', output_name: 'bam' }, /no task Sort; give one of Main.Align/],
    [{ task_name: 'Align', shard_index: 7, output_name: 'bam' }, /no shard 7; give one of 0-2/],
    [{ mode: 'summary', field_path: 'inputs' }, /mode "extract"/],
  ];
  for (const [wanted, message] of refusals)
    expect(await refusal('get_job_metadata', { ...ids, ...wanted })).toMatch(message);
});

test("logs: rc, the backend's log, an unreadable log, and a task by name", async () => {
  const { call, standIn } = await connectInProcess();
  const stopped = attempt(standIn, 'Sort', {
    log: '',
    returnCode: undefined,
    failures: [{ message: 'The job was stopped before the command finished.' }],
    backendLogs: { log: 'gs://logs/Sort.log' },
  });
  standIn.objects
    .set(`${stopped.callRoot}/rc`, '2\n')
    .set('gs://logs/Sort.log', 'cp: error writing in.bam: No space left on device\n');
  standIn.objects.delete(stopped.stdout);
  const ids = {
    ...submit(standIn, workflow(1, { 'Main.Sort': [stopped], 'Main.Trim': [attempt(standIn, 'Trim')] })),
    fetch_content: true,
  };
  const { logs } = (await call('get_workflow_logs', ids)).data;
  expect(logs['Main.Sort']).toMatchObject({
    return_code: 2,
    stderr: '',
    stdout_error: expect.stringMatching(/never written/),
    backend_log: expect.stringContaining('No space'),
    cause: { category: 'disk-full' },
  });
  expect(logs['Main.Trim'].stderr).toBeUndefined();
  expect((await call('get_workflow_logs', { ...ids, task_name: 'Trim' })).data.logs['Main.Trim'].stderr).toBe(
    'all is well\n',
  );
});

test('logs: max_chars and truncate are obeyed', async () => {
  const { call, standIn } = await connectInProcess();
  const log = chatter(600);
  const ids = { ...submit(standIn, scatter(standIn, log)), fetch_content: true };
  const stderr = async (options) =>
    (await call('get_workflow_logs', { ...ids, ...options })).data.logs['Main.Align[1]'].stderr;
  expect(await stderr({ max_chars: 1000 })).toBe(`${log.slice(0, 200)}\n[… cut: lines 3 to 589 …]\n${log.slice(-800)}`);
  expect(await stderr({ truncate: false })).toBe(log);
});

describe('Batch issues', () => {
  const DAEMON = 'docker: Error response from daemon:';
  const QUOTA =
    "Batch Error: code - CODE_GCE_QUOTA_EXCEEDED, description - error count is 4, latest message example: Instance 'vm' creation failed: Quota 'N2_CPUS' exceeded.  Limit: 24.0 in region us-central1";

  test('each type is told from events and logs', async () => {
    const { call, standIn } = await connectInProcess();
    const cases = [
      [
        'docker_pull_failure',
        'with exit code 125',
        `${DAEMON} manifest for tool:9 not found: manifest unknown: manifest unknown.`,
      ],
      [
        'docker_pull_rate_limit',
        'with exit code 125',
        `${DAEMON} toomanyrequests: You have reached your pull rate limit.`,
      ],
      [
        'docker_pull_unauthorized',
        'with exit code 125',
        `${DAEMON} pull access denied for lab/tool, repository does not exist or may require 'docker login': denied: requested access to the resource is denied.`,
      ],
      ['preemption', 'due to Spot Preemption with exit code 50001'],
      [
        'oom_killed',
        'with exit code 137',
        'Out of memory: Killed process 4211 (java) total-vm:9000000kB, anon-rss:4000000kB',
      ],
      ['oom_killed', 'with exit code 1', 'script: line 26:    17 Killed                  build_matrix in.bam'],
      ['resource_exhaustion', 'with exit code 1', 'cp: error writing in.bam: No space left on device'],
      ['network_error', 'with exit code 6', 'curl: (6) Could not resolve host: ftp.example.org'],
      ['exit_code_137', 'with exit code 137', 'docker login -u lab -p registry-hunter2'],
      ['exit_code_50002', 'due to Batch no longer receives VM updates with exit code 50002'],
    ];
    for (const [number, [type, ending, ...lines]] of cases.entries()) {
      const failed = attempt(standIn, 'Align', { shard: number, log: '' });
      addBatchJob(standIn, failed, ending, lines);
      const ids = submit(standIn, workflow(number, { 'Main.Align': [failed] }));
      const { data, text } = await call('get_batch_job_status', { ...ids, task_name: 'Main.Align' });
      expect(data.detected_issues).toMatchObject([
        { issue_type: type, severity: type === 'preemption' ? 'warning' : 'error' },
      ]);
      expect(data.detected_issues[0].suggestion).not.toBe('');
      expect(text).not.toContain('hunter2');
    }
  });

  test('a quota counts only if the job never ran, and a refusal from Logging is only missing evidence', async () => {
    const { call, refusal, standIn } = await connectInProcess();
    const metadata = scatter(standIn);
    const ids = { ...submit(standIn, metadata), task_name: 'Align' };
    const { status } = addBatchJob(standIn, metadata.calls['Main.Align'][2], 'with exit code 1');
    standIn.intercept = ({ service }) => service === 'logging' && { status: 403 };
    status.statusEvents.unshift({ type: 'OPERATIONAL_INFO', description: QUOTA });
    expect((await call('get_batch_job_status', ids)).data).toMatchObject({
      detected_issues: [{ issue_type: 'exit_code_1' }],
      missing: [expect.stringContaining('logging.logEntries.list')],
    });
    status.statusEvents.length = 1;
    expect((await call('get_batch_job_status', ids)).data.detected_issues).toMatchObject([
      { issue_type: 'resource_exhaustion' },
    ]);
    expect(await refusal('get_batch_job_status', { ...ids, attempt: 4 })).toMatch(/no attempt 4; give one from 1 to 1/);
    expect(await refusal('get_batch_job_status', { ...ids, shard_index: 0, attempt: 1 })).toMatch(
      /has no record.*work without it/,
    );
  });
});

test("outputs and cost are Terra's own", async () => {
  const { call, standIn } = await connectInProcess();
  const ids = submit(standIn, scatter(standIn), { cost: 1.25 });
  expect((await call('get_workflow_cost', ids)).data).toMatchObject({ workflowId: ids.workflow_id, cost: 1.25 });
  expect((await call('get_workflow_outputs', ids)).data.tasks).toEqual({
    Main: { outputs: { 'Main.report': 'report.html' } },
  });
});

test("Terra's refusals say what to do", async () => {
  const { refusal, standIn } = await connectInProcess();
  const ids = submit(standIn, { id: uuid(1), metadataArchiveStatus: 'ArchivedAndDeleted' });
  expect(await refusal('get_job_metadata', ids)).toMatch(/archived.*give/);
  expect(await refusal('get_workflow_logs', { ...ids, workflow_id: uuid(2) })).toMatch(/no workflow.*check both ids/);
  expect(await refusal('get_workflow_outputs', { ...ids, workflow_id: '..' })).toMatch(/not a name or id/);
  expect(await refusal('list_submissions', { ...WS, workspace_name: 'other' })).toMatch(/cannot find the workspace/);
  standIn.intercept = () => ({ status: 401 });
  expect(await refusal('list_workspaces')).toMatch(/sign-in.*gcloud/);
});

test('under --redact, the placeholders work as arguments', async () => {
  const { call, follow, standIn } = await connectInProcess({ redact: true });
  const metadata = scatter(standIn, `${chatter(900)}sample NA12878 is next\n${chatter(900)}cannot use NA12878\n`);
  metadata.inputs['Main.bams'] = { NA12878: 'in.bam' };
  const { submission_id, workflow_id } = submit(standIn, metadata);
  const replies = [await call('list_workspaces')];
  const [{ namespace, name }] = replies[0].data.result;
  const place = { workspace_namespace: namespace, workspace_name: name };
  const ids = { ...place, submission_id, workflow_id };
  const logs = await call('get_workflow_logs', { ...ids, fetch_content: true });
  replies.push(
    logs,
    await follow({ tool: 'read_log', arguments: { ...logs.data.cut[0].arguments, search: 'is next' } }),
    await call('list_submissions', place),
    await call('get_submission_status', { ...place, submission_id }),
    await call('get_job_metadata', { ...ids, mode: 'extract', field_path: 'inputs' }),
  );
  expect(replies[2].data.lines).toHaveLength(1);
  expect(JSON.stringify(replies)).not.toMatch(/NA12878|lab-billing|Cohort 7|owner@|5c1d90a7/);
});

test('the tools about a workflow work on a Cromwell server', async () => {
  const { call, refusal, standIn } = await connectInProcess();
  const metadata = scatter(standIn);
  const replies = { metadata, outputs: { outputs: metadata.outputs }, cost: { cost: 0.5 } };
  standIn.intercept = ({ path }) =>
    path.startsWith(`/api/workflows/v1/${metadata.id}/`) && { body: replies[path.split('/').at(-1)] };
  addBatchJob(standIn, metadata.calls['Main.Align'][2], 'due to Spot Preemption with exit code 50001');
  const ids = { cromwell: standIn.env.FIRSTFAULT_TERRA_URL, workflow_id: metadata.id };
  const ask = async (tool, more) => (await call(tool, { ...ids, ...more })).data;
  expect((await ask('get_job_metadata')).failed_tasks).toMatchObject([{ name: 'Main.Align', shard: 1 }]);
  expect((await ask('get_job_metadata', { mode: 'extract', output_name: 'report' })).extracted_data).toBe(
    'report.html',
  );
  expect((await ask('get_workflow_logs', { fetch_content: true })).logs['Main.Align[1]'].stderr).toBe(NO_INDEX);
  expect((await ask('get_batch_job_status', { task_name: 'Align' })).detected_issues[0].issue_type).toBe('preemption');
  expect(await ask('get_workflow_outputs')).toMatchObject({ workflowId: metadata.id, ...replies.outputs });
  expect(await ask('get_workflow_cost')).toMatchObject(replies.cost);
  expect(standIn.requests.filter(({ service, headers }) => service === 'terra' && headers.authorization)).toEqual([]);
  expect(await refusal('get_job_metadata', { workflow_id: metadata.id })).toMatch(
    /submission_id for Terra, or cromwell/,
  );
});
