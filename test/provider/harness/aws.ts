// moto, as a story reaches it. Its calls are those of the caller `test`, which no IAM policy judges.

import { STS } from '@aws-sdk/client-sts';
import { connectMoto, type MotoClient } from '../../support/moto.ts';
import { type Account, HOME } from './settings.ts';

export type Aws = ReturnType<typeof awsAt>;

/** The API versions of the services that are called without an SDK client. */
const VERSIONS = {
  cloudformation: '2010-05-15',
  ec2: '2016-11-15',
  iam: '2010-05-08',
  rds: '2014-10-31',
};
type Service = keyof typeof VERSIONS;

/** It returns the XML of the answer. */
async function query(moto: MotoClient, service: Service, parameters: Record<string, string>): Promise<string> {
  const scope = `${moto.credentials.accessKeyId}/20260101/${moto.region}/${service}/aws4_request`;
  const response = await fetch(moto.endpoint, {
    method: 'POST',
    // moto reads the caller, the region and the service from this header, and checks no signature.
    headers: { authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0` },
    body: new URLSearchParams({ Version: VERSIONS[service], ...parameters }),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`moto refused ${parameters.Action}: ${answer}`);
  return answer;
}

export function awsAt(endpoint: string) {
  const moto = connectMoto(endpoint, HOME);
  const configOf = (region: string, credentials: object) =>
    ({ endpoint, region, credentials, useQueueUrlAsEndpoint: false, forcePathStyle: true }) as typeof moto.clientConfig;

  return {
    /** For any SDK client, in the home account and region. */
    clientConfig: configOf(HOME.region, moto.credentials),

    /** The same for another account or region. */
    async clientConfigIn({ accountId, region }: Pick<Account, 'accountId' | 'region'>) {
      const role = { RoleArn: `arn:aws:iam::${accountId}:role/test`, RoleSessionName: 'test' };
      const { AccessKeyId, SecretAccessKey, SessionToken } = (await new STS(moto.clientConfig).assumeRole(role))
        .Credentials!;
      return configOf(region, {
        accessKeyId: AccessKeyId,
        secretAccessKey: SecretAccessKey,
        sessionToken: SessionToken,
      });
    },

    query: (service: Service, parameters: Record<string, string>) => query(moto, service, parameters),

    /** Makes a DB subnet group in the default VPC, as a platform team would have, unless it is there. */
    async ensureSubnetGroup(name: string): Promise<void> {
      if ((await query(moto, 'rds', { Action: 'DescribeDBSubnetGroups' })).includes(`>${name}<`)) return;
      const subnets = await query(moto, 'ec2', { Action: 'DescribeSubnets' });
      const [first, second] = new Set(subnets.match(/subnet-[0-9a-f]+/g));
      await query(moto, 'rds', {
        Action: 'CreateDBSubnetGroup',
        DBSubnetGroupName: name,
        DBSubnetGroupDescription: name,
        'SubnetIds.SubnetIdentifier.1': first!,
        'SubnetIds.SubnetIdentifier.2': second!,
      });
    },
  };
}
