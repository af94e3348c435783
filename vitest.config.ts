import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const slowTiers = ['e2e', 'provider', 'aws', 'tools', 'live'];
const minutes = 60_000;

// Vitest would leave one core idle, which on two cores is half of them.
const quick = { maxWorkers: '100%', testTimeout: 5 * minutes, hookTimeout: 5 * minutes };

/**
 * These only call the function on the model, so they share a process and load the source once. A test that changes the
 * environment, or mocks a module as size.test.ts does, needs a process of its own.
 */
const ON_THE_MODEL =
  'test/{access,conformance,core,lifecycle,preview,properties,services,upgrade,workloads}/!(size).test.ts';

const BUILD_PROGRAM = 'test/support/build-program.ts';

const scheduling: Record<string, object> = {
  tools: { maxWorkers: '100%' },
  aws: { globalSetup: BUILD_PROGRAM, maxWorkers: '100%' },
  // The stories mostly wait for shared control planes, so files run side by side even on two cores.
  e2e: { globalSetup: [BUILD_PROGRAM, 'test/e2e/harness/global-setup.ts'], maxWorkers: 3, sequence: { groupOrder: 1 } },
  // Terraform pauses for half a minute over any queue, so here every story starts at once.
  provider: {
    globalSetup: [BUILD_PROGRAM, 'test/provider/harness/global-setup.ts'],
    maxWorkers: 12,
    maxConcurrency: 50,
    sequence: { groupOrder: 2 },
  },
};

/** Vitest starts the largest files first. These are small and slow, and would leave a core idle at the end. */
const SLOW = /\/test\/(e2e\/(stalls|tenants|chart)|properties\/edits)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

// Time-outs only end a hung test. They are generous so that a loaded machine fails nothing.
export default defineConfig({
  test: {
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          ...quick,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [...slowTiers.map((tier) => `test/${tier}/**`), ON_THE_MODEL],
        },
      },
      { test: { ...quick, name: 'unit:model', include: [ON_THE_MODEL], isolate: false } },
      ...slowTiers.map((name) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          testTimeout: 30 * minutes,
          hookTimeout: 30 * minutes,
          ...scheduling[name],
        },
      })),
    ],
  },
});
