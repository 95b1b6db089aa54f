import type { GoogleAuth } from 'google-auth-library';
import { errorMessage, FirstfaultError } from '../../../../model/errors.js';
import { clip } from '../../../../model/format.js';

const SCOPES = ['userinfo.email', 'userinfo.profile', 'cloud-platform'].map(
  (scope) => `https://www.googleapis.com/auth/${scope}`,
);

export const SIGN_IN = 'run `gcloud auth application-default login`, or put an access token in FIRSTFAULT_GOOGLE_TOKEN';

export interface Credentials {
  authorization(): Promise<string>;
  /** The project that the credentials name for Google to count their requests against. */
  quotaProject(): Promise<string | undefined>;
}

/** The library is loaded on first use, and only when no token is set. */
export function googleCredentials(env: NodeJS.ProcessEnv): Credentials {
  const token = env.FIRSTFAULT_GOOGLE_TOKEN?.trim().replace(/^Bearer /, '');
  let signedIn: Promise<GoogleAuth> | undefined;
  const ask = async <Answer>(question: (auth: GoogleAuth) => Promise<Answer>): Promise<Answer> => {
    try {
      signedIn ??= signIn();
      return await question(await signedIn);
    } catch (cause) {
      const why = clip(errorMessage(cause).replace(/\.(\s.*)?$/s, ''), 160);
      throw new FirstfaultError('no-evidence', `You are not signed in to Google (${why}); ${SIGN_IN}.`, { cause });
    }
  };
  return {
    async authorization() {
      if (token && !/^[!-~]+$/.test(token)) {
        throw new FirstfaultError(
          'usage',
          'FIRSTFAULT_GOOGLE_TOKEN is not one token; set it to the output of `gcloud auth print-access-token`.',
        );
      }
      return `Bearer ${token || (await ask((auth) => auth.getAccessToken()))}`;
    },
    quotaProject: async () =>
      env.GOOGLE_CLOUD_QUOTA_PROJECT || (token ? undefined : (await ask((auth) => auth.getClient())).quotaProjectId),
  };
}

async function signIn(): Promise<GoogleAuth> {
  const { GoogleAuth } = await import('google-auth-library');
  // Without a project id, the library runs gcloud and asks the metadata server for one that nothing here needs.
  const auth = new GoogleAuth({ scopes: SCOPES, projectId: 'unused' });
  await auth.getAccessToken();
  return auth;
}
