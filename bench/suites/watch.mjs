import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FIRSTFAULT, measure, row } from '../harness.mjs';
import { crash, progressLine } from '../logs.mjs';

export const title = 'watch, on a log that grows by 1 MB/s and then ends in a crash';

const SECONDS = 60 * Number(process.env.WATCH_MINUTES ?? 1);
const MOST_SHARE = 0.05;
const MOST_DELAY = 20;
const TICKS_PER_SECOND = 100;

/** A running process's processor time so far, and its peak memory. */
function usageOf(pid) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const [, peak] = /VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  return { seconds: (Number(user) + Number(system)) / TICKS_PER_SECOND, megabytes: peak / 1024 };
}

export async function run(scratch) {
  const log = path.join(scratch, 'run.log');
  fs.writeFileSync(log, '');
  const [program, ...args] = [...FIRSTFAULT, 'watch', '--offline', '--json', log];
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const output = child.stdout.toArray();
  const started = Date.now();
  let [index, before] = [0, 0];
  for (let second = 1; second <= SECONDS; second++) {
    let text = '';
    while (text.length < 1e6) text += `${progressLine(index++)}\n`;
    fs.appendFileSync(log, text);
    await sleep(Math.max(0, started + 1000 * second - Date.now()));
    if (second % 60 > 0) continue;
    const { seconds, megabytes } = usageOf(child.pid);
    const share = (seconds - before) / 60;
    const note = `${(100 * share).toFixed(1)}% of a core, ${share < MOST_SHARE ? 'within' : 'OVER'} ${100 * MOST_SHARE}%`;
    row(`minute ${second / 60}: watch`, { seconds: 60, cpuSeconds: seconds - before, megabytes }, { note });
    before = seconds;
  }
  fs.appendFileSync(log, crash());
  const crashed = Date.now();
  const report = Buffer.concat(await output).toString();
  const delay = (Date.now() - crashed) / 1000;
  const peer = await measure([...FIRSTFAULT, '--offline', '--json', log]);
  const likeness = report === peer.stdout ? 'the same report' : 'ANOTHER REPORT';
  const note = `watch gave ${likeness} ${delay.toFixed(1)} s after the crash, ${delay <= MOST_DELAY ? 'within' : 'OVER'} ${MOST_DELAY} s`;
  row(`${SECONDS} MB: one diagnosis`, peer, { note });
}
