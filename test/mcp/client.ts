import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from 'gpt-tokenizer';
import { expect, onTestFinished, vi } from 'vitest';
import { Session } from '../../src/features/session/session.js';
import { createServer } from '../../src/mcp/server.js';
import { chooseTools } from '../../src/mcp/tools/index.js';
import { BIN } from '../support/cli.js';
import { startStandIn } from '../support/terra-stand-in.mjs';

/** No real Slurm is asked, as the PATH is empty, and every service's address is the loopback stand-in's. */
const isolatedEnv = (standIn) => ({ PATH: '/nonexistent', ...standIn.env });

/** Starts the built server and connects the SDK's client to it. */
export async function connect({ args = [], cwd, env = {}, era, command = [process.execPath, BIN] } = {}) {
  const standIn = await startStandIn();
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), 'mcp', ...args],
    cwd,
    env: { ...isolatedEnv(standIn), ...env },
    stderr: 'pipe',
  });
  return clientOn(transport, standIn, era);
}

/** The same server in this process, which is quicker. It has the process's folder and environment until the test ends. */
export async function connectInProcess({ cwd = '.', ...options } = {}) {
  const [standIn, home] = [await startStandIn(), process.cwd()];
  for (const [name, value] of Object.entries(isolatedEnv(standIn))) vi.stubEnv(name, value);
  process.chdir(cwd);
  onTestFinished(() => process.chdir(home));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await createServer(chooseTools(['all']), await Session.open({ roots: ['.'], ...options })).connect(far);
  return clientOn(near, standIn);
}

async function clientOn(transport, standIn, era = 'legacy') {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: era } });
  // Anything on stdout but the protocol arrives here.
  const protocolErrors = [];
  client.onerror = (error) => protocolErrors.push(error.message);
  onTestFinished(async () => {
    await client.close();
    standIn.close();
    expect(protocolErrors).toEqual([]);
  });
  await client.connect(transport);
  // The client checks a result against the output schema only once it has seen the list.
  const { tools } = await client.listTools();
  const send = (name, input, options) => client.callTool({ name, arguments: input }, { timeout: 110_000, ...options });

  /** A call that must work: its structured result, with its text and the tokens of each form. */
  async function call(name, input = {}, options = {}) {
    const { isError, content, structuredContent: data } = await send(name, input, options);
    const [{ text }] = content;
    expect(isError ? text : 'no error').toBe('no error');
    const tokens = { text: tokensIn(text), structured: tokensIn(JSON.stringify(data)) };
    return { data, text, tokens, most: Math.max(tokens.text, tokens.structured) };
  }

  /** A call that must fail: its message. */
  async function refusal(name, input = {}) {
    const { isError, content } = await send(name, input);
    expect(isError, content[0].text).toBe(true);
    return content[0].text;
  }

  return { client, tools, standIn, call, refusal, follow: (cut) => call(cut.tool, cut.arguments) };
}

export function tokensIn(text) {
  return countTokens(text, { disallowedSpecial: new Set() });
}
