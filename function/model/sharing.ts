// What a reconcile knows of other apps, from both sides of every grant.

import type { Entry } from '../api/entry.ts';
import type { Subscription, SubscriptionOptions } from '../api/messaging.ts';
import type { ConditionType, Problem } from '../api/reasons.ts';
import type { ReferenceLine } from '../api/report.ts';
import type { Consumed } from '../api/sharing.ts';
import { type Fields, fieldsOf, jsonOf, ordered } from '../crossplane/fields.ts';
import type { ChildKind, MRKind } from '../crossplane/kinds.ts';
import type { Managed } from '../crossplane/managed.ts';
import type { AllowedPrincipals, Grant } from '../iam/grants.ts';
import type { Client, Database } from './network.ts';
import type { ResourceRecord } from './record.ts';
import type { ResourceType } from './resource-type.ts';

// A topic composes subscriptions for other apps, and a queue its own to the topics that no app owns.
export const Topic: MRKind = { group: 'sns', name: 'Topic', createdQuickly: true };
export const TopicSubscription: ChildKind = {
  group: 'sns',
  name: 'TopicSubscription',
  assigned: true,
  clearable: ['filterPolicy'],
  deleted: 'withEntry',
};

/** One reference of the spec to a resource of another app, or of this one. */
export interface Reference {
  readonly use: ReferenceLine['use'];
  readonly field: string;
  /** The condition that waits for it. */
  readonly condition: ConditionType;
  readonly type: ResourceType;
  readonly ref: Consumed;
  /** For `subscribesTo`: the subscribing queue, and its options. */
  readonly queue?: { readonly name: string; readonly subscription: Subscription };
  /** The owner's entry, once it is known to share it with this app. */
  consented?: Entry | undefined;
  /** Set when both sides agree and the owner has put it into effect. */
  granted?: { readonly grant: Grant; readonly record: ResourceRecord; readonly atProvider: Fields } | undefined;
  /** Set beside `granted` when only part of the grant is in effect. */
  problem?: Problem | undefined;
}

/** AWS delivers from the topic, alarm or bucket with the ARN `source` to the app's queue or topic with the id `target`. */
export interface Delivery {
  readonly source: string;
  readonly target: string;
}

/** A queue that wants the messages of a topic of this app. */
export interface Subscriber {
  /** `namespace/app/queue`. */
  readonly id: string;
  /** Absent when it cannot be told what is wanted, so that an existing subscription stays as it is. */
  readonly wanted?: Subscription | undefined;
  readonly queue?: { readonly arn: string; readonly awsName: string; readonly sources: readonly string[] } | undefined;
  /** For a queue in another account: the provider config of that account. */
  readonly providerConfig?: string | undefined;
}

/** A topic that no app owns, and what becomes of a queue's subscription to it. */
export interface ExternalTopic {
  readonly arn: string;
  /** Absent if its tags are not to be read. `providerConfig` is set for a topic in another account. */
  readonly probe?: { readonly providerConfig: string | undefined } | undefined;
  /** The options that are wanted. One that is `kept` stays as it is, and `handedOver` is now the topic owner's. */
  readonly subscription: SubscriptionOptions | 'kept' | 'handedOver' | 'none';
}

/** The maps go by the id of a resource of this app. */
export interface ResolvedSharing {
  readonly references: readonly Reference[];
  readonly databases: readonly Database[];
  readonly grants: Map<string, Grant[]>;
  /** The ARNs that AWS is to deliver from. */
  readonly sources: Map<string, string[]>;
  readonly subscribers: Map<string, Subscriber[]>;
  readonly externalTopics: Map<string, ExternalTopic[]>;
  readonly clients: Map<string, Client[]>;
  readonly problems: Required<Problem>[];
}

/** What a resource goes on allowing while its entry is not valid. */
export interface Remainder {
  readonly allowed: AllowedPrincipals;
  /** The keys of the subscriptions and ingress rules that stay. */
  readonly children: ReadonlySet<string>;
}

/** The owner of a topic composes a subscription under this key, and the subscriber looks for it there. */
export const subscriptionKey = (id: string): string => `TopicSubscription:${id}`;

export function subscriptionFields({ rawDelivery, filterPolicy, filterPolicyScope }: SubscriptionOptions): Fields {
  const rawMessageDelivery = rawDelivery ?? false;
  if (filterPolicy === undefined || Object.keys(filterPolicy).length === 0) return { rawMessageDelivery };
  const scope = filterPolicyScope ?? 'MessageAttributes';
  return { filterPolicy: JSON.stringify(ordered(filterPolicy)), filterPolicyScope: scope, rawMessageDelivery };
}

function optionsOf({ rawMessageDelivery, filterPolicy, filterPolicyScope }: Fields): string {
  const filter = JSON.stringify(ordered(fieldsOf(jsonOf(filterPolicy))));
  return `${rawMessageDelivery === true} ${filter} ${filter !== '{}' && filterPolicyScope === 'MessageBody'}`;
}

/** Whether the MR states these options and AWS shows them. A filter that was removed must be gone from both. */
export function isSubscribedAs({ forProvider, atProvider }: Managed, wanted: Subscription): boolean {
  const options = optionsOf(subscriptionFields(wanted));
  return optionsOf(forProvider) === options && optionsOf(atProvider) === options;
}
