import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type { Dispatcher } from 'undici';
import { chunkReader, readBytes } from '../../../../io/bytes.js';
import { JsonError, pickJson, type Shape } from '../../../../io/pick-json.js';
import { errorCode, errorMessage, FirstfaultError } from '../../../../model/errors.js';
import { clip } from '../../../../model/format.js';

const RETRIES = 4;
const FIRST_DELAY_MS = 400;
const LONGEST_WAIT_MS = 60_000;
const MOST_REDIRECTS = 3;
const ERROR_BODY_BYTES = 16 << 10;
const LARGEST_JSON = 256 << 20;
/** After so many requests in a row have used up their retries, the service is taken to be down. */
const GIVE_UP_AFTER = 8;
const PASSING_STATUS = [408, 429, 500, 502, 503, 504];
const PASSING_FAULT = /^(ECONNRESET|EPIPE|EAI_AGAIN|ETIMEDOUT|UND_ERR_SOCKET)$/;
/** Cromwell answers 500, and asking again only loads its database. */
export const OVERSIZED = /exceeds configured limit|possibly due to large row count/;
const NO_ACCESS = /does not have|permission|access denied|^forbidden/i;
/** Google refuses the project that was named for quota or billing, not the caller. */
export const QUOTA_PROJECT = /serviceusage|has not been used in project|quota project/i;

/** A request that failed. `status` is 0 when no reply came; `detail` is the server's own explanation. */
export class ServiceError extends FirstfaultError {
  constructor(
    message: string,
    readonly status = 0,
    readonly detail = '',
    /** Set when another try may work: the least wait before it. */
    readonly retryAfterMs?: number,
  ) {
    super('no-evidence', message);
  }

  /** A 403 is also Google's answer to a closed billing account, a disabled API or a perimeter, which no role mends. */
  get isLackOfAccess(): boolean {
    return (
      this.status === 403 && (this.detail === '' || (NO_ACCESS.test(this.detail) && !QUOTA_PROJECT.test(this.detail)))
    );
  }

  /** The same failure, in words that fit what was asked for. */
  reworded(message: string): ServiceError {
    return new ServiceError(message, this.status, this.detail);
  }
}

export interface ServiceOptions {
  /** How messages name it. */
  name: string;
  base: URL;
  dispatcher(): Promise<Dispatcher>;
  authorization(): Promise<string | undefined>;
  /** How long its quota takes to renew. That is waited for once, when it answers 429 and names no time. */
  quotaWindowMs?: number;
  signal?: AbortSignal;
  onRequest?: (request: string) => void;
}

export interface Request {
  query?: Record<string, string | readonly string[] | undefined>;
  headers?: Record<string, string | undefined>;
  /** Sent with POST, which Cloud Logging needs for a read. */
  body?: unknown;
}

export type Reply = Dispatcher.ResponseData;

/** One HTTP service. Its credentials go to its own origin and nowhere else. */
export class Service {
  private failuresInARow = 0;
  private lastFailure: unknown;
  private quotaRenewed: Promise<void> | undefined;

  constructor(private readonly options: ServiceOptions) {}

  /** A successful reply, whose body the caller must read or destroy. */
  open(path: string, request: Request = {}): Promise<Reply> {
    return this.withRetries(() => this.send(this.urlOf(path, request), request));
  }

  /** The whole body, as the service sent it. */
  json<Body = unknown>(path: string, request: Request = {}): Promise<Body> {
    return this.read(path, request, async (body) => {
      const bytes = await readBytes(chunkReader(body), LARGEST_JSON);
      if (bytes.length === LARGEST_JSON) throw new JsonError('is too large to hold in memory');
      return JSON.parse(bytes.toString());
    });
  }

  /** The parts of the body that a shape names, streamed. */
  pick<Body>(path: string, shape: Shape, request: Request = {}): Promise<Body> {
    return this.read(path, request, async (body) => {
      const picked = await pickJson<Body>(body, shape);
      if (picked === undefined) throw new JsonError('is not the JSON that was expected');
      return picked;
    });
  }

  private read<Body>(path: string, request: Request, parse: (body: Reply['body']) => Promise<Body>): Promise<Body> {
    return this.withRetries(async () => parse((await this.send(this.urlOf(path, request), request)).body));
  }

  private urlOf(path: string, { query = {} }: Request): URL {
    const { origin, pathname } = this.options.base;
    const url = new URL(`${origin}${pathname.replace(/\/+$/, '')}${path}`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
    }
    return url;
  }

