import type { GoogleAuth } from 'google-auth-library';
import { errorMessage, FirstfaultError } from '../../../../model/errors.js';
import { clip } from '../../../../model/format.js';

const SCOPES = ['userinfo.email', 'userinfo.profile', 'cloud-platform'].map(
  (scope) => `https://www.googleapis.com/auth/${scope}`,
);

export const SIGN_IN = 'run `gcloud auth application-default login`, or put an access token in FIRSTFAULT_GOOGLE_TOKEN';

/** Gives the Authorization header. The library is loaded on first use, and only when no token is set. */
export function googleAuthorization(env: NodeJS.ProcessEnv): () => Promise<string> {
  let signedIn: Promise<GoogleAuth> | undefined;
  return async () => {
    const given = env.FIRSTFAULT_GOOGLE_TOKEN?.trim().replace(/^Bearer /, '');
    if (given && !/^[!-~]+$/.test(given)) {
      throw new FirstfaultError(
        'usage',
        'FIRSTFAULT_GOOGLE_TOKEN is not one token; set it to the output of `gcloud auth print-access-token`.',
      );
    }
    if (given) return `Bearer ${given}`;
    try {
      signedIn ??= signIn();
      return `Bearer ${await (await signedIn).getAccessToken()}`;
    } catch (cause) {
      const why = clip(errorMessage(cause).replace(/\.(\s.*)?$/s, ''), 160);
      throw new FirstfaultError('no-evidence', `You are not signed in to Google (${why}); ${SIGN_IN}.`, { cause });
    }
  };
}

async function signIn(): Promise<GoogleAuth> {
  const { GoogleAuth } = await import('google-auth-library');
  // Without a project id, the library runs gcloud and asks the metadata server for one that nothing here needs.
  const auth = new GoogleAuth({ scopes: SCOPES, projectId: 'unused' });
  await auth.getAccessToken();
  return auth;
}
