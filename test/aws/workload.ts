// A small app. It knows its ConfigMap and its credentials, and nothing of how its resources were made.

import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SNS } from '@aws-sdk/client-sns';
import { type Message, SQS } from '@aws-sdk/client-sqs';

export type Workload = ReturnType<typeof workload>;

const PATIENCE_MS = 120_000;

export function workload(configMap: Record<string, string>, clientConfig: object) {
  const sqs = new SQS({ ...clientConfig, useQueueUrlAsEndpoint: false });

  function env(key: string): string {
    const value = configMap[key];
    if (!value) throw new Error(`The ConfigMap has no ${key}, only ${Object.keys(configMap).join(', ')}.`);
    return value;
  }

  /** Takes messages off a queue until one has `text` in its body. Gives all that it took, that one last. */
  async function takeUntil(key: string, text: string): Promise<Message[]> {
    const QueueUrl = env(key);
    const taken: Message[] = [];
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
      const [message] = (await sqs.receiveMessage({ QueueUrl, WaitTimeSeconds: 1 })).Messages ?? [];
      if (!message) continue;
      await sqs.deleteMessage({ QueueUrl, ReceiptHandle: message.ReceiptHandle });
      taken.push(message);
      if (message.Body?.includes(text)) return taken;
    }
    throw new Error(`No message with "${text}" reached ${key}.`);
  }

  return {
    env,
    takeUntil,
    sqs,
    sns: new SNS(clientConfig),
    s3: new S3(clientConfig),
    dynamodb: new DynamoDB(clientConfig),
    secrets: new SecretsManager(clientConfig),
  };
}
