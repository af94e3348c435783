import { expect, it } from 'vitest';
import { liveTarget } from '../live/target.ts';

const optIn = {
  APPDEPS_LIVE_CONTEXT: 'sandbox',
  APPDEPS_LIVE_NAMESPACE: 'trial',
  APPDEPS_LIVE_ACCOUNT_ID: '111122223333',
};

it('runs the live tier only for a target that is named in full', () => {
  expect(liveTarget(optIn)).toMatchObject({ context: 'sandbox', consumerNamespace: 'trial', subnetGroup: undefined });
  expect(liveTarget({ AWS_PROFILE: 'production', KUBECONFIG: 'config' })).toMatch(/to opt in/);
  expect(() => liveTarget({ ...optIn, APPDEPS_LIVE_CONTEXT: '' })).toThrow('APPDEPS_LIVE_CONTEXT');
  expect(() => liveTarget({ ...optIn, APPDEPS_LIVE_ACCOUNT_ID: '1111' })).toThrow('12 digits');
});

it('never runs the live tier in CI', () => {
  expect(liveTarget({ ...optIn, CI: 'true' })).toBe('it never runs in CI');
});
