import type { AppManifest } from '../../manifests/read.ts';
import { idOf } from '../fleet.ts';
import type { ResourceId } from './inventory.ts';

export const SHAREABLE_TYPES = ['sqs', 'sns', 's3', 'dynamodb', 'rds'] as const;

/** One line of an owner's `sharedWith`. The grantee may or may not be using it. */
export interface Grant {
  readonly resource: ResourceId;
  readonly grantee: string;
  readonly level: string;
  readonly prefix?: string;
  readonly dbUser?: string;
  readonly field: string;
}

export const entryField = ({ type, name }: Pick<ResourceId, 'type' | 'name'>): string =>
  `spec.${type}.${type === 'cloudformation' ? 'stacks' : 'resources'}[${name}]`;

export function grantsOf(owner: AppManifest): Grant[] {
  return SHAREABLE_TYPES.flatMap((type) =>
    (owner.spec[type]?.resources ?? []).flatMap(({ name, sharedWith = [] }) =>
      sharedWith.map((share): Grant => {
        const { prefix, dbUser } = share as Pick<Grant, 'prefix' | 'dbUser'>;
        const field = `${entryField({ type, name })}.sharedWith[${idOf(share)}]`;
        return {
          resource: { app: idOf(owner), type, name },
          grantee: idOf(share),
          level: share.access,
          prefix,
          dbUser,
          field,
        };
      }),
    ),
  );
}

export function termsOf({ level, prefix, dbUser }: Pick<Grant, 'level' | 'prefix' | 'dbUser'>): string {
  return `${level}${prefix ? ` under ${prefix}` : ''}${dbUser ? ` as ${dbUser}` : ''}`;
}
