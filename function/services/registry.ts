import { roleTypes } from '../access/role.ts';
import { alarms } from './alarms.ts';
import { cloudformation } from './cloudformation.ts';
import { dynamodb } from './dynamodb.ts';
import { kms } from './kms.ts';
import { rds } from './rds.ts';
import { s3 } from './s3.ts';
import type { ResourceType, Service } from './service.ts';
import { sns } from './sns.ts';
import { sqs } from './sqs.ts';

/** In the order in which a pass takes them: a resource comes after those that it needs. */
export const SERVICES: readonly Service[] = [kms, sqs, sns, dynamodb, s3, rds, cloudformation, alarms];

const TYPES = new Map(
  [...SERVICES.flatMap(({ types }) => types), ...roleTypes].map((type) => [
    type.onlyName === undefined ? type.type : `${type.type}/${type.onlyName}`,
    type,
  ]),
);

/** The type of the resource with this id, `type/name`. */
export function resourceType(id: string): ResourceType | undefined {
  const slash = id.indexOf('/');
  return slash < 0 ? undefined : (TYPES.get(id) ?? TYPES.get(id.slice(0, slash)));
}
