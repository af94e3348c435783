// Names in AWS are a permanent API, and equal to those of cloudctl-operator. Never change a result.

import { hash } from 'node:crypto';

export interface NameScope {
  readonly namespace: string;
  readonly name: string;
  readonly accountId: string;
  /** Enters every hash when it is not empty. */
  readonly nameSalt: string;
}

export const sha256 = (text: string): string => hash('sha256', text, 'hex');

const HASH_LENGTH = 12;
const RESERVED_BUCKET_PREFIX = /^(xn--|sthree-|amzn-s3-demo-)/;

type Style = (prefix: string, room: number) => string;

const plain: Style = (prefix, room) => prefix.slice(0, room);

const word: Style = (prefix, room) => prefix.replace(/[^A-Za-z0-9_-]/g, '-').slice(0, room);

const identifier: Style = (prefix, room) => {
  const clean = prefix.replace(/[^A-Za-z0-9]+/g, '-');
  return (/^[A-Za-z]/.test(clean) ? clean : `db-${clean}`).slice(0, room).replace(/-+$/, '');
};

const hostname: Style = (prefix, room) => {
  let clean = prefix.replace(/[^a-z0-9.-]/g, '-');
  for (const pair of ['..', '.-', '-.']) {
    while (clean.includes(pair)) clean = clean.replaceAll(pair, '-');
  }
  return (RESERVED_BUCKET_PREFIX.test(clean) ? `b-${clean}` : clean).slice(0, room).replace(/\.+$/, '');
};

function derive(scope: NameScope, type: string, parts: readonly string[], limit: number, style: Style): string {
  const salt = scope.nameSalt === '' ? '' : `${scope.nameSalt}\0`;
  const digest = sha256(`${salt}${scope.namespace}\0${scope.name}\0${type}\0${parts.join('\0')}`);
  const prefix = `${scope.namespace}-${scope.name}-${parts.join('-')}`;
  return `${style(prefix, limit - HASH_LENGTH - 1)}-${digest.slice(0, HASH_LENGTH)}`;
}

function messagingName(scope: NameScope, type: string, parts: string[], limit: number, fifo: boolean): string {
  const suffix = fifo ? '.fifo' : '';
  return derive(scope, type, parts, limit - suffix.length, word) + suffix;
}

export const isFifo = (nameOrArn: string): boolean => nameOrArn.endsWith('.fifo');

export const queueName = (scope: NameScope, name: string, fifo: boolean): string =>
  messagingName(scope, 'sqs', [name], 80, fifo);

export const deadLetterQueueName = (scope: NameScope, name: string, fifo: boolean): string =>
  messagingName(scope, 'sqs', [name, 'dlq'], 80, fifo);

export const topicName = (scope: NameScope, name: string, fifo: boolean): string =>
  messagingName(scope, 'sns', [name], 256, fifo);

export const tableName = (scope: NameScope, name: string): string => derive(scope, 'dynamodb', [name], 255, plain);

/** Bucket names are shared by all accounts, so this one ends in a mark of the account. */
export const bucketName = (scope: NameScope, name: string): string =>
  `${derive(scope, 's3', [name], 54, hostname)}-${sha256(scope.accountId).slice(0, 8)}`;

/** RDS stores an identifier in lower case, and reports it so. */
export const instanceName = (scope: NameScope, name: string): string =>
  derive(scope, 'rds', [name], 63, identifier).toLowerCase();

/** `name` is the ledger name of a key: as declared, or `TYPE#NAME#key` for a dedicated one. */
export const keyAlias = (scope: NameScope, name: string): string =>
  `alias/${derive(scope, 'kms', name.split('#'), 250, word)}`;

export const roleName = (scope: NameScope): string => derive(scope, 'iam', ['role'], 64, plain);

export const managedPolicyName = (scope: NameScope, name: string): string => derive(scope, 'iam', [name], 128, plain);

export const alarmName = (scope: NameScope, type: string, part: string): string =>
  derive(scope, type, [part], 255, plain);

export const instanceGroupName = (scope: NameScope, name: string): string =>
  derive(scope, 'rds-sg', [name], 255, plain);

export const podGroupName = (scope: NameScope): string => derive(scope, 'rds-pod-sg', ['network-identity'], 255, plain);

export const podGroupPolicyName = (scope: NameScope): string =>
  derive(scope, 'rds-pod-sg-policy', ['network-identity'], 253, plain);

export const stackName = (scope: NameScope, name: string): string =>
  derive(scope, 'cloudformation', [name], 128, identifier);
