// The checkout example in AWS CDK: the same queues, key, bucket and role. It has no ServiceAccount or ConfigMap, and
// runs as plain JavaScript without the CDK's own command line, all of which favours the CDK.

const { App, Duration, Stack } = require('aws-cdk-lib/core');
const iam = require('aws-cdk-lib/aws-iam');
const kms = require('aws-cdk-lib/aws-kms');
const s3 = require('aws-cdk-lib/aws-s3');
const sqs = require('aws-cdk-lib/aws-sqs');

const issuer = 'oidc.eks.eu-central-1.amazonaws.com/id/EXAMPLE';
const app = new App({ outdir: process.argv[2], analyticsReporting: false });
const stack = new Stack(app, 'checkout-service', { env: { account: '111122223333', region: 'eu-central-1' } });

const key = new kms.Key(stack, 'orders-key', { alias: 'checkout-orders', enableKeyRotation: true });
const encrypted = { encryptionMasterKey: key, enforceSSL: true };
const deadLetters = new sqs.Queue(stack, 'orders-dlq', { ...encrypted, retentionPeriod: Duration.days(14) });
const orders = new sqs.Queue(stack, 'orders', { ...encrypted, deadLetterQueue: { queue: deadLetters, maxReceiveCount: 3 } });
const receipts = new s3.Bucket(stack, 'receipts', {
  versioned: true,
  enforceSSL: true,
  blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
  lifecycleRules: [{ noncurrentVersionExpiration: Duration.days(30) }],
});
const role = new iam.Role(stack, 'role', {
  assumedBy: new iam.WebIdentityPrincipal(`arn:aws:iam::111122223333:oidc-provider/${issuer}`, {
    StringEquals: { [`${issuer}:sub`]: 'system:serviceaccount:checkout:checkout-service' },
  }),
});
orders.grantSendMessages(role);
orders.grantConsumeMessages(role);
deadLetters.grantConsumeMessages(role);
receipts.grantReadWrite(role);
app.synth();