  private async withRetries<Result>(attempt: () => Promise<Result>): Promise<Result> {
    const { signal, quotaWindowMs } = this.options;
    if (this.failuresInARow >= GIVE_UP_AFTER) throw this.lastFailure;
    const shouldRetry = async ({ error }: { error: Error }): Promise<boolean> => {
      if (!(error instanceof ServiceError)) return false;
      const { status, retryAfterMs: wait } = error;
      if (wait === undefined || wait > LONGEST_WAIT_MS) return false;
      if (status === 429 && wait === 0) {
        this.quotaRenewed ??= sleep(quotaWindowMs ?? 0, undefined, { signal });
        await this.quotaRenewed;
      }
      await sleep(wait, undefined, { signal });
      return true;
    };
    const explained = () => attempt().catch((error) => Promise.reject(this.explain(error)));
    try {
      const policy = { retries: RETRIES, minTimeout: FIRST_DELAY_MS, randomize: true, signal, shouldRetry };
      const result = await pRetry(explained, policy);
      this.failuresInARow = 0;
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      const isDown = error instanceof ServiceError && (error.status === 0 || error.retryAfterMs !== undefined);
      this.failuresInARow = isDown ? this.failuresInARow + 1 : 0;
      if (isDown) this.lastFailure = error;
      throw error;
    }
  }

  private async send(url: URL, request: Request, redirects = 0): Promise<Reply> {
    const { name, base, signal, onRequest } = this.options;
    const dispatcher = await this.options.dispatcher();
    const authorization = await this.options.authorization();
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const method = body ? 'POST' : 'GET';
    const headers = { ...request.headers, authorization, 'content-type': body && 'application/json' };
    onRequest?.(`${method} ${url}`);
    const path = url.pathname + url.search;
    const reply = await dispatcher.request({ origin: base.origin, path, method, headers, body, signal });
    if (reply.statusCode < 300) return reply;
    const text = (await readBytes(chunkReader(reply.body), ERROR_BODY_BYTES)).toString();
    const { location } = reply.headers;
    if (reply.statusCode >= 400 || typeof location !== 'string') throw refusal(name, reply, text);
    const next = new URL(location, url);
    if (next.origin === base.origin && redirects < MOST_REDIRECTS) return this.send(next, request, redirects + 1);
    const message = `${name} redirected to ${next.origin}, which is not followed; check the service's address and your sign-in.`;
    throw new ServiceError(message, reply.statusCode);
  }

  private explain(error: unknown): unknown {
    const { name, base, signal } = this.options;
    if (error instanceof FirstfaultError || signal?.aborted) return error;
    if (error instanceof JsonError || error instanceof SyntaxError) {
      const trouble = error instanceof JsonError ? error.message : 'is not JSON';
      return new ServiceError(`The reply of ${name} ${trouble}; check that ${base.origin} is the right address.`, 200);
    }
    const code = errorCode(error) ?? '';
    const why = /TIMEOUT/.test(code) ? 'it timed out' : code || errorMessage(error);
    const message = `${name} at ${base.origin} cannot be reached (${why}); check the address, your network and HTTPS_PROXY.`;
    return new ServiceError(message, 0, why, PASSING_FAULT.test(code) ? 0 : undefined);
  }
}

function refusal(name: string, { statusCode, headers }: Reply, body: string): ServiceError {
  const detail = detailOf(body);
  const mayPass = PASSING_STATUS.includes(statusCode) && !OVERSIZED.test(detail);
  const said = `${name} answered ${statusCode}${detail ? ` (${clip(detail, 200)})` : ''}`;
  const wait = mayPass ? waitOf(String(headers['retry-after'] ?? '0')) : undefined;
  return new ServiceError(`${said}${mayPass ? '; try again later' : ''}.`, statusCode, detail, wait);
}

/** Terra and Cromwell put it in `message`, Google in `error.message`. A page of HTML explains nothing. */
function detailOf(body: string): string {
  const text = /"message"\s*:\s*"((?:[^"\\]|\\.)*)/.exec(body)?.[1] ?? (/^\s*[<{]/.test(body) ? '' : body);
  return text
    .replace(/\\[nrt]/g, ' ')
    .replace(/\\(["\\/])/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

/** `Retry-After` holds seconds or a date. */
function waitOf(header: string): number {
  return /^\d+$/.test(header) ? Number(header) * 1000 : Math.max(0, Date.parse(header) - Date.now()) || 0;
}
