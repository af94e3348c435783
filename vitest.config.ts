import { defineConfig } from 'vitest/config';

const slowTiers = ['e2e', 'aws', 'tools', 'live'];
const minutes = 60_000;

// Time-outs only end a hung test. They are generous so that a loaded machine fails nothing.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: slowTiers.map((tier) => `test/${tier}/**`),
          testTimeout: 5 * minutes,
          hookTimeout: 5 * minutes,
        },
      },
      ...slowTiers.map((name) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          testTimeout: 15 * minutes,
          hookTimeout: 15 * minutes,
        },
      })),
    ],
  },
});
