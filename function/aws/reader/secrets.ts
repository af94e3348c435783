import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Credentials, CredentialsQuery } from '../reads.ts';
import { AwsReadError, call } from './failures.ts';
import type { ReadRequest } from './request.ts';

function fields(text: string | undefined): Record<string, unknown> {
  try {
    return Object(JSON.parse(text ?? ''));
  } catch {
    // The parser's message quotes the text, which is the secret.
    return {};
  }
}

export async function credentials({ session, query, send }: ReadRequest<CredentialsQuery>): Promise<Credentials> {
  const command = new GetSecretValueCommand({ SecretId: query.secretArn, VersionStage: 'AWSCURRENT' });
  const pending = session.client(SecretsManagerClient, {}).send(command, send);
  const { SecretString } = await call('secretsmanager:GetSecretValue', pending, 'ResourceNotFoundException');
  const { username, password } = fields(SecretString);
  if (typeof username !== 'string' || typeof password !== 'string' || !username || !password) {
    throw new AwsReadError('the secret is not JSON with a username and a password');
  }
  return { username, password };
}
