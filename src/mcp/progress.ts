import type { ServerContext } from '@modelcontextprotocol/server';
import type { Progress } from '../gather/options.js';

const EVERY_MS = 250;
/** A client that hears nothing gives up, even while a slow service is about to answer. */
const HEARTBEAT_MS = 5000;

/** Sends a call's progress to a client that asked for it. `describe` makes a message safe to send. */
export function progressSender(
  { mcpReq }: ServerContext,
  describe: (message: string) => string,
): { onProgress(progress: Progress): void; stop(): void } {
  const progressToken = mcpReq._meta?.progressToken;
  let latest: Progress = { message: 'Working' };
  let sent = 0;
  let sentAt = 0;
  // The protocol wants a number that only grows, which the bytes of one file after another do not give.
  const send = (): void => {
    if (progressToken === undefined || mcpReq.signal.aborted) return;
    sentAt = Date.now();
    const { message, done, total } = latest;
    const share = done !== undefined && total && done <= total ? ` (${Math.floor((100 * done) / total)}%)` : '';
    const params = { progressToken, progress: ++sent, message: `${describe(message)}${share}` };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const heartbeat = setInterval(send, HEARTBEAT_MS);
  return {
    onProgress(progress) {
      latest = progress;
      if (Date.now() - sentAt >= EVERY_MS) send();
    },
    stop: () => clearInterval(heartbeat),
  };
}
