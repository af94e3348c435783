// Two teams' apps that use every service but secrets, caches and domains. The provider and the live tier both run them.

export interface ShopOptions {
  readonly owner: { readonly namespace: string; readonly name: string };
  readonly consumer: { readonly namespace: string; readonly name: string };
  /** Without it there is no database. */
  readonly subnetGroup?: string;
  /** Without it there is no stack. */
  readonly stackRoleArn?: string;
  /** Marks everything that can be deleted for deletion, whatever it holds. */
  readonly disposable?: boolean;
}

function manifest(metadata: object, spec: object): any {
  return { apiVersion: 'deps.cloudctl.io/v1alpha1', kind: 'AppDependencies', metadata, spec };
}

const TEMPLATE = `Parameters:
  Purpose: {Type: String}
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub "\${AWS::StackName}-\${Purpose}"
Outputs:
  Topic:
    Value: !Ref Topic
`;

export function shop({ owner, consumer, subnetGroup, stackRoleArn, disposable }: ShopOptions) {
  const fate = disposable ? { deletionPolicy: 'Delete', force: true } : {};
  const encryption = { kmsKeyRef: 'main' };
  const ref = (resourceName: string) => ({ ...owner, resourceName });

  const queues = [
    {
      name: 'orders',
      dlq: true,
      encryption: { enabled: true },
      overrides: { maxReceiveCount: 1, visibilityTimeoutSeconds: 45 },
    },
    { name: 'uploads', encryption, overrides: { messageRetentionSeconds: 3600, receiveWaitTimeSeconds: 1 } },
    { name: 'ledger', fifo: true, subscribesTo: [ref('payments')] },
  ];
  const topics = [
    { name: 'placed', encryption, sharedWith: [{ ...consumer, access: 'ReadOnly' }] },
    { name: 'payments', fifo: true },
    { name: 'paging' },
  ];
  const bucket = {
    name: 'receipts',
    encryption,
    backup: { enabled: true },
    notifications: [{ events: ['s3:ObjectCreated:*'], prefix: 'incoming/', queue: 'uploads' }],
    cors: [{ allowedOrigins: ['https://shop.example.com'], allowedMethods: ['PUT'] }],
  };
  const tables = [
    {
      name: 'carts',
      partitionKey: 'id',
      sortKey: 'revision',
      sortKeyType: 'Number',
      indexes: [{ name: 'by-customer', partitionKey: 'customer' }],
      ttlAttribute: 'expires',
      encryption,
      backup: { enabled: true, retentionDays: 7 },
    },
    {
      name: 'stock',
      partitionKey: 'sku',
      overrides: { billingMode: 'Provisioned', readCapacity: 2, writeCapacity: 3 },
      sharedWith: [{ ...consumer, access: 'ReadWrite' }],
    },
  ];
  const database = {
    name: 'main',
    dbSubnetGroupName: subnetGroup,
    engine: 'postgres',
    engineVersion: '17',
    instanceClass: 'db.t4g.micro',
    allocatedStorage: 20,
    databaseName: 'shop',
    iamAuth: true,
    sharedWith: [{ ...consumer, dbUser: 'picker' }],
  };
  const stack = { name: 'extra', template: TEMPLATE, parameters: { Purpose: 'audit' }, roleArn: stackRoleArn };
  const resources = (entries: object[]) => ({ resources: entries.map((entry) => ({ ...entry, ...fate })) });

  return [
    manifest(owner, {
      kms: { resources: [{ name: 'main', deletionPolicy: fate.deletionPolicy ?? 'Retain' }] },
      sqs: resources(queues),
      sns: resources(topics),
      s3: resources([bucket]),
      dynamodb: resources(tables),
      alarms: { enabled: true, snsTopicRef: ref('paging') },
      ...(subnetGroup && { rds: { resources: [database] } }),
      ...(stackRoleArn && { cloudformation: { stacks: [{ ...stack, ...fate }] } }),
    }),
    manifest(consumer, {
      sqs: resources([
        {
          name: 'picks',
          encryption: { enabled: true },
          subscribesTo: [{ ...ref('placed'), rawDelivery: true, filterPolicy: { shipping: ['parcel'] } }],
        },
      ]),
      dynamodb: { consumes: [ref('stock')] },
      ...(subnetGroup && { rds: { consumes: [ref('main')] } }),
    }),
  ];
}
