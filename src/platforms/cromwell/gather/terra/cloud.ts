import { setMaxListeners } from 'node:events';
import type { Dispatcher } from 'undici';
import { FirstfaultError } from '../../../../model/errors.js';
import { Batch } from '../google/batch.js';
import { googleCredentials } from '../google/credentials.js';
import { Service, type ServiceOptions } from '../google/service.js';
import { Storage } from '../google/storage.js';
import { CromwellServer } from '../server.js';
import { Terra } from './client.js';

/** The most requests in flight to one origin. */
const CONNECTIONS = 32;
/** Cromwell itself gives up on a large workflow's metadata after about a minute. */
const TIME_OUTS = { connectTimeout: 15_000, headersTimeout: 90_000, bodyTimeout: 60_000 };

export interface CloudOptions {
  billingProject?: string;
  signal?: AbortSignal;
  /** Told of each request, as `GET URL`. */
  onRequest?: (request: string) => void;
  env?: NodeJS.ProcessEnv;
  /** Cloud Logging counts a project's reads by the minute. */
  loggingWindowMs?: number;
}

export interface Cloud {
  terra: Terra;
  storage: Storage;
  batch: Batch;
  /** It is sent no Google token. */
  cromwell(url: string): CromwellServer;
}

let sharedDispatcher: Promise<Dispatcher> | undefined;

/** One pool for the process, so that the bound holds across diagnoses. Idle connections do not keep Node running. */
function dispatcher(): Promise<Dispatcher> {
  sharedDispatcher ??= import('undici').then(
    ({ EnvHttpProxyAgent }) => new EnvHttpProxyAgent({ connections: CONNECTIONS, proxyTunnel: false, ...TIME_OUTS }),
  );
  return sharedDispatcher;
}

/** The clients of Terra and Google. Nothing is loaded, and nobody signs in, before the first request. */
export function connectCloud(options: CloudOptions = {}): Cloud {
  const { billingProject, onRequest, env = process.env, loggingWindowMs = 60_000 } = options;
  // Each request listens for an abort, and Node warns of a leak past ten listeners.
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);
  const service = (name: string, base: URL, access: Pick<ServiceOptions, 'authorization' | 'quotaWindowMs'>): Service =>
    new Service({ name, base, dispatcher, signal, onRequest, ...access });
  const { authorization, quotaProject } = googleCredentials(env);
  const google = (name: string, variable: string, origin: string, quotaWindowMs?: number): Service =>
    service(name, parseBase(env[variable] || origin, variable), { authorization, quotaWindowMs });
  return {
    terra: new Terra(google('Terra', 'FIRSTFAULT_TERRA_URL', 'https://api.firecloud.org'), signal),
    storage: new Storage(
      google('Cloud Storage', 'FIRSTFAULT_GCS_URL', 'https://storage.googleapis.com'),
      billingProject,
    ),
    batch: new Batch(
      google('Google Batch', 'FIRSTFAULT_BATCH_URL', 'https://batch.googleapis.com'),
      google('Cloud Logging', 'FIRSTFAULT_LOGGING_URL', 'https://logging.googleapis.com', loggingWindowMs),
      quotaProject,
    ),
    cromwell(url) {
      const base = parseBase(url.includes('://') ? url : `http://${url}`, '--cromwell');
      return new CromwellServer(service('Cromwell', base, { authorization: async () => basicAuthorization(base) }));
    },
  };
}

function parseBase(text: string, setting: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new FirstfaultError('usage', `${setting} is not a server's address; give one such as http://localhost:8000.`);
  }
  const base = new URL(text);
  // Addresses are often copied with the start of a route, or from Cromwell's Swagger page.
  base.pathname = base.pathname.replace(/\/(api(\/workflows.*)?|swagger.*)\/?$/, '');
  return base;
}

function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username) return undefined;
  return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
}
