import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeSsh } from '../ssh/fake-ssh.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';
import { NAMESPACE, WORKSPACE } from '../support/terra-stand-in.mjs';
import { connect, connectInProcess } from './client.js';

const CORE = ['diagnose', 'list_jobs', 'read_log', 'inspect_process', 'diff_runs', 'verify_fix', 'explain_rule'];
const TERRA = [
  ...['list_workspaces', 'list_submissions', 'get_submission_status', 'get_job_metadata'],
  ...['get_workflow_logs', 'get_batch_job_status', 'get_workflow_outputs', 'get_workflow_cost'],
];
const TOKEN = 'hf_aB3dE5gH7jK9mN1pQ3sT5vX7zA9cE1gI3k';

const steps = (count) => Array.from({ length: count }, (_, at) => `step ${at + 1}/50 loss 0.${900 - at}\n`).join('');
const crash = (message) =>
  `Traceback (most recent call last):\n  File "/home/marisol/proj/train.py", line 9, in <module>\n    main()\n${message}\n`;
const FAILED = steps(20) + crash("ModuleNotFoundError: No module named 'scipy'");

describe('conventions', () => {
  test.each(['legacy', 'auto'])('every tool is read-only and has schemas (%s handshake)', async (era) => {
    const { tools, call } = await connect({ era, cwd: scratchFolder({ 'run.log': FAILED }) });
    expect(tools.map((tool) => tool.name)).toEqual([...CORE, ...TERRA]);
    for (const { name, annotations, inputSchema, outputSchema } of tools) {
      expect([annotations.readOnlyHint, inputSchema.type, outputSchema.type], name).toEqual([true, 'object', 'object']);
    }
    expect((await call('diagnose', { target: 'run.log' })).data.outcome).toBe('failed');
  });

  test.each([
    [['--tools', 'core'], CORE],
    [
      ['--tools', 'diagnose, terra'],
      ['diagnose', ...TERRA],
    ],
    [['--offline'], CORE],
  ])('%j chooses the tools', async (args, names) => {
    expect((await connect({ args })).tools.map((tool) => tool.name)).toEqual(names);
  });

  test.each([
    [['--tools', 'slurm'], /no "slurm"; choose from core, terra/],
    [['--root', '/no/such/folder'], /--root \/no\/such\/folder is not a folder/],
    [['--offline', '--ssh', 'cluster'], /drop one/],
  ])('%j is refused before any protocol', async (args, message) => {
    expect(await firstfault(['mcp', ...args])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('it outlives what is not JSON, and ends with its input', async () => {
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const input = `junk\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
    const child = spawn(process.execPath, ['dist/firstfault.cjs', 'mcp', '--offline']);
    onTestFinished(() => child.kill());
    child.stdin.write(input);
    const reply = await new Promise((resolve) => child.stdout.once('data', resolve));
    expect(JSON.parse(reply).result.serverInfo.name).toBe('firstfault');
    child.stdin.end();
    expect(await new Promise((resolve) => child.on('exit', resolve))).toBe(0);
  });

  test('a bad call says what to do, and the next call works', async () => {
    const { call, refusal } = await connect({ cwd: scratchFolder({ 'run.log': FAILED, 'empty.log': '' }) });
    expect(await refusal('diagnose', { target: 'absent.log' })).toMatch(/absent.log does not exist; check the path/);
    expect(await refusal('diagnose', { target: 'empty.log' })).toMatch(/is empty; give/);
    expect(await refusal('diagnose', { target: '-' })).toMatch(/save the text to a file/);
    expect(await refusal('diagnose', { target: 'a\0b' })).toMatch(/cannot be read/);
    expect(await refusal('diagnose', { targets: 'run.log' })).toMatch(/"targets"/);
    expect(await refusal('diagnose', { target: 'run.log', max_tokens: 5 })).toMatch(/max_tokens.*600/s);
    expect(await refusal('diagnose', { target: 'run.log', group: 1 })).toMatch(/0 groups; leave group out/);
    expect(await refusal('explain_rule', { id: 'nccl/nothing' })).toMatch(/No rule has the id.*try nccl\//);
    expect(await refusal('explain_rule', { id: 'torchrun/worker' })).toMatch(/try torchrun\/worker-exit/);
    expect((await call('diagnose', { target: 'run.log' })).data.cause.category).toBe('environment');
  });
});

describe('tools', () => {
  test('diagnose stands alone in both forms, and its citation and rule can be followed', async () => {
    const { call } = await connectInProcess({ cwd: scratchFolder({ 'logs/run.log': FAILED }) });
    const { data, text } = await call('diagnose', { target: 'logs' });
    expect(data.cause.evidence[0]).toMatchObject({ file: 'run.log', line: 24 });
    for (const part of ['quoted data', 'run.log:24', "No module named 'scipy'", 'Next']) expect(text).toContain(part);
    expect(data.notice).toContain('quoted data');
    expect(data.next.action).toBeTruthy();

    const around = await call('read_log', { file: 'run.log', line: 24, context: 1 });
    expect(around.data.lines.map(({ line }) => line)).toEqual([23, 24]);
    const rule = await call('explain_rule', { id: data.cause.rule });
    expect(rule.data.category).toBe('environment');
    expect(rule.text).toContain(rule.data.caveat);
  });

  test('diagnose takes several files and a glob', async () => {
    const { call } = await connectInProcess({ cwd: scratchFolder({ 'a.log': steps(20), 'b.log': FAILED }) });
    for (const target of [['a.log', 'b.log'], '*.log']) {
      expect((await call('diagnose', { target })).data.cause.evidence[0].file).toBe('b.log');
    }
  });

  test("diagnose pages through one group's members", async () => {
    const { folder, expected } = corpusCases('slurm').find(({ name }) => name.endsWith('array-three-causes'));
    const { call } = await connectInProcess({ cwd: path.dirname(folder) });
    const input = { target: path.basename(folder), offline: true };
    const { data } = await call('diagnose', input);
    expect(data.groups).toHaveLength(expected.groups.length);
    const { file, line } = data.cause.evidence.find((citation) => citation.file === 'sacct.txt');
    expect((await call('read_log', { file, line, context: 0 })).text).toContain('OUT_OF_MEMORY');
    const [second] = (await call('diagnose', { ...input, group: 2 })).data.groups;
    expect(second).toMatchObject({ category: data.groups[1].category, next: { action: expect.any(String) } });
    expect(second.members).toHaveLength(second.count);
  });

  test("what the text leaves out comes with a call, not with the command's flag", async () => {
    const { folder } = corpusCases('slurm').find(({ name }) => name.endsWith('array-three-causes'));
    const { call } = await connectInProcess({ cwd: folder });
    const { text } = await call('diagnose', { target: '.', offline: true });
    expect(text).not.toContain('--verbose');
    const whole = await call('diagnose', JSON.parse(/see below"\. Call diagnose (.*)/.exec(text)[1]));
    expect(whole.text).not.toMatch(/see below|Left out/);
    expect(whole.data.cut).toBeUndefined();
    const least = await call('diagnose', { target: '.', offline: true, max_tokens: 600 });
    expect([least.data.cause.category, least.most <= 600]).toEqual(['host-oom', true]);
  });

  test('verify_fix tells a fix from the same fault', async () => {
    const cwd = scratchFolder({ 'old.log': FAILED, 'same.log': FAILED, 'new.log': `${steps(50)}Training complete\n` });
    const { call, refusal } = await connectInProcess({ cwd });
    const same = await call('verify_fix', { before: 'old.log', after: 'same.log' });
    expect(same.data.result).toBe('same-fault');
    expect(same.text).toContain('scipy');
    expect((await call('verify_fix', { before: 'old.log', after: 'new.log' })).data.result).toBe('fixed');
    expect(await refusal('verify_fix', { before: 'old.log', after: 'absent.log' })).toMatch(/does not exist/);
  });

  test.runIf(process.platform === 'linux')('inspect_process looks at a process and leaves it running', async () => {
    // It ends by itself, in case the run of tests is interrupted.
    const busy = 'setInterval(() => { for (let i = 0; i < 3e7; i++); }, 20); setTimeout(process.exit, 60_000)';
    const child = spawn(process.execPath, ['-e', busy]);
    onTestFinished(() => child.kill());
    const { call, refusal } = await connect();
    const { data } = await call('inspect_process', { pid: child.pid });
    expect(data).toMatchObject({ subject: { kind: 'process' }, outcome: 'running', cause: null });
    expect(child.exitCode).toBeNull();
    // Above the kernel's largest id.
    expect(await refusal('inspect_process', { pid: 2 ** 23 })).toMatch(/8388608.*;/);
  });
});

describe('guards', () => {
  function twoFolders() {
    const outside = scratchFolder({ 'private.log': `${FAILED}private words\n` });
    const inside = scratchFolder({ 'run.log': FAILED });
    fs.symlinkSync(path.join(outside, 'private.log'), path.join(inside, 'link.log'));
    fs.symlinkSync(outside, path.join(inside, 'door'));
    return { inside, outside };
  }

  test('nothing outside the roots is read or listed', async () => {
    const { inside, outside } = twoFolders();
    const { call, refusal } = await connect({ cwd: inside });
    const ways = [
      `${outside}/private.log`,
      path.relative(inside, `${outside}/private.log`),
      'link.log',
      'door/private.log',
    ];
    for (const file of ways) {
      expect(await refusal('read_log', { file })).toMatch(/outside the folders.*--root/);
      expect(await refusal('diagnose', { target: file })).toMatch(/outside the folders/);
      expect(await refusal('diff_runs', { good: file, bad: 'run.log' })).toMatch(/outside the folders/);
      expect(await refusal('diagnose', { target: 'run.log', baseline: file })).toMatch(/outside the folders/);
      expect(await refusal('verify_fix', { before: 'run.log', after: file })).toMatch(/outside the folders/);
    }
    for (const target of [`${outside}/*`, 'door/*', `*/../../${path.basename(outside)}/*`, `{${outside},x}/*`]) {
      expect(await refusal('diagnose', { target })).not.toContain('private.log');
    }
    expect(JSON.stringify((await call('diagnose', { target: '.' })).data.missing)).toMatch(/link.log is outside/);
    expect(await refusal('read_log', { file: 'link.log' })).toMatch(/outside the folders/);
    for (const option of ['config', 'ssh', 'roots']) {
      expect(await refusal('diagnose', { target: 'run.log', [option]: outside })).toContain(option);
    }
  });

  test('--root replaces the working directory, and repeats', async () => {
    const { inside, outside } = twoFolders();
    const one = await connect({ cwd: inside, args: ['--root', outside] });
    expect(await one.refusal('read_log', { file: 'run.log' })).toMatch(/outside the folders/);
    const both = await connect({ cwd: inside, args: ['--root', outside, '--root', '.'] });
    expect((await both.call('read_log', { file: 'link.log' })).text).toContain('private words');
  });

  test('a saved record cannot name a file outside the roots as its log', async () => {
    const { inside, outside } = twoFolders();
    const stderr = `${outside}/private.log`;
    const attempt = { executionStatus: 'Failed', shardIndex: -1, attempt: 1, returnCode: 1, stderr, callRoot: outside };
    const metadata = { workflowName: 'W', status: 'Failed', workflowRoot: outside, calls: { 'W.T': [attempt] } };
    fs.writeFileSync(path.join(inside, 'metadata.json'), JSON.stringify(metadata));
    const { call, refusal } = await connectInProcess({ cwd: inside });
    expect((await call('diagnose', { target: 'metadata.json' })).text).not.toContain('scipy');
    expect(await refusal('read_log', { file: stderr })).toMatch(/outside the folders/);
  });

  test('a pipe is refused, not waited for', async () => {
    const cwd = scratchFolder();
    execFileSync('mkfifo', [path.join(cwd, 'pipe')]);
    const { refusal } = await connectInProcess({ cwd });
    expect(await refusal('read_log', { file: 'pipe' })).toMatch(/not a regular file/);
    expect(await refusal('diagnose', { target: 'pipe' })).toMatch(/not a regular file/);
  });

  test('a call cannot lift --offline', async () => {
    const { refusal, standIn } = await connect({ args: ['--offline', '--tools', 'all'] });
    expect(await refusal('diagnose', { target: `terra:${NAMESPACE}/${WORKSPACE}`, offline: false })).toMatch(/offline/);
    expect(await refusal('read_log', { file: 'gs://bucket/stderr' })).toMatch(/offline/);
    expect(await refusal('list_workspaces')).toMatch(/offline/);
    expect(standIn.requests).toEqual([]);
  });

  test('secrets are masked in results and errors', async () => {
    const { call, refusal } = await connect({
      cwd: scratchFolder({ 'run.log': crash(`ValueError: bad token ${TOKEN}`) }),
    });
    const replies = [await call('diagnose', { target: 'run.log' }), await call('read_log', { file: 'run.log' })];
    for (const text of [...replies.map((reply) => JSON.stringify(reply)), await refusal('read_log', { file: TOKEN })]) {
      expect(text).toContain('[masked]');
      expect(text).not.toContain(TOKEN);
    }
  });

  test('--redact covers every call, and a redacted citation still opens', async () => {
    const cwd = scratchFolder({ 'cohort_x91/run.log': FAILED });
    const { call, refusal } = await connect({ cwd, args: ['--redact'] });
    const report = await call('diagnose', { target: path.join(cwd, 'cohort_x91/run.log'), redact: false });
    const { file, line } = report.data.cause.evidence[0];
    const lines = await call('read_log', { file, line });
    expect(lines.text).toContain('train.py');
    const error = await refusal('read_log', { file: '/home/marisol/absent.log' });
    expect(JSON.stringify([report, lines, error])).not.toMatch(/marisol|cohort_x91/);
    expect((await call('read_log', { file, search: 'marisol' })).data.lines).toEqual([]);
  });
});

test.runIf(process.platform === 'linux')("with --ssh, files, roots and citations are the far side's", async () => {
  const home = scratchFolder({ 'runs/7/run.log': FAILED, 'notes.txt': 'private' });
  fakeSsh({ home, programs: {} });
  const args = ['--ssh', 'cluster', '--root', 'runs'];
  const { call, refusal } = await connect({ args, cwd: scratchFolder(), env: { PATH: process.env.PATH } });
  const [{ file, line }] = (await call('diagnose', { target: 'runs/7' })).data.cause.evidence;
  expect((await call('read_log', { file, line })).text).toContain('24| ModuleNotFoundError');
  expect((await call('read_log', { file: 'runs/7/run.log', search: 'scipy' })).data.lines).toHaveLength(1);
  expect(await refusal('read_log', { file: 'notes.txt' })).toMatch(/outside the folders/);
});

describe('long calls', () => {
  test.each(['diagnose', 'list_submissions'])('%s sends progress, and cancelling it ends its request', async (tool) => {
    const { call, standIn } = await connect();
    let release = () => {};
    standIn.intercept = () => new Promise((resolve) => (release = () => resolve({ status: 503 })));
    const input =
      tool === 'diagnose'
        ? { target: `terra:${NAMESPACE}/${WORKSPACE}` }
        : { workspace_namespace: NAMESPACE, workspace_name: WORKSPACE };
    const controller = new AbortController();
    const progress = [];
    const pending = call(tool, input, {
      signal: controller.signal,
      onprogress: (each) => progress.push(each.progress),
    });
    await vi.waitFor(() => expect(Math.min(progress.length, standIn.requests.length + 1)).toBe(2), { timeout: 60_000 });
    expect(progress[1]).toBeGreaterThan(progress[0]);
    controller.abort();
    await expect(pending).rejects.toThrow();
    await call('explain_rule', { id: 'batch/preempted' });
    // A call that was still alive would ask again after this 503.
    release();
    await new Promise((resolve) => setTimeout(resolve, 2000));
    expect(standIn.requests).toHaveLength(1);
  });

  test.runIf(process.platform === 'linux').each([
    ['diagnose', { target: 'huge.log' }],
    ['read_log', { file: 'huge.log', search: 'absent' }],
  ])('cancelling %s stops it in the middle of a local log', async (tool, input) => {
    // A sparse terabyte: only a cancellation can end the call in time.
    const cwd = scratchFolder({ 'huge.log': steps(500) });
    fs.truncateSync(path.join(cwd, 'huge.log'), 2 ** 40);
    const { call, client } = await connect({ cwd });
    const controller = new AbortController();
    await expect(
      call(tool, input, { signal: controller.signal, onprogress: () => controller.abort() }),
    ).rejects.toThrow();
    await call('explain_rule', { id: 'batch/preempted' });
    const descriptors = `/proc/${client.transport.pid}/fd`;
    const openFiles = () => fs.readdirSync(descriptors).map((each) => fs.readlinkSync(path.join(descriptors, each)));
    await vi.waitFor(() => expect(openFiles().join()).not.toContain('huge.log'), { timeout: 30_000 });
  });
});
