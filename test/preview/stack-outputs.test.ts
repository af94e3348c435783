import { expect, it } from 'vitest';
import { runInPreview } from '../../function/preview/stack-outputs.ts';
import { ACCOUNT, app, converge, reasons, settings } from '../support/fleet.ts';

function preview(names: string[], key: string): string[] {
  const stacks = names.map((name) => ({ name, templateUrl: `https://templates.s3.amazonaws.com/${name}.yaml` }));
  const objects = [
    settings({ cloudformationRoleArns: [`arn:aws:iam::${ACCOUNT}:role/stacks`] }),
    app('shop/cart', { cloudformation: { stacks }, env: { STREAM: `$(${key})` } }),
  ];
  return reasons(converge(objects, { run: runInPreview }), 'shop/cart');
}

it('presumes an output of one stack alone, when the name of another starts the same', () => {
  expect(preview(['clicks', 'clicks-raw'], 'CLOUDFORMATION_CLICKS_RAW_ARN')).toEqual([]);
});

it('presumes no output with an underscore, which CloudFormation does not allow', () => {
  expect(preview(['clicks'], 'CLOUDFORMATION_CLICKS_STREAMARN')).toEqual([]);
  expect(preview(['clicks'], 'CLOUDFORMATION_CLICKS_STREAM_ARN')).toEqual(['InvalidSpec']);
});
